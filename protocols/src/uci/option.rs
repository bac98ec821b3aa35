//! The options that a UCI engine declares.

use std::fmt::{self, Write};

use nom::{Parser, combinator::rest, multi::many0, sequence::preceded};

use super::{read_string, write_string};
use crate::text::{LineWriter, integer, keyword, parse_next, split_word, trim, until, word};

/// The type of an option, with its default and range.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptionKind {
    /// On or off.
    Check {
        /// The default value.
        default: bool,
    },
    /// An integer.
    Spin {
        /// The default value.
        default: i64,
        /// The minimum.
        min: i64,
        /// The maximum.
        max: i64,
    },
    /// One of several strings.
    Combo {
        /// The default value.
        default: String,
        /// The allowed values.
        choices: Vec<String>,
    },
    /// An action without a value.
    Button,
    /// Any string.
    String {
        /// The default value.
        default: String,
    },
    /// An unknown or incomplete type: the text after the word `type`.
    Unknown(String),
}

impl OptionKind {
    pub(super) fn parse(text: &str) -> Self {
        Self::parse_known(text).unwrap_or_else(|| Self::Unknown(trim(text).to_owned()))
    }

    fn parse_known(text: &str) -> Option<Self> {
        let (kind, mut input) = split_word(text)?;
        if kind == "string" {
            let default =
                parse_next(&mut input, preceded(keyword("default"), rest)).unwrap_or_default();
            return Some(Self::String {
                default: read_string(trim(default)),
            });
        }
        let fields = parse_next(
            &mut input,
            many0((word, until(&["default", "min", "max", "var"]))),
        )?;
        let all = |name: &'static str| {
            fields
                .iter()
                .filter(move |field| field.0 == name)
                .map(|field| field.1)
        };
        let number = |name| {
            integer
                .parse(all(name).next()?)
                .ok()
                .map(|(_, number)| number)
        };
        Some(match kind {
            "check" => Self::Check {
                default: all("default").next()?.to_ascii_lowercase().parse().ok()?,
            },
            "spin" => Self::Spin {
                default: number("default")?,
                min: number("min")?,
                max: number("max")?,
            },
            "combo" => Self::Combo {
                default: all("default").next()?.to_owned(),
                choices: all("var").map(str::to_owned).collect(),
            },
            "button" => Self::Button,
            _ => return None,
        })
    }

    pub(super) fn write(&self, line: &mut LineWriter) -> fmt::Result {
        match self {
            Self::Check { default } => write!(line, "check default {default}"),
            Self::Spin { default, min, max } => {
                write!(line, "spin default {default} min {min} max {max}")
            }
            Self::Combo { default, choices } => {
                write!(line, "combo default {default}")?;
                choices
                    .iter()
                    .try_for_each(|choice| write!(line, " var {choice}"))
            }
            Self::Button => line.write_str("button"),
            Self::String { default } => write!(line, "string default {}", write_string(default)),
            Self::Unknown(text) => line.write_str(text),
        }
    }
}
