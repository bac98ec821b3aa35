//! Pruning, reductions and extensions of individual moves.

use std::ops::Range;

use super::{Node, NodeFlow, SCORE_PER_SEE, Window};
use crate::{
    chess::{Move, Movement, Position, Role},
    eval::Score,
    search::{
        Depth, Entry,
        ordering::{History, MovePicker, QuietFilter},
        params,
        worker::Worker,
    },
    simd::Simd,
};

/// One ply in reduction units.
const PLY: i32 = 1024;

const ALPHA_REDUCTION_DEPTHS: Range<i32> = 3..14;

/// `32 * ln(n)`, integrated from 1/x by Simpson's rule, because `ln` is not a `const fn`.
static LOGARITHMS: [i32; 256] = {
    let mut table = [0; 256];
    let mut sum = 0.0;
    let mut number = 2;
    while number < 256 {
        let x = number as f64;
        sum += (1.0 / (x - 1.0) + 4.0 / (x - 0.5) + 1.0 / x) / 6.0;
        table[number] = (32.0 * sum + 0.5) as i32;
        number += 1;
    }
    table
};

/// A legal move that is about to be searched.
pub struct Candidate {
    pub mv: Move,
    /// The 1-based move count.
    pub move_count: i32,
    pub is_quiet: bool,
    /// Whether the move gives check or moves the king next to the hill.
    is_forcing: bool,
    history: i32,
    /// The move picker's `policy_gap` for this move.
    policy_gap: i32,
}

impl<M: Movement> Node<'_, M> {
    /// Without pieces, zugzwang makes move pruning unsafe. The other variants gain by pruning even then.
    #[inline(always)]
    fn is_pawn_ending(&self) -> bool {
        M::IS_STANDARD && self.position.non_pawns(self.position.turn()).is_empty()
    }

    /// Late move pruning (LMP): with good ordering, a quiet move after this many others is almost never best. If even a
    /// barely reduced quiet move would be futile, only checks are generated.
    #[inline(always)]
    pub fn apply_late_move_pruning(&self, moves_tried: i32, picker: &mut MovePicker<M>) {
        if self.is_pawn_ending() || self.is_threatened {
            return;
        }
        let base = if self.tactical {
            params::tactical_late_move_base()
        } else {
            self.variant_params.late_move_base
        };
        if moves_tried
            >= (base + self.depth.0.pow(2) * params::late_move_scale() / 16)
                >> u32::from(!self.improving)
        {
            picker.skip_quiets();
        } else if self.variant_params.hill_adjacent_squares.is_empty()
            && (M::IS_STANDARD || !self.variant_params.sacrifices_are_forcing)
            && self.is_futile((self.depth - 2).max(Depth::ZERO))
        {
            picker.generate_only_checks();
        }
    }

    /// Raises alpha and reduces the remaining moves by one ply, because they are unlikely to be better.
    #[inline(always)]
    pub fn raise_alpha(&mut self, score: Score) {
        self.alpha = score;
        self.depth -=
            i32::from(ALPHA_REDUCTION_DEPTHS.contains(&self.depth.0) && !score.is_decisive());
    }

    /// Futility pruning: a quiet move will not gain the margin within `depth`. Disabled if alpha is a win, because the
    /// move may mate sooner.
    #[inline(always)]
    fn is_futile(&self, depth: Depth) -> bool {
        let margin = self
            .variant_params
            .scale_margin(params::futility_base() + params::futility_margin() * depth.0);
        let max_depth = if self.tactical {
            params::tactical_futility_depth()
        } else {
            params::futility_depth()
        };
        let applies = !M::is_forced(self.position)
            && !self.is_threatened
            && depth <= max_depth
            && !self.alpha.is_win();
        applies && self.eval + margin <= self.alpha
    }
}

impl Candidate {
    #[inline(always)]
    pub fn new<M: Movement>(
        node: &Node<M>,
        picker: &MovePicker<M>,
        history: &History,
        mv: Move,
        number: i32,
    ) -> Self {
        let is_quiet = !node.position.is_noisy(mv);
        let history = if is_quiet {
            history.create_quiet_scorer(node.position, &node.context)(mv)
        } else {
            history.get_capture_score(node.position, mv)
        };
        let is_forcing = picker.gives_check(mv)
            || node.variant_params.is_hill_approach(node.position, mv)
            || (!M::IS_STANDARD
                && node.variant_params.sacrifices_are_forcing
                && node.context.threats.contains(mv.to()));
        Self {
            mv,
            move_count: number,
            is_quiet,
            is_forcing,
            history,
            // The policy scores a sacrifice as low as a blunder.
            policy_gap: if node.tactical { 0 } else { picker.policy_gap },
        }
    }

    /// The base reduction grows with the logarithms of depth and move count.
    #[inline(always)]
    fn compute_base_reduction<M: Movement>(&self, node: &Node<M>) -> i32 {
        let product = LOGARITHMS[node.depth.0 as usize & 255]
            * LOGARITHMS[self.move_count.min(255) as usize & 255];
        if node.tactical {
            return product * params::tactical_reduction_scale() / 1024;
        }
        params::reduction_base() + product * node.variant_params.reduction_scale / 1024
    }

