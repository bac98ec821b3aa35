//! Perft: counts the leaves of the move tree, to test and benchmark move generation.

use super::{Bitboard, CastlingStyle, Move, MoveKind, MoveList, Position, Role, attacks};
use crate::simd::{Simd, with_simd};

/// The maximum depth. Much smaller depths already take years unless the moves are forced.
pub const MAX_DEPTH: u32 = 64;

/// The leaf count at `depth` for each legal move. Returns `None` if `is_stopped` returns true.
pub fn divide(
    position: &Position,
    depth: u32,
    is_stopped: &dyn Fn() -> bool,
) -> Option<Vec<(Move, u64)>> {
    let count_subtree = |mv: Move| match depth.min(MAX_DEPTH) {
        0 | 1 => 1,
        depth => with_simd!(simd => count_leaves(simd, &position.after(mv), depth - 1, is_stopped)),
    };
    let counts = position
        .legal_moves()
        .into_iter()
        .map(|mv| (mv, count_subtree(mv)))
        .collect();
    (!is_stopped()).then_some(counts)
}

/// Formats the result of [`divide`] as Stockfish does, which perft comparison tools expect.
pub fn format_divide(counts: &[(Move, u64)], style: CastlingStyle) -> Vec<String> {
    let total = format!(
        "Nodes searched: {}",
        counts.iter().map(|(_, count)| count).sum::<u64>()
    );
    counts
        .iter()
        .map(|&(mv, count)| format!("{}: {count}", style.format_move(mv)))
        .chain([String::new(), total])
        .collect()
}

/// Counts the move sequences of `depth` plies.
pub fn count_nodes(position: &Position, depth: u32) -> u64 {
    if depth == 0 {
        1
    } else {
        divide(position, depth, &|| false)
            .iter()
            .flatten()
            .map(|(_, count)| count)
            .sum()
    }
}

fn count_leaves(
    simd: impl Simd,
    position: &Position,
    depth: u32,
    is_stopped: &dyn Fn() -> bool,
) -> u64 {
    simd.enable(
        #[inline(always)]
        || {
            if depth == 1 {
                return position.count_legal_moves().into();
            }
            if depth > 3 && is_stopped() {
                return 0;
            }
            let mut total = 0;
            let mut list = MoveList::new();
            position.generate_all_moves(simd, &mut list);
            for &item in &list {
                let Some(mv) = Move::from_bits(item as u16)
                    .filter(|&mv| position.is_legal_assuming_pseudo_legal(mv))
                else {
                    continue;
                };
                let mut next = position.clone();
                next.play(mv);
                total += if depth == 2 {
                    next.count_legal_moves().into()
                } else {
                    count_leaves(simd, &next, depth - 1, is_stopped)
                };
            }
            total
        },
    )
}

impl Position {
    /// Counts the legal moves with population counts, without generating them.
    #[inline(always)]
    pub(super) fn standard_count_legal_moves(&self) -> u32 {
        let us = self.turn();
        let occupied = self.occupied();
        let ours = self.side(us);
        let king = self.royal_king(us);
        let allowed = self.compute_evasion_mask() & !ours;
        let unpinned = ours & !self.pinned();

        let mut count = (attacks::king(king) & !ours & !self.compute_threats()).count();
        for castling in self.iter_castling_moves() {
            count += u32::from(self.standard_is_legal_assuming_pseudo_legal(castling));
        }
        for from in unpinned & self.role(Role::Knight) {
            count += (attacks::knight(from) & allowed).count();
        }
        for from in unpinned & self.diagonal_sliders() {
            count += (attacks::bishop(from, occupied) & allowed).count();
        }
        for from in unpinned & self.orthogonal_sliders() {
            count += (attacks::rook(from, occupied) & allowed).count();
        }

        let count_pawn_moves = |to: Bitboard| {
            (to & allowed).count() + 3 * (to & allowed & Bitboard::rank(us, 7)).count()
        };
        let advanced = (unpinned & self.role(Role::Pawn)).shift_forward(us);
        let single = advanced & !occupied;
        count +=
            count_pawn_moves(single | single.shift_forward(us) & !occupied & Bitboard::rank(us, 3));
        count += count_pawn_moves(advanced.shift_east() & occupied)
            + count_pawn_moves(advanced.shift_west() & occupied);
        if let Some(to) = self.en_passant() {
            for from in attacks::pawn(!us, to) & self.pieces(us, Role::Pawn) {
                count += u32::from(self.standard_is_legal_assuming_pseudo_legal(Move::new(
                    from,
                    to,
                    MoveKind::EnPassant,
                )));
            }
        }

        for from in self.pinned() {
            let line = attacks::ray_through(king, from);
            count += match self.piece_at(from) {
                Some(piece) if piece.role() != Role::Pawn => {
                    (attacks::for_piece(piece, from, occupied) & line & allowed).count()
                }
                _ => count_pawn_moves(self.compute_pawn_targets(from) & line),
            };
        }
        count
    }
}
