//! `diglot selfplay`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};

use super::{
    common::{EvaluatorArg, ThreadsArg, VariantArg},
    progress,
};
use crate::training::selfplay::{CHESS960_PERCENT, SearchEffort, SelfPlayConfig};

#[derive(Args)]
pub struct SearchEffortArgs {
    /// The soft node limit of each self-play move
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u64).range(1..))]
    nodes: u64,
    /// How many times a refuted move may be taken back and searched with more nodes, up to 6
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u8).range(..=6))]
    takebacks: u8,
}

impl From<SearchEffortArgs> for SearchEffort {
    fn from(SearchEffortArgs { nodes, takebacks }: SearchEffortArgs) -> Self {
        Self { nodes, takebacks }
    }
}

/// Generate self-play games for `train`. Rerun the same command to resume
#[derive(Args)]
#[command(after_help = "Example:\n  diglot selfplay --games 10000 --seed 1 --output round1.games")]
pub struct SelfPlay {
    /// The file to append the games to
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The total number of games for this seed
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    games: u64,
    #[command(flatten)]
    effort: SearchEffortArgs,
    /// The random seed; use a different one for each round and machine
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The percentage of games that start from a Chess960 position
    #[arg(long, value_name = "PERCENT", default_value_t = CHESS960_PERCENT, value_parser = value_parser!(u32).range(..=100))]
    chess960: u32,
    /// The percentage of games that stop after the middlegame, without a result
    #[arg(long, value_name = "PERCENT", default_value_t = 0, value_parser = value_parser!(u32).range(..=100))]
    middlegames: u32,
    #[command(flatten)]
    variant: VariantArg,
    #[command(flatten)]
    evaluator: EvaluatorArg,
    #[command(flatten)]
    threads: ThreadsArg,
}

impl SelfPlay {
    pub fn run(self) -> Result<()> {
        let config = SelfPlayConfig {
            rules: self.variant.rules,
            evaluator: self.evaluator.load(self.variant.rules.variant)?,
            games: self.games,
            effort: self.effort.into(),
            chess960_percent: self.chess960,
            middlegame_percent: self.middlegames,
            seed: self.seed,
            threads: self.threads.count(),
        };
        Ok(config.run(&self.output, &mut progress::create_listener())?)
    }
}
