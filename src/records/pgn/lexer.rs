//! The PGN lexer.

use std::io;

use crate::{
    chess::{Color, GameResult},
    records::{
        LineReader,
        lines::{LINE_TOO_LONG, Line},
    },
};

/// The maximum comment length, in bytes.
const MAX_COMMENT_BYTES: usize = 1 << 20;
const COMMENT_TOO_LONG: &str = "a comment is longer than 1 MiB";
/// The maximum tag length, in bytes. It also bounds the scan for the closing bracket.
const MAX_TAG_BYTES: usize = 1 << 14;
pub const COMMENT_NOT_CLOSED: &str = "a comment is not closed";
/// The NAG that requests a diagram in print.
pub const DIAGRAM_GLYPH: u8 = 201;
const QUOTES: [char; 3] = ['"', '“', '”'];

/// Annotation symbols and their numeric annotation glyphs (NAGs).
const SYMBOLS: &[(&str, u8)] = &[
    ("!", 1),
    ("?", 2),
    ("!!", 3),
    ("??", 4),
    ("!?", 5),
    ("?!", 6),
    ("=", 10),
    ("∞", 13),
    ("+=", 14),
    ("+/=", 14),
    ("=+", 15),
    ("=/+", 15),
    ("+/-", 16),
    ("±", 16),
    ("-/+", 17),
    ("∓", 17),
    ("+-", 18),
    ("-+", 19),
    ("N", 146),
    ("TN", 146),
    ("‼", 3),
    ("⁇", 4),
    ("⁉", 5),
    ("⁈", 6),
    ("□", 7),
    ("~", 13),
    ("⩲", 14),
    ("⩱", 15),
    ("+--", 20),
    ("--+", 21),
    ("⨀", 22),
    ("○", 26),
    ("⟳", 32),
    ("↑", 36),
    ("→", 40),
    ("=/∞", 44),
    ("=∞", 44),
    ("⯹", 44),
    ("⇆", 132),
    ("⊕", 138),
    ("∆", 140),
    ("Δ", 140),
    ("⌓", 142),
    ("RR", 145),
    ("D", DIAGRAM_GLYPH),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Tag(String, String),
    Comment(String),
    Glyph(u8),
    Open,
    Close,
    Result(Option<GameResult>),
    /// The number before a move of White. Black's numbers, which have an ellipsis, are skipped.
    MoveNumber(u32),
    /// A move or unrecognised text.
    Word(String),
    Malformed(&'static str),
    /// A token that exceeds a limit, and whether it is a tag. Unlike [`Token::Malformed`], it is never skipped as
    /// prose.
    LimitExceeded(&'static str, bool),
}

/// What separates a token from the previous one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Separator {
    SameLine,
    LineBreak,
    BlankLine,
}

pub struct Lexeme {
    pub token: Token,
    pub separator: Separator,
    pub line_number: u64,
}

pub fn parse_result(text: &str) -> Option<Option<GameResult>> {
    match text {
        "1-0" | "1:0" | "+:-" => Some(Some(GameResult::Win(Color::White))),
        "0-1" | "0:1" | "-:+" => Some(Some(GameResult::Win(Color::Black))),
        "1/2-1/2" | "½-½" | "1/2" | "½:½" | "0.5-0.5" | "=-=" => Some(Some(GameResult::Draw)),
        "*" | "-:-" => Some(None),
        _ => None,
    }
}

/// The conventional symbol of a NAG, if it has one.
pub fn get_glyph_symbol(glyph: u8) -> Option<&'static str> {
    SYMBOLS
        .iter()
        .find(|&&(_, known)| known == glyph)
        .map(|&(sign, _)| sign)
}

fn parse_glyph_symbol(sign: &str) -> Option<u8> {
    SYMBOLS
        .iter()
        .find(|(known, _)| *known == sign)
        .map(|&(_, glyph)| glyph)
}

/// Splits the annotation symbols off a move. Letters are not split off, because they are promotions, and `+-` is not a
/// check suffix.
fn split_symbols(mut word: &str) -> (&str, Vec<u8>) {
    let mut glyphs = Vec::new();
    loop {
        let marks = SYMBOLS.iter().filter(|(sign, _)| {
            !sign.starts_with(|character: char| character.is_ascii_alphabetic())
        });
        let pending_glyphs =
            marks.filter_map(|&(sign, glyph)| Some((word.strip_suffix(sign)?, glyph)));
        match pending_glyphs
            .min_by_key(|(bare, _)| bare.len())
            .filter(|(bare, _)| !bare.is_empty() && glyphs.len() < 8)
        {
            Some((bare, glyph)) => {
                word = bare;
                glyphs.push(glyph);
            }
            None => return (word, glyphs),
        }
    }
}

/// Whether `word` looks like a move, valid or mistyped: short, with a lower-case letter followed by a digit.
pub fn looks_like_move(word: &str) -> bool {
    let has_square = word
        .as_bytes()
        .array_windows()
        .any(|[file, rank]| file.is_ascii_lowercase() && rank.is_ascii_digit());
    has_square
        && word.chars().count() <= 7
        && word
            .chars()
            .take_while(|character| !character.is_ascii_digit())
            .count()
            <= 4
}

