//! The parameters of a search.

use std::time::Duration;

use super::Move;
use crate::{
    engine::Purpose,
    search::{Clock, Depth, Limits},
};

/// A search limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Stop after the iteration of this depth in plies.
    Depth(u32),
    /// Stop after this many nodes.
    Nodes(u64),
    /// Stop after this time.
    Time(Duration),
    /// Stop when a mate in this many moves is found or ruled out.
    Mate(u32),
    /// Let the time manager allocate from this clock of the side to move.
    Clock(Clock),
}

/// The parameters of a search. It ends at the first limit reached; without limits it runs until stopped.
///
/// ```
/// use diglot::{Board, Engine, Limit, Query, Variant};
///
/// let board = Board::new(Variant::Chess);
/// let rook_pawns = [board.parse_move("a3")?, board.parse_move("h3")?];
/// let query = Query::analysis().limit(Limit::Depth(5)).lines(2).only(rook_pawns);
/// let found = Engine::new(16)?.start(&board, &query)?.wait()?;
/// assert_eq!(found.lines.len(), 2);
/// assert!(found.lines.iter().all(|line| rook_pawns.contains(&line.moves[0])));
/// # Ok::<(), diglot::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "SearchOptions")]
pub struct Query {
    pub(super) purpose: Purpose,
    pub(super) limits: Limits,
    pub(super) lines: usize,
    pub(super) root_moves: Vec<Move>,
    pub(super) is_ponder: bool,
}

impl Query {
    /// A search for a move in a game, with the engine's book and level.
    pub fn play() -> Self {
        Self {
            purpose: Purpose::Play,
            limits: Limits::default(),
            lines: 1,
            root_moves: Vec::new(),
            is_ponder: false,
        }
    }

    /// A search at full strength and without the book.
    pub fn analysis() -> Self {
        Self {
            purpose: Purpose::Analysis,
            ..Self::play()
        }
    }

    /// Adds `limit`, replacing any earlier limit of its kind.
    #[must_use]
    pub fn limit(mut self, limit: Limit) -> Self {
        match limit {
            Limit::Depth(depth) => self.limits.depth = Some(Depth::new(depth)),
            Limit::Nodes(nodes) => self.limits.nodes = Some(nodes),
            Limit::Time(time) => self.limits.move_time = Some(time),
            Limit::Mate(moves) => self.limits.mate = Some(moves),
            Limit::Clock(clock) => self.limits.clock = Some(clock),
        }
        self
    }

    /// Sets the number of principal variations (MultiPV), capped at the number of root moves.
    #[must_use]
    #[doc(alias = "multi_pv")]
    pub fn lines(self, lines: usize) -> Self {
        Self { lines, ..self }
    }

    /// Restricts the search to these root moves.
    #[must_use]
    #[doc(alias = "search_moves")]
    pub fn only(self, moves: impl IntoIterator<Item = Move>) -> Self {
        Self {
            root_moves: moves.into_iter().collect(),
            ..self
        }
    }

    /// Ponders: the board's last move is the expected reply, and the limits apply from
    /// [`Search::ponder_hit`](super::Search::ponder_hit).
    #[must_use]
    pub fn ponder(self) -> Self {
        Self {
            is_ponder: true,
            ..self
        }
    }
}
