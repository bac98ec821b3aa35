//! The search parameters that differ between variants.

use super::params;
use crate::{
    chess::{Bitboard, Move, Movement, Position, Role, Variant},
    eval::policy::Policy,
};

#[derive(Clone, Copy)]
pub struct VariantSearchParams {
    pub policy: &'static Policy,
    /// Scales pruning margins relative to chess. They are wider where a quiet move can change the score more.
    margin_percent: i32,
    // Overrides of the parameters with the same names in [`params`].
    pub aspiration_window: i32,
    pub reverse_futility_margin: i32,
    pub reverse_futility_improving: i32,
    pub noisy_see_margin: i32,
    pub quiet_check_plies: i32,
    pub correction_weight: i32,
    pub late_move_base: i32,
    pub policy_gap_base: i32,
    pub reduction_scale: i32,
    /// Scales the soft time limit. It is higher where games are short.
    pub time_percent: i32,
    /// Whether checks count towards a win, or often lead to one. They are then exempt from late move and futility
    /// pruning, and are searched in quiescence.
    pub counts_checks: bool,
    /// Whether checks with a non-negative SEE are extended.
    pub extends_checks: bool,
    /// Whether each node first looks for a move that wins by the variant's own rule.
    pub seeks_win_in_one: bool,
    // These apply only to variants with their own movement.
    pub uses_null_move: bool,
    pub uses_razoring: bool,
    /// Whether a move to an attacked square is searched like a check, because the reply is compulsory.
    pub sacrifices_are_forcing: bool,
    /// Whether the only legal move of a forced node is extended.
    pub extends_single_replies: bool,
    /// The SEE bonus of the first check and of later ones.
    check_bonus: [i32; 2],
    /// Subtracted from the late move reduction of checks, in addition to the amount in chess.
    pub check_reduction: i32,
    /// The squares from which a king threatens to win. A king move there is searched like a check, and no reply is
    /// pruned.
    pub hill_adjacent_squares: Bitboard,
}

impl VariantSearchParams {
    pub fn for_variant(variant: Variant) -> Self {
        let chess = Self {
            policy: Policy::built_in(variant),
            margin_percent: 100,
            aspiration_window: params::aspiration_window(),
            reverse_futility_margin: params::reverse_futility_margin(),
            reverse_futility_improving: params::reverse_futility_improving(),
            noisy_see_margin: params::noisy_see_margin(),
            quiet_check_plies: params::quiet_check_plies(),
            correction_weight: params::correction_weight(),
            late_move_base: params::late_move_base(),
            policy_gap_base: params::lag_base(),
            reduction_scale: params::reduction_scale(),
            time_percent: 100,
            counts_checks: false,
            extends_checks: false,
            seeks_win_in_one: false,
            uses_null_move: true,
            uses_razoring: true,
            sacrifices_are_forcing: false,
            extends_single_replies: false,
            check_bonus: [0; 2],
            check_reduction: 0,
            hill_adjacent_squares: Bitboard::EMPTY,
        };
        match variant {
            Variant::ThreeCheck => Self {
                margin_percent: params::three_check_margin_percent(),
                aspiration_window: params::three_check_aspiration_window(),
                reverse_futility_margin: params::three_check_reverse_futility_margin(),
                reverse_futility_improving: params::three_check_reverse_futility_improving(),
                noisy_see_margin: params::three_check_noisy_see_margin(),
                quiet_check_plies: params::three_check_quiet_check_plies(),
                correction_weight: params::three_check_correction_weight(),
                counts_checks: true,
                extends_checks: true,
                seeks_win_in_one: true,
                check_bonus: [
                    params::three_check_first_worth(),
                    params::three_check_second_worth(),
                ],
                check_reduction: params::three_check_reduction(),
                ..chess
            },
            Variant::KingOfTheHill => Self {
                hill_adjacent_squares: Bitboard::CENTER.dilate(),
                seeks_win_in_one: true,
                ..chess
            },
            Variant::Crazyhouse => Self {
                margin_percent: 160,
                aspiration_window: 2 * chess.aspiration_window,
                noisy_see_margin: 2 * chess.noisy_see_margin,
                counts_checks: true,
                quiet_check_plies: 1,
                time_percent: 130,
                ..chess
            },
            Variant::Atomic => Self {
                margin_percent: 160,
                seeks_win_in_one: true,
                uses_razoring: false,
                time_percent: 130,
                ..chess
            },
            Variant::Antichess => Self {
                margin_percent: 200,
                policy_gap_base: 12000,
                reduction_scale: 400,
                uses_razoring: false,
                sacrifices_are_forcing: true,
                extends_single_replies: true,
                time_percent: 150,
                ..chess
            },
            Variant::Horde => Self {
                uses_null_move: false,
                ..chess
            },
            Variant::RacingKings => Self {
                margin_percent: 160,
                reduction_scale: 400,
                seeks_win_in_one: true,
                uses_null_move: false,
                uses_razoring: false,
                time_percent: 180,
                ..chess
            },
            Variant::Chess => chess,
        }
    }

    #[inline(always)]
    pub fn scale_margin(&self, chess_margin: i32) -> i32 {
        if self.margin_percent == 100 {
            chess_margin
        } else {
            chess_margin * self.margin_percent / 100
        }
    }

    #[inline(always)]
    pub fn is_hill_approach(&self, position: &Position, mv: Move) -> bool {
        self.hill_adjacent_squares.contains(mv.to())
            && position.role(Role::King).contains(mv.from())
    }

    /// Whether the opponent could win immediately after a null move.
    #[inline(always)]
    pub fn is_threatened<M: Movement>(&self, position: &Position) -> bool {
        if !M::IS_STANDARD {
            return self.seeks_win_in_one && loses_after_null_move(position);
        }
        (self.hill_adjacent_squares & position.pieces(!position.turn(), Role::King)).any()
            && loses_after_null_move(position)
    }

    /// The SEE bonus of the next check by the side to move.
    #[inline(always)]
    pub fn check_bonus(&self, position: &Position) -> i32 {
        self.check_bonus[usize::from(position.checks_given(position.turn()) > 0)]
    }
}

#[inline(never)]
fn loses_after_null_move(position: &Position) -> bool {
    !position.in_check()
        && !position.is_variant_end()
        && position
            .after_null_move()
            .find_variant_winning_move()
            .is_some()
}
