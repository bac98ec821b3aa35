//! `diglot export`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::{
    common::write_line,
    progress::{self, ProgressWriter},
};
use crate::training::export;

/// Export the quiet positions of chess games for the GPU trainer bullet, whose format has no check counters
#[derive(Args)]
#[command(after_help = "Example:\n  diglot export round1.games round2.games --output data.bullet")]
pub struct Export {
    /// Game files, in any format that `train` reads
    #[arg(required = true, value_name = "GAMES")]
    games: Vec<PathBuf>,
    /// The file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let positions =
            export::export_games(&self.games, &self.output, &mut progress::create_listener())?;
        Ok(write_line(
            &mut ProgressWriter,
            format_args!("wrote {}: {positions} positions", self.output.display()),
        )?)
    }
}
