//! The 64 squares.

use std::fmt;

use super::{Bitboard, Color};

/// A square, ordered from a1 to h8. It displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

impl Square {
    /// Uses the low six bits of `index`.
    pub(crate) const fn new(index: u8) -> Self {
        Self(index & 63)
    }

    pub(crate) const fn at(file: u8, rank: u8) -> Self {
        Self::new(rank * 8 + file)
    }

    /// The square at `file` and `rank`, or `None` unless both are in `0..8`.
    pub fn from_coordinates(file: u8, rank: u8) -> Option<Self> {
        (file < 8 && rank < 8).then(|| Self::at(file, rank))
    }

    /// Parses a name such as `e4`.
    pub fn parse(text: &str) -> Option<Self> {
        match *text.as_bytes() {
            [file @ b'a'..=b'h', rank @ b'1'..=b'8'] => Some(Self::at(file - b'a', rank - b'1')),
            _ => None,
        }
    }

    /// The mask lets the compiler elide bounds checks.
    pub(crate) const fn index(self) -> usize {
        (self.0 & 63) as usize
    }

    /// From 0 for the a-file to 7.
    pub const fn file(self) -> u8 {
        self.0 & 7
    }

    /// From 0 for the first rank to 7.
    pub const fn rank(self) -> u8 {
        self.0 >> 3
    }

    pub(crate) const fn file_letter(self) -> char {
        (b'a' + self.file()) as char
    }

    pub(crate) const fn bit(self) -> Bitboard {
        Bitboard(1 << self.index())
    }

    pub(crate) const fn offset(self, step: i8) -> Self {
        Self::new(self.0.wrapping_add_signed(step))
    }

    pub(crate) const fn with_file(self, file: u8) -> Self {
        Self::at(file, self.rank())
    }

    /// The square from the perspective of `color`: mirrored vertically for Black.
    pub(crate) const fn relative_to(self, color: Color) -> Self {
        Self(self.0 ^ (56 * color as u8))
    }

    /// The Chebyshev distance to `other`.
    pub(crate) fn distance(self, other: Self) -> u8 {
        self.file()
            .abs_diff(other.file())
            .max(self.rank().abs_diff(other.rank()))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.file_letter(), self.rank() + 1)
    }
}
