//! The commands that write a network: `train`, `blend` and `calibrate`.

use std::{io::Write, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};

use super::{
    common::{ThreadsArg, VariantArg, describe_failure, load_network, parse_fraction},
    progress::{self, ProgressWriter},
};
use crate::{
    eval::nnue::{Layout, Network},
    storage,
    training::{
        blend::blend_networks, calibration::ResultCounts, config::TrainingConfig,
        samples::Labelling, sources, trainer::Schedule,
    },
};

fn parse_layout(text: &str) -> Result<Layout, String> {
    text.parse()
        .ok()
        .and_then(Layout::from_id)
        .ok_or(format!("the layouts are 1 to {}", Layout::ALL.len()))
}

/// Train a network on self-play games. Rerun the same command to resume
#[derive(Args)]
#[command(
    after_help = "Example:\n  diglot train round1.games --from built-in --output round1.nnue"
)]
pub struct Train {
    /// Files from `selfplay`, or games with scores from OpenBench or a match runner (.pgn, .pgn.bz2, .pgn.tar)
    #[arg(required = true, value_name = "GAMES")]
    games: Vec<PathBuf>,
    /// The network to write; FILE.checkpoint holds the state during training
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// A network file to start from, or `built-in` [default: random weights]
    #[arg(long, value_name = "NETWORK")]
    from: Option<String>,
    /// Games that the starting network was already trained on: used, but not added to its position count
    #[arg(long, value_name = "GAMES", num_args = 1..)]
    revisit: Vec<PathBuf>,
    /// Hidden units, a multiple of 32 [default: as in the starting network, or 128]
    #[arg(long, value_name = "N")]
    width: Option<usize>,
    /// The id of the network's layout, from docs/training.md [default: as in the starting network, or as in the built-in one]
    #[arg(long, value_name = "ID", value_parser = parse_layout)]
    layout: Option<Layout>,
    /// The number of passes over the data
    #[arg(long, value_name = "N", default_value_t = Schedule::default().epochs, value_parser = value_parser!(u32).range(1..))]
    epochs: u32,
    /// The initial learning rate
    #[arg(long, value_name = "X", default_value_t = Schedule::default().learning_rate, value_parser = parse_fraction)]
    rate: f32,
    /// The AdamW weight decay
    #[arg(long, value_name = "X", default_value_t = Schedule::default().weight_decay, value_parser = parse_fraction)]
    decay: f32,
    /// Train only the weights that all king buckets share, which overfits less on a small set of deep games
    #[arg(long)]
    tie_zones: bool,
    /// The weight of a game's result in each target
    #[arg(long, value_name = "X", default_value_t = Labelling::default().result_weight, value_parser = parse_fraction)]
    result_weight: f32,
    /// The weight of the next position's value in each target
    #[arg(long, value_name = "X", default_value_t = Labelling::default().lookahead, value_parser = parse_fraction)]
    lookahead: f32,
    /// Subsample endgames and long manoeuvres, whose positions are highly correlated
    #[arg(long)]
    thin: bool,
    /// The positions in the shuffle buffer, at 48 bytes each; a checkpoint follows each buffer
    #[arg(long, value_name = "N", default_value_t = Schedule::default().buffer_size, value_parser = value_parser!(u32).range(1..))]
    window: u32,
    /// Distribute each game's positions over this many shuffle buffers, which lowers the loss but reads the games as
    /// many times
    #[arg(long, value_name = "N", default_value_t = Schedule::default().spread, value_parser = value_parser!(u8).range(1..=64))]
    spread: u8,
    /// The positions in one optimiser step; use fewer for a few million positions
    #[arg(long, value_name = "N", default_value_t = Schedule::default().batch_size, value_parser = value_parser!(u32).range(64..))]
    batch: u32,
    /// The seed of the initial weights and the shuffles
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    variant: VariantArg,
    #[command(flatten)]
    threads: ThreadsArg,
}

