//! The root search: iterative deepening, aspiration windows, MultiPV and the stop conditions.

mod mate;
pub(super) mod prover;
mod resume;

use std::{cmp::Reverse, sync::atomic::Ordering::Relaxed, time::Duration};

use super::{
    Worker,
    tree::{Candidate, Node, Window},
};
use crate::{
    chess::{CheckInfo, GameResult, Move, MoveList, Movement},
    eval::Score,
    search::{
        Bound, Depth, Ply, Progress, PvLine, Report,
        job::limits::BestMoveStability,
        ordering::{HistoryContext, MovePicker},
    },
    simd::Simd,
    tablebase::{RankedMove, Wdl},
};

/// Bounds and current moves are reported only after this delay, to limit output in fast games.
const REPORT_DELAY: Duration = Duration::from_millis(1500);

pub type Observer<'a> = Option<&'a mut dyn FnMut(Progress)>;

struct RootMove {
    mv: Move,
    ranked: Option<RankedMove>,
    /// The score from the latest root search; `-Score::INFINITE` if another move was better.
    score: Score,
    /// The last exact score, on which the next aspiration window is centred.
    previous_score: Score,
    bound: Bound,
    continuation: Vec<Move>,
    nodes: u64,
}

impl RootMove {
    fn rank(&self) -> Option<impl Ord + use<>> {
        self.ranked.map(|ranked| ranked.rank)
    }
}

