//! Tolerant readers and strict writers for PGN and EPD.

pub mod epd;
mod lines;
pub mod pgn;

pub use lines::{LineReader, decode};

/// Replaces control characters by spaces, so that untrusted text stays one line and cannot inject terminal escapes.
pub fn sanitize_text(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// An error in one game or position. Reading can continue with the next one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct ParseError {
    pub line: u64,
    pub reason: String,
}

impl ParseError {
    pub fn new(line: u64, reason: &str) -> Self {
        Self {
            line,
            reason: sanitize_text(reason),
        }
    }
}

/// Whether the input is EPD rather than PGN.
pub fn is_epd(lines: &mut LineReader) -> std::io::Result<bool> {
    let classify = |line: &str| {
        let is_game = line.trim_start().starts_with('[') || pgn::starts_movetext(line);
        if is_game {
            Some(false)
        } else {
            epd::is_position(line).then_some(true)
        }
    };
    Ok(lines.look_ahead(1000, classify)?.unwrap_or(false))
}

/// Whether the text file at `path` is empty or PGN. Text above the first game is accepted only in a `.pgn` file.
pub fn is_pgn_file(path: &std::path::Path) -> std::io::Result<bool> {
    let has_pgn_extension = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("pgn"));
    let classify = |line: &str| match line.trim() {
        line if pgn::starts_with_tag(line) || (has_pgn_extension && pgn::starts_movetext(line)) => {
            Some(true)
        }
        line if epd::is_position(line) || line.starts_with('<') => Some(false),
        line => (!line.is_empty() && !has_pgn_extension).then_some(false),
    };
    Ok(LineReader::new(crate::storage::open_file(path)?)?
        .look_ahead(1000, classify)?
        .unwrap_or(true))
}

#[cfg(test)]
mod tests;
