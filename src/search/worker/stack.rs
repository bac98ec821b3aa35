//! The search stack.

use crate::{
    chess::{Bitboard, Move},
    eval::Score,
    search::ordering::PieceTo,
};

/// The state of one ply of the current line.
#[derive(Clone, Copy)]
pub struct StackEntry {
    /// The move being searched; `None` for a null move.
    pub mv: Option<Move>,
    pub piece_to: PieceTo,
    pub is_quiet: bool,
    /// The uncorrected evaluation. Set when a move leads to a position that is not in check.
    pub raw_eval: Score,
    /// The corrected evaluation; `UNKNOWN` in check.
    pub eval: Score,
    /// The squares that the opponent attacks. Set when the move loop starts.
    pub threats: Bitboard,
    pub killers: [Option<Move>; 2],
    /// The move that a singular search excludes.
    pub excluded: Option<Move>,
    /// The number of beta cutoffs at this ply since the grandparent node was entered.
    pub cutoffs: u8,
    /// The reduction, in plies, of the move being searched.
    pub reduction: i32,
}

impl Default for StackEntry {
    fn default() -> Self {
        Self {
            mv: None,
            piece_to: PieceTo::default(),
            is_quiet: false,
            raw_eval: Score::ZERO,
            eval: Score::UNKNOWN,
            threats: Bitboard::EMPTY,
            killers: [None; 2],
            excluded: None,
            cutoffs: 0,
            reduction: 0,
        }
    }
}
