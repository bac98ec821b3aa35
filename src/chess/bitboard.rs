//! Sets of squares.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use super::{Color, Square};

/// A set of squares, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bitboard(pub u64);

impl Bitboard {
    pub const EMPTY: Self = Self(0);
    pub const FULL: Self = Self(!0);
    pub const DARK: Self = Self(0xAA55_AA55_AA55_AA55);

    /// d4, e4, d5 and e5.
    pub const CENTER: Self = Self(0x0000_0018_1800_0000);

    pub const fn file(file: u8) -> Self {
        Self(0x0101_0101_0101_0101 << file)
    }

    /// The rank with index `rank`, counted from 0 at the back rank of `color`.
    pub const fn rank(color: Color, rank: u8) -> Self {
        Self(0xFF << Square::at(0, rank).relative_to(color).index())
    }

    pub const fn any(self) -> bool {
        self.0 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn more_than_one(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    pub const fn contains(self, square: Square) -> bool {
        self.0 >> square.index() & 1 != 0
    }

    pub const fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The least significant square. The set must not be empty.
    pub const fn lsb(self) -> Square {
        Square::new(self.0.trailing_zeros() as u8)
    }

    /// The most significant square. The set must not be empty.
    pub const fn msb(self) -> Square {
        Square::new(63 ^ self.0.leading_zeros() as u8)
    }

    pub const fn shift_forward(self, color: Color) -> Self {
        match color {
            Color::White => Self(self.0 << 8),
            Color::Black => Self(self.0 >> 8),
        }
    }

    pub const fn shift_east(self) -> Self {
        Self((self.0 & !Self::file(7).0) << 1)
    }

    pub const fn shift_west(self) -> Self {
        Self((self.0 & !Self::file(0).0) >> 1)
    }

    /// The union of the set and its king attacks.
    pub const fn dilate(self) -> Self {
        Self(self.0 | self.king_attacks().0)
    }

    /// The union of the king attacks from all squares of the set.
    pub const fn king_attacks(self) -> Self {
        let rows = self.0 | self.shift_sideways().0;
        Self(self.shift_sideways().0 | rows << 8 | rows >> 8)
    }

    /// The union of the set shifted east and shifted west.
    pub const fn shift_sideways(self) -> Self {
        Self(self.shift_east().0 | self.shift_west().0)
    }
}

macro_rules! set_operators {
    ($($operator:ident $method:ident $assign:ident $assign_method:ident;)*) => {$(
        impl $operator for Bitboard {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $assign for Bitboard {
            fn $assign_method(&mut self, other: Self) {
                self.0.$assign_method(other.0);
            }
        }
    )*};
}

set_operators! {
    BitAnd bitand BitAndAssign bitand_assign;
    BitOr bitor BitOrAssign bitor_assign;
    BitXor bitxor BitXorAssign bitxor_assign;
}

impl Not for Bitboard {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// An iterator over the squares of a bitboard, least significant first.
pub struct Squares(Bitboard);

impl Iterator for Squares {
    type Item = Square;

    fn next(&mut self) -> Option<Square> {
        let square = self.0.any().then(|| self.0.lsb())?;
        self.0.0 &= self.0.0 - 1;
        Some(square)
    }
}

impl IntoIterator for Bitboard {
    type Item = Square;
    type IntoIter = Squares;

    fn into_iter(self) -> Squares {
        Squares(self)
    }
}