/// Whether `line` is numbered movetext rather than a numbered heading.
pub fn starts_movetext(line: &str) -> bool {
    let Some((number, rest)) = line.trim_start().split_once('.') else {
        return false;
    };
    number.parse::<u16>().is_ok()
        && rest
            .split([' ', '\t', '.'])
            .filter(|word| !word.is_empty())
            .take(4)
            .any(looks_like_move)
}

/// Whether `line` starts with a tag pair. The upper-case initial rules out sections such as `[remote "origin"]`.
pub fn starts_with_tag(line: &str) -> bool {
    matches!(parse_tag(line), Some((Token::Tag(name, _), _)) if name.starts_with(char::is_uppercase))
}

fn may_start_game(line: &str) -> bool {
    starts_with_tag(line)
        || (line.starts_with("1.") && !line.starts_with("1..") && starts_movetext(line))
}

/// Replaces typographic dashes, multiplication signs and figurines by ASCII.
fn normalize_typography(word: &str) -> String {
    let character = |character: char| match character {
        '–' | '—' | '‑' | '−' => Some('-'),
        '×' => Some('x'),
        '♔'..='♟' => "KQRBN".chars().nth((character as usize - '♔' as usize) % 6),
        _ => Some(character),
    };
    word.chars().filter_map(character).collect()
}

/// Parses a tag pair, and returns it with its length in bytes. Unescaped quotes in the value are accepted.
fn parse_tag(text: &str) -> Option<(Token, usize)> {
    let text = &text[..text.floor_char_boundary(MAX_TAG_BYTES)];
    let inner = text.strip_prefix('[')?.trim_start();
    let (name, rest) =
        inner.split_at(inner.find(|character: char| {
            !character.is_ascii_alphanumeric() && !"_-".contains(character)
        })?);
    let mut characters = rest
        .trim_start()
        .strip_prefix(QUOTES)
        .filter(|_| !name.is_empty())?
        .chars();
    let mut value = String::new();
    loop {
        let character = characters.next()?;
        let after = characters.as_str();
        if let Some(rest) = after
            .trim_start()
            .strip_prefix(']')
            .filter(|_| QUOTES.contains(&character))
        {
            return Some((Token::Tag(name.to_owned(), value), text.len() - rest.len()));
        }
        // In a path that ends in a backslash, `\"]` closes the tag.
        let escapes =
            character == '\\' && after.starts_with(['\\', '"']) && after.trim_end() != "\"]";
        value.push(if escapes {
            characters.next()?
        } else {
            character
        });
    }
}

pub struct Lexer {
    pub lines: LineReader,
    line: String,
    /// The byte offset of the next token in `line`.
    column: usize,
    /// The pending NAGs of the last move, in reverse order.
    pending_glyphs: Vec<u8>,
    /// Whether `line` exceeds the length limit and the error has not been emitted yet.
    is_overlong: bool,
}

impl Lexer {
    pub fn new(lines: LineReader) -> Self {
        Self {
            lines,
            line: String::new(),
            column: 0,
            pending_glyphs: Vec::new(),
            is_overlong: false,
        }
    }

    pub fn skip_line(&mut self) {
        self.column = self.line.len();
        self.pending_glyphs.clear();
    }

    pub fn is_on_numbered_moves(&self) -> bool {
        starts_movetext(&self.line)
    }

    /// Whether the line starts with unnumbered moves.
    pub fn is_on_bare_moves(&self) -> bool {
        self.line
            .split_whitespace()
            .take(3)
            .filter(|word| looks_like_move(word))
            .count()
            >= 3
    }

    fn read_next_line(&mut self) -> io::Result<bool> {
        let line = self.lines.read()?;
        let exists = line.is_some();
        let line = line.unwrap_or_default();
        self.line = line.text;
        self.is_overlong = line.is_overlong;
        self.column = 0;
        Ok(exists)
    }

    pub fn next(&mut self) -> io::Result<Option<Lexeme>> {
        let mut separator = Separator::SameLine;
        let token = self.lex_token(&mut separator)?;
        Ok(token.map(|token| Lexeme {
            token,
            separator,
            line_number: self.lines.line_number,
        }))
    }

    fn lex_token(&mut self, separator: &mut Separator) -> io::Result<Option<Token>> {
        if let Some(glyph) = self.pending_glyphs.pop() {
            return Ok(Some(Token::Glyph(glyph)));
        }
        loop {
            if std::mem::take(&mut self.is_overlong) {
                self.skip_line();
                return Ok(Some(Token::LimitExceeded(
                    LINE_TOO_LONG,
                    self.line.starts_with('['),
                )));
            }
            let rest = self.line[self.column..].trim_start_matches(|character: char| {
                character.is_whitespace() || character.is_control() || ".…,".contains(character)
            });
            self.column = self.line.len() - rest.len();
            let (token, length) = match rest.chars().next() {
                None if !self.read_next_line()? => return Ok(None),
                None => {
                    let is_blank = self.line.trim().is_empty();
                    *separator = if is_blank {
                        Separator::BlankLine
                    } else {
                        Separator::LineBreak.max(*separator)
                    };
                    continue;
                }
                Some('%') if self.column == 0 => (None, self.line.len()),
                Some('{') => return self.lex_comment().map(Some),
                Some(first) => self.lex_inline_token(first),
            };
            self.column += length;
            if token.is_some() {
                return Ok(token);
            }
        }
    }

