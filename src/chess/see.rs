//! Static exchange evaluation (SEE): the material balance of a capture sequence on one square.

use super::{Bitboard, Move, MoveKind, Position, Role, attacks};

/// Indexed by role plus one; index 0 is an empty square.
const SEE_VALUES: [i32; 8] = [0, 100, 320, 320, 500, 950, 0, 0];

impl Role {
    /// The piece's value in SEE, with a pawn at 100. The king is never captured, so its value is 0.
    pub(crate) const fn see_value(self) -> i32 {
        SEE_VALUES[self.index() + 1]
    }
}

impl Position {
    /// The material that `mv` gains before any recapture.
    #[inline(always)]
    pub(super) fn standard_material_gain(&self, mv: Move) -> i32 {
        if mv.kind() == MoveKind::Normal {
            return SEE_VALUES[self.piece_index_at(mv.to()) / 2];
        }
        let promoted = mv
            .promotion()
            .map_or(0, |role| role.see_value() - Role::Pawn.see_value());
        self.captured_role(mv).map_or(0, Role::see_value) + promoted
    }

    /// The enemy pieces whose SEE value is at least `gain`.
    #[inline(always)]
    pub fn find_victims_worth(&self, gain: i32) -> Bitboard {
        let filter_by_value = |role: Role| {
            if role.see_value() >= gain {
                self.role(role)
            } else {
                Bitboard::EMPTY
            }
        };
        self.side(!self.turn())
            & (filter_by_value(Role::Pawn)
                | filter_by_value(Role::Knight)
                | filter_by_value(Role::Bishop)
                | filter_by_value(Role::Rook)
                | filter_by_value(Role::Queen))
    }

    /// Whether `mv` gains at least `threshold` if both sides recapture with their least valuable attacker while that
    /// pays.
    #[inline(always)]
    pub(super) fn standard_see_ge(&self, mv: Move, threshold: i32) -> bool {
        if mv.kind() == MoveKind::Castling {
            return threshold <= 0;
        }
        // `balance` is the last capturer's margin over its threshold, assuming that its capturing piece is lost.
        let mut balance = self.standard_material_gain(mv) - threshold;
        if balance < 0 {
            return false;
        }
        balance -= mv.promotion().map_or(
            SEE_VALUES[self.moved_piece(mv).index() / 2],
            Role::see_value,
        );
        if balance >= 0 {
            return true;
        }

        let to = mv.to();
        let mut occupied = self.occupied() ^ mv.from().bit();
        if mv.kind() == MoveKind::EnPassant {
            occupied ^= mv.en_passant_victim().bit();
        }
        let mut attackers = self.attackers_to(to, occupied) & occupied;
        let diagonal = attacks::diagonals(to) & self.diagonal_sliders();
        let straight = attacks::orthogonals(to) & self.orthogonal_sliders();
        let mut last_capturer = self.turn();
        loop {
            let recapturers = attackers & self.side(!last_capturer);
            if recapturers.is_empty() {
                break;
            }
            let mut roles_present = 0_u8;
            for role in Role::ALL {
                roles_present |= u8::from((recapturers & self.role(role)).any()) << role.index();
            }
            let role = Role::from_index(roles_present.trailing_zeros() as u8);
            if role == Role::King && (attackers & self.side(last_capturer)).any() {
                break;
            }
            last_capturer = !last_capturer;
            balance = -balance - 1 - role.see_value();
            if balance >= 0 {
                break;
            }
            occupied ^= (recapturers & self.role(role)).lsb().bit();
            attackers |=
                attacks::bishop(to, occupied) & diagonal | attacks::rook(to, occupied) & straight;
            attackers &= occupied;
        }
        last_capturer == self.turn()
    }
}
