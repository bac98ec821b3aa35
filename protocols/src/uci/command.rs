//! Commands from a client to a UCI engine.

use std::fmt::{self, Write};

use nom::{
    branch::alt,
    combinator::{opt, rest},
    sequence::preceded,
};

use super::{Go, read_string, write_string};
use crate::{
    Move,
    text::{LineWriter, keyword, parse_next, split_word, trim, until, words},
};

/// The response to an engine that requires registration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Registration {
    /// `register later`.
    Later,
    /// `register name … code …`.
    Now {
        /// The user's name, which may have spaces.
        name: Option<String>,
        /// The user's code.
        code: Option<String>,
    },
}

/// A line to the engine.
///
/// ```
/// use diglot_protocols::uci::Command;
///
/// let command = Command::parse("setoption name Move Overhead value 30");
/// assert_eq!(command, Command::SetOption { name: "Move Overhead".into(), value: Some("30".into()) });
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    /// `uci`: the handshake.
    Uci,
    /// `debug on` or `debug off`.
    Debug(bool),
    /// `isready`.
    IsReady,
    /// `setoption`.
    SetOption {
        /// The name, with inner spaces preserved; empty if the line has none.
        name: String,
        /// `None` for a button. `<empty>` is parsed as the empty string.
        value: Option<String>,
    },
    /// `register`.
    Register(Registration),
    /// `ucinewgame`.
    NewGame,
    /// `position`.
    Position {
        /// The unvalidated FEN: `None` for `startpos`, and empty if the line has neither.
        fen: Option<String>,
        /// All words after `moves`, unvalidated.
        moves: Vec<Move>,
    },
    /// `go`.
    Go(Go),
    /// `stop`.
    Stop,
    /// `ponderhit`.
    PonderHit,
    /// `quit`.
    Quit,
    /// A line without a known command.
    Unknown(String),
}

impl Command {
    /// Parses a line. Words before the first known command are skipped, as the specification requires.
    pub fn parse(line: &str) -> Self {
        let mut input = line;
        while let Some((word, rest)) = split_word(input) {
            input = rest;
            return match word {
                "uci" => Self::Uci,
                "debug" => Self::Debug(!words(input).any(|word| word == "off")),
                "isready" => Self::IsReady,
                "setoption" => set_option(input),
                "register" => Self::Register(registration(input)),
                "ucinewgame" => Self::NewGame,
                "position" => position(input),
                "go" => Self::Go(Go::parse(input)),
                "stop" => Self::Stop,
                "ponderhit" => Self::PonderHit,
                "quit" => Self::Quit,
                _ => continue,
            };
        }
        Self::Unknown(trim(line).to_owned())
    }
}

fn set_option(mut input: &str) -> Command {
    parse_next(&mut input, (until(&["name"]), keyword("name")));
    let name = parse_next(&mut input, until(&["value"]))
        .unwrap_or_default()
        .to_owned();
    let value = parse_next(&mut input, preceded(keyword("value"), rest))
        .map(|value| read_string(trim(value)));
    Command::SetOption { name, value }
}

fn registration(mut input: &str) -> Registration {
    if parse_next(&mut input, keyword("later")).is_some() {
        return Registration::Later;
    }
    let mut name = None;
    let mut code = None;
    while let Some((field, text)) = parse_next(
        &mut input,
        (
            alt((keyword("name"), keyword("code"))),
            until(&["name", "code"]),
        ),
    ) {
        *(if field == "name" {
            &mut name
        } else {
            &mut code
        }) = Some(text.to_owned());
    }
    Registration::Now { name, code }
}

fn position(mut input: &str) -> Command {
    parse_next(&mut input, until(&["startpos", "fen", "moves"]));
    let fen = match parse_next(&mut input, alt((keyword("startpos"), keyword("fen")))) {
        Some("startpos") => None,
        _ => parse_next(&mut input, until(&["moves"]))
            .map(|fen| words(fen).collect::<Vec<_>>().join(" ")),
    };
    // Users often omit `moves`, so well-formed moves are accepted without it. Other words before it are ignored.
    let before = parse_next(&mut input, (until(&["moves"]), opt(keyword("moves"))));
    let unlisted = before
        .iter()
        .flat_map(|(text, _)| words(text))
        .map(Move::new)
        .filter(Move::is_well_formed);
    Command::Position {
        fen,
        moves: unlisted.chain(words(input).map(Move::new)).collect(),
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = &mut LineWriter(f);
        match self {
            Self::Uci => line.write_str("uci"),
            Self::Debug(on) => line.write_str(if *on { "debug on" } else { "debug off" }),
            Self::IsReady => line.write_str("isready"),
            Self::SetOption { name, value } => {
                write!(line, "setoption name {name}")?;
                line.field("value", value.as_deref().map(write_string))
            }
            Self::Register(Registration::Later) => line.write_str("register later"),
            Self::Register(Registration::Now { name, code }) => {
                line.write_str("register")?;
                line.field("name", name.as_ref())?;
                line.field("code", code.as_ref())
            }
            Self::NewGame => line.write_str("ucinewgame"),
            Self::Position { fen, moves } => {
                line.write_str("position")?;
                line.flag("startpos", fen.is_none())?;
                line.field("fen", fen.as_ref())?;
                line.moves("moves", moves)
            }
            Self::Go(go) => go.write(line),
            Self::Stop => line.write_str("stop"),
            Self::PonderHit => line.write_str("ponderhit"),
            Self::Quit => line.write_str("quit"),
            Self::Unknown(text) => line.write_str(text),
        }
    }
}
