//! Node pruning and depth adjustments before the move loop.

use super::{Node, NodeFlow, Window, break_with_score};
use crate::{
    chess::{MoveList, Movement},
    eval::Score,
    search::{
        Bound, Entry, Ply,
        ordering::{MovePicker, QuietFilter},
        params,
        worker::Worker,
    },
    simd::Simd,
};

/// The minimum depth at which a null move cutoff is verified.
const NULL_MOVE_VERIFICATION_DEPTH: i32 = 14;

impl<M: Movement> Node<'_, M> {
    #[inline(always)]
    pub fn is_prunable(&self) -> bool {
        !self.is_pv
            && !M::is_forced(self.position)
            && !self.is_threatened
            && self.excluded.is_none()
    }

    #[inline(always)]
    fn is_safely_above_beta(&self, max_depth: i32, extra_margin: i32) -> bool {
        // At an expected all-node, a high evaluation is more often wrong.
        let per_ply = self.variant_params.reverse_futility_margin
            + params::reverse_futility_all_node() * i32::from(!self.is_cut_node);
        let margin = per_ply * self.depth.0
            - self.variant_params.reverse_futility_improving * i32::from(self.improving)
            + params::reverse_futility_correction() * self.correction / 128
            + extra_margin;
        self.depth <= max_depth
            && !self.beta.is_loss()
            && self.estimate - self.variant_params.scale_margin(margin.max(0)) >= self.beta
            && !(self.tactical && self.is_eval_unreliable())
    }

    /// A material lead is unreliable at high depth or while our king is under attack.
    #[inline(always)]
    fn is_eval_unreliable(&self) -> bool {
        self.depth > params::tactical_reverse_futility_depth()
            || self.position.is_king_under_attack(self.position.turn())
    }
}

