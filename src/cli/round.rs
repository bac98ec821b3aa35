//! `diglot round`.

use std::path::{self, PathBuf};

use anyhow::Result;
use clap::{Args, value_parser};

use super::{
    common::{ThreadsArg, VariantArg},
    progress,
    selfplay::SearchEffortArgs,
};
use crate::training::{match_runner::MatchRunner, round};

/// Play, train, and keep the new network if it passes an SPRT. Rerun it for the next round, or to resume
#[derive(Args)]
#[command(after_help = "Example:\n  diglot round runs/chess --games 100000")]
pub struct Round {
    /// The directory of the rounds. Its `best.nnue` starts as the built-in network
    directory: PathBuf,
    /// The match runner: fastchess, or cutechess-cli for any variant [default: one on the PATH]
    #[arg(long, value_name = "PROGRAM")]
    referee: Option<PathBuf>,
    /// The number of self-play games
    #[arg(long, value_name = "N", default_value_t = 250_000)]
    games: u64,
    #[command(flatten)]
    effort: SearchEffortArgs,
    /// The width of the new network [default: that of the best one]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// The maximum number of match openings, each played with both colours; the SPRT may stop earlier
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = value_parser!(u32).range(1..=1 << 30))]
    pairs: u32,
    /// The node limit of each match move
    #[arg(long, value_name = "N", default_value_t = 5000)]
    match_nodes: u64,
    #[command(flatten)]
    variant: VariantArg,
    #[command(flatten)]
    threads: ThreadsArg,
}

impl Round {
    pub fn run(self) -> Result<()> {
        let round = round::Round {
            directory: path::absolute(self.directory)?,
            match_runner: MatchRunner::find(self.referee, self.variant.rules.variant)?,
            rules: self.variant.rules,
            games: self.games,
            effort: self.effort.into(),
            width: self.width,
            pairs: self.pairs,
            match_nodes: self.match_nodes,
            threads: self.threads.count(),
        };
        Ok(round.run(&mut progress::create_listener())?)
    }
}
