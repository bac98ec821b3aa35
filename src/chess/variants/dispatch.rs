//! Dispatch from a position's variant to its [`Ruleset`] and its [`Movement`].

use super::{Ruleset, Variant, VariantState};
use crate::{
    chess::{
        Bitboard, CheckInfo, Color, Move, MoveDelta, MoveList, Movement, Outcome, Position,
        PositionError, Setup,
    },
    simd::Simd,
};

/// The movement of whichever variant a position has.
pub struct VariantMovement;

/// Defines methods that forward to the movement of the variant of their first argument. They are not inlined, so that
/// neither the search's code size nor its compile time grows with the number of variants.
macro_rules! forward_to_movement {
    ($(fn $name:ident($position:ident: $position_type:ty $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {$(
        #[inline(never)]
        fn $name($position: $position_type $(, $argument: $type)*) $(-> $result)? {
            with_ruleset!($position.variant(), R => <R as Ruleset>::Movement::$name($position $(, $argument)*))
        }
    )*};
}

impl Movement for VariantMovement {
    forward_to_movement! {
        fn generate_noisy_moves(position: &Position, list: &mut MoveList, victims: Bitboard);
        fn generate_quiet_checks(position: &Position, list: &mut MoveList, checks: &CheckInfo);
        fn is_pseudo_legal(position: &Position, mv: Move) -> bool;
        fn is_legal_assuming_pseudo_legal(position: &Position, mv: Move) -> bool;
        fn gives_check(position: &Position, checks: &CheckInfo, mv: Move) -> bool;
        fn material_gain(position: &Position, mv: Move) -> i32;
        fn count_legal_moves(position: &Position) -> u32;
        fn update_checkers(position: &mut Position);
        fn see_ge(position: &Position, mv: Move, threshold: i32) -> bool;
        fn play(position: &mut Position, mv: Move) -> MoveDelta;
        fn after_null_move(position: &Position) -> Position;
    }

    #[inline(never)]
    fn generate_quiet_moves(position: &Position, simd: impl Simd, list: &mut MoveList) {
        simd.enable(
            #[inline(always)]
            || with_ruleset!(position.variant(), R => <R as Ruleset>::Movement::generate_quiet_moves(position, simd, list)),
        );
    }

    #[inline(always)]
    fn is_forced(position: &Position) -> bool {
        with_ruleset!(position.variant(), R => <R as Ruleset>::Movement::is_forced(position))
    }

    #[inline(always)]
    fn reversible_plies(position: &Position) -> usize {
        with_ruleset!(position.variant(), R => <R as Ruleset>::Movement::reversible_plies(position))
    }
}

impl Variant {
    #[inline(always)]
    pub(crate) const fn has_standard_movement(self) -> bool {
        with_ruleset!(self, R => <R as Ruleset>::Movement::IS_STANDARD)
    }

    pub(in crate::chess) fn create_start(self, number: u32) -> Setup {
        with_ruleset!(self, R => R::create_start(number))
    }

    pub(in crate::chess) fn validate_setup(self, setup: &Setup) -> Result<(), PositionError> {
        with_ruleset!(self, R => R::validate_setup(setup))
    }
}

/// Like `with_ruleset!`, but tests for chess first, which spares it an indirect jump in every node.
macro_rules! with_ruleset_favoring_chess {
    ($variant:expr, $ruleset:ident => $code:expr) => {
        if $variant == Variant::Chess {
            type $ruleset = super::standard::Standard;
            $code
        } else {
            std::hint::cold_path();
            with_ruleset!($variant, $ruleset => $code)
        }
    };
}

/// The methods of [`Ruleset`] for this position's variant.
impl Position {
    pub(in crate::chess) fn validate(&self) -> Result<(), PositionError> {
        with_ruleset!(self.variant(), R => R::validate_position(self))
    }

    pub(in crate::chess) fn init_state(&mut self, state: VariantState) {
        with_ruleset!(self.variant(), R => R::init_state(self, state));
    }

    #[inline(always)]
    pub(in crate::chess) fn update_state(&mut self) {
        with_ruleset_favoring_chess!(self.variant(), R => R::update_after_move(self));
    }

    pub(in crate::chess) fn format_state_fen_field(&self) -> Option<String> {
        with_ruleset!(self.variant(), R => R::format_fen_field(self))
    }

    pub fn describe_state(&self, color: Color) -> Option<String> {
        with_ruleset!(self.variant(), R => R::describe_state(self, color))
    }

    #[inline(always)]
    pub(in crate::chess) fn variant_outcome(&self) -> Option<Outcome> {
        with_ruleset_favoring_chess!(self.variant(), R => R::variant_outcome(self))
    }

    /// Whether the game has ended by the variant's own rule, so that no move is legal.
    #[inline(always)]
    pub fn is_variant_end(&self) -> bool {
        self.variant_outcome().is_some()
    }

    /// The outcome, given that the position has no legal move.
    #[inline(always)]
    pub fn outcome_without_moves(&self) -> Outcome {
        self.variant_outcome()
            .unwrap_or_else(|| with_ruleset!(self.variant(), R => R::outcome_without_moves(self)))
    }

    #[inline(always)]
    pub fn find_variant_winning_move(&self) -> Option<Move> {
        with_ruleset!(self.variant(), R => R::find_winning_move(self))
    }

    #[inline(always)]
    pub fn progress(&self, color: Color) -> Option<u8> {
        with_ruleset!(self.variant(), R => R::progress(self, color))
    }

    #[inline(always)]
    pub(in crate::chess) fn is_fifty_move_draw(&self) -> bool {
        with_ruleset_favoring_chess!(self.variant(), R => R::is_fifty_move_draw(self))
    }

    pub fn has_insufficient_material(&self, color: Color) -> bool {
        with_ruleset!(self.variant(), R => R::has_insufficient_material(self, color))
    }

    #[inline(always)]
    pub(in crate::chess) fn is_insufficient_material(&self) -> bool {
        with_ruleset_favoring_chess!(self.variant(), R => R::is_insufficient_material(self))
    }
}
