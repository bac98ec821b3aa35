//! Updates of the killer moves and history tables.

use arrayvec::ArrayVec;

use super::{Candidate, Node};
use crate::{
    chess::{Move, Movement},
    eval::Score,
    search::{
        Bound, Depth, Ply, params,
        worker::{StackEntry, Worker},
    },
    simd::Simd,
};

/// The first moves of a node that were searched without raising alpha.
pub type SearchedMoves = ArrayVec<Move, 48>;

/// The bonus grows with `depth`, because deeper results are rarer and more reliable.
fn compute_history_bonus(per_ply: i32, depth: Depth) -> i32 {
    (per_ply * depth.0 - per_ply / 3).min(params::history_step_limit())
}

impl<S: Simd, M: Movement> Worker<'_, S, M> {
    /// Gives a bonus to the move that caused a beta cutoff, and a malus to the moves searched before it.
    #[inline(always)]
    pub fn update_histories(
        &mut self,
        node: &Node<M>,
        cutoff_move: &Candidate,
        searched_moves: &SearchedMoves,
    ) {
        self.statistics.cutoffs += 1;
        self.statistics.first_move_cutoffs += u64::from(cutoff_move.move_count == 1);
        let stack_entry = self.stack_entry(node.ply);
        stack_entry.cutoffs = stack_entry.cutoffs.saturating_add(1);
        if cutoff_move.is_quiet && stack_entry.killers[0] != Some(cutoff_move.mv) {
            stack_entry.killers = [Some(cutoff_move.mv), stack_entry.killers[0]];
        }

        let position = node.position;
        let history = &mut self.thread_data.history;
        let bonus = compute_history_bonus(params::history_bonus(), node.depth);
        let malus = -compute_history_bonus(params::history_penalty(), node.depth);
        if cutoff_move.is_quiet {
            history.update_quiet(position, &node.context, cutoff_move.mv, bonus);
        } else {
            history.update_capture(position, cutoff_move.mv, bonus);
        }
        for &mv in searched_moves {
            if position.is_noisy(mv) {
                history.update_capture(position, mv, malus);
            } else if cutoff_move.is_quiet {
                history.update_quiet(position, &node.context, mv, malus);
            }
        }
    }

    /// After an unexpected fail low, gives a bonus to the opponent's last quiet move.
    #[inline(always)]
    pub fn update_on_fail_low(&mut self, node: &Node<M>) {
        let parent = *self.previous_entry(node.ply, 1);
        if parent.is_quiet && node.excluded.is_none() && (node.is_pv || node.is_cut_node) {
            let before = self.recent_moves(Ply(node.ply.0.wrapping_sub(1)));
            let bonus = compute_history_bonus(params::history_bonus(), node.depth) / 2;
            self.thread_data
                .history
                .update_continuation(before, parent.piece_to, bonus);
            self.update_previous_move(
                node,
                compute_history_bonus(params::history_fail_low(), node.depth),
            );
        }
    }

    /// Updates the last quiet move by the change in static evaluation that it caused.
    #[inline(always)]
    pub fn update_on_eval_change(&mut self, node: &Node<M>) {
        let parent = self.previous_entry(node.ply, 1);
        if parent.is_quiet
            && parent.eval != Score::UNKNOWN
            && node.eval != Score::UNKNOWN
            && node.excluded.is_none()
        {
            let gain = -node.eval - parent.eval + params::history_tempo();
            let limit = params::history_evaluation_limit();
            self.update_previous_move(node, gain.clamp(-limit, limit));
        }
    }

    #[inline(always)]
    fn update_previous_move(&mut self, node: &Node<M>, bonus: i32) {
        if let StackEntry {
            mv: Some(mv),
            threats,
            ..
        } = *self.previous_entry(node.ply, 1)
        {
            self.thread_data
                .history
                .update_butterfly(!node.position.turn(), threats, mv, bonus);
        }
    }

    /// Gives a bonus to the current reduced move, which also beat alpha in its full-depth re-search.
    #[inline(always)]
    pub fn update_on_research(&mut self, node: &Node<M>, depth: Depth) {
        let stack_entry = *self.stack_entry(node.ply);
        let bonus = compute_history_bonus(params::history_research(), depth);
        if stack_entry.is_quiet {
            self.thread_data.history.update_continuation(
                node.context.recent,
                stack_entry.piece_to,
                bonus,
            );
        }
    }

    /// Updates the correction history, unless the position is tactical or the bound does not contradict the static
    /// evaluation.
    #[inline(always)]
    pub fn update_correction_history(
        &mut self,
        node: &Node<M>,
        best_move: Option<Move>,
        score: Score,
        bound: Bound,
    ) {
        let is_quiet =
            !M::is_forced(node.position) && best_move.is_none_or(|mv| !node.position.is_noisy(mv));
        if is_quiet && bound.is_decided_against(score, node.eval) && !score.is_decisive() {
            self.thread_data.history.update_correction(
                node.position,
                node.context.recent,
                score - node.eval,
                node.depth,
            );
        }
    }
}
