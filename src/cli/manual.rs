//! `diglot manual`.

use std::{fs, io::Write, path::PathBuf};

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{
    Cli,
    common::{describe_failure, write_line},
};

/// Write the manual pages and the shell completions
#[derive(Args)]
#[command(after_help = "Example:\n  diglot manual ~/.local/share")]
pub struct Manual {
    /// The shared data directory, such as ~/.local/share
    #[arg(value_name = "DIRECTORY")]
    directory: PathBuf,
}

impl Manual {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let targets = [
            ("man/man1", None),
            ("bash-completion/completions", Some(Shell::Bash)),
            ("zsh/site-functions", Some(Shell::Zsh)),
            ("fish/vendor_completions.d", Some(Shell::Fish)),
            ("powershell", Some(Shell::PowerShell)),
        ];
        for (subdirectory, shell) in targets {
            let directory = self.directory.join(subdirectory);
            let written = fs::create_dir_all(&directory).and_then(|()| match shell {
                Some(shell) => {
                    clap_complete::generate_to(shell, &mut Cli::command(), "diglot", &directory)
                        .map(drop)
                }
                None => clap_mangen::generate_to(Cli::command(), &directory),
            });
            written.with_context(|| describe_failure("write to", &directory))?;
            write_line(out, directory.display())?;
        }
        Ok(())
    }
}
