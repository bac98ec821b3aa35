//! A validated position, and making moves.

use std::num::NonZeroU8;

use super::{
    Bitboard, Color, Move, MoveDelta, MoveKind, Movement, Piece, Role, Rules, Setup, Square,
    Variant, VariantMovement, VariantState, attacks, zobrist,
};

/// Wraps a field that does not affect play and is therefore excluded from equality.
#[derive(Clone, Copy, Debug, Eq)]
struct IgnoredInEq<T>(T);

impl<T> PartialEq for IgnoredInEq<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A position that its variant has validated.
///
/// Moves are made by copy-make, so there is no unmake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Position {
    board: [Option<Piece>; 64],
    roles: [Bitboard; 6],
    colors: [Bitboard; 2],
    /// The rooks that have castling rights: the first rank in the low byte, and the eighth in the high byte.
    castling: u16,
    checkers: Bitboard,
    /// The pieces of the side to move that are pinned to their king. Where captures are compulsory there
    /// are no pins, and this holds the pieces that it can capture.
    pinned: Bitboard,
    key: u64,
    pawn_key: u16,
    /// By colour: the Zobrist key of the non-pawn pieces and of the variant's state.
    non_pawn_keys: [u16; 2],
    fullmove: u32,
    halfmove_clock: u16,
    /// Set only if the capture is legal, so that it cannot mask a repetition.
    en_passant: Option<Square>,
    /// The square's index, if the capture is pseudo-legal.
    pseudo_legal_en_passant: IgnoredInEq<Option<NonZeroU8>>,
    turn: Color,
    state: VariantState,
    rules: Rules,
}

// Every move copies a position, so it must not grow past three cache lines.
const _: () = assert!(size_of::<Position>() == 192);

#[inline(always)]
fn pack_back_ranks(squares: Bitboard) -> u16 {
    (squares.0.rotate_left(8) as u16).swap_bytes()
}

impl Position {
    /// Builds a position from a setup that [`Setup::validate`] has checked.
    pub(super) fn from_valid_setup(setup: &Setup, rules: Rules, castling: Bitboard) -> Self {
        let mut position = Self {
            board: [None; 64],
            roles: [Bitboard::EMPTY; 6],
            colors: [Bitboard::EMPTY; 2],
            castling: pack_back_ranks(castling),
            checkers: Bitboard::EMPTY,
            pinned: Bitboard::EMPTY,
            key: castling
                .into_iter()
                .fold(0, |key, rook| key ^ zobrist::castling(rook)),
            pawn_key: 0,
            non_pawn_keys: [0; 2],
            fullmove: setup.fullmove.max(1),
            halfmove_clock: setup.halfmove_clock,
            en_passant: None,
            pseudo_legal_en_passant: IgnoredInEq(None),
            turn: setup.turn,
            state: VariantState::default(),
            rules,
        };
        for square in Bitboard::FULL {
            if let Some(piece) = setup.board[square.index()] {
                position.put_piece(piece, square);
            }
        }
        if setup.turn == Color::Black {
            position.key ^= zobrist::BLACK_TO_MOVE;
        }
        position.key ^= rules.variant.profile().key;
        position.init_state(setup.state);
        VariantMovement::update_checkers(&mut position);
        if let Some(square) = setup.validate_en_passant() {
            position.set_en_passant::<VariantMovement>(square);
        }
        position
    }

    pub fn rules(&self) -> Rules {
        self.rules
    }

    pub fn variant(&self) -> Variant {
        self.rules.variant
    }

