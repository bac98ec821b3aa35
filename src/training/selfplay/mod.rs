//! Self-play, which generates the training games.

mod game;
mod move_selection;
mod opening;

use std::{
    collections::HashSet,
    io,
    path::Path,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    thread,
    time::Instant,
};

use fastrand::Rng;

pub use game::SearchEffort;
use game::StopRule;
pub use opening::play_random_opening;

use super::{
    Error, Listener, ProgressEvent, games::Writer, record::Record, sources, wrap_file_error,
};
use crate::{
    chess::{Color, Position, Rules, splitmix64},
    eval::Evaluator,
    search::{STACK_SIZE, Searcher, Settings},
};

/// The default percentage of games that start from a Chess960 position.
pub const CHESS960_PERCENT: u32 = 10;
/// The percentage of openings that are sampled from the policy rather than uniformly.
const POLICY_OPENING_PERCENT: u32 = 75;
/// One game in this many is played without adjudication, so that the network learns to convert.
const PLAY_OUT_INTERVAL: u64 = 4;

pub struct SelfPlayConfig {
    /// With `chess960`, every game starts from a Chess960 position.
    pub rules: Rules,
    pub evaluator: Evaluator,
    pub games: u64,
    pub effort: SearchEffort,
    /// The percentage of games that start from a Chess960 position.
    pub chess960_percent: u32,
    /// The percentage of games that stop after the middlegame.
    pub middlegame_percent: u32,
    pub seed: u64,
    pub threads: usize,
}

#[derive(Default)]
struct GameStatistics {
    /// Indexed by White's half points.
    results: [u64; 3],
    unfinished_count: u64,
    positions: usize,
}

impl GameStatistics {
    fn add(&mut self, record: &Record) {
        if let Some(moves) = record.unfinished_moves() {
            self.unfinished_count += 1;
            self.positions += moves.len();
        } else {
            self.results[usize::from(record.half_points(Color::White))] += 1;
            self.positions += record.moves.len();
        }
    }
}

impl SelfPlayConfig {
    /// Plays game `number`, which is determined by the configuration and `number` alone.
    fn play_game(&self, number: u64, searcher: &mut Searcher) -> Record {
        let mut rng = Rng::with_seed(splitmix64(splitmix64(self.seed) ^ number));
        let settings = Settings {
            damps_by_halfmove_clock: false,
            ..self.evaluator.clone().into()
        };
        let chess960 = self.rules.chess960 || rng.u32(..100) < self.chess960_percent;
        let rules = Rules {
            chess960,
            ..self.rules
        };
        let first = Position::for_new_game(rules, &mut rng);
        searcher.clear();
        let open = if rng.u32(..100) < POLICY_OPENING_PERCENT {
            opening::play_policy_opening
        } else {
            play_random_opening
        };
        let start = open(&first, &mut rng, searcher, &settings);

        let stop_rule = if rng.u32(..100) < self.middlegame_percent {
            StopRule::MiddlegameOnly
        } else if number.is_multiple_of(PLAY_OUT_INTERVAL) {
            StopRule::PlayedOut
        } else {
            StopRule::Adjudicated
        };
        let (moves, discarded_lines, result) = self
            .effort
            .play_game(&start, searcher, &settings, stop_rule);
        Record {
            seed: self.seed,
            number,
            start,
            result,
            moves,
            discarded_lines,
        }
    }

    /// Plays the games that `output` lacks, and reports statistics for all games of this configuration.
    pub fn run(&self, output: &Path, listener: Listener) -> Result<(), Error> {
        let mut done = HashSet::new();
        let mut statistics = GameStatistics::default();
        let existing = |record: &Record| {
            if record.seed == self.seed && record.number < self.games && done.insert(record.number)
            {
                statistics.add(record);
            }
        };
        let mut writer = Writer::open(output, self.rules.variant, existing)
            .map_err(wrap_file_error("add games to", output))?;
        sources::report_corruption(output, writer.corruption.take(), listener);

        listener(ProgressEvent::Stage(self.games - done.len() as u64));
        let old_positions = statistics.positions;
        let started = Instant::now();
        let keep = |record: &Record| {
            statistics.add(record);
            listener(ProgressEvent::Steps(1));
            writer.append(record)
        };
        self.play_missing_games(&done, keep)
            .map_err(wrap_file_error("add games to", output))?;
        let GameStatistics {
            results: [black, draws, white],
            unfinished_count,
            positions,
        } = statistics;
        let rest = if unfinished_count > 0 {
            format!(", {unfinished_count} broken off")
        } else {
            String::new()
        };
        let rate =
            (positions - old_positions) as f64 * 3600.0 / 1e6 / started.elapsed().as_secs_f64();
        listener(ProgressEvent::Result(format!(
            "{} games (+{white} ={draws} -{black} for White{rest}), {positions} positions, {rate:.1}M an hour",
            self.games
        )));
        Ok(())
    }

    fn play_missing_games(
        &self,
        done: &HashSet<u64>,
        mut keep: impl FnMut(&Record) -> io::Result<()>,
    ) -> io::Result<()> {
        let next = AtomicU64::new(0);
        thread::scope(|scope| {
            let (sender, finished) = crossbeam_channel::bounded(0);
            for _ in 0..self.threads {
                let sender = sender.clone();
                let mut searcher =
                    Searcher::new(1 + self.effort.nodes.min(1 << 20) as usize / 2048)?;
                let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                    .take_while(|&number| number < self.games);
                let mut missing = numbers.filter(|number| !done.contains(number));
                let play = move || {
                    missing.try_for_each(|number| {
                        sender.send(self.play_game(number, &mut searcher)).ok()
                    })
                };
                thread::Builder::new()
                    .stack_size(STACK_SIZE)
                    .spawn_scoped(scope, play)?;
            }
            drop(sender);
            finished.into_iter().try_for_each(|record| keep(&record))
        })
    }
}
