//! The position and limit of a search request.

use std::time::Duration;

use crate::{Color, Move};

/// A game so far. The default is the standard start position.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The initial position; `None` for the standard one.
    pub fen: Option<String>,
    /// The moves in coordinate notation. In Chess960, castling is king takes rook for UCI and `O-O` for CECP.
    pub moves: Vec<Move>,
    /// A variant such as `3check`; `None` for chess.
    pub variant: Option<String>,
    /// Whether Chess960 castling applies.
    pub chess960: bool,
}

impl Position {
    pub(super) fn starts_with_black(&self) -> bool {
        self.fen
            .as_ref()
            .is_some_and(|fen| fen.split_whitespace().nth(1) == Some("b"))
    }

    /// The side to move.
    pub fn turn(&self) -> Color {
        if self.starts_with_black() == self.moves.len().is_multiple_of(2) {
            Color::Black
        } else {
            Color::White
        }
    }
}

/// A search limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// A depth in plies.
    Depth(u32),
    /// A node count. A CECP engine needs the `nps` feature for it.
    Nodes(u64),
    /// A fixed move time.
    Time(Duration),
    /// Game clocks, from which the engine allocates its time.
    Clock {
        /// White's time.
        white: Duration,
        /// Black's time.
        black: Duration,
        /// The increment per move of both sides.
        increment: Duration,
    },
}

impl Limit {
    /// The times of the side to move and of the opponent, if this is a time limit.
    pub(super) fn times(self, turn: Color) -> Option<(Duration, Duration)> {
        match (self, turn) {
            (Self::Depth(_) | Self::Nodes(_), _) => None,
            (Self::Time(time), _) => Some((time, time)),
            (Self::Clock { white, black, .. }, Color::White) => Some((white, black)),
            (Self::Clock { white, black, .. }, Color::Black) => Some((black, white)),
        }
    }
}
