//! `diglot bench`.

use std::io::Write;

use anyhow::Result;
use clap::{Args, value_parser};

use super::common::{EvaluatorArg, VariantArg};
use crate::{
    frontend,
    search::{Control, Depth, Settings, bench},
    simd,
};

/// Search a fixed set of positions, and print the nodes and the speed
#[derive(Args)]
#[command(after_help = "Example:\n  diglot bench --variant 3check")]
pub struct Bench {
    /// Stockfish's form of the settings: HASH [THREADS [DEPTH]]
    #[arg(value_name = "SETTING", conflicts_with_all = ["depth", "threads"])]
    positional: Vec<String>,
    /// The depth of each search
    #[arg(long, value_name = "N", default_value_t = bench::DEFAULT_DEPTH.plies(), value_parser = value_parser!(u32).range(1..))]
    depth: u32,
    /// The number of threads; with more than one the node count varies
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=1024))]
    threads: u16,
    #[command(flatten)]
    variant: VariantArg,
    #[command(flatten)]
    evaluator: EvaluatorArg,
}

impl Bench {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let settings = Settings::from(self.evaluator.load(self.variant.rules.variant)?);
        let bench = if self.positional.is_empty() {
            bench::Bench {
                threads: self.threads.into(),
                limit: bench::BenchLimit::Depth(Depth::new(self.depth)),
                rules: self.variant.rules,
                ..Default::default()
            }
        } else {
            let arguments = Vec::from_iter(self.positional.iter().map(String::as_str));
            frontend::parse_bench(&arguments, self.variant.rules).map_err(anyhow::Error::msg)?
        };
        writeln!(out, "Instructions: {}", simd::get_instruction_set_name())?;
        let totals = bench.run(&settings, &Control::default(), |fen, nodes| {
            writeln!(out, "{nodes:>9}  {fen}")
        })?;
        Ok(writeln!(
            out,
            "{} nodes {} nps",
            totals.nodes,
            totals.nodes_per_second()
        )?)
    }
}
