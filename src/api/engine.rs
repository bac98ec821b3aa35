//! The library's client of the engine's command queue.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::{
    Board, Error, ErrorKind, Limit, PgnGame, Query, Review, RunningReview, Search, SearchResult,
};
use crate::{
    engine::{
        self, Command, Event, Request, RequestId, SearchRequest,
        options::{OptionError, OptionId, Options},
    },
    search::{Control, Limits, Skill},
};

/// Each request has its own response channel, so one id serves all.
const REQUEST_ID: RequestId = RequestId(0);

pub(super) fn create_disconnected_error() -> Error {
    ErrorKind::Resources.with_cause("the engine's thread has ended")
}

/// An engine on its own thread, whose transposition table persists between searches. It is deterministic with one
/// thread, full strength, no book and no time limit.
///
/// It runs one operation at a time: any call stops a running search or review. A setter that fails leaves the setting unchanged.
///
/// ```
/// use std::time::Duration;
///
/// use diglot::{Board, Clock, Engine, Limit, Variant};
///
/// let mut engine = Engine::new(16)?;
/// engine.set_level(Some(1400))?;
/// engine.use_book(true)?;
///
/// let mut board = Board::new(Variant::KingOfTheHill);
/// let clock = Clock::new(Duration::from_secs(60), Duration::from_secs(1));
/// if let Some(mv) = engine.search(&board, Limit::Clock(clock))?.chosen_move() {
///     board.push(mv)?;
/// }
/// assert_eq!(board.history().len(), 1);
/// # Ok::<(), diglot::Error>(())
/// ```
#[derive(Debug)]
pub struct Engine {
    queue: Sender<Command>,
    options: Arc<Options>,
    /// The handle of the last search or review.
    control: Control,
}

impl Engine {
    /// Creates an engine with one thread and a transposition table of `table_mebibytes`.
    pub fn new(table_mebibytes: usize) -> Result<Self, Error> {
        let options = Options {
            table_mebibytes: table_mebibytes.max(1),
            ..Options::default()
        };
        let (queue, _) = engine::Engine::spawn(options.table_mebibytes)
            .map_err(|error| ErrorKind::Resources.with_cause(error))?;
        Ok(Self {
            queue,
            options: Arc::new(options),
            control: Control::default(),
        })
    }

    /// Queues `command` and `request`, and returns the receiver of their events.
    fn send_request(
        &mut self,
        command: Option<Command>,
        request: Request,
    ) -> Result<Receiver<Event>, Error> {
        self.control.stop();
        let (events, event_receiver) = unbounded();
        let commands = [
            Some(Command::Redirect(events)),
            command,
            Some(Command::Request(REQUEST_ID, request, self.options.clone())),
        ];
        for command in commands.into_iter().flatten() {
            self.queue
                .send(command)
                .map_err(|_| create_disconnected_error())?;
        }
        Ok(event_receiver)
    }

    fn set(&mut self, id: OptionId, value: impl ToString) -> Result<(), Error> {
        self.control.stop();
        let command = Arc::make_mut(&mut self.options)
            .set(id, &value.to_string())
            .map_err(|error| match error {
                OptionError::Unavailable {
                    id: OptionId::Hash | OptionId::Threads,
                    ..
                } => ErrorKind::Resources.with_cause(error),
                OptionError::Unavailable { .. } => ErrorKind::File.with_cause(error),
                _ => ErrorKind::OutOfRange.with_cause(error),
            })?;
        // Wait, so that clearing a large TT is not charged to the next search.
        let events = self.send_request(command, Request::Barrier)?;
        events
            .iter()
            .find_map(|event| event.completed_request())
            .map(drop)
            .ok_or_else(create_disconnected_error)
    }

    fn set_path(&mut self, id: OptionId, path: Option<&Path>) -> Result<(), Error> {
        let text = path
            .map_or(Some(""), Path::to_str)
            .ok_or_else(|| ErrorKind::File.with_cause("the path is not UTF-8"))?;
        self.set(id, text)
    }