    /// Whether to prune the move. May also make `picker` skip the remaining quiet moves.
    #[inline(always)]
    pub fn should_prune_move<M: Movement>(
        &self,
        node: &Node<M>,
        picker: &mut MovePicker<M>,
    ) -> bool {
        if node.is_pawn_ending() {
            return false;
        }

        let depth = (node.depth
            - 1
            - (self.compute_base_reduction(node) - self.compute_reduction_bonus()) / PLY)
            .max(Depth::ZERO);
        if self.is_quiet && !self.is_forcing {
            if node.is_futile(depth) {
                if M::IS_STANDARD || !node.variant_params.sacrifices_are_forcing {
                    picker.restrict_quiets(QuietFilter::Checks);
                }
                return true;
            }
            if self.exceeds_policy_margin(node) {
                picker.skip_quiets();
                return true;
            }
            if self.has_bad_history(node) {
                return true;
            }
        }
        self.is_futile_capture(node, depth)
            || self.fails_see_threshold(node, depth, picker.get_check_bonus(self.mv))
    }

    /// Capture futility pruning: even winning the victim for free does not reach alpha.
    #[inline(always)]
    fn is_futile_capture<M: Movement>(&self, node: &Node<M>, depth: Depth) -> bool {
        if self.is_quiet
            || self.is_forcing
            || M::is_forced(node.position)
            || node.tactical
            || node.alpha.is_win()
        {
            return false;
        }
        let margin = params::capture_futility_base()
            + params::capture_futility_margin() * depth.0
            + self.history / 32;
        let gain = SCORE_PER_SEE * M::material_gain(node.position, self.mv);
        depth <= params::capture_futility_depth()
            && node.eval + node.variant_params.scale_margin(margin) + gain <= node.alpha
    }

    /// Late move pruning by policy score instead of move count. Later moves have larger gaps.
    #[inline(always)]
    fn exceeds_policy_margin<M: Movement>(&self, node: &Node<M>) -> bool {
        self.policy_gap > node.variant_params.policy_gap_base + params::lag_margin() * node.depth.0
            && !node.is_threatened
    }

    /// History pruning: a move that fails elsewhere will also fail near the leaves.
    #[inline(always)]
    fn has_bad_history<M: Movement>(&self, node: &Node<M>) -> bool {
        node.depth <= params::history_pruning_depth()
            && self.history < -params::history_pruning_margin() * node.depth.0
    }

    /// SEE pruning: the lower the depth, the smaller the sacrifice that it can justify. The tactical search keeps all
    /// checks against an attacked king.
    #[inline(always)]
    fn fails_see_threshold<M: Movement>(
        &self,
        node: &Node<M>,
        depth: Depth,
        check_bonus: i32,
    ) -> bool {
        let is_attacking_check = node.tactical
            && self.is_forcing
            && node.position.is_king_under_attack(!node.position.turn());
        if is_attacking_check
            || !(node.context.threats.contains(self.mv.to()) || (!M::IS_STANDARD && !self.is_quiet))
        {
            return false;
        }
        let max_loss = if self.is_quiet && !self.is_forcing {
            params::quiet_see_margin() * depth.0.pow(2)
        } else {
            node.variant_params.noisy_see_margin * node.depth.0 + self.history / 64
        };
        !M::see_ge(node.position, self.mv, -max_loss - check_bonus)
    }

    /// The amount that history and policy gap subtract from the reduction.
    #[inline(always)]
    fn compute_reduction_bonus(&self) -> i32 {
        let weighted_sum =
            self.history * params::reduction_history() - self.policy_gap * params::reduction_lag();
        weighted_sum / 1024 + params::reduction_quiet() * i32::from(self.is_quiet)
    }

    /// A safe push to the seventh rank threatens promotion, which the horizon must not hide.
    #[inline(always)]
    fn is_dangerous_push<M: Movement>(&self, node: &Node<M>) -> bool {
        let position = node.position;
        position.moved_piece(self.mv).is(Role::Pawn)
            && self.mv.to().relative_to(position.turn()).rank() == 6
            && M::see_ge(position, self.mv, 0)
    }

    /// A check with a non-negative SEE has few replies, so extending it is cheap.
    #[inline(always)]
    fn is_safe_check<M: Movement>(&self, node: &Node<M>) -> bool {
        self.is_forcing && M::see_ge(node.position, self.mv, 0)
    }
}

