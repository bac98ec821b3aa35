//! The alpha-beta node. Its rules are in `pruning`, `move_rules` and `history_updates`.

mod history_updates;
mod move_rules;
mod pruning;
mod quiescence;
mod terminal;

use std::{marker::PhantomData, ops::ControlFlow, sync::atomic::Ordering::Relaxed};

pub use move_rules::Candidate;

use self::history_updates::SearchedMoves;
use super::Worker;
use crate::{
    chess::{CheckInfo, Move, MoveList, Movement, Position},
    eval::Score,
    search::{
        Bound, Depth, Entry, Ply,
        job::Job,
        ordering::{HistoryContext, MovePicker},
        params,
        variants::VariantSearchParams,
    },
    simd::Simd,
    tablebase::Wdl,
};

/// Converts SEE values to scores, in which a pawn is worth about twice as much.
const SCORE_PER_SEE: i32 = 2;

/// The search window and the expected node type.
#[derive(Clone, Copy)]
pub struct Window {
    pub alpha: Score,
    pub beta: Score,
    /// Whether the node is expected to fail high.
    pub is_cut_node: bool,
}

impl Window {
    pub fn full(alpha: Score, beta: Score) -> Self {
        Self {
            alpha,
            beta,
            is_cut_node: false,
        }
    }

    /// The null window just below `beta`.
    pub fn null(beta: Score, is_cut_node: bool) -> Self {
        Self {
            alpha: beta - 1,
            beta,
            is_cut_node,
        }
    }
}

/// The state of the node being searched.
pub struct Node<'p, M> {
    movement: PhantomData<M>,
    pub position: &'p Position,
    pub variant_params: &'p VariantSearchParams,
    pub ply: Ply,
    pub depth: Depth,
    pub alpha: Score,
    pub beta: Score,
    pub is_cut_node: bool,
    pub is_pv: bool,
    pub was_pv: bool,
    pub excluded: Option<Move>,
    pub tt_entry: Option<Entry>,
    pub tt_move: Option<Move>,
    /// The corrected static evaluation; `UNKNOWN` in check.
    pub eval: Score,
    /// `eval`, or the TT score if its bound makes it the better estimate.
    pub estimate: Score,
    /// Whether `eval` is higher than at our previous move.
    pub improving: bool,
    /// The absolute value of the correction, a measure of the evaluation's uncertainty.
    pub correction: i32,
    /// Whether the opponent threatens an immediate win, so that `eval` is as unreliable as in check.
    pub is_threatened: bool,
    /// A copy of [`crate::search::Settings::tactical`].
    pub tactical: bool,
    pub context: HistoryContext,
}

impl<'p, M: Movement> Node<'p, M> {
    #[inline(always)]
    pub fn new(
        job: &'p Job,
        position: &'p Position,
        window: Window,
        depth: Depth,
        ply: Ply,
        is_pv: bool,
    ) -> Self {
        Self {
            movement: PhantomData,
            position,
            variant_params: &job.variant_params,
            ply,
            depth: depth.min(Depth::MAX),
            alpha: window.alpha,
            beta: window.beta,
            is_cut_node: window.is_cut_node,
            is_pv,
            was_pv: is_pv,
            excluded: None,
            tt_entry: None,
            tt_move: None,
            eval: Score::UNKNOWN,
            estimate: Score::UNKNOWN,
            improving: false,
            correction: 0,
            is_threatened: job.variant_params.is_threatened::<M>(position),
            tactical: job.settings.tactical,
            context: HistoryContext::default(),
        }
    }

    #[inline(always)]
    pub fn to_entry(&self, mv: Option<Move>, score: Score, bound: Bound, depth: Depth) -> Entry {
        Entry {
            mv,
            score,
            depth,
            bound,
            was_pv: self.was_pv,
        }
    }
}

/// `Break` returns the node's score; `Continue` proceeds to the next step.
pub type NodeFlow<T = ()> = ControlFlow<Score, T>;

