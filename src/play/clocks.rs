//! Time controls, both clocks, and the search limits that they imply.

use std::time::Duration;

use crate::search::{Clock, Depth, Limits};

/// Clocks belong to players rather than colours, because a CECP client sends the engine's time before its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    Engine,
    Opponent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeControl {
    /// `base` is added again after every `period_moves` moves. 0 moves is sudden death.
    Clock {
        period_moves: u32,
        base: Duration,
        increment: Duration,
    },
    PerMove(Duration),
}

/// xboard's default.
impl Default for TimeControl {
    fn default() -> Self {
        Self::Clock {
            period_moves: 40,
            base: Duration::from_secs(300),
            increment: Duration::ZERO,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Clocks {
    pub time_control: TimeControl,
    /// The ply at which the first period began.
    pub(super) start_ply: usize,
    /// Indexed by [`Player`]. `None` is a full clock.
    pub(super) remaining: [Option<Duration>; 2],
    pub depth_limit: Option<Depth>,
    /// The number of nodes that count as a second.
    pub node_rate: Option<u64>,
}

impl Clocks {
    pub fn remaining(&self, player: Player) -> Duration {
        let (TimeControl::Clock { base: full, .. } | TimeControl::PerMove(full)) =
            self.time_control;
        self.remaining[player as usize].unwrap_or(full)
    }

    fn get_clock(&self, player: Player, ply: usize) -> Option<Clock> {
        let TimeControl::Clock {
            period_moves,
            increment,
            ..
        } = self.time_control
        else {
            return None;
        };
        let move_count = (ply.saturating_sub(self.start_ply) / 2) as u32;
        let moves_to_go = move_count
            .checked_rem(period_moves)
            .map(|played| period_moves - played);
        Some(Clock {
            remaining: self.remaining(player),
            increment,
            moves_to_go,
        })
    }

    /// Whether `elapsed` exceeds the remaining time. A time per move never does.
    pub(super) fn has_flag_fallen(&self, player: Player, elapsed: Duration) -> bool {
        matches!(self.time_control, TimeControl::Clock { .. }) && elapsed > self.remaining(player)
    }

    pub(super) fn subtract_time(&mut self, player: Player, elapsed: Duration) {
        self.remaining[player as usize] = Some(self.remaining(player).saturating_sub(elapsed));
    }

    /// Updates the clock for a move that was made at `ply` and took `elapsed`.
    pub(super) fn charge_move(&mut self, player: Player, elapsed: Duration, ply: usize) {
        self.remaining[player as usize] = self.get_clock(player, ply).map(|clock| {
            let next_period = match self.time_control {
                TimeControl::Clock { base, .. } if clock.moves_to_go == Some(1) => base,
                _ => Duration::ZERO,
            };
            clock
                .remaining
                .saturating_sub(elapsed)
                .saturating_add(clock.increment)
                .saturating_add(next_period)
        });
    }

    /// The limits for a search at `ply` on the clock of `player`.
    pub fn compute_limits(&self, player: Player, ply: usize) -> Limits {
        let move_time = match (self.time_control, self.remaining[player as usize]) {
            (TimeControl::Clock { .. }, _) => None,
            // cutechess rounds a fraction of a second down to `st 0`, and sends the real limit in `time`.
            (TimeControl::PerMove(Duration::ZERO), Some(remaining)) => Some(remaining),
            (TimeControl::PerMove(time), Some(remaining)) if self.node_rate.is_none() => {
                Some(time.min(remaining))
            }
            (TimeControl::PerMove(time), _) => Some(time),
        };
        let limits = Limits {
            depth: self.depth_limit,
            move_time,
            clock: self.get_clock(player, ply),
            ..Limits::default()
        };
        match self.node_rate {
            Some(rate) => limits.convert_time_to_nodes((ply / 2) as u32, Duration::ZERO, rate),
            None => limits,
        }
    }
}
