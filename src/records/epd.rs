//! Parsing and formatting of EPD test positions.

use std::{fmt, io, str::FromStr};

use super::{LineReader, ParseError, lines::LINE_TOO_LONG, sanitize_text};
use crate::chess::{Move, Position, Rules, Setup};

/// A position with its solution criteria.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The `id` operand, or the line number if there is none.
    pub name: String,
    pub position: Position,
    /// `bm`: the best move must be one of these.
    pub best_moves: Vec<Move>,
    /// `am`: the best move must not be one of these.
    pub avoid_moves: Vec<Move>,
    /// `dm N` or `bm #N`: the moves until mate, negative if the side to move is mated.
    pub mate: Option<i32>,
}

/// The known opcodes. They never occur as operands, so a missing semicolon between operations can be tolerated.
const OPCODES: [&str; 9] = [
    "bm", "am", "dm", "id", "hmvc", "fmvn", "variant", "ce", "c0",
];
const QUOTES: [char; 3] = ['"', '“', '”'];

impl Problem {
    pub fn has_solution(&self) -> bool {
        !self.best_moves.is_empty() || !self.avoid_moves.is_empty() || self.mate.is_some()
    }
}

/// Formats one line that [`read`] parses.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = &self.position;
        let fen = position.fen();
        write!(f, "{}", fen.rsplitn(3, ' ').last().unwrap_or_default())?;
        for (code, moves) in [("bm", &self.best_moves), ("am", &self.avoid_moves)]
            .into_iter()
            .filter(|(_, moves)| !moves.is_empty())
        {
            write!(
                f,
                " {code} {};",
                moves
                    .iter()
                    .map(|&mv| position.san(mv))
                    .collect::<Vec<_>>()
                    .join(" ")
            )?;
        }
        self.mate
            .map_or(Ok(()), |moves| write!(f, " dm {moves};"))?;
        write!(
            f,
            " hmvc {}; fmvn {};",
            position.halfmove_clock(),
            position.fullmove()
        )?;
        if position.rules() != Rules::default() {
            write!(f, " variant {};", position.rules())?;
        }
        write!(f, " id {};", quote_string(&self.name))
    }
}

/// Quotes a string operand. EPD has no escape sequence, so quotes inside `text` become apostrophes.
pub fn quote_string(text: &str) -> String {
    format!("\"{}\"", sanitize_text(text).replace(QUOTES, "'"))
}

/// Splits `text` at the characters outside quotes for which `is_separator` returns true.
fn split_unquoted(text: &str, is_separator: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let parts = text.split(move |character| {
        is_quoted ^= QUOTES.contains(&character);
        is_separator(character) && !is_quoted
    });
    parts.filter(|part| !part.is_empty())
}

/// Splits `text` into operations, each an opcode followed by its operands.
fn parse_operations(text: &str) -> Vec<Vec<&str>> {
    let mut operations = Vec::new();
    for part in split_unquoted(text, |character| character == ';') {
        let words: Vec<&str> = split_unquoted(part, |character| {
            character.is_whitespace() || character == ','
        })
        .collect();
        let is_free_text = words
            .first()
            .is_some_and(|&code| code == "id" || code == "c0" || !OPCODES.contains(&code));
        let continues = |before: &&str, word: &&str| {
            !OPCODES.contains(word) || (is_free_text && !before.ends_with(QUOTES))
        };
        operations.extend(words.chunk_by(continues).map(<[&str]>::to_vec));
    }
    operations
}

fn parse_number<T: FromStr>(operation: &[&str]) -> Result<T, String> {
    let text = operation[1..].concat();
    text.trim_start_matches('#').parse().map_err(|_| {
        format!(
            "{} needs a number, not {:?}",
            operation[0],
            format!("{text:.40}")
        )
    })
}

fn read_position(
    fen: &str,
    operations: &[Vec<&str>],
    mut rules: Rules,
) -> Result<Position, String> {
    let mut setup = Setup::from_fen(fen).map_err(|error| error.to_string())?;
    for operation in operations {
        match operation[0] {
            "hmvc" => setup.halfmove_clock = parse_number(operation)?,
            "fmvn" => setup.fullmove = parse_number(operation)?,
            "variant" => {
                rules = Rules::from_name(&operation[1..].concat())
                    .ok_or(format!("the variants are {}", Rules::list_names()))?;
            }
            _ => {}
        }
    }
    setup.validate(rules).map_err(|error| error.to_string())
}

fn read_moves(position: &Position, operands: &[&str]) -> Result<Vec<Move>, String> {
    let is_mark =
        |word: &str| word == "e.p." || word.chars().all(|character| "+#!?".contains(character));
    let words = operands.iter().filter(|word| !is_mark(word));
    words
        .map(|word| {
            position
                .parse_move(word)
                .map_err(|error| format!("{word:.40}: {error}"))
        })
        .collect()
}

fn parse_record(text: &str, line: u64, rules: Rules) -> Result<Problem, String> {
    let head = text.split(';').next().unwrap_or_default();
    let is_counter = |word: &str| {
        word.bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'+')
    };
    let fields = head
        .split_whitespace()
        .enumerate()
        .take_while(|&(index, word)| index < 4 || is_counter(word));
    let rest = fields.fold(text, |rest, (_, word)| &rest.trim_start()[word.len()..]);
    let operations = parse_operations(rest);
    let position = read_position(&text[..text.len() - rest.len()], &operations, rules)?;

    let mut problem = Problem {
        name: format!("line {line}"),
        position,
        best_moves: Vec::new(),
        avoid_moves: Vec::new(),
        mate: None,
    };
    for operation in &operations {
        match &operation[..] {
            ["bm", first, ..] if first.starts_with('#') => {
                problem.mate = Some(parse_number(operation)?)
            }
            ["dm", ..] => problem.mate = Some(parse_number(operation)?),
            ["bm", moves @ ..] => problem.best_moves = read_moves(&problem.position, moves)?,
            ["am", moves @ ..] => problem.avoid_moves = read_moves(&problem.position, moves)?,
            ["id", name @ ..] => problem.name = sanitize_text(name.join(" ").trim_matches(QUOTES)),
            _ => {}
        }
    }
    Ok(problem)
}

/// Whether a line looks like an EPD record rather than a comment or prose.
pub(super) fn is_position(text: &str) -> bool {
    let first = text.split_whitespace().next().unwrap_or_default();
    let has_board = first.matches('/').count() >= 4 && !first.contains(':');
    let has_goal = [" bm ", " am ", " dm "]
        .iter()
        .any(|code| text.contains(code))
        && text.contains(';');
    !first.starts_with(['#', ';', '%', '/', '[', '{']) && (has_board || has_goal)
}

/// Reads the next record. Returns `None` at EOF.
pub fn read(
    lines: &mut LineReader,
    rules: Rules,
) -> io::Result<Option<Result<Problem, ParseError>>> {
    while let Some(line) = lines.read()? {
        if line.is_overlong || is_position(&line.text) {
            let problem = if line.is_overlong {
                Err(LINE_TOO_LONG.to_owned())
            } else {
                parse_record(&line.text, lines.line_number, rules)
            };
            return Ok(Some(
                problem.map_err(|reason| ParseError::new(lines.line_number, &reason)),
            ));
        }
    }
    Ok(None)
}