impl<S: Simd, M: Movement> Worker<'_, S, M> {
    /// Late move reductions (LMR), in plies: less promising moves get a shallower first search.
    #[inline(always)]
    pub fn compute_reduction(&self, node: &Node<M>, candidate: &Candidate, next: &Position) -> i32 {
        let when = |applies: bool, amount: i32| if applies { amount } else { 0 };
        let position = node.position;
        let has_noisy_tt_move = node.tt_move.is_some_and(|mv| position.is_noisy(mv));
        let increase = when(
            node.is_cut_node && !node.tactical,
            params::reduction_cut_node(),
        ) + when(
            node.was_pv && node.tt_entry.is_some_and(|entry| entry.score <= node.alpha),
            params::reduction_failed_pv(),
        ) + when(!node.improving, params::reduction_not_improving())
            + when(has_noisy_tt_move, params::reduction_noisy_table_move())
            + when(
                self.previous_entry(node.ply + 1, 0).cutoffs > 2,
                params::reduction_many_cutoffs(),
            );
        let decrease = when(!candidate.is_quiet, params::reduction_noisy())
            + when(node.was_pv, params::reduction_was_pv())
            + when(
                node.was_pv && node.tt_entry.is_some_and(|entry| entry.depth >= node.depth),
                params::reduction_deep_pv(),
            )
            + when(candidate.is_forcing, params::reduction_check())
            + when(candidate.is_forcing, node.variant_params.check_reduction)
            + (node.correction * params::reduction_correction())
                .min(params::reduction_correction_limit())
            + candidate.compute_reduction_bonus();
        let increase = increase + self.compute_eval_reduction(node, candidate, next);
        (candidate.compute_base_reduction(node) + increase - decrease) / PLY
    }

    /// Reduces by how far the child's static evaluation, which is already computed, is below alpha. That predicts the
    /// result best.
    #[inline(always)]
    fn compute_eval_reduction(
        &self,
        node: &Node<M>,
        candidate: &Candidate,
        next: &Position,
    ) -> i32 {
        if M::is_forced(next) || node.tactical {
            return 0;
        }
        let score = -self.evaluate(next, node.ply + 1).0;
        let deficit = (node.alpha - score).clamp(
            -params::reduction_surplus_limit(),
            params::reduction_shortfall_limit(),
        );
        let weight = if candidate.is_quiet {
            params::reduction_shortfall()
        } else {
            params::reduction_noisy_shortfall()
        };
        deficit * weight
    }

    /// The extension in plies, which may be negative. So that lines terminate, none applies beyond twice the root depth,
    /// except to a compulsory capture, of which a game has few.
    #[inline(always)]
    pub fn compute_extension(&mut self, node: &Node<M>, candidate: &Candidate) -> NodeFlow<i32> {
        if !M::IS_STANDARD
            && node.variant_params.extends_single_replies
            && M::is_forced(node.position)
            && M::count_legal_moves(node.position) == 1
        {
            return NodeFlow::Continue(1);
        }
        if node.ply.0 as i32 >= 2 * self.root_depth.0 {
            return NodeFlow::Continue(0);
        }
        if Some(candidate.mv) == node.tt_move && node.depth >= params::singular_depth() {
            return self.compute_singular_extension(node, candidate.mv);
        }

        // In chess these extensions cost more than they gain, except at the end of the PV.
        let forcing = if node.variant_params.extends_checks {
            candidate.is_safe_check(node)
        } else {
            node.is_pv
                && node.depth <= 2
                && (candidate.is_safe_check(node) || candidate.is_dangerous_push(node))
        };
        NodeFlow::Continue(forcing.into())
    }

    /// Singular extension and multi-cut. If all other moves fail low against a margin below the TT score, the TT move
    /// is extended. If another move also beats beta, the node fails high.
    #[inline(always)]
    fn compute_singular_extension(&mut self, node: &Node<M>, mv: Move) -> NodeFlow<i32> {
        let is_deep_enough = |entry: &Entry| entry.is_lower_bound_from(node.depth - 3);
        let Some(entry) = node.tt_entry.filter(is_deep_enough) else {
            return NodeFlow::Continue(0);
        };
        let singular_beta = entry.score
            - node
                .variant_params
                .scale_margin(node.depth.0 * params::singular_margin() / 16);
        self.stack_entry(node.ply).excluded = Some(mv);
        let singular_score = self.search::<false>(
            node.position,
            Window::null(singular_beta, node.is_cut_node),
            (node.depth - 1) / 2,
            node.ply,
        );
        self.stack_entry(node.ply).excluded = None;

        if singular_score < singular_beta {
            let is_singular_by = |gap: i32| {
                !node.is_pv
                    && singular_score < singular_beta - node.variant_params.scale_margin(gap)
            };
            let triple =
                is_singular_by(params::triple_extension_margin()) && !node.position.is_noisy(mv);
            NodeFlow::Continue(
                1 + i32::from(is_singular_by(params::double_extension_margin()))
                    + i32::from(triple),
            )
        } else if !node.is_pv && singular_score >= node.beta && !singular_score.is_decisive() {
            NodeFlow::Break(singular_score)
        } else {
            NodeFlow::Continue(if entry.score >= node.beta || node.is_cut_node {
                -2
            } else {
                0
            })
        }
    }
}
