//! The state of one search thread, and the bookkeeping shared by all node types.

mod root;
mod stack;
mod tree;

use std::{io, marker::PhantomData};

use arrayvec::ArrayVec;

pub use root::Observer;
#[cfg(test)]
pub use root::prover::Prover;

use self::stack::StackEntry;
use super::{
    Bound, Depth, Entry, MAX_PLY, Ply, PvLine, Statistics, TranspositionTable,
    job::Job,
    ordering::{History, PieceTo, RecentMoves},
};
use crate::{
    chess::{Move, Movement, Position},
    eval::{
        Score, classical, endgame,
        nnue::{Accumulators, EvalCache, Network},
    },
    simd::Simd,
};

const STACK_LENGTH: usize = 256;
const NODES_BETWEEN_POLLS: u64 = 512;
/// The first iteration may use this many nodes regardless of the limits, so that the best move has been searched.
const GRACE_NODES: u64 = 4096;

/// The per-thread data that persists between searches.
pub struct ThreadData {
    history: Box<History>,
    accumulators: Accumulators,
    eval_cache: EvalCache,
    /// The triangular PV table, indexed by ply.
    pv_table: Vec<ArrayVec<Move, MAX_PLY>>,
    /// The keys of the game and of the current line, excluding the current position.
    keys: Vec<u64>,
}

impl ThreadData {
    /// Clears the history tables.
    pub fn clear_history(&mut self) {
        self.history.clear();
    }
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            history: bytemuck::try_zeroed_box().map_err(|()| io::ErrorKind::OutOfMemory)?,
            accumulators: Accumulators::default(),
            eval_cache: EvalCache::new()?,
            pv_table: vec![ArrayVec::new(); MAX_PLY + 2],
            keys: Vec::with_capacity(2 * MAX_PLY),
        })
    }
}

/// The state of one thread during one search.
pub struct Worker<'a, S, M> {
    simd: S,
    movement: PhantomData<M>,
    job: &'a Job,
    tt: &'a TranspositionTable,
    network: Option<&'a Network>,
    thread_data: &'a mut ThreadData,
    stack: [StackEntry; STACK_LENGTH],
    nodes: u64,
    published_nodes: u64,
    next_poll: u64,
    /// Whether this is the main thread in its first iteration.
    is_first_iteration: bool,
    /// Once set, the scores returned while unwinding are invalid.
    aborted: bool,
    root_depth: Depth,
    selective_depth: usize,
    /// Null moves are disabled before this ply during a verification search.
    null_move_min_ply: Ply,
    /// The length of `keys` at the last null move. Repetitions are not detected across it.
    null_move_boundary: usize,
    /// The shortest mate for either side that was found outside alpha-beta.
    proven_mate: Option<PvLine>,
    statistics: Statistics,
}

impl<'a, S: Simd, M: Movement> Worker<'a, S, M> {
    pub fn new(simd: S, job: &'a Job, thread_data: &'a mut ThreadData) -> Self {
        let network = job.settings.evaluator.network();
        if let Some(network) = network {
            if thread_data.eval_cache.set_network(network) {
                thread_data.accumulators = Accumulators::default();
            }
            thread_data.eval_cache.resize_for_table(job.tt.mebibytes());
            thread_data
                .accumulators
                .reset(simd, network, &job.root, MAX_PLY);
        }
        thread_data.keys.clear();
        thread_data.keys.extend(&job.game_keys);
        let mut worker = Self {
            simd,
            movement: PhantomData,
            job,
            tt: &job.tt,
            network: network.map(|network| &**network),
            thread_data,
            stack: [StackEntry::default(); STACK_LENGTH],
            nodes: 0,
            published_nodes: 0,
            next_poll: 0,
            is_first_iteration: false,
            aborted: false,
            root_depth: Depth::ZERO,
            selective_depth: 0,
            null_move_min_ply: Ply::ROOT,
            null_move_boundary: 0,
            proven_mate: None,
            statistics: Statistics::default(),
        };
        worker.stack_entry(Ply::ROOT).raw_eval = worker.compute_raw_eval(&job.root);
        worker
    }