impl Train {
    pub fn run(self) -> Result<()> {
        let variant = self.variant.rules.variant;
        storage::ensure_output_is_not_input(&self.output, &self.from)
            .with_context(|| describe_failure("write", &self.output))?;
        let config = TrainingConfig {
            variant,
            games: self.games,
            revisited: self.revisit,
            output: self.output,
            parent: self
                .from
                .map(|source| load_network(&source, variant))
                .transpose()?,
            width: self.width,
            layout: self.layout,
            labelling: Labelling {
                result_weight: self.result_weight,
                lookahead: self.lookahead,
                subsamples: self.thin,
            },
            schedule: Schedule {
                epochs: self.epochs,
                learning_rate: self.rate,
                weight_decay: self.decay,
                ties_king_buckets: self.tie_zones,
                buffer_size: self.window,
                spread: self.spread,
                batch_size: self.batch,
                seed: self.seed,
            },
            threads: self.threads.count(),
        };
        Ok(config.run(&mut progress::create_listener())?)
    }
}

/// Interpolate between a network and one trained from it, which often plays better than either
#[derive(Args)]
#[command(after_help = "Example:\n  diglot blend built-in round1.nnue --output blended.nnue")]
pub struct Blend {
    /// The earlier network's file, or `built-in`
    old: String,
    /// The later network's file
    new: PathBuf,
    /// The interpolation weight of the later network
    #[arg(long, value_name = "X", default_value_t = 0.5, value_parser = parse_fraction)]
    share: f32,
    /// Add that fraction of the later network's difference from this one, a file or `built-in` [default: the earlier
    /// network]
    #[arg(long, value_name = "NETWORK")]
    since: Option<String>,
    /// The network to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
}

impl Blend {
    pub fn run(self) -> Result<()> {
        let cannot_write = || describe_failure("write", &self.output);
        let since = self.since.as_ref().unwrap_or(&self.old);
        let inputs = [self.old.as_ref(), since.as_ref(), self.new.as_path()];
        storage::ensure_output_is_not_input(&self.output, inputs).with_context(cannot_write)?;
        let new = Network::load(&self.new).with_context(|| describe_failure("read", &self.new))?;
        let old = load_network(&self.old, new.header.variant)?;
        let since = load_network(since, new.header.variant)?;
        blend_networks(&old, &since, &new, self.share)?
            .save(&self.output)
            .with_context(cannot_write)?;
        Ok(writeln!(ProgressWriter, "wrote {}", self.output.display())?)
    }
}

/// Fit a network's score scale and WDL model to games that it played
#[derive(Args)]
#[command(after_help = "Example:\n  diglot calibrate round1.nnue deep.games --output final.nnue")]
pub struct Calibrate {
    /// The network file
    network: PathBuf,
    /// Files from `selfplay` with that network
    #[arg(required = true, value_name = "GAMES")]
    games: Vec<PathBuf>,
    /// The network to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
}

impl Calibrate {
    pub fn run(self) -> Result<()> {
        let out = &mut ProgressWriter;
        let inputs = self.games.iter().chain([&self.network]);
        storage::ensure_output_is_not_input(&self.output, inputs)
            .with_context(|| describe_failure("write", &self.output))?;
        let mut network = Network::load(&self.network)
            .with_context(|| describe_failure("read", &self.network))?;
        let mut results = ResultCounts::default();
        for path in &self.games {
            sources::read_games(
                path,
                network.header.variant,
                &mut progress::create_listener(),
                &mut |record| results.add(record),
            )?;
        }
        ensure!(
            results.position_count() > 0,
            "the games contain no position to fit to"
        );
        let scale = results.fit();
        network.header.wdl_parameters = scale;
        network
            .save(&self.output)
            .with_context(|| describe_failure("write", &self.output))?;
        writeln!(
            out,
            "even chance to win at {:?}, spread {:?} (empty board, full board)",
            scale.midpoint, scale.spread
        )?;
        for (positions, predicted, won) in results.compute_reliability(scale) {
            writeln!(
                out,
                "predicted {:>3.0}%, won {:>3.0}% of {positions} positions",
                100.0 * predicted,
                100.0 * won
            )?;
        }
        Ok(())
    }
}
