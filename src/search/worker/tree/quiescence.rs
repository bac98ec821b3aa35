//! Quiescence search: captures, and checks where they matter, until the static evaluation is reliable.

use super::SCORE_PER_SEE;
use crate::{
    chess::{Bitboard, CheckInfo, Move, MoveList, Movement, Position},
    eval::Score,
    search::{
        Bound, Depth, Entry, Ply,
        ordering::{HistoryContext, MovePicker, QuietFilter},
        params,
        worker::Worker,
    },
    simd::Simd,
};

impl<S: Simd, M: Movement> Worker<'_, S, M> {
    /// `qsearch_ply` is the distance from the horizon of the main search.
    pub fn qsearch<const PV: bool>(
        &mut self,
        position: &Position,
        alpha: Score,
        beta: Score,
        qsearch_ply: i32,
        ply: Ply,
    ) -> Score {
        self.simd.enable(
            #[inline(always)]
            move || self.search_quiescence_node::<PV>(position, alpha, beta, qsearch_ply, ply),
        )
    }

    #[inline(always)]
    fn search_quiescence_node<const PV: bool>(
        &mut self,
        position: &Position,
        mut alpha: Score,
        beta: Score,
        qsearch_ply: i32,
        ply: Ply,
    ) -> Score {
        // Step 1. Terminal nodes.
        if let Some(score) = self.check_terminal_node::<PV>(position, ply) {
            return score;
        }

        // Step 2. Stand pat. If the evaluation clearly beats beta, return without waiting for the TT probe.
        let eval = if M::is_forced(position) {
            Score::UNKNOWN
        } else {
            self.evaluate(position, ply).0
        };
        if eval != Score::UNKNOWN && eval >= beta + params::clear_stand_margin() {
            return eval.blend_with_beta(beta, Depth::ONE);
        }
        let tt_entry = self.probe_tt(position, ply);
        if let Some(entry) =
            tt_entry.filter(|entry| !PV && entry.bound.is_decided_against(entry.score, beta))
        {
            return entry.score;
        }
        let was_pv = tt_entry.is_some_and(|entry| entry.was_pv);
        let mut result = Entry {
            mv: None,
            score: Score::mated_in(ply),
            depth: Depth::ZERO,
            bound: Bound::Upper,
            was_pv,
        };
        if eval != Score::UNKNOWN {
            let is_better_estimate = |entry: &Entry| {
                entry.bound.is_decided_against(entry.score, eval) && !entry.score.is_decisive()
            };
            result.score = tt_entry
                .filter(is_better_estimate)
                .map_or(eval, |entry| entry.score);
            if result.score >= beta {
                return result.score;
            }
            alpha = alpha.max(result.score);
        }

        // Step 3. Search the forcing moves, or the evasions in check.
        let variant_params = &self.job.variant_params;
        let checks_matter =
            variant_params.counts_checks || self.should_search_checks(position, qsearch_ply);
        let checks = checks_matter.then(|| CheckInfo::new(position));
        let mut moves = MoveList::new();
        let mut picker = MovePicker::<M>::new(
            variant_params,
            position,
            &mut moves,
            checks.as_ref(),
            tt_entry.and_then(|entry| entry.mv),
        );
        if !M::is_forced(position) {
            let with_checks = checks.is_some() && qsearch_ply < variant_params.quiet_check_plies;
            // Delta pruning: a capture must gain enough to reach alpha with a margin. A pruned move could still gain up
            // to that margin, so the bound is raised accordingly.
            let futility_base = eval + variant_params.scale_margin(params::delta_margin());
            let mut min_gain = -params::quiescence_see();
            if futility_base <= alpha {
                min_gain = ((alpha - futility_base) / SCORE_PER_SEE).clamp(1, 2000);
                result.score = result.score.max(eval.midpoint(futility_base));
            }
            picker.recapture = self
                .previous_entry(ply, 1)
                .mv
                .map_or(Bitboard::EMPTY, |mv| mv.to().bit());
            picker.restrict_to_tactical(
                min_gain,
                if with_checks {
                    QuietFilter::Checks
                } else {
                    QuietFilter::None
                },
            );
        }
        let context = HistoryContext {
            threats: Bitboard::FULL,
            recent: self.recent_moves(ply),
        };
        let mut move_count = 0;
        while let Some(mv) = picker.next(self.simd, &self.thread_data.history, &context) {
            self.prefetch_eval_cache(position, mv);
            let may_prune = !result.score.is_loss();
            if may_prune
                && (fails_see_threshold(position, &picker, mv)
                    || self.should_skip_move(position, mv, ply))
            {
                continue;
            }
            if !M::is_legal_assuming_pseudo_legal(position, mv) {
                continue;
            }
            // Move count pruning: late captures rarely succeed where the best ones failed.
            move_count += 1;
            let must_capture = !M::IS_STANDARD && M::is_forced(position) && !position.in_check();
            // Trying every compulsory capture would grow exponentially.
            if may_prune && must_capture && move_count > 1 {
                break;
            }
            if may_prune
                && move_count > params::quiescence_captures()
                && !M::is_forced(position)
                && !picker.gives_check(mv)
                && !picker.recapture.contains(mv.to())
            {
                continue;
            }
            let mut next = position.clone();
            self.make_move(position, mv, ply, &mut next);
            let score = -self.qsearch::<PV>(&next, -beta, -alpha, qsearch_ply + 1, ply + 1);
            self.unmake_move();
            if self.aborted {
                return Score::ZERO;
            }
            if !score.is_loss() && M::is_forced(position) {
                picker.skip_quiets();
            }
            if PV && score > result.score {
                self.update_pv(ply, mv);
            }
            result.score = result.score.max(score);
            if score > alpha {
                (alpha, result.mv) = (score, Some(mv));
                if score >= beta {
                    result.bound = Bound::Lower;
                    break;
                }
            }
        }

        // Step 4. TT store.
        self.store_tt(position, ply, result);
        result.score
    }

    /// The tactical search includes checks against a king that is under attack.
    #[inline(always)]
    fn should_search_checks(&self, position: &Position, qsearch_ply: i32) -> bool {
        self.job.settings.tactical
            && qsearch_ply < self.job.variant_params.quiet_check_plies
            && position.is_king_under_attack(!position.turn())
    }
}

/// SEE pruning for the moves that the picker has not already tested.
#[inline(always)]
fn fails_see_threshold<M: Movement>(position: &Position, picker: &MovePicker<M>, mv: Move) -> bool {
    (position.in_check() || !position.is_noisy(mv))
        && !M::see_ge(
            position,
            mv,
            -params::quiescence_see() - picker.get_check_bonus(mv),
        )
}
