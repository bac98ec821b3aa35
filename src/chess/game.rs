//! A game: a position with the moves that led to it.

use super::{Move, MoveError, Movement, Position, VariantMovement};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    position: Position,
    /// Each earlier position and the move made in it; `None` is a null move.
    history: Vec<(Position, Option<Move>)>,
}

impl From<Position> for Game {
    fn from(position: Position) -> Self {
        Self {
            position,
            history: Vec::new(),
        }
    }
}

impl Game {
    /// The maximum length of a game read from input. The rules allow fewer than 18,000 plies.
    pub const MAX_PLIES: usize = 100_000;
    const NULL_MOVES: [&str; 7] = ["0000", "@@@@", "--", "Z0", "<>", "null", "pass"];

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn start(&self) -> &Position {
        self.history
            .first()
            .map_or(&self.position, |(position, _)| position)
    }

    pub fn history(&self) -> &[(Position, Option<Move>)] {
        &self.history
    }

    pub fn ply_count(&self) -> usize {
        self.history.len()
    }

    /// Plays a move that is legal in the current position.
    pub fn play(&mut self, mv: Move) {
        self.push_position(self.position.after(mv), Some(mv));
    }

    /// Plays a legal move, or a null move for `None`.
    pub fn play_or_null(&mut self, mv: Option<Move>) {
        self.push_position(self.position.after_move_or_null(mv), mv);
    }

    /// Parses a legal move in any notation. The words in [`Game::NULL_MOVES`] give `None`.
    pub fn parse_move_or_null(&self, text: &str) -> Result<Option<Move>, MoveError> {
        if self.ply_count() >= Self::MAX_PLIES {
            Err(MoveError::GameTooLong)
        } else if !Self::NULL_MOVES
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text))
        {
            self.position.parse_move(text).map(Some)
        } else if self.position.is_variant_end() {
            Err(MoveError::GameOver)
        } else if self.position.in_check() {
            Err(MoveError::KingInCheck)
        } else if self.position.is_forced() {
            Err(MoveError::CaptureIsDue)
        } else {
            Ok(None)
        }
    }

    /// Parses and plays a move or a null move.
    pub fn play_text(&mut self, text: &str) -> Result<Option<Move>, MoveError> {
        self.parse_move_or_null(text)
            .inspect(|&mv| self.play_or_null(mv))
    }

    fn push_position(&mut self, next: Position, mv: Option<Move>) {
        self.history
            .push((std::mem::replace(&mut self.position, next), mv));
    }

    /// Formats the moves in coordinate notation, which [`Game::play_text`] parses.
    pub fn format_moves(&self) -> String {
        let words = self
            .history
            .iter()
            .map(|(_, mv)| mv.map_or("0000".to_owned(), |mv| mv.to_string()));
        words.collect::<Vec<_>>().join(" ")
    }

    /// Undoes the last ply. Returns false if there is none.
    pub fn undo(&mut self) -> bool {
        self.history
            .pop()
            .map(|(position, _)| self.position = position)
            .is_some()
    }

    /// The keys of the earlier positions that can still be repeated, oldest first.
    pub fn repeatable_keys(&self) -> impl Iterator<Item = u64> {
        let reversible_plies = VariantMovement::reversible_plies(&self.position);
        self.history[self.history.len().saturating_sub(reversible_plies)..]
            .iter()
            .map(|(position, _)| position.key())
    }
}