    /// Lexes a single-line token and returns its length. Tokens without meaning yield `None`.
    fn lex_inline_token(&mut self, first: char) -> (Option<Token>, usize) {
        let rest = &self.line[self.column..];
        match first {
            '(' => return (Some(Token::Open), 1),
            ')' => return (Some(Token::Close), 1),
            ';' if rest.len() > MAX_COMMENT_BYTES => {
                return (
                    Some(Token::LimitExceeded(COMMENT_TOO_LONG, false)),
                    rest.len(),
                );
            }
            ';' => return (Some(Token::Comment(rest[1..].to_owned())), rest.len()),
            '[' if rest.starts_with("[#]") => return (Some(Token::Glyph(DIAGRAM_GLYPH)), 3),
            '[' => {
                let is_long = rest.len() > MAX_TAG_BYTES && rest.trim_end().ends_with(']');
                let error = if is_long {
                    Token::LimitExceeded("a tag is longer than 16 KiB", true)
                } else {
                    Token::Malformed("a tag is malformed")
                };
                let (token, length) = parse_tag(rest).unwrap_or((error, rest.len()));
                return (Some(token), length);
            }
            _ if rest.starts_with("e.p") => return (None, 3),
            _ => {}
        }
        let ends_word = |&(_, character): &(usize, char)| {
            character.is_whitespace() || character.is_control() || "(){[;$.…,".contains(character)
        };
        let length = rest
            .char_indices()
            .skip(1)
            .find(ends_word)
            .map_or(rest.len(), |(index, _)| index);
        let length = if rest[..length].ends_with('e') && rest[length..].starts_with(".p") {
            length - 1
        } else {
            length
        };
        let word = normalize_typography(&rest[..length]);
        let token = if let Some(number) = word.strip_prefix('$') {
            Some(number.parse().map_or(
                Token::Malformed("a glyph is not a number up to 255"),
                Token::Glyph,
            ))
        } else if ["ep", "+", "++", "#"].contains(&&*word) {
            None
        } else if word != "0000" && word.bytes().all(|byte| byte.is_ascii_digit()) {
            let dots = rest[length..]
                .chars()
                .take(8)
                .take_while(|&character| " .…".contains(character));
            let is_white = dots
                .filter(|&character| character != ' ')
                .map(char::len_utf8)
                .sum::<usize>()
                <= 1;
            word.parse()
                .ok()
                .filter(|_| is_white)
                .map(Token::MoveNumber)
        } else {
            parse_result(&word)
                .map(Token::Result)
                .or(parse_glyph_symbol(&word).map(Token::Glyph))
                .or_else(|| {
                    let (bare, glyphs) = split_symbols(&word);
                    self.pending_glyphs = glyphs;
                    let capture = bare
                        .trim_end_matches(['+', '#'])
                        .strip_suffix("ep")
                        .filter(|capture| looks_like_move(capture));
                    Some(Token::Word(capture.unwrap_or(bare).to_owned()))
                })
        };
        (token, length)
    }

    /// Lexes a brace comment. It is unclosed if a line that may start a game is followed by `{` or EOF before any `}`.
    /// Lexing then resumes at that line, so that the next game is preserved.
    fn lex_comment(&mut self) -> io::Result<Token> {
        let mut text = String::new();
        let mut next_game_lines = Vec::new();
        self.column += 1;
        loop {
            let rest = &self.line[self.column..];
            let end = rest.find(|character| {
                character == '}' || (character == '{' && !next_game_lines.is_empty())
            });
            if text.len() <= MAX_COMMENT_BYTES {
                text.extend([&rest[..end.unwrap_or(rest.len())], " "]);
            }
            let is_too_long = text.len() > MAX_COMMENT_BYTES;
            if let Some(end) = end
                && rest[end..].starts_with('}')
            {
                self.column += end + 1;
                return Ok(if is_too_long {
                    Token::LimitExceeded(COMMENT_TOO_LONG, false)
                } else {
                    Token::Comment(text)
                });
            } else if end.is_some()
                || self.is_overlong
                || (is_too_long && !next_game_lines.is_empty())
                || !self.read_next_line()?
            {
                break;
            } else if !next_game_lines.is_empty() || may_start_game(&self.line) {
                next_game_lines.push(Line {
                    text: self.line.clone(),
                    is_overlong: self.is_overlong,
                });
            }
        }
        if !next_game_lines.is_empty() {
            self.lines.unread(next_game_lines);
            self.is_overlong = false;
            self.skip_line();
        }
        Ok(Token::Malformed(COMMENT_NOT_CLOSED))
    }
}
