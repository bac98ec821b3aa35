//! Replies from a UCI engine.

use std::fmt::{self, Write};

use nom::sequence::{delimited, preceded};

use super::{Info, OptionKind};
use crate::{
    Move,
    text::{LineWriter, keyword, parse_next, split_word, trim, until, well_formed_move},
};

/// The state of a copy protection or registration check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// `checking`.
    Checking,
    /// `ok`.
    Ok,
    /// `error`.
    Error,
    /// Any other text.
    Unknown(String),
}

impl Status {
    fn parse(text: &str) -> Self {
        match trim(text) {
            "checking" => Self::Checking,
            "ok" => Self::Ok,
            "error" => Self::Error,
            other => Self::Unknown(other.to_owned()),
        }
    }

    fn as_str(&self) -> &str {
        match self {
            Self::Checking => "checking",
            Self::Ok => "ok",
            Self::Error => "error",
            Self::Unknown(text) => text,
        }
    }
}

/// The result of a search. A malformed one also ends the search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BestMove {
    /// The move to play.
    Move {
        /// The best move.
        best: Move,
        /// The expected reply.
        ponder: Option<Move>,
    },
    /// `(none)`: there is no move.
    None,
    /// `0000`: the null move, which some engines send when there is no move.
    Null,
    /// Any other text.
    Malformed(String),
}

impl BestMove {
    fn parse(text: &str) -> Self {
        let mut input = text;
        match parse_next(&mut input, well_formed_move) {
            Some(best) if best.is_null() => Self::Null,
            Some(best) => {
                let ponder = parse_next(&mut input, preceded(keyword("ponder"), well_formed_move));
                Self::Move {
                    best,
                    ponder: ponder.filter(|ponder| !ponder.is_null()),
                }
            }
            None if parse_next(&mut input, keyword("(none)")).is_some() => Self::None,
            None => Self::Malformed(trim(text).to_owned()),
        }
    }
}

/// A line from the engine.
///
/// ```
/// use diglot_protocols::uci::{BestMove, Reply};
///
/// let Reply::BestMove(BestMove::Move { best, ponder }) = Reply::parse("bestmove e2e4 ponder c7c5") else { panic!() };
/// assert_eq!((best.as_str(), ponder.unwrap().as_str()), ("e2e4", "c7c5"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    /// `id name`.
    Name(String),
    /// `id author`.
    Author(String),
    /// `option`.
    Option {
        /// The name, with inner spaces preserved.
        name: String,
        /// The type and default.
        kind: OptionKind,
    },
    /// `uciok`: the end of the handshake.
    UciOk,
    /// `readyok`.
    ReadyOk,
    /// `copyprotection`.
    CopyProtection(Status),
    /// `registration`.
    Registration(Status),
    /// `bestmove`.
    BestMove(BestMove),
    /// `info`.
    Info(Box<Info>),
    /// Any other line, such as a banner.
    Unknown(String),
}

impl From<Info> for Reply {
    fn from(info: Info) -> Self {
        Self::Info(Box::new(info))
    }
}

impl Reply {
    /// Parses a line.
    pub fn parse(line: &str) -> Self {
        Self::parse_known(line).unwrap_or_else(|| Self::Unknown(trim(line).to_owned()))
    }

    fn parse_known(line: &str) -> Option<Self> {
        let (word, mut input) = split_word(line)?;
        Some(match word {
            "id" => match split_word(input)? {
                ("name", name) => Self::Name(trim(name).to_owned()),
                ("author", author) => Self::Author(trim(author).to_owned()),
                _ => return None,
            },
            "option" => {
                let name = parse_next(
                    &mut input,
                    delimited(keyword("name"), until(&["type"]), keyword("type")),
                )?;
                Self::Option {
                    name: name.to_owned(),
                    kind: OptionKind::parse(input),
                }
            }
            "uciok" => Self::UciOk,
            "readyok" => Self::ReadyOk,
            "copyprotection" => Self::CopyProtection(Status::parse(input)),
            "registration" => Self::Registration(Status::parse(input)),
            "bestmove" => Self::BestMove(BestMove::parse(input)),
            "info" => Info::parse(input).into(),
            _ => return None,
        })
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = &mut LineWriter(f);
        match self {
            Self::Name(name) => write!(line, "id name {name}"),
            Self::Author(author) => write!(line, "id author {author}"),
            Self::Option { name, kind } => {
                write!(line, "option name {name} type ")?;
                kind.write(line)
            }
            Self::UciOk => line.write_str("uciok"),
            Self::ReadyOk => line.write_str("readyok"),
            Self::CopyProtection(status) => write!(line, "copyprotection {}", status.as_str()),
            Self::Registration(status) => write!(line, "registration {}", status.as_str()),
            Self::BestMove(BestMove::Move { best, ponder }) => {
                write!(line, "bestmove {best}")?;
                line.field("ponder", ponder.as_ref())
            }
            Self::BestMove(BestMove::None) => line.write_str("bestmove (none)"),
            Self::BestMove(BestMove::Null) => line.write_str("bestmove 0000"),
            Self::BestMove(BestMove::Malformed(text)) => write!(line, "bestmove {text}"),
            Self::Info(info) => info.write(line),
            Self::Unknown(text) => line.write_str(text),
        }
    }
}
