//! The library's error type.

use std::fmt::Display;

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A FEN is malformed, or its position is invalid.
    Position,
    /// A string is not in any move notation.
    MoveSyntax,
    /// A move is illegal or ambiguous.
    IllegalMove,
    /// One game of a PGN is malformed. Later games can still be read.
    Pgn,
    /// A file is missing, unreadable, corrupt or of another format.
    File,
    /// A number is out of range.
    OutOfRange,
    /// The system could not allocate memory or start a thread.
    Resources,
}

/// An error with its [`ErrorKind`]. It displays its cause.
///
/// ```
/// use diglot::{Board, ErrorKind, Variant};
///
/// let error = Board::new(Variant::Chess).play("e2e5").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::IllegalMove);
/// assert_eq!(error.to_string(), "e2e5: no such piece can move to that square");
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    kind: ErrorKind,
    cause: String,
}

impl Error {
    /// The category of the error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl ErrorKind {
    pub(super) fn with_cause(self, cause: impl Display) -> Error {
        Error {
            kind: self,
            cause: cause.to_string(),
        }
    }
}
