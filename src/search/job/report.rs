//! The results and progress reports of a search.

use std::{fmt, time::Duration};

use crate::{
    chess::Move,
    eval::{Score, WdlModel},
    search::{Bound, Depth},
};

/// A tablebase win is displayed as this many centipawns minus its distance in plies. Evaluations are clamped well below
/// it.
const TABLEBASE_WIN_CENTIPAWNS: i32 = 20_000;
const MAX_CENTIPAWNS: i32 = 15_000;

/// A displayed score, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "Score")]
pub enum Value {
    /// Hundredths of a pawn. +100 is a 50% win probability.
    Centipawns(i32),
    /// The moves until mate or a win by the variant's own rule: negative if the side to move loses, and 0 if it has
    /// lost.
    Mate(i32),
}

impl Value {
    pub(crate) fn new(score: Score, wdl_model: WdlModel) -> Self {
        if let Some(moves) = score.moves_to_mate() {
            return Self::Mate(moves);
        }
        Self::Centipawns(match score.tablebase_plies() {
            Some(plies) => score.0.signum() * (TABLEBASE_WIN_CENTIPAWNS - plies),
            None => wdl_model
                .to_centipawns(score)
                .clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS),
        })
    }
}

/// `+0.35` or `#-3`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match *self {
            Self::Centipawns(0) => "0.00".to_owned(),
            Self::Centipawns(centipawns) => format!("{:+.2}", f64::from(centipawns) / 100.0),
            Self::Mate(moves) => format!("#{moves}"),
        })
    }
}

/// A principal variation with its score.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PvLine {
    pub depth: Depth,
    pub selective_depth: u32,
    pub score: Score,
    pub bound: Bound,
    /// Empty only if the root has no legal move.
    pub moves: Vec<Move>,
}

/// Counters of the main thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub tt_probes: u64,
    pub tt_hits: u64,
    pub cutoffs: u64,
    pub first_move_cutoffs: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// Best first. Never empty in the result of a search.
    pub lines: Vec<PvLine>,
    /// The WDL model of the root position.
    pub wdl_model: WdlModel,
    pub nodes: u64,
    pub time: Duration,
    pub hashfull: u32,
    pub tablebase_hits: u64,
    pub statistics: Statistics,
}

impl Report {
    pub fn best_move(&self) -> Option<Move> {
        self.lines.first()?.moves.first().copied()
    }

    /// The expected reply to the best move.
    pub fn ponder_move(&self) -> Option<Move> {
        self.lines.first()?.moves.get(1).copied()
    }

    pub fn score(&self) -> Score {
        self.lines.first().map_or(Score::ZERO, |line| line.score)
    }

    pub fn depth(&self) -> Depth {
        self.lines.first().map_or(Depth::ZERO, |line| line.depth)
    }

    pub fn value(&self, line: &PvLine) -> Value {
        Value::new(line.score, self.wdl_model)
    }

    pub fn centipawns(&self) -> i32 {
        self.wdl_model.to_centipawns(self.score())
    }

    pub fn nodes_per_second(&self) -> u64 {
        (self.nodes as f64 / self.time.as_secs_f64().max(1e-6)) as u64
    }
}

/// A progress report from a running search.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// An iteration finished, or a long one failed high or low.
    Lines(Report),
    /// A long search started the root move with this 1-based number.
    RootMove {
        depth: Depth,
        mv: Move,
        number: usize,
    },
}
