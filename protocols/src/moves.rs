//! Moves in the protocols' notation.

use std::fmt;

use nom::{
    Parser,
    character::complete::{one_of, satisfy},
    combinator::{all_consuming, opt},
};

use crate::text::{Parsed, is_space};

/// A square of an 8 by 8 board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Square {
    /// From 0 for the a-file to 7.
    pub file: u8,
    /// From 0 for the first rank to 7.
    pub rank: u8,
}

pub(crate) fn square(input: &str) -> Parsed<'_, Square> {
    let square = |(file, rank): (char, char)| Square {
        file: file as u8 - b'a',
        rank: rank as u8 - b'1',
    };
    (one_of("abcdefgh"), one_of("12345678"))
        .map(square)
        .parse(input)
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            char::from(b'a' + self.file % 8),
            self.rank % 8 + 1
        )
    }
}

/// A move token. Its legality is not checked.
///
/// ```
/// use diglot_protocols::Move;
///
/// let (from, to, promotion) = Move::new("e7e8q").coordinates().unwrap();
/// assert_eq!((from.to_string(), to.rank, promotion), ("e7".to_owned(), 7, Some('q')));
/// assert!(!Move::new("banana").is_well_formed());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move(String);

impl Move {
    /// Accepts any text. Whitespace is removed, so that it stays one token.
    pub fn new(text: impl Into<String>) -> Self {
        let mut text = text.into();
        text.retain(|character| !is_space(character));
        Self(text)
    }

    /// The move's text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// For a move such as `e7e8q`: its source, destination and promotion letter.
    pub fn coordinates(&self) -> Option<(Square, Square, Option<char>)> {
        let promotion = opt(satisfy(|character| character.is_ascii_alphabetic()));
        all_consuming((square, square, promotion))
            .parse(&self.0)
            .ok()
            .map(|(_, parts)| parts)
    }

    /// Whether it is a null move: `0000` in UCI, `@@@@` in CECP.
    pub fn is_null(&self) -> bool {
        matches!(self.as_str(), "0000" | "@@@@")
    }

    /// Whether it is a coordinate move, a drop such as `N@f3`, castling such as `O-O`, or a null move.
    pub fn is_well_formed(&self) -> bool {
        let mut drop = all_consuming((
            satisfy(|character| character.is_ascii_alphabetic()),
            one_of("@"),
            square,
        ));
        let castles = matches!(
            self.as_str(),
            "O-O" | "O-O-O" | "0-0" | "0-0-0" | "o-o" | "o-o-o"
        );
        self.coordinates().is_some() || castles || self.is_null() || drop.parse(&self.0).is_ok()
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
