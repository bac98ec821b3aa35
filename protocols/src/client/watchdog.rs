//! A watchdog that enforces a search's limit, whatever the engine does.

use std::{
    fmt::Display,
    time::{Duration, Instant},
};

use super::{
    Answer, Error, Limit, Listener,
    process::{Process, compute_deadline_after},
};
use crate::{Color, uci::Info};

pub struct Watchdog<'a> {
    pub limit: Option<Limit>,
    pub answer: Answer,
    listener: Listener<'a>,
    timeout: Duration,
    /// The time limit of the search, if it has one.
    time: Option<Duration>,
    /// When to send the stop command or, once that is sent, when to report a stall.
    deadline: Instant,
    is_stopping: bool,
    /// Whether the listener or the limit ended the search, rather than the timeout.
    is_stop_requested: bool,
    /// The maximum depth and node count reported so far.
    progress: (u32, u64),
}

impl<'a> Watchdog<'a> {
    pub fn new(
        limit: Option<&Limit>,
        turn: Color,
        timeout: Duration,
        listener: Listener<'a>,
    ) -> Self {
        let time = limit
            .and_then(|limit| limit.times(turn))
            .map(|(own, _)| own);
        Self {
            limit: limit.copied(),
            answer: Answer::default(),
            listener,
            timeout,
            time,
            deadline: Instant::now(),
            is_stopping: false,
            is_stop_requested: false,
            progress: (0, 0),
        }
    }

    /// Starts the deadline. Call it right after sending the search command.
    pub fn start(&mut self) {
        self.deadline = compute_deadline_after(self.time.unwrap_or(self.timeout));
    }

    /// The engine's next line. At the deadline, `stop` is sent first.
    pub fn next_line(&mut self, process: &Process, stop: impl Display) -> Result<String, Error> {
        loop {
            match process.receive(self.deadline)? {
                Some(line) => return Ok(line),
                None if self.is_stopping => return Err(Error::Stalled),
                None => {
                    process.send(&stop);
                    self.is_stopping = true;
                    self.answer.is_incomplete =
                        self.limit.is_some() && self.time.is_none() && !self.is_stop_requested;
                    self.deadline = compute_deadline_after(self.timeout);
                }
            }
        }
    }

    pub fn report(&mut self, info: Info) {
        let (depth, nodes) = self.progress;
        self.progress = (
            depth.max(info.depth.unwrap_or(0)),
            nodes.max(info.nodes.unwrap_or(0)),
        );
        let is_past_limit = match self.limit {
            Some(Limit::Depth(limit)) => self.progress.0 > limit,
            Some(Limit::Nodes(limit)) => self.progress.1 >= limit,
            _ => false,
        };
        if !self.is_stopping {
            if (self.listener)(&info).is_break() || is_past_limit {
                (self.deadline, self.is_stop_requested) = (Instant::now(), true);
            } else if self.time.is_none() && self.progress != (depth, nodes) {
                self.deadline = compute_deadline_after(self.timeout);
            }
        }
        if info.score.is_some() && info.multi_pv.is_none_or(|rank| rank == 1) {
            self.answer.info = Some(info);
        }
    }
}
