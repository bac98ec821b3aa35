//! The 16-bit move.

use std::{fmt, num::NonZeroU16};

use super::{Role, Square};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveKind {
    Normal,
    Promotion,
    EnPassant,
    /// Encoded as king takes rook, which also covers Chess960.
    Castling,
    /// A piece from the pocket. Its source square equals its destination.
    Drop,
}

/// The other promotion codes follow it, in the order of [`Role`].
const KING_PROMOTION_CODE: u16 = 3;
const EN_PASSANT_CODE: u16 = 8;
const CASTLING_CODE: u16 = 12;
/// Indexed by role.
const DROP_CODES: [u16; 5] = [9, 10, 11, 13, 14];

/// Source in bits 0-5, destination in 6-11, and a code in 12-15: 0 for a normal move, 3 to 7 for a promotion to king,
/// knight, bishop, rook or queen, 8 for en passant, 12 for castling, and [`DROP_CODES`]. Files store these bits.
///
/// Zero (a1 to a1) is never a move, so `Option<Move>` also takes two bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Move(NonZeroU16);

impl Move {
    /// A promotion is to a knight, and a drop is of a pawn.
    pub const fn new(from: Square, to: Square, kind: MoveKind) -> Self {
        let code = match kind {
            MoveKind::Normal => 0,
            MoveKind::Promotion => KING_PROMOTION_CODE + 1,
            MoveKind::EnPassant => EN_PASSANT_CODE,
            MoveKind::Castling => CASTLING_CODE,
            MoveKind::Drop => DROP_CODES[0],
        };
        Self::pack(from, to, code)
    }

    /// # Panics
    ///
    /// If `role` is a king.
    #[inline(always)]
    pub const fn new_drop(role: Role, to: Square) -> Self {
        Self::pack(to, to, DROP_CODES[role.index()])
    }

    /// # Panics
    ///
    /// If `role` is a pawn.
    #[inline(always)]
    pub const fn new_promotion(from: Square, to: Square, role: Role) -> Self {
        let code = match role {
            Role::Pawn => panic!("a pawn cannot promote to a pawn"),
            Role::King => KING_PROMOTION_CODE,
            _ => KING_PROMOTION_CODE + role as u16,
        };
        Self::pack(from, to, code)
    }

    const fn pack(from: Square, to: Square, flags: u16) -> Self {
        match NonZeroU16::new(from.index() as u16 | (to.index() as u16) << 6 | flags << 12) {
            Some(bits) => Self(bits),
            None => Self(NonZeroU16::MAX),
        }
    }

    /// Returns `None` for zero. Any other value is accepted, and must be validated against a position.
    pub fn from_bits(bits: u16) -> Option<Self> {
        NonZeroU16::new(bits).map(Self)
    }

    pub const fn bits(self) -> u16 {
        self.0.get()
    }

    pub const fn from(self) -> Square {
        Square::new(self.bits() as u8)
    }

    pub const fn to(self) -> Square {
        Square::new((self.bits() >> 6) as u8)
    }

    /// Source and destination as one butterfly index, below 4096.
    pub const fn butterfly_index(self) -> usize {
        (self.bits() & 0xFFF) as usize
    }

    pub const fn kind(self) -> MoveKind {
        match self.bits() >> 12 {
            0..KING_PROMOTION_CODE => MoveKind::Normal,
            KING_PROMOTION_CODE..8 => MoveKind::Promotion,
            EN_PASSANT_CODE => MoveKind::EnPassant,
            CASTLING_CODE => MoveKind::Castling,
            _ => MoveKind::Drop,
        }
    }

    #[inline(always)]
    pub fn dropped_role(self) -> Option<Role> {
        let code = self.bits() >> 12;
        (self.kind() == MoveKind::Drop).then(|| {
            Role::from_index((code - DROP_CODES[0] - u16::from(code > CASTLING_CODE)) as u8)
        })
    }

    pub fn promotion(self) -> Option<Role> {
        (self.kind() == MoveKind::Promotion).then(|| {
            match (self.bits() >> 12) - KING_PROMOTION_CODE {
                0 => Role::King,
                index => Role::from_index(index as u8),
            }
        })
    }

    pub const fn is_queen_promotion(self) -> bool {
        self.bits() >> 12 == 0b0111
    }

    /// For castling: whether the rook is on the king's h-side.
    pub fn is_kingside(self) -> bool {
        self.to() > self.from()
    }

    /// For castling: the destinations of the king and the rook.
    pub fn castling_destinations(self) -> (Square, Square) {
        let (king, rook) = if self.is_kingside() { (6, 5) } else { (2, 3) };
        (self.from().with_file(king), self.from().with_file(rook))
    }

    /// For en passant: the square of the captured pawn.
    pub const fn en_passant_victim(self) -> Square {
        self.from().with_file(self.to().file())
    }
}

/// Coordinate notation, with castling as king takes rook.
impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(role) = self.dropped_role() {
            return write!(f, "{}@{}", role.letter().to_ascii_uppercase(), self.to());
        }
        write!(f, "{}{}", self.from(), self.to())?;
        self.promotion()
            .map_or(Ok(()), |role| write!(f, "{}", role.letter()))
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
