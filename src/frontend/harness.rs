//! Runs a front end against a mock engine that responds only on demand, so that tests and fuzz targets can produce any
//! interleaving.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::{Frontend, Input, Session};
use crate::{
    chess::{Game, Position, Variant},
    engine::{Command, Event, Request, RequestId, SearchRequest},
    eval::{Score, WdlParameters},
    search::{Bound, Depth, PvLine, Report},
};

pub struct Harness<F> {
    pub frontend: F,
    pub session: Session,
    pub queue: VecDeque<(RequestId, Request)>,
    /// The score that the mock engine returns for every position.
    pub score: i32,
    pub now: Instant,
}

pub fn create_start_game() -> Game {
    Position::initial(Variant::Chess).into()
}

impl<F: Frontend> Harness<F> {
    pub fn new(frontend: F) -> Self {
        Self {
            frontend,
            session: Session::default(),
            queue: VecDeque::new(),
            score: 0,
            now: Instant::now(),
        }
    }

    fn collect_requests(&mut self) {
        let to_request = |command| {
            if let Command::Request(request_id, request, _) = command {
                Some((request_id, request))
            } else {
                None
            }
        };
        self.queue
            .extend(self.session.commands.drain(..).filter_map(to_request));
    }

    pub fn send_input(&mut self, input: Input) {
        self.frontend
            .handle_input(&mut self.session, input, self.now);
        self.collect_requests();
    }

    /// Sends `lines`, separated by `|`.
    pub fn send(&mut self, lines: &str) -> &mut Self {
        lines
            .split('|')
            .for_each(|line| self.send_input(Input::Line(line.to_owned())));
        self
    }

    /// A report with the first allowed move and the first reply to it.
    fn create_report(&self, request: &SearchRequest) -> Report {
        let position = request.game.position();
        let best = request
            .limits
            .root_moves
            .first()
            .copied()
            .or(position.legal_moves().first().copied());
        let moves = best
            .into_iter()
            .chain(best.and_then(|mv| position.after(mv).legal_moves().first().copied()))
            .collect();
        let lines = vec![PvLine {
            depth: Depth::ONE,
            selective_depth: 1,
            score: Score(self.score),
            bound: Bound::Exact,
            moves,
        }];
        let wdl_model = WdlParameters::CLASSICAL.for_position(position);
        let statistics = Default::default();
        Report {
            lines,
            wdl_model,
            nodes: 1,
            time: Duration::ZERO,
            hashfull: 0,
            tablebase_hits: 0,
            statistics,
        }
    }

    /// Responds to the oldest request, unless the real engine would block.
    fn respond(&mut self) -> bool {
        let Some((request_id, request)) = self.queue.front() else {
            return false;
        };
        let event = match request {
            Request::Search(request) => {
                if !request.control.is_stopped()
                    && (request.limits.is_unbounded() || request.control.is_pondering())
                {
                    return false;
                }
                Event::Finished(*request_id, self.create_report(request))
            }
            Request::Perft { .. } => Event::PerftFinished(*request_id, Some(Vec::new())),
            Request::Review(..) => Event::ReviewFinished(*request_id, None),
            Request::BookMoves(_) => Event::BookMoves(*request_id, Vec::new()),
            _ => Event::Done(*request_id),
        };
        self.queue.pop_front();
        self.session.record_event(&event);
        self.frontend
            .handle_event(&mut self.session, &event, self.now);
        self.collect_requests();
        true
    }

    /// Responds to all requests that would not block, and takes the output.
    pub fn run_until_idle(&mut self) -> Vec<String> {
        while self.respond() {}
        std::mem::take(&mut self.session.lines)
    }

    /// Runs `steps`, in which `None` lets the engine respond once, and then sends EOF.
    pub fn run(&mut self, steps: &[Option<&str>]) -> Vec<String> {
        for step in steps {
            match step {
                Some(lines) => _ = self.send(lines),
                None => _ = self.respond(),
            }
        }
        self.send_input(Input::End);
        let lines = self.run_until_idle();
        assert!(self.session.is_idle(), "a search outlives the input");
        lines
    }
}
