//! The features and options that a CECP engine declares.

use std::fmt::{self, Write};

use nom::{
    Parser,
    branch::alt,
    bytes::complete::{take_till, take_till1},
    character::complete::char,
    combinator::{all_consuming, opt},
    sequence::{delimited, preceded, separated_pair},
};

use crate::text::{
    LineWriter, Parsed, digits, integer, is_space, parse_next, spaces, split_word, trim, until,
    word,
};

/// The type of an option, with its current value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Control {
    /// `-button`: an action.
    Button,
    /// `-save`: an action before which the client sends all changed options.
    Save,
    /// `-reset`: an action after which the engine redeclares its options.
    Reset,
    /// `-check`: on or off.
    Check(bool),
    /// `-spin`: the value, the minimum and the maximum.
    Spin(i64, i64, i64),
    /// `-slider`: the value, the minimum and the maximum.
    Slider(i64, i64, i64),
    /// `-string`: any text.
    String(String),
    /// `-file`: the path of a file.
    File(String),
    /// `-path`: the path of a directory.
    Path(String),
    /// `-combo`: one of several strings.
    Combo {
        /// The allowed values.
        choices: Vec<String>,
        /// The index of the current value.
        current: usize,
    },
}

/// One `name=value` pair of a `feature` line. CECP has no escapes, so double quotes in strings are formatted as single
/// quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// An integer feature, usually 0 or 1, such as `ping=1`.
    Number(String, i64),
    /// A string feature, such as `myname="Diglot"`.
    Text(String, String),
    /// `option="…"`: the option's name and type. A malformed one is parsed as [`Feature::Text`].
    Option(String, Control),
}

const CONTROLS: &[&str] = &[
    "-button", "-save", "-reset", "-check", "-spin", "-slider", "-string", "-file", "-path",
    "-combo",
];

fn option(mut input: &str) -> Option<Feature> {
    let (name, kind) = parse_next(&mut input, (until(CONTROLS), word))?;
    let text = trim(input).to_owned();
    let mut range = |make: fn(i64, i64, i64) -> Control| {
        parse_next(&mut input, (integer, integer, integer))
            .map(|(value, min, max)| make(value, min, max))
    };
    let control = match kind {
        "-button" => Control::Button,
        "-save" => Control::Save,
        "-reset" => Control::Reset,
        "-check" => Control::Check(parse_next(&mut input, integer::<i64>)? != 0),
        "-spin" => range(Control::Spin)?,
        "-slider" => range(Control::Slider)?,
        "-string" => Control::String(text),
        "-file" => Control::File(text),
        "-path" => Control::Path(text),
        _ => Control::Combo {
            choices: text
                .split("///")
                .map(|choice| trim(choice).trim_start_matches('*').to_owned())
                .collect(),
            current: text
                .split("///")
                .position(|choice| trim(choice).starts_with('*'))
                .unwrap_or(0),
        },
    };
    Some(Feature::Option(name.to_owned(), control))
}

fn feature(input: &str) -> Parsed<'_, Feature> {
    let name = preceded(
        spaces,
        take_till1(|character| character == '=' || is_space(character)),
    );
    let quoted = delimited(
        char('"'),
        take_till(|character| character == '"'),
        opt(char('"')),
    )
    .map(|text| (text, true));
    let pair = separated_pair(
        name,
        char('='),
        alt((quoted, take_till1(is_space).map(|text| (text, false)))),
    );
    let mut feature = pair.map(|(name, (text, is_quoted)): (&str, (&str, bool))| {
        let number = parse_next(&mut { text }, all_consuming(digits)).filter(|_| !is_quoted);
        let typed = if name == "option" {
            option(text)
        } else {
            number.map(|number| Feature::Number(name.into(), number))
        };
        typed.unwrap_or_else(|| Feature::Text(name.into(), text.into()))
    });
    feature.parse(input)
}

pub(super) fn parse_features(mut input: &str) -> Vec<Feature> {
    let mut features = Vec::new();
    while let Some((_, after_word)) = split_word(input) {
        match parse_next(&mut input, feature) {
            Some(feature) => features.push(feature),
            None => input = after_word,
        }
    }
    features
}

impl Control {
    fn text(&self) -> String {
        match self {
            Self::Button => "-button".to_owned(),
            Self::Save => "-save".to_owned(),
            Self::Reset => "-reset".to_owned(),
            Self::Check(on) => format!("-check {}", u8::from(*on)),
            Self::Spin(value, min, max) => format!("-spin {value} {min} {max}"),
            Self::Slider(value, min, max) => format!("-slider {value} {min} {max}"),
            Self::String(text) => format!("-string {text}"),
            Self::File(path) => format!("-file {path}"),
            Self::Path(path) => format!("-path {path}"),
            Self::Combo { choices, current } => {
                let marked = |(index, choice)| {
                    format!("{}{choice}", if index == *current { "*" } else { "" })
                };
                format!(
                    "-combo {}",
                    choices
                        .iter()
                        .enumerate()
                        .map(marked)
                        .collect::<Vec<_>>()
                        .join(" /// ")
                )
            }
        }
    }
}

impl Feature {
    pub(super) fn write(&self, line: &mut LineWriter) -> fmt::Result {
        let (name, text) = match self {
            Self::Number(name, number) => return write!(line, " {name}={number}"),
            Self::Text(name, text) => (name.as_str(), text.clone()),
            Self::Option(name, control) => ("option", format!("{name} {}", control.text())),
        };
        write!(line, " {name}=\"{}\"", text.replace('"', "'"))
    }
}
