//! The benchmark: a fixed set of searches whose node count is the engine's signature.

use std::{io, time::Duration};

use super::{Control, Depth, Limits, Searcher, Settings};
use crate::chess::{Position, Rules, splitmix64};

const POSITIONS: &str = include_str!("../../assets/bench.epd");

pub const DEFAULT_DEPTH: Depth = Depth(13);

/// The limit of each search.
#[derive(Clone, Copy, Debug)]
pub enum BenchLimit {
    Depth(Depth),
    Nodes(u64),
    MoveTime(Duration),
}

#[derive(Clone, Copy, Debug)]
pub struct Bench {
    pub table_mebibytes: usize,
    pub threads: usize,
    pub limit: BenchLimit,
    pub rules: Rules,
}

impl Default for Bench {
    fn default() -> Self {
        Self {
            table_mebibytes: 16,
            threads: 1,
            limit: BenchLimit::Depth(DEFAULT_DEPTH),
            rules: Rules::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BenchTotals {
    pub nodes: u64,
    pub time: Duration,
}

impl BenchTotals {
    pub fn nodes_per_second(self) -> u64 {
        (self.nodes as f64 / self.time.as_secs_f64().max(1e-6)) as u64
    }
}

impl Bench {
    /// The chess positions that are valid in the variant or, if none is, positions after seeded random moves.
    fn list_positions(self) -> Vec<Position> {
        let positions = Vec::from_iter(
            POSITIONS
                .lines()
                .filter_map(|fen| Position::from_fen(fen, self.rules).ok()),
        );
        if !positions.is_empty() {
            return positions;
        }
        let play_random_moves = |ply_count: u64| {
            (0..ply_count).try_fold(Position::initial(self.rules), |position, _| {
                let moves = position.legal_moves();
                let index =
                    splitmix64(position.key() ^ ply_count).checked_rem(moves.len() as u64)?;
                Some(position.after(moves[index as usize]))
            })
        };
        (0..24).filter_map(play_random_moves).collect()
    }

    /// Calls `visit` with each FEN and its node count.
    pub fn run(
        self,
        settings: &Settings,
        control: &Control,
        mut visit: impl FnMut(&str, u64) -> io::Result<()>,
    ) -> io::Result<BenchTotals> {
        let mut limits = Limits::default();
        match self.limit {
            BenchLimit::Depth(depth) => limits.depth = Some(depth),
            BenchLimit::Nodes(nodes) => limits.nodes = Some(nodes),
            BenchLimit::MoveTime(time) => limits.move_time = Some(time),
        }
        let mut searcher = Searcher::new(self.table_mebibytes)?;
        searcher.set_threads(self.threads)?;
        let mut totals = BenchTotals::default();
        for position in self.list_positions() {
            let fen = &position.fen();
            searcher.clear();
            let report = searcher.search_with_observer(
                &position.into(),
                &limits,
                settings,
                &control.create_child(),
                &mut drop,
            );
            visit(fen, report.nodes)?;
            totals = BenchTotals {
                nodes: totals.nodes + report.nodes,
                time: totals.time + report.time,
            };
        }
        Ok(totals)
    }
}
