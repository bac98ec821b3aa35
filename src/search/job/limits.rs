//! Search limits and time management.

use std::{fmt, time::Duration};

use crate::{
    chess::Move,
    eval::Score,
    search::{Depth, params},
};

/// The clock of the side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    /// The remaining time.
    pub remaining: Duration,
    /// The time added after each move.
    pub increment: Duration,
    /// The moves until the next time control; `None` in sudden death.
    pub moves_to_go: Option<u32>,
}

impl Clock {
    /// Creates a sudden-death clock.
    pub fn new(remaining: Duration, increment: Duration) -> Self {
        Self {
            remaining,
            increment,
            moves_to_go: None,
        }
    }
}

/// A search ends at the first limit reached. Without limits it runs until it is stopped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub depth: Option<Depth>,
    pub nodes: Option<u64>,
    /// The soft node limit: no iteration starts after this many nodes.
    pub soft_nodes: Option<u64>,
    /// Search for a mate in at most this many moves.
    pub mate: Option<u32>,
    pub move_time: Option<Duration>,
    pub clock: Option<Clock>,
    /// Withhold the result until the search is stopped.
    pub infinite: bool,
    /// Restricts the root moves. Empty means all legal moves.
    pub root_moves: Vec<Move>,
}

impl Limits {
    /// Whether `mate` is the only limit. Ruling out a mate can take unbounded time.
    pub fn is_mate_only(&self) -> bool {
        self.mate.is_some()
            && Self {
                mate: None,
                ..self.clone()
            }
            .is_unbounded()
    }

    /// Whether the search runs until it is stopped.
    pub fn is_unbounded(&self) -> bool {
        let has_count_limit =
            self.depth.is_some() || self.nodes.or(self.soft_nodes).is_some() || self.mate.is_some();
        self.infinite || !(has_count_limit || self.move_time.is_some() || self.clock.is_some())
    }
    /// Converts the time limits to node limits at `nodes_per_second`.
    pub fn convert_time_to_nodes(
        &self,
        move_number: u32,
        overhead: Duration,
        nodes_per_second: u64,
    ) -> Self {
        let time_limits = TimeLimits::new(self, move_number, overhead, true);
        let nodes = |time: Duration| (time.as_secs_f64() * nodes_per_second as f64) as u64;
        Self {
            nodes: self
                .nodes
                .into_iter()
                .chain(time_limits.hard.map(nodes))
                .min(),
            soft_nodes: time_limits.soft.map(nodes),
            move_time: None,
            clock: None,
            ..self.clone()
        }
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.depth.map(|depth| format!("depth {depth}")),
            self.nodes
                .or(self.soft_nodes)
                .map(|nodes| format!("{nodes} nodes")),
            self.mate.map(|moves| format!("mate in {moves}")),
            self.move_time.map(|time| format!("{time:?}")),
            self.clock
                .map(|clock| format!("clock {:?} + {:?}", clock.remaining, clock.increment)),
            self.clock
                .and_then(|clock| clock.moves_to_go)
                .map(|moves| format!("{moves} moves to go")),
            (!self.root_moves.is_empty()).then(|| format!("only {:?}", self.root_moves)),
            self.is_unbounded().then(|| "until stopped".to_owned()),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// The time limits of one move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimeLimits {
    /// No iteration starts after this time, scaled by [`BestMoveStability::compute_time_factor`].
    pub soft: Option<Duration>,
    /// The search is aborted at this time.
    pub hard: Option<Duration>,
}

/// Times are capped here to avoid overflow.
const MAX_DURATION: Duration = Duration::from_secs(1 << 30);

/// While the clock is below this multiple of the move overhead, part of each increment is saved, so that a short system
/// stall does not lose on time.
const RESERVE_OVERHEADS: u32 = 60;
const MIN_OVERHEAD: Duration = Duration::from_millis(10);

/// Without an increment nothing can be saved, so this multiple of the move overhead is never spent.
const UNSPENT_OVERHEADS: u32 = 3;

/// From this move number on, a move gets its full fraction of the clock. Earlier moves get less, because the game may
/// be long.
const LATE_MOVE: u32 = 45;

impl TimeLimits {
    /// Computes the limits. Without `use_time_management`, the move takes all the time that the clock safely allows.
    pub fn new(
        limits: &Limits,
        move_number: u32,
        overhead: Duration,
        use_time_management: bool,
    ) -> Self {
        // The overhead takes at most a tenth of a fixed move time.
        let fixed = limits.move_time.map(|time| time - overhead.min(time / 10));
        let Some(clock) = limits.clock else {
            return Self {
                soft: None,
                hard: fixed,
            };
        };

        let remaining = clock.remaining.min(MAX_DURATION);
        let increment = clock.increment.min(MAX_DURATION);
        let usable = remaining.saturating_sub(overhead);
        let game_progress = f64::from(move_number.min(LATE_MOVE)) / f64::from(LATE_MOVE);
        let opening = f64::from(params::opening_time_permille());
        let horizon = 1000.0
            / (opening + game_progress * (f64::from(params::late_time_permille()) - opening));
        let moves = clock
            .moves_to_go
            .filter(|&moves| moves > 0)
            .map_or(horizon, |moves| horizon.min(f64::from(moves) + 0.5));
        // Reserve the overhead of the remaining moves, as far as their increments do not cover it.
        let uncovered_overhead = overhead.saturating_sub(increment);
        let spendable = usable.saturating_sub(uncovered_overhead * UNSPENT_OVERHEADS);
        let reserve = uncovered_overhead.mul_f64(moves).min(spendable / 2);
        let safety_reserve = overhead.max(MIN_OVERHEAD) * RESERVE_OVERHEADS;
        let increment_fraction = f64::from(params::soft_increment_percent()) / 100.0
            * usable.div_duration_f64(safety_reserve).min(1.0);
        let soft = (spendable - reserve).div_f64(moves) + increment.mul_f64(increment_fraction);
        let max_time = if use_time_management {
            soft * params::hard_time_factor() as u32
        } else {
            MAX_DURATION
        };
        let hard = max_time
            .min(usable * 3 / 4)
            .min(if use_time_management {
                soft.max(usable / 2)
            } else {
                MAX_DURATION
            })
            .min(fixed.unwrap_or(MAX_DURATION));
        Self {
            soft: use_time_management.then_some(soft.min(hard)),
            hard: Some(hard),
        }
    }
}

/// Tracks changes of the best move and its score across iterations.
#[derive(Default)]
pub struct BestMoveStability {
    last: Option<(Move, Score)>,
    stable_iterations: u32,
    score_drop: i32,
}

impl BestMoveStability {
    pub fn record(&mut self, best: Move, score: Score) {
        if let Some((last_best, last_score)) = self.last.replace((best, score)) {
            self.stable_iterations = if best == last_best {
                self.stable_iterations + 1
            } else {
                0
            };
            self.score_drop = self.score_drop / 2 + (last_score - score);
        }
    }

    /// The multiplier of the soft limit. It rises if the best move is unstable, took a small fraction of the nodes, or
    /// has a falling score.
    pub fn compute_time_factor(&self, best_move_fraction: f64) -> f64 {
        let stability = 0.78 + 1.05 / f64::from(1 + self.stable_iterations);
        let node_factor = 2.15 - 1.65 * best_move_fraction;
        let score_factor = (1.0 + f64::from(self.score_drop) / 160.0).clamp(0.85, 1.7);
        stability * node_factor * score_factor
    }
}
