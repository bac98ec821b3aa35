//! The token parsers and the line writer that both protocols use.

use std::{
    fmt::{self, Display, Write},
    time::Duration,
};

use nom::{
    IResult, Parser,
    bytes::complete::{take_till1, take_while},
    character::complete::{char, digit0, digit1, one_of},
    combinator::{all_consuming, opt},
    error::Error,
    sequence::preceded,
};

use crate::Move;

pub type Parsed<'a, T> = IResult<&'a str, T>;

/// Control characters and byte-order marks also separate words.
pub fn is_space(character: char) -> bool {
    character.is_whitespace() || character.is_control() || character == '\u{feff}'
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub fn spaces(input: &str) -> Parsed<'_, &str> {
    take_while(is_space).parse(input)
}

pub fn word(input: &str) -> Parsed<'_, &str> {
    preceded(spaces, take_till1(is_space)).parse(input)
}

/// Splits off the first word.
pub fn split_word(input: &str) -> Option<(&str, &str)> {
    word(input).ok().map(|(rest, word)| (word, rest))
}

pub fn words(input: &str) -> impl Iterator<Item = &str> {
    input.split(is_space).filter(|word| !word.is_empty())
}

pub fn keyword<'a>(
    wanted: &'static str,
) -> impl Parser<&'a str, Output = &'a str, Error = Error<&'a str>> {
    nom::combinator::verify(word, move |word: &str| word == wanted)
}

/// Parses the text before the first of the words `stops`, preserving inner spaces.
pub fn until<'a>(stops: &'static [&'static str]) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    move |input| {
        let mut rest = input;
        while let Some((_, after)) = split_word(rest).filter(|(word, _)| !stops.contains(word)) {
            rest = after;
        }
        Ok((rest, trim(&input[..input.len() - rest.len()])))
    }
}

/// Runs `parser`, and advances `input` if it succeeds.
pub fn parse_next<'a, T>(
    input: &mut &'a str,
    mut parser: impl Parser<&'a str, Output = T, Error = Error<&'a str>>,
) -> Option<T> {
    let (rest, value) = parser.parse(input).ok()?;
    *input = rest;
    Some(value)
}

pub trait Integer {
    fn saturate(value: i128) -> Self;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            fn saturate(value: i128) -> Self {
                value.clamp(Self::MIN.into(), Self::MAX.into()) as Self
            }
        }
    )*};
}
integers!(i32, i64, u32, u64);

/// Parses a decimal number, in billionths.
fn billionths(input: &str) -> Parsed<'_, i128> {
    let fold = |value: i128, digit: u8| {
        value
            .saturating_mul(10)
            .saturating_add((digit - b'0').into())
    };
    let parts = (opt(one_of("+-")), digit1, opt(preceded(char('.'), digit0)));
    let mut number = parts.map(|(sign, whole, fraction): (_, &str, Option<&str>)| {
        let fraction = fraction.unwrap_or("").bytes().chain([b'0'; 9]).take(9);
        whole.bytes().chain(fraction).fold(0, fold) * if sign == Some('-') { -1 } else { 1 }
    });
    number.parse(input)
}

/// Parses a number without leading spaces. A fractional part is truncated.
pub fn digits<T: Integer>(input: &str) -> Parsed<'_, T> {
    billionths
        .map(|value| T::saturate(value / 1_000_000_000))
        .parse(input)
}

/// Parses a word that is a number.
pub fn integer<T: Integer>(input: &str) -> Parsed<'_, T> {
    word.and_then(all_consuming(digits)).parse(input)
}

/// Parses seconds without leading spaces. Negative values become zero.
pub fn seconds(input: &str) -> Parsed<'_, Duration> {
    let duration = |nanos: i128| {
        Duration::new(
            u64::saturate(nanos / 1_000_000_000),
            (nanos.max(0) % 1_000_000_000) as u32,
        )
    };
    billionths.map(duration).parse(input)
}

pub fn well_formed_move(input: &str) -> Parsed<'_, Move> {
    word.map_opt(|word| Some(Move::new(word)).filter(Move::is_well_formed))
        .parse(input)
}

/// A writer that replaces control characters, so that no content can end the line.
pub struct LineWriter<'a, 'b>(pub &'a mut fmt::Formatter<'b>);

impl Write for LineWriter<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let breaks_line = |character: char| {
            character.is_control() || matches!(character, '\u{2028}' | '\u{2029}')
        };
        for (index, part) in text.split(breaks_line).enumerate() {
            write!(self.0, "{}{part}", if index > 0 { " " } else { "" })?;
        }
        Ok(())
    }
}

impl LineWriter<'_, '_> {
    /// Appends ` name value` if there is a value.
    pub fn field(&mut self, name: &str, value: Option<impl Display>) -> fmt::Result {
        value.map_or(Ok(()), |value| write!(self, " {name} {value}"))
    }

    /// Appends ` name` if the flag is set.
    pub fn flag(&mut self, name: &str, is_set: bool) -> fmt::Result {
        if is_set {
            write!(self, " {name}")
        } else {
            Ok(())
        }
    }

    /// Appends ` name` and the moves, unless there are none.
    pub fn moves(&mut self, name: &str, moves: &[Move]) -> fmt::Result {
        self.flag(name, !moves.is_empty())?;
        moves.iter().try_for_each(|mv| write!(self, " {mv}"))
    }
}
