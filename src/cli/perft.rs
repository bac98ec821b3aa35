//! `diglot perft`.

use std::io::Write;

use anyhow::Result;
use clap::{Args, value_parser};

use super::common::VariantArg;
use crate::chess::perft;

/// Count the move sequences of a given length, for each first move
#[derive(Args)]
#[command(after_help = "Example:\n  diglot perft 5 --fen \"4k3/8/8/8/8/8/8/4K2R w K - 0 1\"")]
pub struct Perft {
    /// The length in plies
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(perft::MAX_DEPTH)))]
    depth: u32,
    /// The position [default: the starting one]
    #[arg(long)]
    fen: Option<String>,
    #[command(flatten)]
    variant: VariantArg,
}

impl Perft {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let position = self.variant.parse_position(self.fen.as_deref())?;
        let counts = perft::divide(&position, self.depth, &|| false).unwrap_or_default();
        Ok(writeln!(
            out,
            "{}",
            perft::format_divide(&counts, position.castling_style()).join("\n")
        )?)
    }
}