    pub fn turn(&self) -> Color {
        self.turn
    }

    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.board[square.index()]
    }

    /// The [`Piece::index`] of the piece on `square`, or 0 if it is empty.
    pub fn piece_index_at(&self, square: Square) -> usize {
        self.piece_at(square).map_or(0, Piece::index)
    }

    /// Iterates over all pieces with their squares, from a1 to h8.
    pub fn iter_pieces(&self) -> impl Iterator<Item = (Piece, Square)> {
        self.iter_pieces_on(Bitboard::FULL)
    }

    /// Iterates over the pieces on `squares`, from a1 to h8.
    #[inline(always)]
    pub fn iter_pieces_on(&self, squares: Bitboard) -> impl Iterator<Item = (Piece, Square)> {
        (self.occupied() & squares)
            .into_iter()
            .filter_map(|square| Some((self.piece_at(square)?, square)))
    }

    /// The squares whose contents differ between the two positions.
    #[inline(always)]
    pub fn find_changed_squares(&self, other: &Self) -> Bitboard {
        let color_changes = self.side(Color::White) ^ other.side(Color::White);
        Role::ALL.into_iter().fold(color_changes, |squares, role| {
            squares | (self.role(role) ^ other.role(role))
        })
    }

    pub fn occupied(&self) -> Bitboard {
        self.colors[0] | self.colors[1]
    }

    pub fn side(&self, color: Color) -> Bitboard {
        self.colors[color.index()]
    }

    pub fn role(&self, role: Role) -> Bitboard {
        self.roles[role.index()]
    }

    pub fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.side(color) & self.role(role)
    }

    pub fn diagonal_sliders(&self) -> Bitboard {
        self.role(Role::Bishop) | self.role(Role::Queen)
    }

    pub fn orthogonal_sliders(&self) -> Bitboard {
        self.role(Role::Rook) | self.role(Role::Queen)
    }

    /// The knights, bishops, rooks and queens of `color`.
    pub fn non_pawns(&self, color: Color) -> Bitboard {
        self.side(color) & !(self.role(Role::Pawn) | self.role(Role::King))
    }

    /// The king of `color`, or the lowest one in a variant that allows several.
    #[inline(always)]
    pub fn king(&self, color: Color) -> Option<Square> {
        self.pieces(color, Role::King).into_iter().next()
    }

    /// The king of `color`, for code that applies only where that side has one.
    ///
    /// # Panics
    ///
    /// If it has none.
    #[inline(always)]
    pub fn royal_king(&self, color: Color) -> Square {
        self.king(color).expect("the side has no king")
    }

    #[inline(always)]
    pub fn castling_rooks(&self) -> Bitboard {
        Bitboard(u64::from(self.castling.swap_bytes()).rotate_right(8))
    }

    pub fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    /// The en passant square if the capture is pseudo-legal, as Polyglot keys require.
    pub(super) fn pseudo_legal_en_passant(&self) -> Option<Square> {
        self.pseudo_legal_en_passant
            .0
            .map(|index| Square::new(index.get()))
    }

    pub fn checkers(&self) -> Bitboard {
        self.checkers
    }

    pub fn in_check(&self) -> bool {
        self.checkers.any()
    }

    pub fn pinned(&self) -> Bitboard {
        self.pinned
    }

    pub fn key(&self) -> u64 {
        self.key
    }

    pub fn pawn_key(&self) -> u16 {
        self.pawn_key
    }

    pub fn non_pawn_key(&self, color: Color) -> u16 {
        self.non_pawn_keys[color.index()]
    }

    pub fn halfmove_clock(&self) -> u16 {
        self.halfmove_clock
    }

    pub fn fullmove(&self) -> u32 {
        self.fullmove
    }

    #[inline(always)]
    pub(super) fn state(&self) -> &VariantState {
        &self.state
    }

    /// The piece that makes `mv`, which must be pseudo-legal.
    ///
    /// # Panics
    ///
    /// If its source square is empty, and it is not a drop.
    #[inline(always)]
    pub fn moved_piece(&self, mv: Move) -> Piece {
        self.piece_at(mv.from()).unwrap_or_else(
            #[inline(always)]
            || {
                std::hint::cold_path();
                Piece::new(
                    self.turn,
                    mv.dropped_role()
                        .expect("the move's source square is empty"),
                )
            },
        )
    }

    #[inline(always)]
    pub fn captured_role(&self, mv: Move) -> Option<Role> {
        match mv.kind() {
            MoveKind::EnPassant => Some(Role::Pawn),
            MoveKind::Castling | MoveKind::Drop => None,
            MoveKind::Normal | MoveKind::Promotion => self.piece_at(mv.to()).map(Piece::role),
        }
    }

    /// Whether `mv` is a capture or a queen promotion.
    #[inline(always)]
    pub fn is_noisy(&self, mv: Move) -> bool {
        self.side(!self.turn).contains(mv.to())
            | (mv.kind() == MoveKind::EnPassant)
            | mv.is_queen_promotion()
    }

    /// An approximation of the key after `mv`, for prefetching. It ignores special moves and the variant's state.
    #[inline(always)]
    pub fn estimate_key_after(&self, mv: Move) -> u64 {
        let piece = self.piece_at(mv.from());
        let from = mv.from();
        let to = mv.to();
        let moved = zobrist::optional_piece(piece, from) ^ zobrist::optional_piece(piece, to);
        self.key ^ zobrist::BLACK_TO_MOVE ^ moved ^ zobrist::optional_piece(self.piece_at(to), to)
    }

    /// The XOR of the keys of two consecutive positions, without the side to move.
    #[inline(always)]
    pub fn compute_key_delta(key: u64, next_key: u64) -> u64 {
        key ^ next_key ^ zobrist::BLACK_TO_MOVE
    }

    /// Whether a quiet non-pawn move leads to the earlier position with `key`.
    #[inline(never)]
    pub fn has_move_to_key(&self, key: u64) -> bool {
        let change = Self::compute_key_delta(self.key, key);
        (self.side(self.turn) & !self.role(Role::Pawn))
            .into_iter()
            .any(|from| {
                let Some(piece) = self.piece_at(from) else {
                    return false;
                };
                let targets = attacks::for_piece(piece, from, self.occupied()) & !self.occupied();
                targets
                    .into_iter()
                    .any(|to| zobrist::piece(piece, from) ^ zobrist::piece(piece, to) == change)
            })
    }

    /// The position after a legal move. Hot paths clone and call [`Position::play`], which saves a copy.
    pub fn after(&self, mv: Move) -> Self {
        let mut next = self.clone();
        next.play(mv);
        next
    }

    pub fn after_move_or_null(&self, mv: Option<Move>) -> Self {
        mv.map_or_else(|| self.after_null_move(), |mv| self.after(mv))
    }

    #[inline(always)]
    pub(super) fn standard_move_pieces<M: Movement>(&mut self, mv: Move) -> MoveDelta {
        let us = self.turn;
        let from = mv.from();
        let to = mv.to();
        let piece = self.moved_piece(mv);
        self.switch_turn();
        self.remove_piece(piece, from);
        let delta = if mv.kind() == MoveKind::Castling {
            let (rook, (king_to, rook_to)) =
                (Piece::new(us, Role::Rook), mv.castling_destinations());
            self.remove_piece(rook, to);
            self.put_piece(piece, king_to);
            self.put_piece(rook, rook_to);
            MoveDelta::Multiple
        } else {
            let target = if mv.kind() == MoveKind::EnPassant {
                mv.en_passant_victim()
            } else {
                to
            };
            let captured = self.piece_at(target).map(|victim| (victim, target));
            if let Some((victim, _)) = captured {
                self.remove_piece(victim, target);
                self.halfmove_clock = 0;
            }
            let added = mv.promotion().map_or(piece, |role| Piece::new(us, role));
            self.put_piece(added, to);
            MoveDelta::Single {
                removed: (piece, from),
                added: (added, to),
                captured,
            }
        };

        let vacated = if piece.is(Role::King) {
            Bitboard::rank(us, 0)
        } else {
            from.bit()
        };
        self.remove_castling_rights(vacated | to.bit());
        if piece.is(Role::Pawn) {
            self.halfmove_clock = 0;
            // A double push from any other rank allows no en passant.
            if from.index() ^ to.index() == 16 && from.relative_to(us).rank() == 1 {
                self.set_en_passant::<M>(from.offset(us.pawn_push()));
            }
        }
        delta
    }

    #[inline(always)]
    pub(super) fn remove_castling_rights(&mut self, squares: Bitboard) {
        for rook in self.castling_rooks() & squares {
            self.castling ^= pack_back_ranks(rook.bit());
            self.key ^= zobrist::castling(rook);
        }
    }

    #[inline(always)]
    pub(super) fn reset_halfmove_clock(&mut self) {
        self.halfmove_clock = 0;
    }

    #[inline(always)]
    pub(super) fn set_checkers(&mut self, checkers: Bitboard, pinned: Bitboard) {
        (self.checkers, self.pinned) = (checkers, pinned);
    }

    #[inline(always)]
    pub(super) fn switch_turn(&mut self) {
        self.fullmove = self.fullmove.saturating_add(self.turn as u32);
        self.halfmove_clock = self.halfmove_clock.saturating_add(1);
        self.turn = !self.turn;
        self.pseudo_legal_en_passant.0 = None;
        self.key ^= zobrist::BLACK_TO_MOVE ^ self.en_passant.take().map_or(0, zobrist::en_passant);
    }

    #[inline(always)]
    pub(super) fn put_piece(&mut self, piece: Piece, square: Square) {
        self.board[square.index()] = Some(piece);
        self.toggle_piece(piece, square);
    }

    #[inline(always)]
    pub(super) fn remove_piece(&mut self, piece: Piece, square: Square) {
        self.board[square.index()] = None;
        self.toggle_piece(piece, square);
    }

    #[inline(always)]
    fn toggle_piece(&mut self, piece: Piece, square: Square) {
        let key = zobrist::piece(piece, square);
        let pawn_key = if piece.is(Role::Pawn) { key as u16 } else { 0 };
        self.roles[piece.role().index()] ^= square.bit();
        self.colors[piece.color().index()] ^= square.bit();
        self.key ^= key;
        self.pawn_key ^= pawn_key;
        self.non_pawn_keys[piece.color().index()] ^= key as u16 ^ pawn_key;
    }

    /// Toggles `key` in the Zobrist keys of `color`, and returns the variant's state for the matching update.
    #[inline(always)]
    pub(super) fn update_state_key(&mut self, color: Color, key: u64) -> &mut VariantState {
        self.key ^= key;
        self.pawn_key ^= key as u16;
        self.non_pawn_keys[color.index()] ^= key as u16;
        &mut self.state
    }

    #[inline(always)]
    fn set_en_passant<M: Movement>(&mut self, square: Square) {
        for from in attacks::pawn(!self.turn, square) & self.pieces(self.turn, Role::Pawn) {
            self.pseudo_legal_en_passant.0 = NonZeroU8::new(square.index() as u8);
            if M::is_legal_assuming_pseudo_legal(self, Move::new(from, square, MoveKind::EnPassant))
            {
                self.en_passant = Some(square);
                self.key ^= zobrist::en_passant(square);
                return;
            }
        }
    }

    #[inline(always)]
    pub(super) fn standard_update_checkers(&mut self) {
        let Some(king) = self.king(self.turn) else {
            (self.checkers, self.pinned) = Default::default();
            return;
        };
        let leapers = attacks::pawn(self.turn, king) & self.role(Role::Pawn)
            | attacks::knight(king) & self.role(Role::Knight);
        let (sliders, sole_blockers) = self.find_slider_blockers(king, !self.turn);
        self.checkers = leapers & self.side(!self.turn) | sliders;
        self.pinned = sole_blockers & self.side(self.turn);
    }

    /// Returns the sliders of `color` that attack `target`, and the pieces that are the sole blocker of such a slider.
    #[inline(always)]
    pub fn find_slider_blockers(&self, target: Square, color: Color) -> (Bitboard, Bitboard) {
        let aligned = attacks::diagonals(target) & self.diagonal_sliders()
            | attacks::orthogonals(target) & self.orthogonal_sliders();
        let mut attackers = Bitboard::EMPTY;
        let mut sole_blockers = Bitboard::EMPTY;
        for slider in aligned & self.side(color) {
            let blockers = attacks::between(target, slider) & self.occupied();
            attackers |= if blockers.is_empty() {
                slider.bit()
            } else {
                Bitboard::EMPTY
            };
            sole_blockers |= if blockers.more_than_one() {
                Bitboard::EMPTY
            } else {
                blockers
            };
        }
        (attackers, sole_blockers)
    }
}
