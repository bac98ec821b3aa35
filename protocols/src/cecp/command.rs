//! Commands from a client to a CECP engine.

use std::{
    fmt::{self, Write},
    time::Duration,
};

use nom::{
    Parser,
    character::complete::char,
    combinator::{all_consuming, opt},
    sequence::preceded,
};

use super::{EditStep, Outcome};
use crate::{
    Move,
    text::{LineWriter, Parsed, integer, parse_next, seconds, split_word, trim, word},
};

/// A time control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    /// The moves per session; 0 if the time is for the whole game.
    pub moves: u32,
    /// The time per session. It is formatted in whole seconds.
    pub base: Duration,
    /// The increment per move.
    pub increment: Duration,
}

fn seconds_word(input: &str) -> Parsed<'_, Duration> {
    word.and_then(all_consuming(seconds)).parse(input)
}

fn level(input: &str) -> Parsed<'_, Level> {
    // The specification reserves whatever follows the base time.
    let base = word.and_then((seconds, opt(preceded(char(':'), seconds))));
    let base = base.map(|(minutes, seconds)| {
        minutes
            .saturating_mul(60)
            .saturating_add(seconds.unwrap_or_default())
    });
    (integer, base, seconds_word)
        .map(|(moves, base, increment)| Level {
            moves,
            base,
            increment,
        })
        .parse(input)
}

