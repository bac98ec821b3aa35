//! The options, from which the front ends and the documentation derive their lists.
//!
//! The engine's client owns the only [`Options`], and sends a snapshot with each request.

use std::{fs::File, path::PathBuf, sync::Arc, time::Duration};

pub use super::option_values::{FileOption, OptionKind};
use super::{
    Command,
    option_values::{Button, OptionValue, ValueError},
};
#[cfg(feature = "tune")]
use crate::search::params::tunable;
use crate::{
    book::PolyglotBook,
    chess::{Rules, Variant},
    eval::{Evaluator, nnue::Network},
    search::{HelperPool, Skill, TranspositionTable},
    tablebase::Tablebases,
};

pub const MAX_HASH: i64 = 1 << 20;
pub const MAX_THREADS: i64 = 1024;
pub const MAX_MULTI_PV: i64 = 256;
pub const MAX_SKILL_LEVEL: u32 = 20;
/// Stockfish's maximum, which clients send for the strongest level.
const MAX_UCI_ELO: i64 = 3190;

#[derive(Clone, Copy, Debug)]
pub struct OptionSpec {
    pub name: &'static str,
    pub kind: OptionKind,
    pub help: &'static str,
}

/// Defines [`OptionId`] and [`Options`] from lines of the form
/// `Id "Name" field: Type = default, [range,] "help";`.
macro_rules! define_options {
    (@range) => { 0..=0 };
    (@range $range:expr) => { $range };
    ($($id:ident $name:literal $field:ident: $type:ty = $default:expr, $(in $range:expr,)? $help:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum OptionId {
            $($id,)*
            /// The search parameter with this index.
            #[cfg(feature = "tune")]
            Parameter(usize),
        }

        impl OptionId {
            pub fn all() -> impl Iterator<Item = Self> {
                let ids = [$(Self::$id),*].into_iter();
                #[cfg(feature = "tune")]
                let ids = ids.chain((0..tunable::ALL.len()).map(Self::Parameter));
                ids
            }

            pub fn spec(self) -> OptionSpec {
                match self {
                    $(Self::$id => OptionSpec {
                        name: $name,
                        kind: <$type>::kind(define_options!(@range $($range)?)),
                        help: $help,
                    },)*
                    #[cfg(feature = "tune")]
                    Self::Parameter(index) => OptionSpec {
                        name: tunable::ALL[index].name,
                        kind: i32::kind(tunable::ALL[index].range.clone()),
                        help: "A search parameter.",
                    },
                }
            }
        }

        #[derive(Clone, Debug)]
        pub struct Options {
            $(#[doc = $help] pub $field: $type,)*
        }

        impl Default for Options {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Options {
            /// The value of an option as the protocols write it.
            pub fn format(&self, id: OptionId) -> String {
                match id {
                    $(OptionId::$id => self.$field.format(),)*
                    #[cfg(feature = "tune")]
                    OptionId::Parameter(index) => tunable::ALL[index].get().format(),
                }
            }

            fn parse_field(&mut self, id: OptionId, text: &str) -> Result<(), ValueError> {
                match id {
                    $(OptionId::$id => self.$field = OptionValue::parse(text, define_options!(@range $($range)?))?,)*
                    #[cfg(feature = "tune")]
                    OptionId::Parameter(index) => tunable::ALL[index].set(i32::parse(text, tunable::ALL[index].range.clone())?),
                }
                Ok(())
            }
        }
    };
}

define_options! {
    Hash "Hash" table_mebibytes: usize = 64, in 1..=MAX_HASH,
        "The size of the transposition table, in MiB.";
    ClearHash "Clear Hash" clear_hash: Button = Button,
        "Clears the transposition table and the histories.";
    Threads "Threads" threads: usize = 1, in 1..=MAX_THREADS,
        "The number of search threads.";
    MultiPv "MultiPV" multi_pv: usize = 1, in 1..=MAX_MULTI_PV,
        "The number of principal variations.";
    Ponder "Ponder" ponder: bool = false,
        "Tells a client that Diglot can ponder; the client decides when.";
    MoveOverhead "Move Overhead" move_overhead: Duration = Duration::from_millis(10), in 0..=10_000,
        "The milliseconds reserved on each move for client and network latency.";
    MoveTime "Move Time" move_time: Duration = Duration::ZERO, in 0..=86_400_000,
        "Searches this many milliseconds per move, as far as the clock allows. 0 is off.";
    FirstMoveTime "First Move Time" first_move_time: Duration = Duration::ZERO, in 0..=86_400_000,
        "Caps a fixed move time on each side's first move, where lichess-bot asks for ten seconds. 0 is off.";
    TimeManagement "Time Management" time_management: bool = true,
        "If off, each move takes all the time that the clock safely allows.";
    Variant "UCI_Variant" variant: Variant = Variant::Chess,
        "The variant to play.";
    Chess960 "UCI_Chess960" chess960: bool = false,
        "Chess960 castling, written as king takes rook.";
    ArenaCastling "Arena Castling" arena_castling: bool = false,
        "Writes castling as `O-O` and `O-O-O`, as Arena needs for Chess960.";
    UseNnue "Use NNUE" use_nnue: bool = true,
        "If off, the classical evaluation is used.";
    Tactical "Tactical" tactical: bool = false,
        "Prunes less, to find sacrifices sooner. It is meant for puzzles.";
    EvalFile "EvalFile" network: FileOption<Network> = FileOption::EMPTY,
        "A network that replaces the built-in one of its variant.";
    OwnBook "OwnBook" own_book: bool = false,
        "Plays from the opening book.";
    BookFile "BookFile" book: FileOption<PolyglotBook> = FileOption::EMPTY,
        "A Polyglot book that replaces the built-in one for chess.";
    SyzygyPath "SyzygyPath" tablebases: FileOption<Tablebases> = FileOption::EMPTY,
        "Directories of Syzygy tables, separated by `:`, or on Windows by `;`.";
    SyzygyProbeLimit "SyzygyProbeLimit" syzygy_probe_limit: u32 = 7, in 0..=7,
        "Positions with more pieces are not probed.";
    SyzygyProbeDepth "SyzygyProbeDepth" syzygy_probe_depth: u32 = 1, in 1..=100,
        "The minimum depth for probing a position with exactly `SyzygyProbeLimit` pieces.";
    SyzygyFiftyMoveRule "Syzygy50MoveRule" syzygy_fifty_move_rule: bool = true,
        "If off, a tablebase win counts even if it takes more than fifty moves.";
    LimitStrength "UCI_LimitStrength" limit_strength: bool = false,
        "Plays at the level of `UCI_Elo`.";
    Elo "UCI_Elo" elo: u32 = 1500, in Skill::MIN_ELO.into()..=MAX_UCI_ELO,
        "The level, as an approximate rating. Values above 3000 play at 3000.";
    SkillLevel "Skill Level" skill_level: u32 = MAX_SKILL_LEVEL, in 0..=MAX_SKILL_LEVEL.into(),
        "Below 20, plays at a rating of 1350 plus 75 per step, unless `UCI_LimitStrength` is on.";
    HumanPace "Human Pace" human_pace: bool = false,
        "A limited level simulates human move times.";
    NodesTime "nodestime" nodes_per_millisecond: u64 = 0, in 0..=10_000,
        "Counts this many nodes as a millisecond of the clock. 0 is off.";
    Contempt "Contempt" contempt: i32 = 0, in -100..=100,
        "The centipawns by which a draw counts against Diglot.";
    ResignScore "Resign Score" resign_score: i32 = 0, in 0..=10_000,
        "Resigns after three consecutive moves this many centipawns behind. With 0, only a limited level resigns.";
    AcceptDraws "Accept Draws" accept_draws: bool = false,
        "Accepts a draw offer unless it has the advantage, as a limited level always does.";
    Maxims "Maxims" maxims: bool = true,
        "Shows a chess maxim when a game ends.";
    ShowWdl "UCI_ShowWDL" show_wdl: bool = false,
        "Adds the win, draw and loss probabilities to each score.";
    AnalyseMode "UCI_AnalyseMode" analyse_mode: bool = false,
        "Searches without the book, the contempt and the level.";
    Opponent "UCI_Opponent" opponent: String = String::new(),
        "The opponent's description. It does not affect play.";
    PlayerName "Player Name" player_name: String = String::new(),
        "`Player Name`, in the console: your name in saved games. The default is your account's name.";
    AnalysisFile "Analysis File" analysis_file: FileOption<PathBuf> = FileOption::EMPTY,
        "The file for the next three buttons.";
    SaveAnalysis "Save Analysis" save_analysis: Button = Button,
        "Saves the position and the transposition table when the search has ended, unless the file holds a search that the table lacks.";
    OverwriteAnalysis "Overwrite Analysis" overwrite_analysis: Button = Button,
        "Saves them, whatever analysis the file holds.";
    LoadAnalysis "Load Analysis" load_analysis: Button = Button,
        "Loads them, so that a search of that position resumes.";
    LogFile "Log File" log_file: FileOption<File> = FileOption::EMPTY,
        "Appends all input and output to this file, with timestamps.";
}

/// Why an option was not set.
#[derive(Debug, thiserror::Error)]
pub enum OptionError {
    #[error("there is no option named {0:?}")]
    Unknown(String),
    #[error("{name} takes {expected}, not {text:?}; the value is unchanged")]
    Syntax {
        name: &'static str,
        expected: String,
        text: String,
    },
    #[error("cannot set {} to {text}: {cause}; the value is unchanged", .id.spec().name)]
    Unavailable {
        id: OptionId,
        text: String,
        cause: String,
    },
    #[error("set Analysis File first")]
    NoAnalysisFile,
}

/// Truncates external text for an error message.
pub fn truncate_text(text: &str) -> String {
    text.chars().take(100).collect()
}

/// Removes the case, the punctuation and the `UCI_` prefix.
fn normalize_name(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    name.trim_start_matches("uci_")
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .collect()
}

impl OptionId {
    pub fn find(name: &str) -> Result<Self, OptionError> {
        // Stockfish's name for `Log File`.
        let expected = normalize_name(name).replace("debuglogfile", "logfile");
        Self::all()
            .find(|id| normalize_name(id.spec().name) == expected)
            .ok_or_else(|| OptionError::Unknown(truncate_text(name)))
    }
}

impl Options {
    /// Parses `text`, acquires the file, memory or threads that it requires, and returns the command that the engine
    /// needs as a result. On failure nothing changes.
    pub fn set(&mut self, id: OptionId, text: &str) -> Result<Option<Command>, OptionError> {
        let unavailable = |cause| OptionError::Unavailable {
            id,
            text: text.to_owned(),
            cause,
        };
        let mut updated = self.clone();
        updated.parse_field(id, text).map_err(|error| match error {
            ValueError::Syntax(expected) => OptionError::Syntax {
                name: id.spec().name,
                expected,
                text: truncate_text(text),
            },
            ValueError::File(cause) => unavailable(cause),
        })?;
        // Clients repeat their options before each game, which must not clear the TT.
        let is_changed = updated.format(id) != self.format(id);
        let command = match id {
            OptionId::Hash => {
                let table = TranspositionTable::new(updated.table_mebibytes);
                Some(Command::SetTable(Box::new(
                    table.map_err(|error| unavailable(error.to_string()))?,
                )))
            }
            OptionId::Threads if is_changed => {
                let helpers = HelperPool::spawn(updated.threads - 1);
                Some(Command::SetHelpers(
                    helpers.map_err(|error| unavailable(error.to_string()))?,
                ))
            }
            OptionId::SyzygyPath => updated
                .tablebases
                .contents
                .clone()
                .map(Command::ReportTablebases),
            OptionId::ClearHash => Some(Command::ClearHash),
            // The file may have changed, even if its path has not.
            OptionId::EvalFile if is_changed || updated.network.contents.is_some() => {
                Some(Command::ClearHash)
            }
            OptionId::UseNnue | OptionId::SyzygyFiftyMoveRule if is_changed => {
                Some(Command::ClearHash)
            }
            _ => None,
        };
        *self = updated;
        Ok(command)
    }

    /// The rating to play at; `None` for full strength. Skill levels span about the same ratings as Stockfish's.
    pub fn rating(&self) -> Option<u32> {
        let skill_rating =
            (self.skill_level < MAX_SKILL_LEVEL).then_some(1350 + 75 * self.skill_level);
        self.limit_strength
            .then_some(self.elo.min(Skill::MAX_ELO))
            .or(skill_rating)
    }

    pub fn rules(&self) -> Rules {
        Rules {
            variant: self.variant,
            chess960: self.chess960,
        }
    }

    /// The network of `variant`, whether or not `Use NNUE` is on.
    pub fn select_network(&self, variant: Variant) -> Option<Arc<Network>> {
        Evaluator::select(
            variant,
            self.network.contents.clone().map(Evaluator::Network),
        )
        .network()
        .cloned()
    }

    pub fn select_evaluator(&self, variant: Variant) -> Evaluator {
        self.select_network(variant)
            .filter(|_| self.use_nnue)
            .map_or(Evaluator::Classical, Evaluator::Network)
    }
}
