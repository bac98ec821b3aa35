//! The state that all front ends share: the options, the pending requests and the output buffers.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    chess::{Game, Position, Rules},
    engine::{
        Command, Event, Purpose, Request, RequestId, SearchRequest,
        options::{OptionError, OptionId, Options},
    },
    search::{Control, Limits},
};

/// The timeout of a search limited only by `mate` after EOF, when no client can stop it.
pub const MATE_TIMEOUT: Duration = Duration::from_secs(2);

/// A request with its control handle.
#[derive(Clone, Debug)]
pub struct Task {
    pub request_id: RequestId,
    pub control: Control,
}

#[derive(Default)]
pub struct Session {
    pub options: Arc<Options>,
    /// The commands that the driver will send to the engine.
    pub commands: Vec<Command>,
    /// The lines that the driver will print.
    pub lines: Vec<String>,
    pub should_quit: bool,
    last_request_id: u64,
    /// The requests without a response, oldest first.
    pending_requests: VecDeque<RequestId>,
}

impl Session {
    pub fn write_line(&mut self, line: impl ToString) {
        self.lines.push(line.to_string());
    }

    pub fn send_request(&mut self, request: Request) -> RequestId {
        self.last_request_id += 1;
        let request_id = RequestId(self.last_request_id);
        self.pending_requests.push_back(request_id);
        self.commands
            .push(Command::Request(request_id, request, self.options.clone()));
        request_id
    }

    /// `started` is when our clock started, if known.
    pub fn start_search(
        &mut self,
        game: Game,
        limits: Limits,
        purpose: Purpose,
        started: Option<Instant>,
        is_ponder: bool,
    ) -> Task {
        let control = Control::new(started, is_ponder);
        self.start_task(control, |control| {
            Request::Search(Box::new(SearchRequest {
                game,
                limits,
                purpose,
                multi_pv: None,
                control,
            }))
        })
    }

    /// Sends a request that `control` can stop.
    pub fn start_task(
        &mut self,
        control: Control,
        request: impl FnOnce(Control) -> Request,
    ) -> Task {
        Task {
            request_id: self.send_request(request(control.clone())),
            control,
        }
    }

    pub fn start_perft(&mut self, position: &Position, depth: u32) -> Task {
        self.start_task(Control::default(), |control| Request::Perft {
            position: Box::new(position.clone()),
            depth,
            control,
        })
    }

    pub fn get_last_pending_request(&self) -> Option<RequestId> {
        self.pending_requests.back().copied()
    }

    /// Whether no request is pending.
    pub fn is_idle(&self) -> bool {
        self.pending_requests.is_empty()
    }

    /// Must be called with each event before the front end handles it.
    pub fn record_event(&mut self, event: &Event) {
        if let Event::AnalysisLoaded(_, _, mebibytes) = event {
            self.options_mut().table_mebibytes = *mebibytes;
        }
        if event.completed_request().is_some() {
            self.pending_requests.pop_front();
        }
    }

    /// For options that need no validation and no command. Pending requests keep their snapshot.
    pub fn options_mut(&mut self) -> &mut Options {
        Arc::make_mut(&mut self.options)
    }

    pub fn set_option(&mut self, id: OptionId, text: &str) -> Result<(), OptionError> {
        let command = self.options_mut().set(id, text)?;
        self.commands.extend(command);
        Ok(())
    }

    pub fn set_rules(&mut self, rules: Rules) {
        let options = self.options_mut();
        (options.variant, options.chess960) = (rules.variant, rules.chess960);
    }

    /// Whether a search with `limits` runs until it is stopped.
    pub fn is_unbounded(&self, limits: &Limits) -> bool {
        limits.infinite || (limits.is_unbounded() && self.options.move_time.is_zero())
    }

    /// Parses and sets an option, or triggers a button. The analysis buttons act on `game`.
    pub fn set_from_text(
        &mut self,
        name: &str,
        text: &str,
        game: &Game,
    ) -> Result<(), OptionError> {
        let path = self
            .options
            .analysis_file
            .contents
            .as_deref()
            .cloned()
            .ok_or(OptionError::NoAnalysisFile);
        match OptionId::find(name)? {
            id @ (OptionId::SaveAnalysis | OptionId::OverwriteAnalysis) => {
                self.commands.push(Command::SaveAnalysis {
                    path: path?,
                    game: Box::new(game.clone()),
                    force: id == OptionId::OverwriteAnalysis,
                });
            }
            OptionId::LoadAnalysis => {
                _ = self.send_request(Request::LoadAnalysis(path?, game.position().variant()))
            }
            id => self.set_option(id, text)?,
        }
        Ok(())
    }
}
