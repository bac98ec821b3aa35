//! Staged, pseudo-legal move generation. [`Position::is_legal_assuming_pseudo_legal`] filters the result.

use arrayvec::ArrayVec;

use super::{Bitboard, CheckInfo, Move, MoveKind, Position, Role, Square, attacks};
use crate::simd::{Scalar, Simd};

/// An upper bound for any position, including composed ones: n pieces have at most 27 moves each, at most 16 moves and
/// 5 drops reach each of the other 64 - n squares, and underpromotions add at most 66.
const MAX_MOVES: usize = 928;

/// Each item holds a move in its low 16 bits. The move picker stores a score in the high 16.
pub type MoveList = ArrayVec<i32, MAX_MOVES>;

/// A strategy for appending `base + factor * n` for each set bit `n`.
trait PushStrategy: Copy {
    fn push(self, list: &mut MoveList, bits: Bitboard, base: i32, factor: i16);
}

impl<S: Simd> PushStrategy for S {
    #[inline(always)]
    fn push(self, list: &mut MoveList, bits: Bitboard, base: i32, factor: i16) {
        self.push_bits(list, bits.0, base, factor);
    }
}

/// For bitboards that usually have at most one bit set, such as one piece's captures. The first bit is appended without
/// a branch.
#[derive(Clone, Copy)]
struct Sparse;

impl PushStrategy for Sparse {
    #[inline(always)]
    fn push(self, list: &mut MoveList, bits: Bitboard, base: i32, factor: i16) {
        let length = list.len();
        list.push(base + i32::from(factor) * bits.0.trailing_zeros() as i32);
        list.truncate(length + usize::from(bits.any()));
        Scalar.push_bits(list, bits.0 & bits.0.wrapping_sub(1), base, factor);
    }
}

#[inline(always)]
fn add_moves(strategy: impl PushStrategy, list: &mut MoveList, from: Square, targets: Bitboard) {
    strategy.push(list, targets, from.index() as i32, 64);
}

/// Adds the pawn moves that reach `targets` by `step`. The factor 65 writes the destination into both square fields.
#[inline(always)]
fn add_pawn_moves(strategy: impl PushStrategy, list: &mut MoveList, targets: Bitboard, step: i8) {
    strategy.push(list, targets, (-step).into(), 65);
}

impl Position {
    /// Adds the captures of `victims`, en passant, queen promotions and capturing underpromotions. Pieces other than
    /// the king move only to `allowed`.
    #[inline(always)]
    pub(super) fn standard_generate_noisy_moves(
        &self,
        list: &mut MoveList,
        victims: Bitboard,
        allowed: Bitboard,
    ) {
        let us = self.turn();
        let enemies = self.side(!self.turn());
        let pawns = self.pieces(us, Role::Pawn);
        for from in pawns & Bitboard::rank(us, 6) {
            for to in self.compute_pawn_targets(from) & allowed {
                list.push(Move::new_promotion(from, to, Role::Queen).bits().into());
                if enemies.contains(to) {
                    add_underpromotions(list, from, to);
                }
            }
        }
        let advanced = (pawns & !Bitboard::rank(us, 6)).shift_forward(us);
        add_pawn_moves(
            Sparse,
            list,
            advanced.shift_west() & victims & allowed,
            us.pawn_push() - 1,
        );
        add_pawn_moves(
            Sparse,
            list,
            advanced.shift_east() & victims & allowed,
            us.pawn_push() + 1,
        );
        if let Some(to) = self.en_passant() {
            for from in attacks::pawn(!us, to) & pawns {
                list.push(Move::new(from, to, MoveKind::EnPassant).bits().into());
            }
        }
        self.add_non_pawn_moves(Sparse, list, victims & allowed);
        for king in self.pieces(us, Role::King) {
            add_moves(Sparse, list, king, attacks::king(king) & victims);
        }
    }

