//! Zobrist keys. Saved analysis depends on their values, so they must not change.

use super::{Color, Piece, Square};

/// The SplitMix64 hash function.
pub const fn splitmix64(number: u64) -> u64 {
    let mut bits = number.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

// Rows that no piece index uses hold the other keys. Row 0, for an empty square, is all zeros.
const CASTLING_ROW: usize = 15;
const EN_PASSANT_ROW: usize = 1;
const CHECKS_ROW: usize = 14;

static KEYS: [[u64; 64]; Piece::INDEX_COUNT] = {
    let mut keys = [[0; 64]; Piece::INDEX_COUNT];
    let mut index = 64;
    while index < 64 * Piece::INDEX_COUNT {
        keys[index / 64][index % 64] = splitmix64(index as u64);
        index += 1;
    }
    keys
};

pub const BLACK_TO_MOVE: u64 = splitmix64(1 << 20);

pub fn piece(piece: Piece, square: Square) -> u64 {
    KEYS[piece.index()][square.index()]
}

/// Returns 0 for an empty square.
pub fn optional_piece(piece: Option<Piece>, square: Square) -> u64 {
    KEYS[piece.map_or(0, Piece::index)][square.index()]
}

pub fn castling(rook: Square) -> u64 {
    KEYS[CASTLING_ROW][rook.index()]
}

pub fn en_passant(square: Square) -> u64 {
    KEYS[EN_PASSANT_ROW][square.index()]
}

/// The key of a check given by `color` after `previous_count` others.
pub fn check(color: Color, previous_count: u8) -> u64 {
    KEYS[CHECKS_ROW][color.index() * 4 + usize::from(previous_count & 3)]
}

/// The key of a pocketed `piece` after `previous_count` others.
#[inline(always)]
pub fn pocket(piece: Piece, previous_count: u8) -> u64 {
    splitmix64(1 << 23 | (piece.index() as u64) << 8 | u64::from(previous_count))
}

/// The key of the mark of a promoted piece.
#[inline(always)]
pub fn promoted(square: Square) -> u64 {
    splitmix64(1 << 24 | square.index() as u64)
}
