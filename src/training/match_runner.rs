//! Matches between two networks, run by fastchess or cutechess-cli.

use std::{
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::{Error, wrap_file_error};
use crate::chess::{Rules, Variant};

const INSTALL_HINT: &str = "fastchess (https://github.com/Disservin/fastchess) supports chess and Chess960, and cutechess-cli \
    (https://github.com/cutechess/cutechess) every variant. Put one on the PATH, or name it with --referee";

pub struct MatchRunner(PathBuf);

/// A fixed-nodes match between the engines `new` and `old`.
pub struct MatchConfig<'a> {
    pub rules: Rules,
    pub networks: [&'a Path; 2],
    pub openings: &'a Path,
    /// The indices of the openings. Each is played with both colours.
    pub pairs: std::ops::Range<u32>,
    pub nodes: u64,
    pub threads: usize,
    /// The PGN to append to.
    pub games: &'a Path,
}

impl MatchRunner {
    /// Returns the `named` program, or else one on the `PATH` that supports `variant`.
    pub fn find(named: Option<PathBuf>, variant: Variant) -> Result<Self, Error> {
        let supports_variant =
            |match_runner: &Self| variant == Variant::default() || match_runner.is_cutechess();
        let Some(match_runner) = named.map(Self) else {
            let mut installed = ["fastchess", "cutechess-cli"]
                .into_iter()
                .flat_map(which::which)
                .map(Self);
            return installed.find(supports_variant).ok_or_else(|| {
                Error::Invalid(format!(
                    "no match runner for {variant} is on the PATH. {INSTALL_HINT}"
                ))
            });
        };
        if !supports_variant(&match_runner) {
            return Err(Error::Invalid(format!(
                "only cutechess-cli supports {variant}"
            )));
        }
        match_runner
            .check_start()
            .map_err(|error| Error::Invalid(format!("{error}. {INSTALL_HINT}")))?;
        Ok(match_runner)
    }

    fn is_cutechess(&self) -> bool {
        self.0
            .file_name()
            .and_then(OsStr::to_str)
            .is_some_and(|name| name.contains("cute"))
    }

    fn check_start(&self) -> Result<(), Error> {
        self.run(Command::new(&self.0).arg("-version").stdout(Stdio::null()))
    }

    fn run(&self, command: &mut Command) -> Result<(), Error> {
        let status = command
            .stdin(Stdio::null())
            .status()
            .map_err(wrap_file_error("run", &self.0))?;
        status
            .success()
            .then_some(())
            .ok_or_else(|| Error::Invalid(format!("{} failed with {status}", self.0.display())))
    }

    /// The match rules for a network trained on `rules`. No match runner combines Chess960 with another variant.
    pub fn match_rules(rules: Rules) -> Rules {
        Rules {
            chess960: rules.chess960 && rules.variant == Variant::default(),
            ..rules
        }
    }

    pub fn play_match(&self, config: &MatchConfig) -> Result<(), Error> {
        let engine =
            std::env::current_exe().map_err(wrap_file_error("find", Path::new("the engine")))?;
        let rules = config.rules;
        let variant = rules
            .external_name(|profile| profile.match_runner_name)
            .ok_or_else(|| Error::Invalid(format!("no match runner supports {rules}")))?;
        let mut command = Command::new(&self.0);
        for (name, network) in ["new", "old"].into_iter().zip(config.networks) {
            command.args([
                "-engine",
                &format!("name={name}"),
                &format!("option.EvalFile={}", network.display()),
            ]);
        }
        command.args([
            "-variant",
            variant,
            "-repeat",
            "-games",
            "2",
            "-rounds",
            &config.pairs.len().to_string(),
        ]);
        command.args([
            "-openings",
            &format!("file={}", config.openings.display()),
            "format=epd",
            &format!("start={}", config.pairs.start + 1),
        ]);
        command.args(["-concurrency", &config.threads.to_string()]);
        command.args([
            "-each",
            "proto=uci",
            "option.Hash=2",
            &format!("nodes={}", config.nodes),
        ]);
        command.arg(format!("cmd={}", engine.display()));
        if self.is_cutechess() {
            // Some versions split the command at spaces unless it has an argument.
            command
                .args(["arg=--hash=2", "tc=inf", "-pgnout"])
                .arg(config.games);
        } else {
            command.args([
                "-config",
                &format!("outname={}", config.games.with_extension("json").display()),
            ]);
            command.args(["-pgnout", &format!("file={}", config.games.display())]);
        }
        self.run(command.stdout(io::stderr()))
    }
}
