//! A round of self-play, training and a match. Each stage is skipped if its output file exists.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use fastrand::Rng;

use super::{
    Error, Listener, ProgressEvent,
    config::TrainingConfig,
    match_runner::{MatchConfig, MatchRunner},
    selfplay::{self, SearchEffort, SelfPlayConfig, play_random_opening},
    sprt,
    trainer::Schedule,
    wrap_file_error,
};
use crate::{
    chess::{Color, Position, Rules, splitmix64},
    eval::{Evaluator, nnue::Network},
    records::{LineReader, pgn::Reader},
    search::Searcher,
    storage::{self, FileError},
};

/// The number of earlier rounds whose games are reused.
const REVISITED_ROUNDS: u32 = 8;

/// The number of game pairs after which the SPRT is evaluated.
const PAIRS_PER_TEST: u32 = 100;

pub struct Round {
    /// Absolute, because the match runner starts the engine in another directory.
    pub directory: PathBuf,
    pub match_runner: MatchRunner,
    pub rules: Rules,
    pub games: u64,
    pub effort: SearchEffort,
    pub width: Option<usize>,
    pub pairs: u32,
    pub match_nodes: u64,
    pub threads: usize,
}

fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    storage::replace_file(path, |file| file.write_all(bytes))
        .map_err(wrap_file_error("write", path))
}

impl Round {
    fn get_round_path(&self, round: u32, kind: &str) -> PathBuf {
        self.directory.join(format!("round{round}.{kind}"))
    }

    fn get_best_path(&self) -> PathBuf {
        self.directory.join("best.nnue")
    }

    /// Each directory has its own random seed, so that different machines play different games.
    fn load_seed(&self, round: u32) -> Result<u64, Error> {
        let path = self.directory.join("seed");
        if !path.exists() {
            write_file(&path, fastrand::u32(..).to_string().as_bytes())?;
        }
        let text = fs::read_to_string(&path).map_err(wrap_file_error("read", &path))?;
        let seed = text
            .trim()
            .parse()
            .map_err(FileError::corrupt)
            .map_err(wrap_file_error("read", &path))?;
        Ok(splitmix64(seed) ^ u64::from(round))
    }

    fn train_network(&self, round: u32, listener: Listener) -> Result<(), Error> {
        let seed = self.load_seed(round)?;
        let best = Arc::new(
            Network::load(&self.get_best_path())
                .map_err(wrap_file_error("read", &self.get_best_path()))?,
        );
        if best.header.variant != self.rules.variant {
            return Err(Error::Invalid(format!(
                "{} holds rounds of {}",
                self.directory.display(),
                best.header.variant
            )));
        }
        let config = SelfPlayConfig {
            rules: self.rules,
            evaluator: Evaluator::Network(best.clone()),
            games: self.games,
            effort: self.effort,
            chess960_percent: selfplay::CHESS960_PERCENT,
            middlegame_percent: 0,
            seed,
            threads: self.threads,
        };
        config.run(&self.get_round_path(round, "games"), listener)?;
        let earlier = (round.saturating_sub(REVISITED_ROUNDS)..round)
            .map(|round| self.get_round_path(round, "games"));
        let config = TrainingConfig {
            variant: self.rules.variant,
            games: vec![self.get_round_path(round, "games")],
            revisited: earlier.filter(|file| file.exists()).collect(),
            output: self.get_round_path(round, "nnue"),
            parent: Some(best),
            width: self.width,
            layout: None,
            labelling: Default::default(),
            schedule: Schedule {
                seed,
                ..Schedule::default()
            },
            threads: self.threads,
        };
        config.run(listener)
    }