    #[inline(always)]
    fn stack_entry(&mut self, ply: Ply) -> &mut StackEntry {
        &mut self.stack[ply.0 % STACK_LENGTH]
    }

    /// The stack entry `back` plies before `ply`. Before the root, the index wraps to entries that are never written.
    #[inline(always)]
    fn previous_entry(&self, ply: Ply, back: usize) -> &StackEntry {
        &self.stack[ply.0.wrapping_sub(back) % STACK_LENGTH]
    }

    #[inline(always)]
    fn recent_moves(&self, ply: Ply) -> RecentMoves {
        [
            self.previous_entry(ply, 1).piece_to,
            self.previous_entry(ply, 2).piece_to,
            self.previous_entry(ply, 3).piece_to,
        ]
    }

    /// Makes a legal move in `next`, a copy of `position`, and counts a node. [`Worker::unmake_move`] must follow.
    #[inline(always)]
    fn make_move(&mut self, position: &Position, mv: Move, ply: Ply, next: &mut Position) {
        self.nodes += u64::from(!self.aborted);
        let stack_entry = self.stack_entry(ply);
        (stack_entry.mv, stack_entry.piece_to, stack_entry.is_quiet) =
            (Some(mv), PieceTo::new(position, mv), !position.is_noisy(mv));
        self.thread_data.keys.push(position.key());
        let delta = M::play(next, mv);
        self.prefetch(next.key());
        self.thread_data
            .history
            .prefetch_correction(next, self.recent_moves(ply + 1));
        if self.network.is_some() {
            self.thread_data
                .accumulators
                .push::<M>(position, delta, next);
        }
        if !M::is_forced(next) {
            self.stack_entry(ply + 1).raw_eval = self.compute_raw_eval(next);
        }
    }

    /// Prefetches the evaluation cache for a move that will probably be made. The TT is prefetched only once it is
    /// made, because wasted TT prefetches cost more than early ones save.
    #[inline(always)]
    fn prefetch_eval_cache(&self, position: &Position, mv: Move) {
        self.thread_data
            .eval_cache
            .prefetch(position.estimate_key_after(mv));
    }

    #[inline(always)]
    fn prefetch(&self, key: u64) {
        self.thread_data.eval_cache.prefetch(key);
        self.tt.prefetch(key);
    }

    #[inline(always)]
    fn unmake_move(&mut self) {
        self.thread_data.keys.pop();
        if self.network.is_some() {
            self.thread_data.accumulators.pop();
        }
    }

    /// Runs `search` on the position after a null move.
    #[inline(always)]
    fn with_null_move(
        &mut self,
        position: &Position,
        ply: Ply,
        search: impl FnOnce(&mut Self, &Position) -> Score,
    ) -> Score {
        let next = M::after_null_move(position);
        self.prefetch(next.key());
        let stack_entry = self.stack_entry(ply);
        (stack_entry.mv, stack_entry.piece_to, stack_entry.is_quiet) =
            (None, PieceTo::default(), false);
        self.thread_data.keys.push(position.key());
        self.stack_entry(ply + 1).raw_eval = self.compute_raw_eval(&next);
        let boundary = std::mem::replace(&mut self.null_move_boundary, self.thread_data.keys.len());
        let score = search(self, &next);
        self.null_move_boundary = boundary;
        self.thread_data.keys.pop();
        score
    }

    fn pv(&self, ply: Ply) -> &[Move] {
        &self.thread_data.pv_table[ply.0]
    }

    #[inline(always)]
    fn clear_pv(&mut self, ply: Ply) {
        self.thread_data.pv_table[ply.0].clear();
    }

    /// Sets the PV at `ply` to `mv` followed by the child's PV.
    fn update_pv(&mut self, ply: Ply, mv: Move) {
        if let [line, rest, ..] = &mut self.thread_data.pv_table[ply.0..] {
            line.clear();
            line.push(mv);
            line.extend(rest.iter().copied());
        }
    }

    /// Adds this thread's unpublished nodes to the shared count, and returns the total.
    fn publish_nodes(&mut self) -> u64 {
        let unpublished = self.nodes - std::mem::replace(&mut self.published_nodes, self.nodes);
        self.job.control.add_nodes(unpublished)
    }

