//! How pieces move, as a trait that a variant can override.
//!
//! The search is generic over [`Movement`] and is instantiated at most twice: for [`StandardMovement`], which has no
//! dispatch, and for [`VariantMovement`], which serves every variant that moves differently. All other code calls the
//! methods of [`Position`] at the end of this file.

use super::{Bitboard, CheckInfo, Move, MoveList, Piece, Position, Square, VariantMovement};
use crate::simd::{Scalar, Simd};

/// The pieces that a move changed, from which the network updates its accumulators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveDelta {
    /// One piece moved, and may have been promoted or have captured another.
    Single {
        removed: (Piece, Square),
        added: (Piece, Square),
        captured: Option<(Piece, Square)>,
    },
    /// A piece left the pocket.
    Drop(Piece, Square),
    /// Any other change, such as castling. Consumers compare the positions instead.
    Multiple,
}

/// Move generation, legality, making moves and SEE. The defaults are standard chess, with any number of kings.
pub trait Movement: Sized {
    /// Only [`StandardMovement`] sets this.
    const IS_STANDARD: bool = false;

    /// Adds the captures of `victims`, en passant, queen promotions and capturing underpromotions.
    #[inline(always)]
    fn generate_noisy_moves(position: &Position, list: &mut MoveList, victims: Bitboard) {
        position.standard_generate_noisy_moves(list, victims, position.compute_evasion_mask());
    }

    /// Adds the moves that [`Movement::generate_noisy_moves`] omits.
    #[inline(always)]
    fn generate_quiet_moves(position: &Position, simd: impl Simd, list: &mut MoveList) {
        position.standard_generate_quiet_moves(simd, list);
    }

    /// Adds quiet checks. It may omit some, and must add no other move.
    #[inline(always)]
    fn generate_quiet_checks(position: &Position, list: &mut MoveList, checks: &CheckInfo) {
        position.standard_generate_quiet_checks(list, checks);
    }

    /// Whether the generators would produce `mv`, which may hold any 16 bits.
    #[inline(always)]
    fn is_pseudo_legal(position: &Position, mv: Move) -> bool {
        position.standard_is_pseudo_legal(mv, position.compute_evasion_mask())
    }

    #[inline(always)]
    fn is_legal_assuming_pseudo_legal(position: &Position, mv: Move) -> bool {
        position.standard_is_legal_assuming_pseudo_legal(mv)
    }

    /// Whether the pseudo-legal move `mv` gives check. `checks` must belong to `position`.
    #[inline(always)]
    fn gives_check(position: &Position, checks: &CheckInfo, mv: Move) -> bool {
        checks.standard_gives_check(position, mv)
    }

    /// Whether the side to move is in check or must capture, so that it can neither pass nor stand pat.
    #[inline(always)]
    fn is_forced(position: &Position) -> bool {
        position.in_check()
    }

    /// Counts the legal moves of a position in which the game has not ended by the variant's own rule.
    fn count_legal_moves(position: &Position) -> u32 {
        position
            .iter_legal_moves(Scalar, &mut MoveList::new())
            .count() as u32
    }

    /// Updates the board, the side to move, the counters and the castling and en passant rights.
    #[inline(always)]
    fn move_pieces(position: &mut Position, mv: Move) -> MoveDelta {
        position.standard_move_pieces::<Self>(mv)
    }

    /// Recomputes the checkers and the pinned pieces of the side to move.
    #[inline(always)]
    fn update_checkers(position: &mut Position) {
        position.standard_update_checkers();
    }

    /// The material that `mv` gains before any reply, in SEE units.
    #[inline(always)]
    fn material_gain(position: &Position, mv: Move) -> i32 {
        position.standard_material_gain(mv)
    }

    /// Whether `mv` gains at least `threshold` by static exchange evaluation.
    #[inline(always)]
    fn see_ge(position: &Position, mv: Move, threshold: i32) -> bool {
        position.standard_see_ge(mv, threshold)
    }

    /// How many plies back a position equal to this one can have occurred. The fifty-move rule ends a game at 100.
    #[inline(always)]
    fn reversible_plies(position: &Position) -> usize {
        usize::from(position.halfmove_clock().min(100))
    }

    /// Makes a legal move. Variants override its steps rather than this method.
    #[inline(always)]
    fn play(position: &mut Position, mv: Move) -> MoveDelta {
        let delta = Self::move_pieces(position, mv);
        Self::update_checkers(position);
        position.update_state();
        delta
    }

    /// The position after a null move. The side to move must not be in check.
    #[inline(always)]
    fn after_null_move(position: &Position) -> Position {
        let mut next = position.clone();
        next.switch_turn();
        Self::update_checkers(&mut next);
        next
    }
}

/// The movement of chess, with one king for each side.
pub struct StandardMovement;

impl Movement for StandardMovement {
    const IS_STANDARD: bool = true;

    #[inline(always)]
    fn count_legal_moves(position: &Position) -> u32 {
        position.standard_count_legal_moves()
    }
}

/// Calls a method of the movement of `$position`. The standard movement is inlined.
macro_rules! with_movement {
    ($position:expr, $name:ident($($argument:expr),*)) => {
        if $position.variant().has_standard_movement() {
            StandardMovement::$name($($argument),*)
        } else {
            VariantMovement::$name($($argument),*)
        }
    };
}

/// The methods of [`Movement`] for this position's variant.
impl Position {
    #[inline(always)]
    pub fn generate_noisy_moves(&self, list: &mut MoveList, victims: Bitboard) {
        with_movement!(self, generate_noisy_moves(self, list, victims));
    }

    #[inline(always)]
    pub fn generate_quiet_moves(&self, simd: impl Simd, list: &mut MoveList) {
        with_movement!(self, generate_quiet_moves(self, simd, list));
    }

    #[inline(always)]
    pub fn is_pseudo_legal(&self, mv: Move) -> bool {
        with_movement!(self, is_pseudo_legal(self, mv))
    }

    #[inline(always)]
    pub fn is_legal_assuming_pseudo_legal(&self, mv: Move) -> bool {
        with_movement!(self, is_legal_assuming_pseudo_legal(self, mv))
    }

    #[inline(always)]
    pub fn gives_check(&self, checks: &CheckInfo, mv: Move) -> bool {
        with_movement!(self, gives_check(self, checks, mv))
    }

    #[inline(always)]
    pub fn count_legal_moves(&self) -> u32 {
        if self.is_variant_end() {
            0
        } else {
            with_movement!(self, count_legal_moves(self))
        }
    }

    #[inline(always)]
    pub fn is_forced(&self) -> bool {
        with_movement!(self, is_forced(self))
    }

    #[inline(always)]
    pub fn see_ge(&self, mv: Move, threshold: i32) -> bool {
        with_movement!(self, see_ge(self, mv, threshold))
    }

    #[inline(always)]
    pub fn play(&mut self, mv: Move) -> MoveDelta {
        with_movement!(self, play(self, mv))
    }

    #[inline(always)]
    pub fn after_null_move(&self) -> Self {
        with_movement!(self, after_null_move(self))
    }
}
