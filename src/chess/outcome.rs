//! Game termination, for both the search and the front ends.

use std::fmt;

use super::{Color, Game, Position, Variant};

/// The result of a game. It displays as in PGN: `1-0`, `0-1` or `1/2-1/2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameResult {
    /// This side won.
    Win(Color),
    /// Neither side won.
    Draw,
}

impl GameResult {
    /// Indexed by White's half points.
    pub(crate) const ALL: [Self; 3] =
        [Self::Win(Color::Black), Self::Draw, Self::Win(Color::White)];

    /// The winner, or `None` for a draw.
    pub fn winner(self) -> Option<Color> {
        match self {
            Self::Win(winner) => Some(winner),
            Self::Draw => None,
        }
    }

    /// 2 if `color` won, 1 for a draw, and 0 if it lost.
    pub fn half_points(self, color: Color) -> u8 {
        self.winner()
            .map_or(1, |winner| 2 * u8::from(winner == color))
    }

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Win(Color::White) => "1-0",
            Self::Win(Color::Black) => "0-1",
            Self::Draw => "1/2-1/2",
        }
    }
}

impl fmt::Display for GameResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// How a game ended by the rules. It displays as a phrase, such as `White mates`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// This side delivered checkmate.
    Checkmate(Color),
    /// This side won by the variant's own rule, such as the third check.
    VariantWin(Color, Variant),
    /// The game is drawn by the variant's own rule, as when both kings finish the race.
    VariantDraw(Variant),
    /// The side to move has no legal move and is not in check.
    Stalemate,
    /// Neither side has the material to win.
    InsufficientMaterial,
    /// Each side made fifty moves without a capture or a pawn move. This draw must be claimed.
    FiftyMoves,
    /// The position has occurred three times. This draw must be claimed.
    Repetition,
}

impl Outcome {
    /// The result of the game.
    #[inline(always)]
    pub fn result(self) -> GameResult {
        match self {
            Self::Checkmate(winner) | Self::VariantWin(winner, _) => GameResult::Win(winner),
            Self::VariantDraw(_)
            | Self::Stalemate
            | Self::InsufficientMaterial
            | Self::FiftyMoves
            | Self::Repetition => GameResult::Draw,
        }
    }

    /// Whether the game continues unless a player claims the draw.
    pub fn needs_claim(self) -> bool {
        matches!(self, Self::FiftyMoves | Self::Repetition)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Checkmate(winner) => write!(f, "{winner} mates"),
            Self::VariantWin(winner, variant) => {
                write!(f, "{winner} {}", variant.profile().win_phrase)
            }
            Self::VariantDraw(variant) => {
                write!(f, "Draw by the rules of {}", variant.profile().title)
            }
            Self::Stalemate => f.write_str("Stalemate"),
            Self::InsufficientMaterial => f.write_str("Draw by insufficient material"),
            Self::FiftyMoves => f.write_str("Draw by the fifty-move rule"),
            Self::Repetition => f.write_str("Draw by repetition"),
        }
    }
}

impl Position {
    /// The outcomes that need no move generation, which the search tests at every node. Only the fifty-move rule looks
    /// for a legal move.
    #[inline(always)]
    pub fn outcome_before_movegen(&self) -> Option<Outcome> {
        if let outcome @ Some(_) = self.variant_outcome() {
            outcome
        } else if self.is_insufficient_material() {
            Some(Outcome::InsufficientMaterial)
        } else if !self.is_fifty_move_draw() {
            None
        } else if self.has_legal_move() {
            Some(Outcome::FiftyMoves)
        } else {
            Some(self.outcome_without_moves())
        }
    }

    /// The outcome, ignoring repetition.
    pub fn outcome(&self) -> Option<Outcome> {
        if self.has_legal_move() {
            self.outcome_before_movegen()
        } else {
            Some(self.outcome_without_moves())
        }
    }

    /// Whether the side to move has lost.
    pub fn is_lost(&self) -> bool {
        self.outcome_without_moves().result() == GameResult::Win(!self.turn())
            && !self.has_legal_move()
    }
}

impl Game {
    /// The outcome, including the draws that must be claimed.
    pub fn outcome(&self) -> Option<Outcome> {
        let position = self.position();
        let count_occurrences = || {
            self.repeatable_keys()
                .filter(|&key| key == position.key())
                .count()
        };
        position
            .outcome()
            .or_else(|| (count_occurrences() >= 2).then_some(Outcome::Repetition))
    }
}
