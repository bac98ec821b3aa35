//! Attack queries and legality tests.

use super::{Bitboard, Color, Move, MoveKind, Piece, Position, Role, Square, attacks};

impl Position {
    /// The pieces of both colours that attack `square`, with `occupied` as the blockers.
    #[inline(always)]
    pub fn attackers_to(&self, square: Square, occupied: Bitboard) -> Bitboard {
        attacks::pawn(Color::White, square) & self.pieces(Color::Black, Role::Pawn)
            | attacks::pawn(Color::Black, square) & self.pieces(Color::White, Role::Pawn)
            | attacks::knight(square) & self.role(Role::Knight)
            | attacks::king(square) & self.role(Role::King)
            | attacks::bishop(square, occupied) & self.diagonal_sliders()
            | attacks::rook(square, occupied) & self.orthogonal_sliders()
    }

    #[inline(always)]
    pub fn pawn_attacks(&self, color: Color) -> Bitboard {
        self.pieces(color, Role::Pawn)
            .shift_forward(color)
            .shift_sideways()
    }

    /// Whether the king of `side` has an attacked adjacent square and at most one flight square, while the opponent has
    /// at least two pieces besides king and pawns.
    #[inline(never)]
    pub fn is_king_under_attack(&self, side: Color) -> bool {
        let king_ring = self.pieces(side, Role::King).king_attacks();
        let threats = self.compute_threats_to(side);
        self.non_pawns(!side).count() >= 2
            && (king_ring & threats).any()
            && (king_ring & !threats & !self.side(side)).count() <= 1
    }

    /// The squares that the opponent attacks, with our king removed from the blockers.
    #[inline(always)]
    pub fn compute_threats(&self) -> Bitboard {
        self.compute_threats_to(self.turn())
    }

    #[inline(always)]
    pub(super) fn compute_threats_to(&self, us: Color) -> Bitboard {
        let them = !us;
        let occupied = self.occupied() ^ self.pieces(us, Role::King);
        let mut threats = self.pawn_attacks(them) | self.pieces(them, Role::King).king_attacks();
        for from in self.pieces(them, Role::Knight) {
            threats |= attacks::knight(from);
        }
        for from in self.side(them) & self.diagonal_sliders() {
            threats |= attacks::bishop(from, occupied);
        }
        for from in self.side(them) & self.orthogonal_sliders() {
            threats |= attacks::rook(from, occupied);
        }
        threats
    }

    #[inline(always)]
    fn is_attacked(&self, square: Square, occupied: Bitboard) -> bool {
        (self.attackers_to(square, occupied) & self.side(!self.turn()) & occupied).any()
    }

    /// The destinations allowed to pieces other than the king: all squares, or in check those that capture or block the
    /// checker.
    #[inline(always)]
    pub(super) fn compute_evasion_mask(&self) -> Bitboard {
        match self.checkers() {
            checkers if checkers.is_empty() => Bitboard::FULL,
            checkers if checkers.more_than_one() => Bitboard::EMPTY,
            checker => checker | attacks::between(self.royal_king(self.turn()), checker.lsb()),
        }
    }

    /// Whether the move generator would produce `mv`, which may hold any 16 bits. Pieces other than the king
    /// move only to `allowed`.
    #[inline(always)]
    pub(super) fn standard_is_pseudo_legal(&self, mv: Move, allowed: Bitboard) -> bool {
        let us = self.turn();
        let from = mv.from();
        let to = mv.to();
        let Some(piece) = self.piece_at(from).filter(|piece| piece.color() == us) else {
            return false;
        };
        if mv != Move::new(from, to, MoveKind::Normal) {
            return self.is_special_pseudo_legal(mv, piece, allowed);
        }
        let targets = if piece.is(Role::Pawn) {
            self.compute_pawn_targets(from) & !Bitboard::rank(us, 7)
        } else {
            attacks::for_piece(piece, from, self.occupied())
        };
        let allowed = if piece.is(Role::King) {
            Bitboard::FULL
        } else {
            allowed
        };
        (targets & allowed & !self.side(us)).contains(to)
    }

    fn is_special_pseudo_legal(&self, mv: Move, piece: Piece, allowed: Bitboard) -> bool {
        let us = self.turn();
        let from = mv.from();
        let to = mv.to();
        let is_canonical = mv == Move::new(from, to, mv.kind());
        match (mv.kind(), piece.role()) {
            (MoveKind::Promotion, Role::Pawn) if mv.promotion() != Some(Role::King) => {
                (self.compute_pawn_targets(from) & Bitboard::rank(us, 7) & allowed).contains(to)
            }
            (MoveKind::EnPassant, Role::Pawn) => {
                is_canonical
                    && self.en_passant() == Some(to)
                    && attacks::pawn(us, from).contains(to)
            }
            (MoveKind::Castling, Role::King) => {
                is_canonical
                    && (self.castling_rooks() & self.side(us)).contains(to)
                    && self.is_castling_path_clear(mv)
            }
            _ => false,
        }
    }

    #[inline(always)]
    pub(super) fn compute_pawn_targets(&self, from: Square) -> Bitboard {
        let us = self.turn();
        let empty = !self.occupied();
        let single = from.bit().shift_forward(us) & empty;
        let double = single.shift_forward(us) & empty & Bitboard::rank(us, 3);
        single | double | attacks::pawn(us, from) & self.side(!us)
    }

    /// Whether the king is not in check and the paths of king and rook are empty.
    #[inline(always)]
    pub(super) fn is_castling_path_clear(&self, mv: Move) -> bool {
        let (king_to, rook_to) = mv.castling_destinations();
        let paths = attacks::between(mv.from(), king_to)
            | attacks::between(mv.to(), rook_to)
            | king_to.bit()
            | rook_to.bit();
        !self.in_check() && (paths & (self.occupied() ^ mv.from().bit() ^ mv.to().bit())).is_empty()
    }

    /// Whether the pseudo-legal move `mv` leaves our king out of check.
    #[inline(always)]
    pub(super) fn standard_is_legal_assuming_pseudo_legal(&self, mv: Move) -> bool {
        let from = mv.from();
        let Some(king) = self.king(self.turn()) else {
            return true;
        };
        match mv.kind() {
            MoveKind::Castling => self.is_castling_legal(mv),
            MoveKind::EnPassant => self.is_en_passant_legal(mv, king),
            _ if from == king => !self.is_attacked(mv.to(), self.occupied() ^ from.bit()),
            _ => {
                !self.pinned().contains(from) || attacks::ray_through(king, from).contains(mv.to())
            }
        }
    }

    fn is_castling_legal(&self, mv: Move) -> bool {
        // Remove the rook too: in Chess960 it may block an attack on the king's destination.
        let occupied = self.occupied() ^ mv.from().bit() ^ mv.to().bit();
        let king_to = mv.castling_destinations().0;
        (attacks::between(mv.from(), king_to) | king_to.bit())
            .into_iter()
            .all(|step| !self.is_attacked(step, occupied))
    }

    fn is_en_passant_legal(&self, mv: Move, king: Square) -> bool {
        let occupied =
            self.occupied() ^ mv.from().bit() ^ mv.to().bit() ^ mv.en_passant_victim().bit();
        !self.is_attacked(king, occupied)
    }

    /// Whether `mv`, which may hold any 16 bits, is legal.
    pub fn is_legal(&self, mv: Move) -> bool {
        !self.is_variant_end()
            && self.is_pseudo_legal(mv)
            && self.is_legal_assuming_pseudo_legal(mv)
    }
}