    fn write_openings(&self, path: &Path, rules: Rules, seed: u64) -> Result<(), Error> {
        let mut rng = Rng::with_seed(seed);
        let mut searcher = Searcher::new(1).map_err(|_| Error::out_of_memory())?;
        let settings = Evaluator::built_in(rules.variant).into();
        let opening = |_| {
            let start = Position::for_new_game(rules, &mut rng);
            play_random_opening(&start, &mut rng, &mut searcher, &settings).fen() + "\n"
        };
        write_file(
            path,
            (0..self.pairs).map(opening).collect::<String>().as_bytes(),
        )
    }

    fn play_match(&self, round: u32) -> Result<(), Error> {
        let rules = MatchRunner::match_rules(self.rules);
        let openings = self.get_round_path(round, "epd");
        let unfinished = self.get_round_path(round, "unfinished.pgn");
        self.write_openings(&openings, rules, self.load_seed(round)?)?;
        write_file(&unfinished, b"")?;
        for first in (0..self.pairs).step_by(PAIRS_PER_TEST as usize) {
            let end = self.pairs.min(first.saturating_add(PAIRS_PER_TEST));
            self.match_runner.play_match(&MatchConfig {
                rules,
                networks: [&self.get_round_path(round, "nnue"), &self.get_best_path()],
                openings: &openings,
                pairs: first..end,
                nodes: self.match_nodes,
                threads: self.threads,
                games: &unfinished,
            })?;
            let counts = self
                .count_results(&unfinished)
                .map_err(wrap_file_error("read", &unfinished))?;
            if counts.iter().sum::<u32>() != 2 * end {
                return Err(Error::Invalid(
                    "the match runner did not finish the match".into(),
                ));
            } else if sprt::decide_hypothesis(counts).is_some() {
                break;
            }
        }
        fs::rename(&unfinished, self.get_round_path(round, "pgn"))
            .map_err(wrap_file_error("rename", &unfinished))
    }

    /// The new network's losses, draws and wins.
    fn count_results(&self, games: &Path) -> Result<[u32; 3], FileError> {
        let mut reader = Reader::new(LineReader::open(games)?, self.rules);
        let mut counts = [0; 3];
        while let Some(pgn_game) = reader.read()?.transpose().map_err(FileError::corrupt)? {
            let color = if pgn_game.tag("White") == Some("new") {
                Color::White
            } else {
                Color::Black
            };
            if let Some(result) = pgn_game.result {
                counts[usize::from(result.half_points(color))] += 1;
            }
        }
        Ok(counts)
    }

    /// Runs the first round without a result, and promotes its network if it passes the SPRT.
    pub fn run(&self, listener: Listener) -> Result<(), Error> {
        fs::create_dir_all(&self.directory).map_err(wrap_file_error("make", &self.directory))?;
        if !self.get_best_path().exists() {
            let variant = self.rules.variant;
            let network = Network::built_in(variant).ok_or_else(|| {
                Error::Invalid(format!(
                    "{variant} has no built-in network; train one and save it as best.nnue"
                ))
            })?;
            write_file(&self.get_best_path(), &network.to_bytes())?;
        }
        let round = (1..)
            .find(|&round| !self.get_round_path(round, "result").exists())
            .unwrap_or(1);
        let network = self.get_round_path(round, "nnue");
        if !network.exists() {
            self.train_network(round, listener)?;
        }
        let games = self.get_round_path(round, "pgn");
        if !games.exists() {
            self.play_match(round)?;
        }
        let [losses, draws, wins] = self
            .count_results(&games)
            .map_err(wrap_file_error("read", &games))?;
        let has_passed = sprt::decide_hypothesis([losses, draws, wins]) == Some(true);
        if has_passed {
            write_file(
                &self.get_best_path(),
                &fs::read(&network).map_err(wrap_file_error("read", &network))?,
            )?;
        }
        let best = if has_passed { "new" } else { "old" };
        let summary =
            format!("round {round}: +{wins} ={draws} -{losses}; the {best} network is best");
        write_file(
            &self.get_round_path(round, "result"),
            format!("{summary}\n").as_bytes(),
        )?;
        listener(ProgressEvent::Result(summary));
        Ok(())
    }
}
