//! The end of a game, as either side announces it.

use std::fmt::{self, Write};

use crate::text::{LineWriter, trim};

/// The result of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameResult {
    /// `1-0`.
    WhiteWins,
    /// `0-1`.
    BlackWins,
    /// `1/2-1/2`.
    Draw,
    /// `*`.
    Unfinished,
}

const RESULTS: [(GameResult, &str); 4] = [
    (GameResult::WhiteWins, "1-0"),
    (GameResult::BlackWins, "0-1"),
    (GameResult::Draw, "1/2-1/2"),
    (GameResult::Unfinished, "*"),
];

/// A result and its reason, such as `1-0 {White mates}`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The result.
    pub result: GameResult,
    /// The reason, without its braces. Braces inside it are dropped when formatting.
    pub reason: Option<String>,
}

impl Outcome {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (result, reason) = text
            .split_once('{')
            .map_or((text, None), |(result, reason)| (result, Some(reason)));
        let &(result, _) = RESULTS
            .iter()
            .find(|(_, written)| *written == trim(result))?;
        Some(Self {
            result,
            reason: reason.map(|reason| trim(trim(reason).trim_end_matches('}')).to_owned()),
        })
    }

    pub(super) fn write(&self, line: &mut LineWriter) -> fmt::Result {
        line.write_str(RESULTS[self.result as usize].1)?;
        self.reason
            .iter()
            .try_for_each(|reason| write!(line, " {{{}}}", reason.replace(['{', '}'], "")))
    }
}