impl<S: Simd, M: Movement> Worker<'_, S, M> {
    /// Iterates until a limit is reached or, in a helper, until the main thread finishes. Returns the PVs.
    pub fn run_iterative_deepening(
        &mut self,
        is_main: bool,
        mut observer: Observer,
    ) -> Vec<PvLine> {
        let job = self.job;
        let mut root_moves = self.simd.enable(
            #[inline(always)]
            || self.order_root_moves(),
        );
        let pv_count = job.settings.multi_pv.clamp(1, root_moves.len().max(1));
        let mut lines = vec![self.create_fallback_line(root_moves.first())];
        let mut stability = BestMoveStability::default();
        if is_main {
            self.next_poll = job.main_thread_reserve();
        } else {
            // A helper that starts late may find the node limit exhausted.
            self.poll();
        }
        let mut provers = if is_main {
            mate::create_provers(job)
        } else {
            Vec::new()
        };
        let last_depth = job.limits.depth.filter(|_| is_main).unwrap_or(Depth::MAX);

        let saved_line = self.restore_saved_line(&mut root_moves);
        // Up to this depth the saved line is kept, and only the other PVs are searched.
        let saved_depth = saved_line.as_ref().map_or(Depth::ZERO, |line| {
            line.depth - i32::from(line.bound != Bound::Exact)
        });
        if let Some(line) = &saved_line {
            lines[0].clone_from(line);
            if let Some(observer) = &mut observer {
                observer(Progress::Lines(self.create_report(lines.clone())));
            }
        }
        let first_depth = if pv_count == 1 {
            saved_depth + 1
        } else {
            Depth::ONE
        };

        for depth in (first_depth.0..=if root_moves.is_empty() {
            0
        } else {
            last_depth.0
        })
            .map(Depth)
        {
            self.root_depth = depth;
            self.selective_depth = 0;
            self.is_first_iteration = is_main && depth == Depth::ONE;
            let kept_line = saved_line.as_ref().filter(|_| depth <= saved_depth);
            let kept_count = usize::from(kept_line.is_some());
            for index in kept_count..pv_count {
                self.search_with_aspiration(&mut root_moves, kept_count, index, &mut observer);
            }
            if self.aborted {
                if kept_line.is_none() {
                    self.keep_partial_result(&root_moves[0], &mut lines);
                }
                break;
            }
            // Once a mate is found, a ponder search completes hundreds of iterations at once. Their reports are
            // suppressed, because a client charges the time to read them to our clock.
            let repeats_mate = job.limits.clock.is_some()
                && depth > first_depth
                && lines.iter().zip(&root_moves).all(|(line, root)| {
                    root.score == line.score && root.score.moves_to_mate().is_some()
                });
            let new_lines = root_moves[kept_count..pv_count]
                .iter()
                .map(|root| self.create_line(root));
            lines = kept_line.cloned().into_iter().chain(new_lines).collect();
            stability.record(root_moves[0].mv, root_moves[0].score);
            self.run_proof_number_search(&mut provers);
            if is_main
                && (self.is_mate_search_finished(&mut lines)
                    || self.should_stop_iterating(&root_moves, &stability))
                || depth == last_depth
            {
                break;
            }
            if !repeats_mate && let Some(observer) = &mut observer {
                observer(Progress::Lines(self.create_report(lines.clone())));
            }
        }
        self.publish_nodes();
        lines
    }

    pub fn create_report(&mut self, mut lines: Vec<PvLine>) -> Report {
        self.prefer_proven_mate(&mut lines);
        Report {
            lines,
            wdl_model: self
                .job
                .settings
                .evaluator
                .wdl_parameters()
                .for_position(&self.job.root),
            nodes: self.publish_nodes(),
            time: self.job.start_time.elapsed(),
            hashfull: self.tt.hashfull(),
            tablebase_hits: self.job.tablebase_hits.load(Relaxed),
            statistics: self.statistics,
        }
    }

    /// The job's root moves, in move picker order.
    #[inline(always)]
    fn order_root_moves(&mut self) -> Vec<RootMove> {
        let job = self.job;
        let mut moves = MoveList::new();
        let tt_move = self
            .probe_tt(&job.root, Ply::ROOT)
            .and_then(|entry| entry.mv);
        let mut picker =
            MovePicker::<M>::new(&job.variant_params, &job.root, &mut moves, None, tt_move);
        let context = HistoryContext {
            threats: job.root.compute_threats(),
            ..HistoryContext::default()
        };
        let mut root_moves = Vec::with_capacity(job.root_moves.len());
        while let Some(picked) = picker.next(self.simd, &self.thread_data.history, &context) {
            if let Some(&(mv, ranked)) = job.root_moves.iter().find(|(mv, _)| *mv == picked) {
                let continuation = Vec::new();
                let bound = Bound::None;
                root_moves.push(RootMove {
                    mv,
                    ranked,
                    score: -Score::INFINITE,
                    previous_score: Score::ZERO,
                    bound,
                    continuation,
                    nodes: 0,
                });
            }
        }
        // The first move is always searched, so it must not be one that a limited skill skips.
        root_moves.sort_by_key(|root| {
            (
                Reverse(root.rank()),
                self.should_skip_move(&job.root, root.mv, Ply::ROOT),
            )
        });
        root_moves
    }

    /// The result if the game is over or no iteration completes.
    fn create_fallback_line(&mut self, first: Option<&RootMove>) -> PvLine {
        let root = &self.job.root;
        let score = match first {
            Some(_) => self.evaluate(root, Ply::ROOT).0,
            None if root.outcome_without_moves().result() == GameResult::Draw => Score::ZERO,
            None => self.score_outcome(root, root.outcome_without_moves(), Ply::ROOT),
        };
        PvLine {
            depth: Depth::ZERO,
            selective_depth: 0,
            score,
            bound: Bound::Exact,
            moves: first.iter().map(|root| root.mv).collect(),
        }
    }

    fn create_line(&self, root: &RootMove) -> PvLine {
        let is_mate = root.score.moves_to_mate().is_some();
        let (score, bound) = match root.ranked.and_then(|ranked| ranked.proof) {
            Some((Wdl::Win, plies)) if !is_mate => (Score::tablebase_win_in(plies), Bound::Exact),
            Some((Wdl::Loss, plies)) if !is_mate => (-Score::tablebase_win_in(plies), Bound::Exact),
            Some((Wdl::Draw, _)) => (Score::ZERO, Bound::Exact),
            // The PV of a bound is truncated, so it cannot substantiate a mate score.
            _ if is_mate && root.bound != Bound::Exact => {
                (Score::clamp_evaluation(root.score.0), root.bound)
            }
            _ => (root.score, root.bound),
        };
        let moves: Vec<Move> = [root.mv]
            .iter()
            .chain(&root.continuation)
            .copied()
            .collect();
        let selective_depth = self.selective_depth.max(moves.len()) as u32;
        PvLine {
            depth: self.root_depth,
            selective_depth,
            score,
            bound,
            moves,
        }
    }

    /// Keeps a best move that an aborted iteration has proven. A loss is not proven until all moves are searched.
    fn keep_partial_result(&self, best: &RootMove, lines: &mut Vec<PvLine>) {
        let is_new = lines[0].moves.first() != Some(&best.mv);
        let is_proven = best.bound == Bound::Exact || (best.bound == Bound::Lower && is_new);
        if is_proven && best.score != -Score::INFINITE && !best.score.is_loss() {
            let count = lines.len();
            lines.retain(|line| line.moves.first() != Some(&best.mv));
            lines.insert(0, self.create_line(best));
            lines.truncate(count);
        }
    }

    /// Searches the root moves from `index` on with an aspiration window, which widens after each fail high or fail
    /// low.
    /// The first `kept_count` moves keep their order.
    fn search_with_aspiration(
        &mut self,
        root_moves: &mut [RootMove],
        kept_count: usize,
        index: usize,
        observer: &mut Observer,
    ) {
        let rank = root_moves[index].rank();
        let previous_score = root_moves[index].previous_score;
        let end = index
            + root_moves[index..]
                .iter()
                .take_while(|root| root.rank() == rank)
                .count();
        let mut delta = if self.root_depth < 4 {
            2 * Score::INFINITE.0
        } else {
            self.job.variant_params.aspiration_window + previous_score.0.abs() / 24
        };
        let mut alpha = previous_score - delta;
        let mut beta = previous_score + delta;
        let mut depth = self.root_depth;
        while !self.aborted {
            (alpha, beta) = (alpha.max(-Score::INFINITE), beta.min(Score::INFINITE));
            let score = self.search_root(
                &mut root_moves[index..end],
                index,
                Window::full(alpha, beta),
                depth,
                observer,
            );
            root_moves[index..end].sort_by_key(|root| Reverse(root.score));
            if self.aborted {
                return;
            } else if score <= alpha {
                beta = alpha.midpoint(beta);
                alpha = score - delta;
                depth = self.root_depth;
            } else if score >= beta {
                // After a fail high the move only needs confirmation, so the re-search is shallower.
                beta = score + delta;
                depth = (depth - i32::from(!score.is_win()))
                    .max(self.root_depth - 3)
                    .max(Depth::ONE);
            } else {
                root_moves[index].previous_score = score;
                root_moves[kept_count..=index]
                    .sort_by_key(|root| Reverse((root.rank(), root.score)));
                return;
            }
            delta += delta / 2;
            if let Some(observer) = observer
                .as_mut()
                .filter(|_| self.job.settings.multi_pv == 1 && self.is_report_due())
            {
                observer(Progress::Lines(
                    self.create_report(vec![self.create_line(&root_moves[0])]),
                ));
            }
        }
    }

    fn is_report_due(&self) -> bool {
        self.nodes > 50_000 && self.job.start_time.elapsed() >= REPORT_DELAY
    }

    /// Searches `root_moves`, which follow the `skipped` moves of earlier PVs.
    fn search_root(
        &mut self,
        root_moves: &mut [RootMove],
        skipped: usize,
        window: Window,
        depth: Depth,
        observer: &mut Observer,
    ) -> Score {
        let position = &self.job.root;
        let mut node = Node::new(self.job, position, window, depth, Ply::ROOT, true);
        self.compute_static_eval(&mut node);
        node.context.threats = position.compute_threats();
        self.stack_entry(Ply::ROOT).threats = node.context.threats;
        let checks = CheckInfo::new(position);
        let mut unused = MoveList::new();
        let picker = MovePicker::new(
            node.variant_params,
            position,
            &mut unused,
            Some(&checks),
            None,
        );
        let mut best_score = -Score::INFINITE;
        let mut best_move = None;
        // A move that failed high keeps its bound, in case the search is aborted before its re-search.
        for root in root_moves
            .iter_mut()
            .filter(|root| root.bound != Bound::Lower)
        {
            root.score = -Score::INFINITE;
        }

        for (number, root) in (1..).zip(root_moves) {
            if !best_score.is_loss()
                && root.bound != Bound::Lower
                && self.should_skip_move(position, root.mv, Ply::ROOT)
            {
                continue;
            }
            if let Some(observer) = observer.as_mut().filter(|_| self.is_report_due()) {
                observer(Progress::RootMove {
                    depth: self.root_depth,
                    mv: root.mv,
                    number: skipped + number,
                });
            }
            let candidate = Candidate::new(
                &node,
                &picker,
                &self.thread_data.history,
                root.mv,
                number as i32,
            );
            let nodes_before = self.nodes;
            let score = self.simd.enable(
                #[inline(always)]
                || self.search_move::<true>(&node, &candidate, depth - 1, best_score),
            );
            root.nodes += self.nodes - nodes_before;
            if self.aborted {
                return Score::ZERO;
            }
            best_score = best_score.max(score);
            (root.score, root.bound) = match score {
                _ if score >= node.beta => (score, Bound::Lower),
                _ if score > node.alpha => (score, Bound::Exact),
                _ => (
                    if number == 1 { score } else { -Score::INFINITE },
                    Bound::Upper,
                ),
            };
            if score > node.alpha {
                (node.alpha, best_move) = (score, Some(root.mv));
                root.continuation.clear();
                root.continuation.extend(self.pv(Ply(1)));
            }
            if score >= node.beta {
                break;
            }
        }
        if skipped == 0 && best_move.is_some() && self.job.limits.root_moves.is_empty() {
            let bound = if best_score >= node.beta {
                Bound::Lower
            } else {
                Bound::Exact
            };
            self.store_tt(
                position,
                Ply::ROOT,
                node.to_entry(best_move, best_score, bound, depth),
            );
        }
        best_score
    }

    /// For `go mate`: whether the mate was found or ruled out. The exhaustive search gets half as many nodes as have
    /// been searched.
    fn is_mate_search_finished(&mut self, lines: &mut [PvLine]) -> bool {
        let Some(moves) = self.job.limits.mate else {
            return false;
        };
        self.prefer_proven_mate(lines);
        if lines[0]
            .score
            .moves_to_mate()
            .is_some_and(|found| found > 0 && found as u32 <= moves)
        {
            return true;
        }
        // The exhaustive search assumes that the winner makes the last move.
        if !M::IS_STANDARD {
            return self.root_depth >= Depth::new(moves.saturating_mul(4).saturating_add(8));
        }
        match self.search_mate_exhaustively(moves, self.nodes / 2) {
            Ok(Some(moves)) => {
                self.proven_mate = Some(self.create_mate_line(moves));
                true
            }
            // Without a mate, search a few plies so that the reported move is reasonable.
            Ok(None) => self.root_depth >= 8,
            Err(_) => self.aborted,
        }
    }

    fn should_stop_iterating(
        &mut self,
        root_moves: &[RootMove],
        stability: &BestMoveStability,
    ) -> bool {
        let job = self.job;
        let nodes = self.publish_nodes();
        let soft_nodes = job
            .limits
            .soft_nodes
            .filter(|_| !job.control.is_pondering());
        let skill_nodes = job.settings.skill.map(|skill| skill.node_limit);
        if job.must_stop()
            || soft_nodes
                .into_iter()
                .chain(skill_nodes)
                .any(|limit| nodes >= limit)
        {
            return true;
        }
        let Some(soft) = job.time_limits.soft.filter(|_| !job.control.is_pondering()) else {
            return false;
        };
        let mate_is_certain = root_moves[0]
            .score
            .moves_to_mate()
            .is_some_and(|moves| self.root_depth >= 4 * moves.abs() + 8);
        let factor =
            stability.compute_time_factor(root_moves[0].nodes as f64 / self.nodes.max(1) as f64);
        (root_moves.len() == 1 && self.root_depth >= 4)
            || mate_is_certain
            || job.control.started().elapsed()
                >= soft.mul_f64(factor * f64::from(job.variant_params.time_percent) / 100.0)
    }
}
