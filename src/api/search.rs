//! A running search and its results.

use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;

use super::{Error, Move, engine::create_disconnected_error};
use crate::{
    chess::Position,
    engine::Event,
    search::{Bound, Control, Progress, Report, Value},
};

/// A principal variation with its score.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("PvLine", "PrincipalVariation"))]
pub struct Line {
    /// Empty only if there is no legal move.
    pub moves: Vec<Move>,
    /// The score for the side to move.
    pub value: Value,
    /// False if the search was aborted and `value` is only a bound.
    pub is_exact: bool,
    /// The win, draw and loss probabilities in permille.
    pub wdl: [u32; 3],
}

/// The final or intermediate result of a search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchResult {
    /// The score of the best line, for the side to move.
    pub value: Value,
    /// The depth of the last iteration.
    pub depth: u32,
    /// The node count.
    pub nodes: u64,
    /// The requested lines, best first.
    pub lines: Vec<Line>,
    /// The elapsed time.
    pub time: Duration,
    /// The number of successful tablebase probes.
    pub tablebase_hits: u64,
    /// Errors that did not end the search, such as a corrupt tablebase file.
    pub warnings: Vec<String>,
}

/// Ignores `time`, so that repeating a deterministic search gives an equal result.
impl PartialEq for SearchResult {
    fn eq(&self, other: &Self) -> bool {
        (self.value, self.depth, self.nodes, &self.lines)
            == (other.value, other.depth, other.nodes, &other.lines)
    }
}

impl Eq for SearchResult {}

impl SearchResult {
    /// The first move of the best line.
    #[doc(alias = "best_move")]
    pub fn chosen_move(&self) -> Option<Move> {
        self.lines.first()?.moves.first().copied()
    }

    /// The expected reply, which is the move to ponder on.
    #[doc(alias = "ponder_move")]
    pub fn expected_reply(&self) -> Option<Move> {
        self.lines.first()?.moves.get(1).copied()
    }
}

/// Stops one search or review from any thread.
#[derive(Clone, Debug)]
pub struct StopHandle(pub(super) Control);

impl StopHandle {
    /// Stops the search, which returns its best result so far, or cancels the review. Does nothing if it has finished.
    pub fn stop(&self) {
        self.0.stop();
    }
}

/// A search running in the background. As an iterator it blocks for each iteration's result and ends with the search.
/// Dropping it stops the search.
///
/// ```
/// use diglot::{Board, Engine, Query, Variant};
///
/// let mut engine = Engine::new(16)?;
/// let mut search = engine.start(&Board::new(Variant::Chess), &Query::analysis())?;
/// let handle = search.stop_handle();
/// for progress in &mut search {
///     if progress.depth >= 6 {
///         handle.stop();
///     }
/// }
/// assert!(search.wait()?.depth >= 6);
/// # Ok::<(), diglot::Error>(())
/// ```
#[derive(Debug)]
pub struct Search {
    root: Box<Position>,
    control: Control,
    events: Receiver<Event>,
    warnings: Vec<String>,
    result: Option<SearchResult>,
}

impl Search {
    pub(super) fn new(root: &Position, control: Control, events: Receiver<Event>) -> Self {
        Self {
            root: Box::new(root.clone()),
            control,
            events,
            warnings: Vec::new(),
            result: None,
        }
    }

    /// A handle with which another thread can stop the search.
    pub fn stop_handle(&self) -> StopHandle {
        StopHandle(self.control.clone())
    }

    /// Reports that the expected move was played, which starts the clock of a ponder search.
    pub fn ponder_hit(&self) {
        self.control.ponder_hit(Instant::now());
    }

    /// The latest result since the previous call, without blocking.
    pub fn poll(&mut self) -> Option<SearchResult> {
        let events: Vec<Event> = self.events.try_iter().collect();
        events
            .into_iter()
            .filter_map(|event| self.handle_event(event))
            .last()
    }

    /// Whether [`Search::poll`] or the iterator has received the final result, so that [`Search::wait`] does not block.
    pub fn is_finished(&self) -> bool {
        self.result.is_some()
    }

    /// Blocks until the search ends. A search without limits, or a ponder search before its hit, ends only when
    /// stopped.
    pub fn wait(mut self) -> Result<SearchResult, Error> {
        self.by_ref().for_each(drop);
        self.result.take().ok_or_else(create_disconnected_error)
    }

    /// Stops the search and returns its best result so far.
    pub fn stop(self) -> Result<SearchResult, Error> {
        self.control.stop();
        self.wait()
    }

    fn handle_event(&mut self, event: Event) -> Option<SearchResult> {
        match event {
            Event::Progress(_, Progress::Lines(report)) => {
                return Some(self.convert_report(&report));
            }
            Event::Finished(_, report) => {
                return Some(self.result.insert(self.convert_report(&report)).clone());
            }
            Event::Failure(warning) => self.warnings.push(warning),
            _ => {}
        }
        None
    }

    fn convert_report(&self, report: &Report) -> SearchResult {
        let line = |line: &crate::search::PvLine| {
            let wdl = report.wdl_model.wdl(line.score);
            Line {
                moves: Move::from_line(&self.root, &line.moves),
                value: report.value(line),
                is_exact: line.bound == Bound::Exact,
                wdl: [wdl.win, wdl.draw, wdl.loss],
            }
        };
        let lines: Vec<Line> = report.lines.iter().map(line).collect();
        SearchResult {
            value: Value::new(report.score(), report.wdl_model),
            depth: report.depth().plies(),
            nodes: report.nodes,
            lines,
            time: report.time,
            tablebase_hits: report.tablebase_hits,
            warnings: self.warnings.clone(),
        }
    }
}

impl Iterator for Search {
    type Item = SearchResult;

    fn next(&mut self) -> Option<SearchResult> {
        while !self.is_finished() {
            if let Some(progress) = self.handle_event(self.events.recv().ok()?) {
                return Some(progress);
            }
        }
        None
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        self.control.stop();
    }
}