    /// Claims `nodes` from the node limit, and returns whether they were granted.
    fn reserve_nodes(&mut self, nodes: u64) -> bool {
        let needed = self.nodes + nodes;
        self.next_poll += self.job.claim_nodes(needed.saturating_sub(self.next_poll));
        needed <= self.next_poll
    }

    #[inline(always)]
    fn should_abort(&mut self) -> bool {
        if self.nodes >= self.next_poll {
            self.poll();
        }
        self.aborted
    }

    #[cold]
    fn poll(&mut self) {
        self.publish_nodes();
        let granted = self.job.claim_nodes(NODES_BETWEEN_POLLS);
        self.next_poll += granted;
        let has_grace = self.is_first_iteration && self.nodes < GRACE_NODES;
        self.aborted |= !has_grace && (granted == 0 || self.job.must_stop());
    }

    /// Probes the TT and makes the score relative to the root. An entry whose move is not pseudo-legal is a key
    /// collision and is ignored.
    #[inline(always)]
    fn probe_tt(&mut self, position: &Position, ply: Ply) -> Option<Entry> {
        self.statistics.tt_probes += 1;
        let mut entry = self.tt.probe(position.key())?;
        if entry.mv.is_some_and(|mv| !M::is_pseudo_legal(position, mv)) {
            return None;
        }
        self.statistics.tt_hits += 1;
        entry.score = entry.score.to_root_score(ply, position.halfmove_clock());
        if entry.score == Score::UNKNOWN {
            entry.bound = Bound::None;
        }
        Some(entry)
    }

    #[inline(always)]
    fn store_tt(&self, position: &Position, ply: Ply, entry: Entry) {
        self.tt.store(
            position.key(),
            Entry {
                score: entry.score.to_tt_score(ply),
                ..entry
            },
        );
    }

    /// The uncorrected evaluation of `position`, which must be the end of the current line.
    #[inline(always)]
    fn compute_raw_eval(&mut self, position: &Position) -> Score {
        let cached = self
            .network
            .and_then(|_| self.thread_data.eval_cache.get(position.key()));
        let score = cached.unwrap_or_else(|| self.evaluate_uncached(position));
        endgame::adjust_score(position, score)
    }

    #[inline(never)]
    fn evaluate_uncached(&mut self, position: &Position) -> Score {
        self.simd.enable(
            #[inline(always)]
            || {
                let Some(network) = self.network else {
                    return classical::evaluate(position);
                };
                let score = self
                    .thread_data
                    .accumulators
                    .evaluate(self.simd, network, position);
                self.thread_data.eval_cache.insert(position.key(), score);
                score
            },
        )
    }

    /// Damps the evaluation by the halfmove clock and adds the correction history. Returns the result and the
    /// correction.
    #[inline(always)]
    fn evaluate(&self, position: &Position, ply: Ply) -> (Score, i32) {
        let is_solved = endgame::is_solved(position);
        let damping = if self.job.settings.damps_by_halfmove_clock && !is_solved {
            i32::from(position.halfmove_clock().min(100))
        } else {
            0
        };
        let damped = self.previous_entry(ply, 0).raw_eval.0 * (256 - damping) / 256;
        let noise = self
            .job
            .settings
            .skill
            .as_ref()
            .map_or(0, |skill| skill.compute_eval_noise(position));
        let correction = if is_solved {
            0
        } else {
            let history = &self.thread_data.history;
            let weight = self.job.variant_params.correction_weight;
            history.compute_correction(position, self.recent_moves(ply), weight)
        };
        (
            Score::clamp_evaluation(damped + correction + noise),
            correction,
        )
    }

    /// Whether a limited skill skips `mv`.
    #[inline(always)]
    fn should_skip_move(&self, position: &Position, mv: Move, ply: Ply) -> bool {
        let skill = self.job.settings.skill.as_ref();
        let last = self.previous_entry(ply, 1).mv;
        skill.is_some_and(|skill| {
            skill.should_skip_move(self.job.root.key(), position, mv, ply, last)
        })
    }
}
