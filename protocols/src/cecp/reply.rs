//! Replies from a CECP engine.

use std::fmt::{self, Write};

use nom::{
    Parser,
    bytes::complete::take_until,
    character::complete::char,
    combinator::{opt, rest},
    sequence::{delimited, preceded},
};

use super::{Feature, GameResult, Outcome, Status, Thinking, feature::parse_features};
use crate::{
    Move,
    text::{LineWriter, integer, keyword, parse_next, spaces, split_word, trim, word},
};

/// The recipient of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// `telluser`: the client's user, in a dialog.
    User,
    /// `tellusererror`: the client's user, in an error dialog.
    UserError,
    /// `tellopponent`.
    Opponent,
    /// `tellothers`: the observers on a server.
    Others,
    /// `tellall`.
    All,
    /// `tellics`: the server, as a command.
    Server,
    /// `tellicsnoalias`: the server, as a command without alias expansion.
    ServerNoAlias,
}

const AUDIENCES: [(Audience, &str); 7] = [
    (Audience::User, "telluser"),
    (Audience::UserError, "tellusererror"),
    (Audience::Opponent, "tellopponent"),
    (Audience::Others, "tellothers"),
    (Audience::All, "tellall"),
    (Audience::Server, "tellics"),
    (Audience::ServerNoAlias, "tellicsnoalias"),
];

/// A line from the engine.
///
/// ```
/// use diglot_protocols::cecp::{Control, Feature, Reply};
///
/// let features = vec![Feature::Number("ping".into(), 1), Feature::Option("OwnBook".into(), Control::Check(false))];
/// assert_eq!(Reply::parse(r#"feature ping=1 option="OwnBook -check 0""#), Reply::Features(features));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    /// `feature`.
    Features(Vec<Feature>),
    /// `move`, or the old form `1. ... e7e5`. The move may be in SAN.
    Move(Move),
    /// `Illegal move`, or GNU Chess's `Invalid move`.
    IllegalMove {
        /// The rejected move.
        text: String,
        /// The reason, if given.
        reason: Option<String>,
    },
    /// `Error`.
    Error {
        /// The error type, such as `unknown command`.
        kind: String,
        /// The rejected command.
        command: String,
    },
    /// The claim that the game is over.
    Result(Outcome),
    /// `resign`.
    Resign,
    /// `offer draw`: an offer, or the acceptance of one.
    OfferDraw,
    /// `pong`.
    Pong(i64),
    /// `Hint:`.
    Hint(Move),
    /// Thinking output.
    Thinking(Thinking),
    /// `stat01:`.
    Status(Status),
    /// `telluser` and the other `tell` commands.
    Tell(Audience, String),
    /// `askuser`.
    AskUser {
        /// The tag that the response will start with.
        tag: String,
        /// The question.
        message: String,
    },
    /// An indented line of the response to `bk`.
    BookLine(String),
    /// An empty line, which ends the response to `bk`.
    Blank,
    /// A line that starts with `#`.
    Comment(String),
    /// Any other line.
    Unknown(String),
}

/// Parses `(cause): subject`, where the cause is optional.
fn parse_error_line(mut input: &str) -> Option<(Option<String>, String)> {
    let cause = opt(preceded(
        spaces,
        delimited(char('('), take_until("):"), char(')')),
    ));
    let (cause, subject) = parse_next(&mut input, (cause, preceded((spaces, char(':')), rest)))?;
    Some((cause.map(str::to_owned), trim(subject).to_owned()))
}

impl Reply {
    /// Parses a line.
    pub fn parse(line: &str) -> Self {
        Self::parse_known(line).unwrap_or_else(|| match trim(line) {
            "" => Self::Blank,
            text if line.starts_with([' ', '\t']) => Self::BookLine(text.to_owned()),
            text => Self::Unknown(text.to_owned()),
        })
    }

    fn parse_known(line: &str) -> Option<Self> {
        let (first, mut input) = split_word(line)?;
        if let Some(comment) = trim(line).strip_prefix('#') {
            return Some(Self::Comment(trim(comment).to_owned()));
        } else if let Some(&(audience, _)) = AUDIENCES.iter().find(|(_, word)| *word == first) {
            return Some(Self::Tell(audience, trim(input).to_owned()));
        }
        let input = &mut input;
        match first {
            "feature" => Some(Self::Features(parse_features(input))),
            "move" => parse_next(input, word).map(Move::new).map(Self::Move),
            "Illegal" | "Invalid" => parse_error_line(trim(input).strip_prefix("move")?)
                .map(|(reason, text)| Self::IllegalMove { text, reason }),
            "Error" | "Error:" => {
                let (kind, command) = parse_error_line(trim(line).strip_prefix("Error")?)?;
                Some(Self::Error {
                    kind: kind.unwrap_or_default(),
                    command,
                })
            }
            "resign" => Some(Self::Resign),
            "offer" => parse_next(input, keyword("draw")).map(|_| Self::OfferDraw),
            "pong" => parse_next(input, integer).map(Self::Pong),
            "Hint:" => parse_next(input, word).map(Move::new).map(Self::Hint),
            "stat01:" => Status::parse(input).map(Self::Status),
            "askuser" => split_word(input).map(|(tag, message)| Self::AskUser {
                tag: tag.into(),
                message: trim(message).into(),
            }),
            _ => {
                let old_move = preceded((integer::<u32>, keyword("...")), word).map(Move::new);
                let claim = || {
                    Outcome::parse(line).filter(|outcome| outcome.result != GameResult::Unfinished)
                };
                parse_next(&mut { line }, old_move)
                    .map(Self::Move)
                    .or_else(|| claim().map(Self::Result))
                    .or_else(|| Thinking::parse(line).map(Self::Thinking))
            }
        }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = &mut LineWriter(f);
        match self {
            Self::Features(features) => {
                line.write_str("feature")?;
                features.iter().try_for_each(|feature| feature.write(line))
            }
            Self::Move(mv) => write!(line, "move {mv}"),
            Self::IllegalMove {
                text,
                reason: Some(reason),
            } => write!(line, "Illegal move ({reason}): {text}"),
            Self::IllegalMove { text, reason: None } => write!(line, "Illegal move: {text}"),
            Self::Error { kind, command } => write!(line, "Error ({kind}): {command}"),
            Self::Result(outcome) => outcome.write(line),
            Self::Resign => line.write_str("resign"),
            Self::OfferDraw => line.write_str("offer draw"),
            Self::Pong(number) => write!(line, "pong {number}"),
            Self::Hint(mv) => write!(line, "Hint: {mv}"),
            Self::Thinking(thinking) => thinking.write(line),
            Self::Status(status) => status.write(line),
            Self::Tell(audience, text) => {
                write!(line, "{} {text}", AUDIENCES[*audience as usize].1)
            }
            Self::AskUser { tag, message } => write!(line, "askuser {tag} {message}"),
            Self::BookLine(text) => write!(line, " {text}"),
            Self::Blank => Ok(()),
            Self::Comment(text) => write!(line, "# {text}"),
            Self::Unknown(text) => line.write_str(text),
        }
    }
}