/// Declares [`Command`], with the commands that take no argument listed first.
macro_rules! commands {
    ($(#[$about:meta])* bare { $($(#[$doc:meta])* $name:ident = $word:literal,)* } $($others:tt)*) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Command {
            $(#[doc = concat!("`", $word, "`:")] $(#[$doc])* $name,)*
            $($others)*
        }

        const BARE: &[(&str, Command)] = &[$(($word, Command::$name)),*];
    };
}

commands! {
    /// A line to the engine.
    ///
    /// ```
    /// use diglot_protocols::cecp::Command;
    ///
    /// let Command::Level(level) = Command::parse("level 40 0:30 0.5") else { panic!() };
    /// assert_eq!((level.moves, level.base.as_secs(), level.increment.as_millis()), (40, 30, 500));
    /// ```
    bare {
        /// the start of the handshake.
        XBoard = "xboard",
        /// a new game of standard chess, with the engine playing Black.
        New = "new",
        /// exit.
        Quit = "quit",
        /// randomise the play.
        Random = "random",
        /// play neither side.
        Force = "force",
        /// play the side to move, starting now.
        Go = "go",
        /// play the side that is not to move.
        PlayOther = "playother",
        /// White is to move, and the engine plays Black.
        White = "white",
        /// Black is to move, and the engine plays White.
        Black = "black",
        /// move now.
        MoveNow = "?",
        /// the opponent offers a draw.
        Draw = "draw",
        /// enter edit mode; see [`Command::parse_in_edit_mode`].
        Edit = "edit",
        /// suggest a move.
        Hint = "hint",
        /// list the book moves.
        Book = "bk",
        /// undo one ply.
        Undo = "undo",
        /// undo two plies.
        Remove = "remove",
        /// enable pondering.
        Hard = "hard",
        /// disable pondering.
        Easy = "easy",
        /// enable thinking output.
        Post = "post",
        /// disable thinking output.
        NoPost = "nopost",
        /// enter analysis mode.
        Analyze = "analyze",
        /// leave analysis mode.
        Exit = "exit",
        /// request the status of the analysis.
        Status = ".",
        /// the opponent is an engine.
        Computer = "computer",
        /// suspend the search and the clocks.
        Pause = "pause",
        /// resume after a pause.
        Resume = "resume",
    }
    /// `protover`: the client's protocol version, which requests the features.
    ProtocolVersion(u32),
    /// `accepted`: the client supports this feature.
    Accepted(String),
    /// `rejected`: the client does not support this feature.
    Rejected(String),
    /// `variant`.
    Variant(String),
    /// `level`.
    Level(Level),
    /// `st`: the maximum time per move.
    MoveTime(Duration),
    /// `sd`: the maximum depth.
    Depth(u32),
    /// `nps`: count this many nodes as one second; 0 means CPU time.
    NodesPerSecond(u64),
    /// `time`: the engine's clock, in centiseconds.
    Time(i64),
    /// `otim`: the opponent's clock, in centiseconds.
    OpponentTime(i64),
    /// `usermove`, with its unvalidated argument.
    UserMove(Move),
    /// A well-formed move without `usermove`.
    Move(Move),
    /// `ping`.
    Ping(i64),
    /// `result`.
    Result(Outcome),
    /// `setboard`, with an unvalidated FEN.
    SetBoard(String),
    /// A line in edit mode.
    EditStep(EditStep),
    /// `name`: the opponent's name.
    Name(String),
    /// `rating`: the engine's rating, then the opponent's.
    Rating(u32, u32),
    /// `ics`: the chess server that the game is played on; `None` for a local game.
    Server(Option<String>),
    /// `memory`: the engine's total memory limit in MiB.
    Memory(u64),
    /// `cores`.
    Cores(u32),
    /// `egtpath`.
    TablebasePath {
        /// The tablebase format, such as `syzygy`.
        kind: String,
        /// The tablebase directories.
        path: String,
    },
    /// `option`.
    Option {
        /// The name that the engine declared.
        name: String,
        /// `None` for a button.
        value: Option<String>,
    },
    /// `exclude`: remove this root move, or all of them for `None`.
    Exclude(Option<Move>),
    /// `include`: restore this root move, or all of them for `None`.
    Include(Option<Move>),
    /// The whole line of a known command with invalid arguments.
    Malformed(String),
    /// Any other line.
    Unknown(String),
}

impl Command {
    /// Parses a line.
    pub fn parse(line: &str) -> Self {
        let (first, rest) = split_word(line).unwrap_or_default();
        if let Some((_, command)) = BARE.iter().find(|(word, _)| *word == first) {
            return command.clone();
        }
        let input = &mut { rest };
        let text = || trim(rest).to_owned();
        let root_moves = |word: &str| (word != "all").then(|| Move::new(word));
        let command = match first {
            "protover" => parse_next(input, integer).map(Self::ProtocolVersion),
            "accepted" => Some(Self::Accepted(text())),
            "rejected" => Some(Self::Rejected(text())),
            "variant" => parse_next(input, word).map(|name| Self::Variant(name.to_owned())),
            "level" => parse_next(input, level).map(Self::Level),
            "st" => parse_next(input, seconds_word).map(Self::MoveTime),
            "sd" => parse_next(input, integer).map(Self::Depth),
            "nps" => parse_next(input, integer).map(Self::NodesPerSecond),
            "time" => parse_next(input, integer).map(Self::Time),
            "otim" => parse_next(input, integer).map(Self::OpponentTime),
            "usermove" => parse_next(input, word).map(|word| Self::UserMove(Move::new(word))),
            "ping" => parse_next(input, integer).map(Self::Ping),
            "result" => Outcome::parse(rest).map(Self::Result),
            "setboard" => Some(Self::SetBoard(text())),
            "name" => Some(Self::Name(text())),
            "rating" => {
                parse_next(input, (integer, integer)).map(|(own, other)| Self::Rating(own, other))
            }
            "ics" => Some(Self::Server(Some(text()).filter(|host| host != "-"))),
            "memory" => parse_next(input, integer).map(Self::Memory),
            "cores" => parse_next(input, integer).map(Self::Cores),
            "egtpath" => split_word(rest).map(|(kind, path)| Self::TablebasePath {
                kind: kind.into(),
                path: trim(path).into(),
            }),
            "option" => Some(match rest.split_once('=') {
                Some((name, value)) => Self::Option {
                    name: trim(name).into(),
                    value: Some(trim(value).into()),
                },
                None => Self::Option {
                    name: text(),
                    value: None,
                },
            }),
            "exclude" => parse_next(input, word).map(root_moves).map(Self::Exclude),
            "include" => parse_next(input, word).map(root_moves).map(Self::Include),
            _ if trim(rest).is_empty() && Move::new(first).is_well_formed() => {
                Some(Self::Move(Move::new(first)))
            }
            _ => Some(Self::Unknown(trim(line).to_owned())),
        };
        command.unwrap_or_else(|| Self::Malformed(trim(line).to_owned()))
    }

    /// Parses a line between [`Command::Edit`] and [`EditStep::Finish`].
    pub fn parse_in_edit_mode(line: &str) -> Self {
        EditStep::parse(line).map_or_else(|| Self::parse(line), Self::EditStep)
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = &mut LineWriter(f);
        match self {
            Self::ProtocolVersion(version) => write!(line, "protover {version}"),
            Self::Accepted(feature) => write!(line, "accepted {feature}"),
            Self::Rejected(feature) => write!(line, "rejected {feature}"),
            Self::Variant(name) => write!(line, "variant {name}"),
            Self::Level(Level {
                moves,
                base,
                increment,
            }) => {
                write!(
                    line,
                    "level {moves} {}:{:02} {}",
                    base.as_secs() / 60,
                    base.as_secs() % 60,
                    increment.as_secs_f64()
                )
            }
            Self::MoveTime(time) => write!(line, "st {}", time.as_secs_f64()),
            Self::Depth(depth) => write!(line, "sd {depth}"),
            Self::NodesPerSecond(rate) => write!(line, "nps {rate}"),
            Self::Time(time) => write!(line, "time {time}"),
            Self::OpponentTime(time) => write!(line, "otim {time}"),
            Self::UserMove(mv) => write!(line, "usermove {mv}"),
            Self::Move(mv) => write!(line, "{mv}"),
            Self::Ping(number) => write!(line, "ping {number}"),
            Self::Result(outcome) => line.write_str("result ").and_then(|()| outcome.write(line)),
            Self::SetBoard(fen) => write!(line, "setboard {fen}"),
            Self::EditStep(step) => step.write(line),
            Self::Name(name) => write!(line, "name {name}"),
            Self::Rating(own, other) => write!(line, "rating {own} {other}"),
            Self::Server(host) => write!(line, "ics {}", host.as_deref().unwrap_or("-")),
            Self::Memory(mebibytes) => write!(line, "memory {mebibytes}"),
            Self::Cores(cores) => write!(line, "cores {cores}"),
            Self::TablebasePath { kind, path } => write!(line, "egtpath {kind} {path}"),
            Self::Option {
                name,
                value: Some(value),
            } => write!(line, "option {name}={value}"),
            Self::Option { name, value: None } => write!(line, "option {name}"),
            Self::Exclude(mv) => {
                write!(line, "exclude {}", mv.as_ref().map_or("all", Move::as_str))
            }
            Self::Include(mv) => {
                write!(line, "include {}", mv.as_ref().map_or("all", Move::as_str))
            }
            Self::Malformed(text) | Self::Unknown(text) => line.write_str(text),
            bare => BARE
                .iter()
                .filter(|(_, command)| command == bare)
                .try_for_each(|(word, _)| line.write_str(word)),
        }
    }
}