#[inline(always)]
pub fn break_with_score(score: Option<Score>) -> NodeFlow {
    score.map_or(NodeFlow::Continue(()), NodeFlow::Break)
}

impl<S: Simd, M: Movement> Worker<'_, S, M> {
    /// The fail-soft score of `position`: exact inside `window`, and a bound outside it.
    #[inline(always)]
    pub fn search<const PV: bool>(
        &mut self,
        position: &Position,
        window: Window,
        depth: Depth,
        ply: Ply,
    ) -> Score {
        if depth <= 0 {
            return self.qsearch::<PV>(position, window.alpha, window.beta, 0, ply);
        }
        self.search_full_width::<PV>(position, window, depth, ply)
    }

    fn search_full_width<const PV: bool>(
        &mut self,
        position: &Position,
        window: Window,
        depth: Depth,
        ply: Ply,
    ) -> Score {
        self.simd.enable(
            #[inline(always)]
            move || match self
                .search_node::<PV>(&mut Node::new(self.job, position, window, depth, ply, PV))
            {
                NodeFlow::Break(score) | NodeFlow::Continue(score) => score,
            },
        )
    }

    #[inline(always)]
    fn search_node<const PV: bool>(&mut self, node: &mut Node<M>) -> NodeFlow<Score> {
        // Step 1. Terminal nodes, upcoming repetitions and mate distance pruning.
        break_with_score(self.check_terminal_node::<PV>(node.position, node.ply))?;
        self.try_upcoming_repetition(node)?;
        Self::try_mate_distance_pruning(node)?;

        // Step 2. Static evaluation. Near the leaves, reverse futility pruning is faster than the TT probe.
        self.compute_static_eval(node);
        self.update_on_eval_change(node);
        Self::try_early_reverse_futility(node)?;

        // Step 3. TT and tablebase probes.
        self.try_tt_cutoff(node)?;
        self.probe_tablebases(node)?;
        self.apply_hindsight_adjustment(node);

        // Step 4. Node pruning.
        if node.is_prunable() {
            Self::try_reverse_futility(node)?;
            self.try_razoring(node)?;
            self.try_null_move(node)?;
            self.try_probcut(node)?;
        }
        Self::try_tt_probcut(node)?;

        // Step 5. Internal iterative deepening and reductions.
        self.apply_iir_and_iid::<PV>(node);

        // Step 6. The move loop.
        let (best_score, best_move) = self.search_moves::<PV>(node)?;

        // Step 7. TT store and correction history.
        if node.excluded.is_none() {
            let bound = match best_move {
                _ if best_score >= node.beta => Bound::Lower,
                Some(_) => Bound::Exact,
                None => Bound::Upper,
            };
            self.store_tt(
                node.position,
                node.ply,
                node.to_entry(best_move, best_score, bound, node.depth),
            );
            self.update_correction_history(node, best_move, best_score, bound);
        }
        NodeFlow::Continue(best_score)
    }

    /// Returns the best score, and the best move if it raised alpha.
    #[inline(always)]
    fn search_moves<const PV: bool>(
        &mut self,
        node: &mut Node<M>,
    ) -> NodeFlow<(Score, Option<Move>)> {
        let position = node.position;
        let ply = node.ply;
        node.context = HistoryContext {
            threats: position.compute_threats(),
            recent: self.recent_moves(ply),
        };
        self.stack_entry(ply).threats = node.context.threats;
        let checks = CheckInfo::new(position);
        let mut moves = MoveList::new();
        let mut picker = MovePicker::new(
            node.variant_params,
            position,
            &mut moves,
            Some(&checks),
            node.tt_move,
        );
        picker.killers = self.stack_entry(ply).killers;
        let mut best_score = -Score::INFINITE;
        let mut best_move = None;
        let mut move_count = 0;
        let mut searched_moves = SearchedMoves::new();

        while let Some(mv) = picker.next(self.simd, &self.thread_data.history, &node.context) {
            if Some(mv) == node.excluded || !M::is_legal_assuming_pseudo_legal(position, mv) {
                continue;
            }
            self.prefetch_eval_cache(position, mv);
            move_count += 1;
            let candidate =
                Candidate::new(node, &picker, &self.thread_data.history, mv, move_count);
            // No move is pruned until one avoids a loss, so that mate scores are always proven.
            if !best_score.is_loss()
                && (candidate.should_prune_move(node, &mut picker)
                    || self.should_skip_move(position, mv, ply))
            {
                continue;
            }
            let depth = node.depth - 1 + self.compute_extension(node, &candidate)?;
            let score = self.search_move::<PV>(node, &candidate, depth, best_score);
            if self.aborted {
                return NodeFlow::Break(Score::ZERO);
            }

            best_score = best_score.max(score);
            if score > node.alpha {
                best_move = Some(mv);
                if PV {
                    self.update_pv(ply, mv);
                }
                if score >= node.beta {
                    self.update_histories(node, &candidate, &searched_moves);
                    best_score = score.blend_with_beta(node.beta, node.depth);
                    break;
                }
                node.raise_alpha(score);
            } else {
                searched_moves.try_push(mv).ok();
            }
            if !best_score.is_loss() {
                node.apply_late_move_pruning(move_count, &mut picker);
            }
        }

        if move_count == 0 {
            return NodeFlow::Break(match node.excluded {
                Some(_) => node.alpha,
                None => self.score_outcome(position, position.outcome_without_moves(), ply),
            });
        }
        if best_move.is_none() {
            self.update_on_fail_low(node);
        }
        NodeFlow::Continue((best_score, best_move))
    }

    /// Principal variation search (PVS): every move but the first must beat alpha with a null window before it gets a
    /// full window.
    #[inline(always)]
    pub fn search_move<const PV: bool>(
        &mut self,
        node: &Node<M>,
        candidate: &Candidate,
        mut depth: Depth,
        best_score: Score,
    ) -> Score {
        let mut next = node.position.clone();
        let ply = node.ply + 1;
        self.make_move(node.position, candidate.mv, node.ply, &mut next);
        let null_window = |is_cut_node| Window::null(-node.alpha, is_cut_node);
        let mut score = Score::INFINITE;
        if candidate.move_count > 1 && node.depth >= 2 {
            let reduced = (depth - self.compute_reduction(node, candidate, &next))
                .clamp(Depth::ONE, depth + i32::from(PV));
            self.stack_entry(node.ply).reduction = depth.0 - reduced.0;
            score = -self.search::<false>(&next, null_window(true), reduced, ply);
            self.stack_entry(node.ply).reduction = 0;
            if score > node.alpha && reduced < depth {
                // Re-search one ply deeper if the score is far above `best_score`, and one ply shallower if it is
                // barely above.
                depth += i32::from(score > best_score + params::deeper_margin() + 2 * depth.0);
                depth -= i32::from(score < best_score + depth.0);
                if reduced < depth {
                    score =
                        -self.search::<false>(&next, null_window(!node.is_cut_node), depth, ply);
                }
                if score > node.alpha {
                    self.update_on_research(node, depth);
                }
            }
        } else if !PV || candidate.move_count > 1 {
            score = -self.search::<false>(&next, null_window(!node.is_cut_node), depth, ply);
        }
        if PV && score > node.alpha {
            // At a PV node, keep the TT move out of quiescence, which would miss its purpose.
            if Some(candidate.mv) == node.tt_move
                && node.tt_entry.is_some_and(|entry| entry.depth > 1)
            {
                depth = depth.max(Depth(i32::from((ply.0 as i32) < 2 * self.root_depth.0)));
            }
            score = -self.search::<true>(&next, Window::full(-node.beta, -node.alpha), depth, ply);
        }
        self.unmake_move();
        score
    }

    /// A side that can force a repetition scores at least a draw. PV nodes need a move, so they are searched.
    #[inline(always)]
    fn try_upcoming_repetition(&self, node: &Node<M>) -> NodeFlow {
        let draw = self.draw_score(node.ply);
        let applies = M::IS_STANDARD && !node.is_pv && node.beta <= draw && node.ply > 3;
        break_with_score(
            (applies && self.has_upcoming_repetition(node.position, node.ply)).then_some(draw),
        )
    }

    #[inline(always)]
    fn try_mate_distance_pruning(node: &mut Node<M>) -> NodeFlow {
        node.alpha = node.alpha.max(Score::mated_in(node.ply));
        node.beta = node.beta.min(Score::mate_in(node.ply + 1));
        break_with_score((node.alpha >= node.beta).then_some(node.alpha))
    }

    /// A sufficiently deep entry causes a cutoff, except at PV nodes, which need a full PV, and near the fifty-move
    /// limit, which the key does not encode.
    #[inline(always)]
    fn try_tt_cutoff(&mut self, node: &mut Node<M>) -> NodeFlow {
        node.tt_entry = self.probe_tt(node.position, node.ply);
        let Some(entry) = node.tt_entry else {
            return NodeFlow::Continue(());
        };
        node.tt_move = entry.mv;
        entry
            .mv
            .into_iter()
            .for_each(|mv| self.prefetch_eval_cache(node.position, mv));
        node.was_pv |= entry.was_pv;
        if node.eval != Score::UNKNOWN
            && entry.bound.is_decided_against(entry.score, node.eval)
            && !entry.score.is_decisive()
        {
            node.estimate = entry.score;
        }
        let usable = !node.is_pv && node.excluded.is_none() && node.position.halfmove_clock() < 90;
        break_with_score(
            (usable
                && entry.depth >= node.depth
                && entry.bound.is_decided_against(entry.score, node.beta))
            .then_some(entry.score),
        )
    }

    /// WDL tables are exact only when the halfmove clock is 0.
    #[inline(always)]
    fn probe_tablebases(&mut self, node: &Node<M>) -> NodeFlow {
        let position = node.position;
        let probe_settings = self.job.settings.probe_settings;
        let piece_count = position.occupied().count();
        if piece_count > self.job.probe_pieces
            || (piece_count == probe_settings.max_pieces && node.depth < probe_settings.min_depth)
            || position.halfmove_clock() > 0
            || node.excluded.is_some()
        {
            return NodeFlow::Continue(());
        }
        let Some(wdl) =
            self.job.settings.tablebases.as_ref().and_then(|tables| {
                tables.probe_result(position, probe_settings.has_fifty_move_rule)
            })
        else {
            return NodeFlow::Continue(());
        };
        self.job.tablebase_hits.fetch_add(1, Relaxed);
        let (score, bound) = match wdl {
            Wdl::Win => (Score::tablebase_win_in(node.ply.0 as i32), Bound::Lower),
            Wdl::Loss => (-Score::tablebase_win_in(node.ply.0 as i32), Bound::Upper),
            Wdl::Draw => (self.draw_score(node.ply), Bound::Exact),
        };
        // The tables cannot decide a window in the range of mate scores.
        if !bound.is_decided_against(score, node.beta)
            && !bound.is_decided_against(score, node.alpha + 1)
        {
            return NodeFlow::Continue(());
        }
        self.store_tt(
            position,
            node.ply,
            node.to_entry(None, score, bound, (node.depth + 6).min(Depth::MAX)),
        );
        NodeFlow::Break(score)
    }

    #[inline(always)]
    pub fn compute_static_eval(&mut self, node: &mut Node<M>) {
        let position = node.position;
        let ply = node.ply;
        if !M::is_forced(position) {
            let (eval, correction) = self.evaluate(position, ply);
            node.eval = eval;
            node.estimate = node.eval;
            node.correction = correction.abs();
            let before = [2, 4]
                .map(|back| self.previous_entry(ply, back).eval)
                .into_iter()
                .find(|&eval| eval != Score::UNKNOWN);
            node.improving = before.is_none_or(|before| node.eval > before);
        }

        node.excluded = self.stack_entry(ply).excluded;
        self.stack_entry(ply).eval = node.eval;
        self.stack_entry(ply + 1).killers = [None; 2];
        self.stack_entry(ply + 2).cutoffs = 0;
    }
}