impl<S: Simd, M: Movement> Worker<'_, S, M> {
    /// Reverse futility pruning (RFP): near the leaves, an evaluation far above beta will not drop below it.
    #[inline(always)]
    pub fn try_reverse_futility(node: &Node<M>) -> NodeFlow {
        let applies = node.is_safely_above_beta(
            params::reverse_futility_depth(),
            params::reverse_futility_base(),
        );
        break_with_score(applies.then_some(node.estimate.midpoint(node.beta)))
    }

    /// Reverse futility pruning before the TT probe, at `depth <= 2` and with a larger margin.
    #[inline(always)]
    pub fn try_early_reverse_futility(node: &Node<M>) -> NodeFlow {
        let applies =
            node.is_prunable() && node.is_safely_above_beta(2, params::clear_futility_margin());
        break_with_score(applies.then_some(node.estimate.midpoint(node.beta)))
    }

    /// Razoring: far below alpha only tactics can help, and the quiescence search finds those.
    #[inline(always)]
    pub fn try_razoring(&mut self, node: &Node<M>) -> NodeFlow {
        let margin = node.variant_params.scale_margin(
            params::razoring_base() + params::razoring_margin() * node.depth.0.pow(2),
        );
        if node.estimate + margin >= node.alpha
            || node.alpha.0 > params::razoring_ceiling()
            || node.tactical
            || !(M::IS_STANDARD || node.variant_params.uses_razoring)
        {
            return NodeFlow::Continue(());
        }
        let score = self.qsearch::<false>(node.position, node.alpha, node.beta, 0, node.ply);
        break_with_score((score <= node.alpha).then_some(score))
    }

    /// Null move pruning (NMP): if a null move reaches beta, some legal move will too. Zugzwang breaks this, so NMP
    /// needs non-pawn material and is verified at high depth.
    #[inline(always)]
    pub fn try_null_move(&mut self, node: &Node<M>) -> NodeFlow {
        let position = node.position;
        let ply = node.ply;
        let beta = node.beta;
        let is_allowed = ply >= self.null_move_min_ply
            && self.previous_entry(ply, 1).mv.is_some()
            && position.non_pawns(position.turn()).any()
            && (M::IS_STANDARD || node.variant_params.uses_null_move);
        if !is_allowed
            || !node.is_cut_node
            || node.depth < 3
            || node.estimate < beta
            || node.eval
                < beta + params::null_move_lead() - params::null_move_lead_per_ply() * node.depth.0
            || beta.is_loss()
        {
            return NodeFlow::Continue(());
        }
        let extra_reduction = ((node.estimate - beta)
            / node.variant_params.scale_margin(params::null_move_margin()))
        .min(3);
        let depth = node.depth - params::null_move_base() - node.depth.0 / 3 - extra_reduction;
        let score = self.with_null_move(
            position,
            ply,
            #[inline(always)]
            |worker, next| {
                -worker.search::<false>(next, Window::null(-beta + 1, false), depth, ply + 1)
            },
        );
        if score < beta {
            return NodeFlow::Continue(());
        }
        // A mate score after a null move is unproven.
        let score = if score.is_win() { beta } else { score };
        if node.depth < NULL_MOVE_VERIFICATION_DEPTH || self.null_move_min_ply > 0 {
            return NodeFlow::Break(score);
        }
        self.null_move_min_ply = ply + 1 + 3 * depth.plies() as usize / 4;
        let verified = self.search::<false>(position, Window::null(beta, false), depth, ply);
        self.null_move_min_ply = Ply::ROOT;
        break_with_score((verified >= beta).then_some(score))
    }

    /// ProbCut: a capture that beats beta by a wide margin in a shallow search will beat beta in a deep one.
    #[inline(always)]
    pub fn try_probcut(&mut self, node: &Node<M>) -> NodeFlow {
        let position = node.position;
        let ply = node.ply;
        let depth = node.depth - 4;
        let margin =
            params::probcut_margin() - params::probcut_improving() * i32::from(node.improving);
        let probcut_beta = node.beta + node.variant_params.scale_margin(margin);
        let refuted = node
            .tt_entry
            .is_some_and(|entry| entry.bound != Bound::None && entry.score < probcut_beta);
        if depth < 1 || refuted || node.beta.is_decisive() {
            return NodeFlow::Continue(());
        }
        let mut moves = MoveList::new();
        let gain = ((probcut_beta - node.eval) / 2).max(1);
        let mut picker = MovePicker::<M>::new(
            node.variant_params,
            position,
            &mut moves,
            None,
            node.tt_move,
        );
        picker.restrict_to_tactical(gain, QuietFilter::None);
        while let Some(mv) = picker.next(self.simd, &self.thread_data.history, &node.context) {
            if !M::is_legal_assuming_pseudo_legal(position, mv) {
                continue;
            }
            let mut next = position.clone();
            self.make_move(position, mv, ply, &mut next);
            let mut score =
                -self.qsearch::<false>(&next, -probcut_beta, -probcut_beta + 1, 0, ply + 1);
            if score >= probcut_beta {
                score = -self.search::<false>(
                    &next,
                    Window::null(-probcut_beta + 1, !node.is_cut_node),
                    depth,
                    ply + 1,
                );
            }
            self.unmake_move();
            if self.aborted {
                return NodeFlow::Break(Score::ZERO);
            }
            if score >= probcut_beta {
                self.store_tt(
                    position,
                    ply,
                    node.to_entry(Some(mv), score, Bound::Lower, depth + 1),
                );
                return NodeFlow::Break(if score.is_win() {
                    score
                } else {
                    score - (probcut_beta - node.beta)
                });
            }
        }
        NodeFlow::Continue(())
    }

    /// ProbCut from a shallower TT entry, which also applies in check.
    #[inline(always)]
    pub fn try_tt_probcut(node: &Node<M>) -> NodeFlow {
        let probcut_beta = node.beta + params::table_probcut_margin();
        let applies = !node.is_pv && node.excluded.is_none() && !node.beta.is_decisive();
        let reaches =
            |entry: Entry| entry.is_lower_bound_from(node.depth - 4) && entry.score >= probcut_beta;
        break_with_score((applies && node.tt_entry.is_some_and(reaches)).then_some(probcut_beta))
    }

    /// Internal iterative reduction (IIR): a PV or cut node without a TT move was unimportant before, so its depth is
    /// reduced. At deep PV nodes, internal iterative deepening (IID) first finds a move.
    #[inline(always)]
    pub fn apply_iir_and_iid<const PV: bool>(&mut self, node: &mut Node<M>) {
        if node.tt_move.is_some() || node.excluded.is_some() {
            return;
        }
        if PV && node.depth >= params::iid_depth() {
            self.search::<true>(
                node.position,
                Window::full(node.alpha, node.beta),
                node.depth / 2,
                node.ply,
            );
            node.tt_move = self.pv(node.ply).first().copied();
            self.clear_pv(node.ply);
        }
        if (PV || node.is_cut_node) && node.depth >= params::iir_depth() {
            node.depth -= 1;
        }
    }

    /// Hindsight adjustment: the change in static evaluation shows whether the parent reduced its move too much or too
    /// little.
    #[inline(always)]
    pub fn apply_hindsight_adjustment(&self, node: &mut Node<M>) {
        let parent = self.previous_entry(node.ply, 1);
        if node.eval == Score::UNKNOWN || parent.eval == Score::UNKNOWN || node.excluded.is_some() {
            return;
        }
        let our_gain = node.eval.0 + parent.eval.0;
        if parent.reduction >= 3 && our_gain < 0 {
            node.depth += 1;
        } else if parent.reduction >= 1
            && node.depth >= 2
            && our_gain > node.variant_params.scale_margin(params::hindsight_margin())
        {
            node.depth -= 1;
        }
    }
}