    /// Adds the moves that [`Position::standard_generate_noisy_moves`] omits.
    #[inline(always)]
    pub(super) fn standard_generate_quiet_moves(&self, simd: impl Simd, list: &mut MoveList) {
        let us = self.turn();
        let empty = !self.occupied();
        let allowed = self.compute_evasion_mask();
        self.add_non_pawn_moves(simd, list, empty & allowed);
        let single = self.pieces(us, Role::Pawn).shift_forward(us) & empty;
        add_pawn_moves(
            simd,
            list,
            single.shift_forward(us) & empty & Bitboard::rank(us, 3) & allowed,
            2 * us.pawn_push(),
        );
        add_pawn_moves(
            simd,
            list,
            single & allowed & !Bitboard::rank(us, 7),
            us.pawn_push(),
        );
        for to in single & allowed & Bitboard::rank(us, 7) {
            add_underpromotions(list, to.offset(-us.pawn_push()), to);
        }
        for castling in self.iter_castling_moves() {
            list.push(castling.bits().into());
        }
        for king in self.pieces(us, Role::King) {
            add_moves(simd, list, king, attacks::king(king) & empty);
        }
    }

    /// Adds the quiet checks, except castling and underpromotions.
    #[inline(always)]
    pub(super) fn standard_generate_quiet_checks(&self, list: &mut MoveList, checks: &CheckInfo) {
        let us = self.turn();
        let occupied = self.occupied();
        let allowed = !occupied & self.compute_evasion_mask();
        let near_pawns = checks.check_squares(Role::Pawn).shift_forward(!us);
        let pawns = self.role(Role::Pawn) & (near_pawns | near_pawns.shift_forward(!us));
        for from in
            self.side(us) & (self.non_pawns(us) | pawns | checks.discovered_check_candidates())
        {
            let Some(piece) = self.piece_at(from) else {
                continue;
            };
            let targets = if piece.is(Role::Pawn) {
                self.compute_pawn_targets(from) & allowed & !Bitboard::rank(us, 7)
            } else {
                attacks::for_piece(piece, from, occupied)
                    & if piece.is(Role::King) {
                        !occupied
                    } else {
                        allowed
                    }
            };
            add_moves(
                Sparse,
                list,
                from,
                targets & checks.compute_check_targets(piece.role(), from),
            );
        }
    }

    #[inline(always)]
    fn add_non_pawn_moves(
        &self,
        strategy: impl PushStrategy,
        list: &mut MoveList,
        targets: Bitboard,
    ) {
        let ours = self.side(self.turn());
        let occupied = self.occupied();
        for from in ours & self.role(Role::Knight) {
            add_moves(strategy, list, from, attacks::knight(from) & targets);
        }
        for from in ours & self.diagonal_sliders() {
            add_moves(
                strategy,
                list,
                from,
                attacks::bishop(from, occupied) & targets,
            );
        }
        for from in ours & self.orthogonal_sliders() {
            add_moves(
                strategy,
                list,
                from,
                attacks::rook(from, occupied) & targets,
            );
        }
    }

    #[inline(always)]
    pub(super) fn iter_castling_moves(&self) -> impl Iterator<Item = Move> {
        let rooks = self.castling_rooks() & self.side(self.turn());
        let castlings = rooks
            .into_iter()
            .map(|rook| Move::new(self.royal_king(self.turn()), rook, MoveKind::Castling));
        castlings.filter(|&mv| self.is_castling_path_clear(mv))
    }

    /// All legal moves. Empty if the game has ended by the variant's own rule.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.iter_legal_moves(Scalar, &mut MoveList::new())
            .collect()
    }

    /// Iterates over the legal moves without allocating. `list` is scratch space and must be empty.
    #[inline(always)]
    pub fn iter_legal_moves(
        &self,
        simd: impl Simd,
        list: &mut MoveList,
    ) -> impl Iterator<Item = Move> {
        self.generate_all_moves(simd, list);
        list.iter()
            .filter_map(|&item| Move::from_bits(item as u16))
            .filter(|&mv| self.is_legal_assuming_pseudo_legal(mv))
    }

    #[inline(always)]
    pub(super) fn generate_all_moves(&self, simd: impl Simd, list: &mut MoveList) {
        if !self.is_variant_end() {
            self.generate_noisy_moves(list, self.side(!self.turn()));
            self.generate_quiet_moves(simd, list);
        }
    }

    pub fn has_legal_move(&self) -> bool {
        self.count_legal_moves() > 0
    }
}

#[inline(always)]
fn add_underpromotions(list: &mut MoveList, from: Square, to: Square) {
    for role in [Role::Knight, Role::Rook, Role::Bishop] {
        list.push(Move::new_promotion(from, to, role).bits().into());
    }
}