    /// Sets the number of threads, up to 1,024.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Error> {
        self.set(OptionId::Threads, threads.max(1))
    }

    /// Replaces the transposition table by an empty one of `mebibytes`.
    #[doc(alias = "set_hash")]
    pub fn set_table_size(&mut self, mebibytes: usize) -> Result<(), Error> {
        self.set(OptionId::Hash, mebibytes.max(1))
    }

    /// Sets the time reserved on each move for network and program latency. The default is 10 ms.
    pub fn set_move_overhead(&mut self, overhead: Duration) -> Result<(), Error> {
        self.set(OptionId::MoveOverhead, overhead.as_millis())
    }

    /// Limits the strength to a rating from 400 to 3000. `None` is full strength.
    #[doc(alias = "set_elo")]
    pub fn set_level(&mut self, rating: Option<u32>) -> Result<(), Error> {
        if let Some(rating) = rating {
            if !(Skill::MIN_ELO..=Skill::MAX_ELO).contains(&rating) {
                return Err(ErrorKind::OutOfRange.with_cause(format_args!(
                    "rating {rating} is not in {}..={}",
                    Skill::MIN_ELO,
                    Skill::MAX_ELO
                )));
            }
            self.set(OptionId::Elo, rating)?;
        }
        self.set(OptionId::LimitStrength, rating.is_some())
    }

    /// Sets whether a limited level simulates human move times. The default is off.
    pub fn use_human_pace(&mut self, is_on: bool) -> Result<(), Error> {
        self.set(OptionId::HumanPace, is_on)
    }

    /// Sets whether to play from the opening book. The default is off.
    pub fn use_book(&mut self, is_on: bool) -> Result<(), Error> {
        self.set(OptionId::OwnBook, is_on)
    }

    /// Enables the book, with a Polyglot `file` for chess or, for `None`, the built-in book.
    pub fn set_book(&mut self, file: Option<&Path>) -> Result<(), Error> {
        self.set_path(OptionId::BookFile, file)?;
        self.use_book(true)
    }

    /// Uses the Syzygy tables in `directories`. An empty list disables tablebases.
    #[doc(alias = "set_syzygy_path")]
    pub fn set_tablebases(&mut self, directories: &[&Path]) -> Result<(), Error> {
        let list =
            std::env::join_paths(directories).map_err(|error| ErrorKind::File.with_cause(error))?;
        self.set_path(OptionId::SyzygyPath, Some(Path::new(&list)))
    }

    /// Uses the network in `file` for its variant or, for `None`, the built-in networks.
    #[doc(alias = "set_eval_file")]
    pub fn set_network(&mut self, file: Option<&Path>) -> Result<(), Error> {
        self.set_path(OptionId::EvalFile, file)
    }

    /// Clears the transposition table and the histories.
    pub fn new_game(&mut self) {
        // If the engine thread has ended, the next fallible call reports it.
        self.send_request(Some(Command::NewGame), Request::Barrier)
            .ok();
    }

    /// Starts a search in the background. Fails if a root move of `query` is illegal.
    pub fn start(&mut self, board: &Board, query: &Query) -> Result<Search, Error> {
        let root_moves = query
            .root_moves
            .iter()
            .map(|&mv| board.validate_move(mv))
            .collect::<Result<_, _>>()?;
        let limits = Limits {
            root_moves,
            infinite: query.limits.is_unbounded(),
            ..query.limits.clone()
        };
        let control = Control::new(Some(Instant::now()), query.is_ponder);
        let request = SearchRequest {
            game: board.0.clone(),
            limits,
            purpose: query.purpose,
            multi_pv: Some(query.lines),
            control: control.clone(),
        };
        let events = self.send_request(None, Request::Search(Box::new(request)))?;
        self.control = control.clone();
        Ok(Search::new(board.0.position(), control, events))
    }

    /// Searches for a move to play, and blocks until `limit` is reached.
    pub fn search(&mut self, board: &Board, limit: Limit) -> Result<SearchResult, Error> {
        self.start(board, &Query::play().limit(limit))?.wait()
    }

    /// Starts to classify every move of `game` in the background, searching each position to `limit`. The review
    /// uses its own transposition table.
    pub fn start_review(&mut self, game: &PgnGame, limit: Limit) -> Result<RunningReview, Error> {
        let limits = Query::analysis().limit(limit).limits;
        let control = Control::default();
        let events = self.send_request(
            None,
            Request::Review(Box::new(game.0.clone()), limits, control.clone()),
        )?;
        self.control = control.clone();
        Ok(RunningReview::new(control, events))
    }

    /// Runs [`Engine::start_review`] to its end.
    pub fn review(&mut self, game: &PgnGame, limit: Limit) -> Result<Review, Error> {
        self.start_review(game, limit)?
            .wait()?
            .ok_or_else(create_disconnected_error)
    }
}
