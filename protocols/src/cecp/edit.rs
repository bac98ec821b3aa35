//! The lines between `edit` and `.`.

use std::fmt::{self, Write};

use nom::{
    Parser,
    branch::alt,
    character::complete::{char, one_of, satisfy},
    combinator::{all_consuming, value},
    sequence::preceded,
};

use crate::{
    Square,
    moves::square,
    text::{LineWriter, trim},
};

/// One change to the board in edit mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditStep {
    /// `#`: empty the board.
    Clear,
    /// `c`: switch the colour of the pieces being placed, which starts as White.
    SwitchColor,
    /// `Pa4`: put the piece with this capital letter on the square.
    Place(char, Square),
    /// `xa4`: empty the square.
    Remove(Square),
    /// `.`: leave edit mode.
    Finish,
}

impl EditStep {
    pub(super) fn parse(line: &str) -> Option<Self> {
        let piece = satisfy(|character| character.is_ascii_alphabetic())
            .map(|character| character.to_ascii_uppercase());
        let step = alt((
            preceded(one_of("xX"), square).map(Self::Remove),
            (piece, square).map(|(character, square)| Self::Place(character, square)),
            value(Self::Clear, char('#')),
            value(Self::SwitchColor, char('c')),
            value(Self::Finish, char('.')),
        ));
        all_consuming(step)
            .parse(trim(line))
            .ok()
            .map(|(_, step)| step)
    }

    pub(super) fn write(self, line: &mut LineWriter) -> fmt::Result {
        match self {
            Self::Clear => line.write_str("#"),
            Self::SwitchColor => line.write_str("c"),
            Self::Place(character, square) => write!(line, "{character}{square}"),
            Self::Remove(square) => write!(line, "x{square}"),
            Self::Finish => line.write_str("."),
        }
    }
}
