//! The description of one search, shared by all of its threads.

mod control;
pub mod limits;
mod report;

use std::{
    cmp::Reverse,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

pub use control::Control;
pub use report::{Progress, PvLine, Report, Statistics, Value};

use self::limits::{Limits, TimeLimits};
use super::{Depth, Skill, TranspositionTable, variants::VariantSearchParams};
use crate::{
    chess::{Game, Move, Position},
    eval::{Evaluator, Score},
    tablebase::{RankedMove, Tablebases, rank_kbnk_moves},
};

const MAIN_THREAD_RESERVE: u64 = 512;

/// The conditions for tablebase probes.
#[derive(Clone, Copy)]
pub struct ProbeSettings {
    /// Positions with more pieces are not probed.
    pub max_pieces: u32,
    /// The minimum depth for probing positions with exactly `max_pieces`.
    pub min_depth: Depth,
    /// If false, cursed wins count as wins.
    pub has_fifty_move_rule: bool,
}

/// The search settings that do not depend on the position or the limits.
#[derive(Clone)]
pub struct Settings {
    pub evaluator: Evaluator,
    /// The number of principal variations (MultiPV).
    pub multi_pv: usize,
    pub move_overhead: Duration,
    /// Whether to use a soft time limit, which saves time on easy moves.
    pub use_time_management: bool,
    /// Whether to prune less, especially near an attacked king. This finds sacrifices sooner at the cost of depth.
    pub tactical: bool,
    /// The penalty of a draw for the side to move at the root.
    pub contempt: Score,
    /// Whether evaluations are damped as the halfmove clock rises. Off for training labels, because the network has no
    /// input for the clock.
    pub damps_by_halfmove_clock: bool,
    pub skill: Option<Skill>,
    pub tablebases: Option<Arc<Tablebases>>,
    pub probe_settings: ProbeSettings,
    /// Whether the root's TT entry is the first result, from which iterative deepening continues.
    pub resumes_from_tt: bool,
}

impl From<Evaluator> for Settings {
    fn from(evaluator: Evaluator) -> Self {
        Self {
            evaluator,
            multi_pv: 1,
            move_overhead: Duration::ZERO,
            use_time_management: true,
            tactical: false,
            contempt: Score::ZERO,
            damps_by_halfmove_clock: true,
            skill: None,
            tablebases: None,
            probe_settings: ProbeSettings {
                max_pieces: 7,
                min_depth: Depth::ONE,
                has_fifty_move_rule: true,
            },
            resumes_from_tt: false,
        }
    }
}

pub struct Job {
    pub root: Position,
    /// The keys of the positions before the root that can still be repeated.
    pub game_keys: Vec<u64>,
    /// The root moves. If the root is in a solved endgame, they have ranks and are sorted best first.
    pub root_moves: Vec<(Move, Option<RankedMove>)>,
    pub limits: Limits,
    pub time_limits: TimeLimits,
    pub settings: Settings,
    pub variant_params: VariantSearchParams,
    /// The search probes positions with at most this many pieces.
    pub probe_pieces: u32,
    pub tt: Arc<TranspositionTable>,
    pub control: Control,
    /// When the search began, which is later than the request if that was queued.
    pub start_time: Instant,
    /// Signals to the helper threads that the main thread has finished.
    pub finished: AtomicBool,
    pub tablebase_hits: AtomicU64,
    /// The part of the node limit that no thread has claimed.
    unclaimed_nodes: AtomicU64,
}

impl Job {
    pub fn new(
        game: &Game,
        limits: &Limits,
        settings: &Settings,
        table: Arc<TranspositionTable>,
        control: Control,
    ) -> Self {
        control.started();
        let root = game.position().clone();
        let time_limits = TimeLimits::new(
            limits,
            root.fullmove(),
            settings.move_overhead,
            settings.use_time_management,
        );
        let mut moves = root.legal_moves();
        if moves.iter().any(|mv| limits.root_moves.contains(mv)) {
            moves.retain(|mv| limits.root_moves.contains(mv));
        }
        let tablebases = settings
            .tablebases
            .as_ref()
            .filter(|_| root.variant().profile().has_chess_endgames);
        let pieces = tablebases.map_or(0, |tables| {
            tables.max_pieces().min(settings.probe_settings.max_pieces)
        });
        let spare_time = time_limits.soft.or(time_limits.hard).map(|time| time / 2);
        let ranks = tablebases
            .filter(|_| root.occupied().count() <= pieces)
            .and_then(|tables| {
                tables.rank_root_moves(
                    game,
                    &moves,
                    settings.probe_settings.has_fifty_move_rule,
                    spare_time,
                )
            });
        let is_proven = ranks.as_ref().is_some_and(|ranks| {
            let best = ranks.iter().map(|ranked| ranked.rank).max();
            ranks
                .iter()
                .all(|ranked| Some(ranked.rank) < best || ranked.proof.is_some())
        });
        let tablebase_hits = ranks.as_ref().map_or(0, Vec::len);
        let ranks = ranks.or_else(|| {
            let follows_solution = settings.skill.is_none() && limits.mate.is_none();
            follows_solution.then(|| rank_kbnk_moves(game, &moves, spare_time))?
        });
        let rank_of = |index: usize| ranks.as_ref().map(|ranks| ranks[index]);
        let mut root_moves: Vec<_> = moves
            .iter()
            .enumerate()
            .map(|(index, &mv)| (mv, rank_of(index)))
            .collect();
        root_moves.sort_by_key(|&(_, ranked)| Reverse(ranked.map(|ranked| ranked.rank)));
        Self {
            variant_params: VariantSearchParams::for_variant(root.variant()),
            root,
            game_keys: game.repeatable_keys().collect(),
            root_moves,
            limits: limits.clone(),
            time_limits,
            settings: settings.clone(),
            // With proven root moves the result is safe, so the search looks for the mate without probing.
            probe_pieces: if is_proven { 0 } else { pieces },
            tt: table,
            control,
            start_time: Instant::now(),
            finished: AtomicBool::new(false),
            unclaimed_nodes: AtomicU64::new(
                limits
                    .nodes
                    .map_or(u64::MAX, |limit| limit.saturating_sub(MAIN_THREAD_RESERVE)),
            ),
            tablebase_hits: AtomicU64::new(tablebase_hits as u64),
        }
    }

    /// The nodes reserved for the main thread, so that helpers cannot exhaust the limit before it starts.
    pub fn main_thread_reserve(&self) -> u64 {
        self.limits
            .nodes
            .map_or(0, |limit| limit.min(MAIN_THREAD_RESERVE))
    }

    /// Grants a thread up to `requested` nodes, so that all threads together respect the node limit. The limit is
    /// ignored while pondering.
    pub fn claim_nodes(&self, requested: u64) -> u64 {
        if self.limits.nodes.is_none() {
            return requested;
        }
        let take = |remaining: u64| Some(remaining.saturating_sub(requested));
        let (Ok(remaining) | Err(remaining)) =
            self.unclaimed_nodes.try_update(Relaxed, Relaxed, take);
        if self.control.is_pondering() {
            requested
        } else {
            remaining.min(requested)
        }
    }

    /// Whether the search must abort its current iteration.
    pub fn must_stop(&self) -> bool {
        if self.finished.load(Relaxed) || self.control.is_stopped() || self.control.is_timed_out() {
            return true;
        }
        let Some(clock_started) = self.control.clock_started() else {
            return false;
        };
        self.limits
            .nodes
            .is_some_and(|limit| self.control.nodes() >= limit)
            || self
                .time_limits
                .hard
                .is_some_and(|hard| clock_started.elapsed() >= hard)
    }
}
