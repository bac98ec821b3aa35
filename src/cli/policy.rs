//! `diglot train-policy`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, value_parser};

use super::{
    common::{VariantArg, describe_failure, parse_fraction},
    progress,
};
use crate::{
    chess::Variant, eval::policy::Policy, storage, training::policy::PolicyTrainingConfig,
};

fn load_policy(source: &str, variant: Variant) -> Result<Policy> {
    if source == "built-in" {
        return Ok(Policy::built_in(variant).clone());
    }
    Policy::load(Path::new(source)).with_context(|| describe_failure("read", source))
}

/// Train the policy network that orders quiet moves, to replace the one in assets/
#[derive(Args)]
#[command(
    after_help = "Example:\n  diglot train-policy round1.games --from built-in --output chess.policy"
)]
pub struct TrainPolicy {
    /// Game files, in any format that `train` reads
    #[arg(required = true, value_name = "GAMES")]
    games: Vec<PathBuf>,
    /// The policy to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// A policy file to start from, or `built-in` [default: random weights]
    #[arg(long, value_name = "POLICY")]
    from: Option<String>,
    /// The number of passes over the data
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    epochs: u32,
    /// The initial learning rate
    #[arg(long, value_name = "X", default_value_t = 0.008, value_parser = parse_fraction)]
    rate: f32,
    #[command(flatten)]
    variant: VariantArg,
}

impl TrainPolicy {
    pub fn run(self) -> Result<()> {
        let variant = self.variant.rules.variant;
        storage::ensure_output_is_not_input(&self.output, &self.from)
            .with_context(|| describe_failure("write", &self.output))?;
        let config = PolicyTrainingConfig {
            variant,
            games: self.games,
            output: self.output,
            parent: self
                .from
                .map(|source| load_policy(&source, variant))
                .transpose()?,
            epochs: self.epochs,
            rate: self.rate,
        };
        Ok(config.run(&mut progress::create_listener())?)
    }
}
