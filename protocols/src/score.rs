//! Scores from the engine's perspective and from White's.

use std::fmt;

/// One of the two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    /// Moves first.
    White,
    /// Moves second.
    Black,
}

/// A score as engines report it: for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// Hundredths of a pawn.
    Centipawns(i32),
    /// The moves until mate: negative if the side to move gets mated, and 0 if it already is.
    Mate(i32),
}

/// How a score bounds the true value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bound {
    /// The score is exact.
    #[default]
    Exact,
    /// The value is at least this.
    Lower,
    /// The value is at most this.
    Upper,
}

/// A score from White's perspective. It displays as `+0.35` or `White mates in 3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhiteScore {
    /// Hundredths of a pawn, positive when White is better.
    Centipawns(i32),
    /// A forced mate.
    Mate {
        /// The side that mates.
        winner: Color,
        /// The moves until mate; 0 if the position is checkmate.
        moves: u32,
    },
}

impl Score {
    /// Converts to White's perspective, given the side to move.
    pub fn for_white(self, to_move: Color) -> WhiteScore {
        let white_moves = to_move == Color::White;
        match self {
            Self::Centipawns(value) => WhiteScore::Centipawns(if white_moves {
                value
            } else {
                value.saturating_neg()
            }),
            Self::Mate(moves) => {
                let winner = if (moves > 0) == white_moves {
                    Color::White
                } else {
                    Color::Black
                };
                WhiteScore::Mate {
                    winner,
                    moves: moves.unsigned_abs(),
                }
            }
        }
    }
}

impl Bound {
    /// Converts to White's perspective: Black's lower bound is White's upper bound.
    pub fn for_white(self, to_move: Color) -> Self {
        match (self, to_move) {
            (Self::Lower, Color::Black) => Self::Upper,
            (Self::Upper, Color::Black) => Self::Lower,
            _ => self,
        }
    }
}

impl fmt::Display for WhiteScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match *self {
            Self::Centipawns(value) => format!("{:+.2}", f64::from(value) / 100.0),
            Self::Mate { winner, moves: 0 } => format!("{winner:?} has mated"),
            Self::Mate { winner, moves } => format!("{winner:?} mates in {moves}"),
        })
    }
}
