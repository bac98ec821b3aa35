//! Detects whether a move gives check without making it.

use super::{Bitboard, Move, MoveKind, MoveList, Position, Role, Square, attacks};

/// The check squares and discovered-check candidates of the side to move.
#[derive(Clone, Copy, Default)]
pub struct CheckInfo {
    king: Option<Square>,
    check_squares: [Bitboard; 6],
    discovered_check_candidates: Bitboard,
}

impl CheckInfo {
    #[inline(always)]
    pub fn new(position: &Position) -> Self {
        let us = position.turn();
        let occupied = position.occupied();
        let Some(king) = position.king(!us) else {
            return Self::default();
        };
        let bishop = attacks::bishop(king, occupied);
        let rook = attacks::rook(king, occupied);
        Self {
            king: Some(king),
            check_squares: [
                attacks::pawn(!us, king),
                attacks::knight(king),
                bishop,
                rook,
                bishop | rook,
                Bitboard::EMPTY,
            ],
            discovered_check_candidates: position.find_slider_blockers(king, us).1
                & position.side(us),
        }
    }

    /// The squares from which `role` attacks the enemy king.
    pub fn check_squares(&self, role: Role) -> Bitboard {
        self.check_squares[role.index()]
    }

    /// Our pieces that give a discovered check by leaving their line.
    pub(super) fn discovered_check_candidates(&self) -> Bitboard {
        self.discovered_check_candidates
    }

    /// The destinations on which a normal move of `role` from `from` gives check.
    #[inline(always)]
    pub(super) fn compute_check_targets(&self, role: Role, from: Square) -> Bitboard {
        let discovered = if self.discovered_check_candidates.contains(from)
            && let Some(king) = self.king
        {
            !attacks::ray_through(king, from)
        } else {
            Bitboard::EMPTY
        };
        self.check_squares(role) | discovered
    }

    /// Whether the pseudo-legal move `mv` gives check. `position` must be the one that `self` was computed for.
    #[inline(always)]
    pub(super) fn standard_gives_check(&self, position: &Position, mv: Move) -> bool {
        if mv.kind() == MoveKind::Normal {
            self.compute_check_targets(position.moved_piece(mv).role(), mv.from())
                .contains(mv.to())
        } else {
            special_move_gives_check(position, mv)
        }
    }

    /// Finds a legal checking move. It assumes standard movement, and omits castling and quiet underpromotions.
    #[inline(always)]
    pub fn find_check(&self, position: &Position) -> Option<Move> {
        let mut list = MoveList::new();
        position.standard_generate_quiet_checks(&mut list, self);
        position.standard_generate_noisy_moves(
            &mut list,
            position.side(!position.turn()),
            position.compute_evasion_mask(),
        );
        for &item in &list {
            let mv = Move::from_bits(item as u16)?;
            if self.standard_gives_check(position, mv)
                && position.standard_is_legal_assuming_pseudo_legal(mv)
            {
                return Some(mv);
            }
        }
        None
    }
}

#[inline(never)]
fn special_move_gives_check(position: &Position, mv: Move) -> bool {
    position.after(mv).in_check()
}
