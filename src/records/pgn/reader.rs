//! The PGN parser, which streams one game at a time.

use std::{collections::VecDeque, io};

use super::{
    AnnotatedGame, CHESS960_TAG, Language, MoveAnnotations, VariationToken, find_tag,
    lexer::{self, COMMENT_NOT_CLOSED, Lexeme, Lexer, Separator, Token},
};
use crate::{
    chess::{Game, MoveError, Position, Rules},
    records::{LineReader, ParseError},
};

/// The result token of a double forfeit, which is also a common spelling of castling.
const DOUBLE_FORFEIT: &str = "0-0";
const MAX_NESTING: usize = 1000;
const MAX_TAGS: usize = 1000;
const MAX_TRAILING_COMMENTS: usize = 1000;
/// The tags that a game has only once, so that a repetition starts the next game.
const UNIQUE_TAGS: [&str; 8] = [
    "Event", "Site", "Date", "Round", "White", "Black", "Result", "FEN",
];
const MAX_TOKENS: usize = 2_000_000;

/// An open variation.
struct OpenVariation {
    /// The position before the variation's last move, where a nested variation starts.
    before: Option<Position>,
    position: Position,
}

/// A game whose movetext is being parsed.
struct GameBuilder {
    pgn_game: AnnotatedGame,
    open_variations: Vec<OpenVariation>,
    language: Language,
}

impl GameBuilder {
    fn new(
        tags: &[(String, String)],
        mut rules: Rules,
        language: Language,
    ) -> Result<Self, String> {
        if let Some(name) = find_tag(tags, "Variant").filter(|name| !["", "?"].contains(name)) {
            rules = Rules::from_name(name).ok_or_else(|| {
                format!("the variant {name:?} is not one of {}", Rules::list_names())
            })?;
        }
        rules.chess960 |= find_tag(tags, CHESS960_TAG) == Some("1");
        let start = find_tag(tags, "FEN")
            .filter(|fen| !fen.is_empty())
            .map(|fen| Position::from_fen(fen, rules));
        let start = start
            .unwrap_or(Ok(Position::initial(rules)))
            .map_err(|error| format!("bad FEN: {error}"))?;
        let result = find_tag(tags, "Result")
            .and_then(lexer::parse_result)
            .flatten();
        Ok(Self {
            pgn_game: AnnotatedGame {
                result,
                ..Game::from(start).into()
            },
            open_variations: Vec::new(),
            language,
        })
    }

    fn add_token(&mut self, token: Token) -> Result<(), String> {
        let is_mainline = self.open_variations.is_empty();
        match (token, self.pgn_game.annotations.last_mut()) {
            (Token::Word(word), _) => self
                .play(&self.language.translate(&word))
                .map_err(|error| self.describe_move_error(&word, error))?,
            (Token::Comment(text), annotations) => {
                let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
                match annotations {
                    _ if text.is_empty() => {}
                    None => self.pgn_game.leading_comments.push(text),
                    Some(annotations) if annotations.variation_tokens.is_empty() => {
                        annotations.comments.push(text)
                    }
                    Some(annotations) => annotations
                        .variation_tokens
                        .push(VariationToken::Comment(text)),
                }
            }
            (Token::Glyph(glyph), Some(annotations)) if is_mainline => {
                annotations.glyphs.push(glyph)
            }
            (Token::Glyph(glyph), Some(annotations)) => annotations
                .variation_tokens
                .push(VariationToken::Glyph(glyph)),
            (Token::Open, Some(annotations)) if self.open_variations.len() < MAX_NESTING => {
                let main = self
                    .pgn_game
                    .game
                    .history()
                    .last()
                    .map(|(before, _)| before);
                let before = self
                    .open_variations
                    .last()
                    .map_or(main, |variation| variation.before.as_ref());
                self.open_variations.push(OpenVariation {
                    before: None,
                    position: before.ok_or("a variation follows no move")?.clone(),
                });
                annotations.variation_tokens.push(VariationToken::Open);
            }
            (Token::Open, _) => {
                return Err("a variation follows no move, or is nested too deeply".to_owned());
            }
            (Token::Close, Some(annotations)) if self.open_variations.pop().is_some() => {
                annotations.variation_tokens.push(VariationToken::Close)
            }
            (Token::Close, _) => return Err("a bracket closes no variation".to_owned()),
            (Token::Result(result), _) if is_mainline && result.is_some() => {
                self.pgn_game.result = result
            }
            (Token::Malformed(reason) | Token::LimitExceeded(reason, _), _) => {
                return Err(reason.to_owned());
            }
            (Token::Glyph(_) | Token::Result(_) | Token::Tag(..) | Token::MoveNumber(_), _) => {}
        }
        Ok(())
    }

    fn describe_move_error(&self, word: &str, error: MoveError) -> String {
        let position = self
            .open_variations
            .last()
            .map_or(self.pgn_game.game.position(), |variation| {
                &variation.position
            });
        let languages =
            Language::find_accepting_codes(word, |text| position.parse_move(text).is_ok());
        let Some(first) = languages.first().filter(|_| error == MoveError::Syntax) else {
            return format!("{word:.40}: {error}");
        };
        let codes = languages.join(", ");
        format!(
            "{word:.40}: the piece letters are another language's ({codes}); name it, as in --language {first}"
        )
    }

    fn play(&mut self, word: &str) -> Result<(), MoveError> {
        let (Some(variation), Some(annotations)) = (
            self.open_variations.last_mut(),
            self.pgn_game.annotations.last_mut(),
        ) else {
            return self
                .pgn_game
                .game
                .play_text(word)
                .map(|_| self.pgn_game.annotations.push(MoveAnnotations::default()));
        };
        let mut step = Game::from(variation.position.clone());
        annotations.variation_tokens.push(VariationToken::Move(
            Box::new(variation.position.clone()),
            step.play_text(word)?,
        ));
        variation.before = Some(std::mem::replace(
            &mut variation.position,
            step.position().clone(),
        ));

        Ok(())
    }
}

pub struct Reader {
    lexer: Lexer,
    /// The rules of games without a `Variant` tag.
    rules: Rules,
    pub language: Language,
    lookahead: VecDeque<Lexeme>,
}

/// The parser's state for one game.
#[derive(Default)]
struct ParseState {
    tags: Vec<(String, String)>,
    builder: Option<GameBuilder>,
    error: Option<ParseError>,
    has_movetext: bool,
    token_count: usize,
    /// The index of the last tag that followed a blank line or was an `Event` tag.
    last_tag_block: usize,
    /// These three are also tracked after an error, to find the end of the game.
    nesting_depth: usize,
    mainline_word_count: usize,
    last_move_number: u32,
}

impl ParseState {
    /// If `lexeme` is a tag that repeats one of a game without movetext, the number of tags that belong to that game.
    fn find_tag_split(&mut self, lexeme: &Lexeme) -> Option<usize> {
        let Token::Tag(name, value) = &lexeme.token else {
            return None;
        };
        if lexeme.separator == Separator::BlankLine || name == "Event" {
            self.last_tag_block = self.tags.len();
        }
        UNIQUE_TAGS
            .iter()
            .find(|unique| unique.eq_ignore_ascii_case(name))?;
        let first = self
            .tags
            .iter()
            .position(|(known, _)| known.eq_ignore_ascii_case(name))?;
        if self.last_tag_block > first {
            Some(self.last_tag_block)
        } else {
            (self.tags[first].1 != *value).then_some(self.tags.len())
        }
    }

    /// Records a move number, and returns whether it starts the next game because the numbering restarts.
    fn handle_move_number(&mut self, number: u32, lexeme: &Lexeme) -> bool {
        if number == 1 && self.mainline_word_count > 0 {
            let has_restarted = self.last_move_number > 1
                || (self.nesting_depth == 0
                    && (self.mainline_word_count > 1 || self.error.is_some()));
            match lexeme.separator {
                Separator::BlankLine if has_restarted || self.nesting_depth == 0 => return true,
                Separator::LineBreak if has_restarted => return true,
                Separator::SameLine if has_restarted && self.nesting_depth == 0 => {
                    let reason = "move number 1 occurs twice; start a new game on a new line";
                    self.error
                        .get_or_insert(ParseError::new(lexeme.line_number, reason));
                }
                _ => {}
            }
        }
        if self.nesting_depth == 0 {
            self.last_move_number = number;
        }
        false
    }

    /// Adds the token of `lexeme`, or records its error.
    fn add_lexeme(&mut self, lexeme: Lexeme, reader: &Reader) {
        match lexeme.token {
            Token::Open => self.nesting_depth += 1,
            Token::Close => self.nesting_depth = self.nesting_depth.saturating_sub(1),
            Token::Word(_) if self.nesting_depth == 0 => self.mainline_word_count += 1,
            _ => {}
        }
        if self.error.is_none()
            && let Err(reason) = self.add_token(lexeme.token, reader)
        {
            self.error = Some(ParseError::new(lexeme.line_number, &reason));
        }
    }
    fn is_double_forfeit(&self) -> bool {
        find_tag(&self.tags, "Result") == Some(DOUBLE_FORFEIT)
    }

    /// Whether anything other than prose and comments has been read.
    fn has_started(&self) -> bool {
        !self.tags.is_empty()
            || self.error.is_some()
            || self
                .builder
                .as_ref()
                .is_some_and(|builder| builder.pgn_game.game.ply_count() > 0)
    }

    fn add_token(&mut self, token: Token, reader: &Reader) -> Result<(), String> {
        self.token_count += 1;
        match (token, &mut self.builder) {
            _ if self.token_count > MAX_TOKENS || self.tags.len() > MAX_TAGS => {
                return Err("the game is too long".to_owned());
            }
            (Token::Tag(name, value), _) => self.tags.push((name, value)),
            (Token::Malformed(reason) | Token::LimitExceeded(reason, _), _) => {
                return Err(reason.to_owned());
            }
            (token, Some(builder)) => builder.add_token(token)?,
            (token, None) => self
                .builder
                .insert(GameBuilder::new(&self.tags, reader.rules, reader.language)?)
                .add_token(token)?,
        }
        Ok(())
    }

    fn finish(mut self, reader: &Reader, line: u64) -> Result<AnnotatedGame, ParseError> {
        if self.is_double_forfeit() && find_tag(&self.tags, "Termination").is_none() {
            self.tags
                .push(("Termination".to_owned(), "double forfeit".to_owned()));
        }
        self.error.map_or(Ok(()), Err)?;
        let builder = self.builder.map_or_else(
            || GameBuilder::new(&self.tags, reader.rules, reader.language),
            Ok,
        );
        let builder = builder.map_err(|reason| ParseError::new(line, &reason))?;
        if !builder.open_variations.is_empty() {
            return Err(ParseError::new(line, "a variation is not closed"));
        }
        Ok(AnnotatedGame {
            tags: self.tags,
            ..builder.pgn_game
        })
    }
}

impl Reader {
    pub fn new(lines: LineReader, rules: Rules) -> Self {
        Self {
            lexer: Lexer::new(lines),
            rules,
            language: Language::default(),
            lookahead: VecDeque::new(),
        }
    }

    /// The approximate number of input bytes consumed.
    pub fn offset(&self) -> u64 {
        self.lexer.lines.offset
    }

    fn is_prose(&self, token: &Token) -> bool {
        match token {
            Token::Tag(..) | Token::Comment(_) | Token::LimitExceeded(..) => false,
            _ if self.lexer.is_on_numbered_moves() => false,
            Token::Word(word) => {
                Position::initial(self.rules).parse_move(word) == Err(MoveError::Syntax)
                    && !self.lexer.is_on_bare_moves()
            }
            _ => true,
        }
    }

    fn next_lexeme(&mut self) -> io::Result<Option<Lexeme>> {
        self.lookahead
            .pop_front()
            .map_or_else(|| self.lexer.next(), |lexeme| Ok(Some(lexeme)))
    }

    /// Extends `lookahead` to the first token that is not a comment, and returns its index. `None` is EOF.
    fn peek_past_comments(&mut self) -> io::Result<Option<usize>> {
        for index in 0..=MAX_TRAILING_COMMENTS {
            if index == self.lookahead.len() {
                let Some(lexeme) = self.lexer.next()? else {
                    return Ok(None);
                };
                self.lookahead.push_back(lexeme);
            }
            if !matches!(self.lookahead[index].token, Token::Comment(_)) {
                return Ok(Some(index));
            }
        }
        Ok(Some(MAX_TRAILING_COMMENTS))
    }

    /// Whether only comments remain before the next tag or EOF.
    fn is_at_end_of_game(&mut self) -> io::Result<bool> {
        Ok(self
            .peek_past_comments()?
            .is_none_or(|index| matches!(self.lookahead[index].token, Token::Tag(..))))
    }

    /// Takes the comments after a result, except for those that introduce a next game without tags.
    fn take_trailing_comments(&mut self) -> io::Result<Vec<Lexeme>> {
        let count = match self.peek_past_comments()? {
            None => self.lookahead.len(),
            Some(index)
                if matches!(self.lookahead[index].token, Token::Tag(..))
                    || (self.lookahead[index].separator != Separator::SameLine
                        && self.is_prose(&self.lookahead[index].token)) =>
            {
                index
            }
            Some(index) => {
                let find_first = |separator| {
                    self.lookahead
                        .range(..=index)
                        .position(|lexeme| lexeme.separator == separator)
                };
                find_first(Separator::BlankLine)
                    .or(find_first(Separator::LineBreak))
                    .unwrap_or(index)
            }
        };
        Ok(self.lookahead.drain(..count).collect())
    }

    /// Reads the next game. It ends at its result token and the comments after that, at the next game's tags, or where
    /// the move numbers restart. Other text between games is skipped.
    pub fn read(&mut self) -> io::Result<Option<Result<AnnotatedGame, ParseError>>> {
        let mut state = ParseState::default();
        let mut line_number = 0;
        while let Some(mut lexeme) = self.next_lexeme()? {
            if let Token::MoveNumber(number) = lexeme.token {
                if state.handle_move_number(number, &lexeme) {
                    self.lookahead.push_front(lexeme);
                    break;
                }
                continue;
            } else if !state.has_started() && matches!(lexeme.token, Token::Tag(..)) {
                state = ParseState::default();
            } else if !state.has_started() && self.is_prose(&lexeme.token) {
                if lexeme.token != Token::Malformed(COMMENT_NOT_CLOSED) {
                    self.lexer.skip_line();
                }
                continue;
            }

            let is_tag = matches!(lexeme.token, Token::Tag(..) | Token::LimitExceeded(_, true));
            let own_tag_count = if is_tag && state.has_movetext {
                Some(state.tags.len())
            } else {
                state.find_tag_split(&lexeme)
            };
            if let Some(own_tag_count) = own_tag_count {
                let line_number = lexeme.line_number;
                self.lookahead.push_front(lexeme);
                for (name, value) in state.tags.drain(own_tag_count..).rev() {
                    self.lookahead.push_front(Lexeme {
                        token: Token::Tag(name, value),
                        separator: Separator::LineBreak,
                        line_number,
                    });
                }
                break;
            }

            if matches!(&lexeme.token, Token::Word(word) if word == DOUBLE_FORFEIT)
                && state.is_double_forfeit()
                && self.is_at_end_of_game()?
            {
                lexeme.token = Token::Result(None);
            }
            line_number = lexeme.line_number;
            let is_end = matches!(lexeme.token, Token::Result(_))
                && (state.nesting_depth == 0 || state.error.is_some());
            state.has_movetext |= !is_tag
                && !matches!(lexeme.token, Token::Malformed(reason) if reason != COMMENT_NOT_CLOSED);
            state.add_lexeme(lexeme, self);
            if is_end && state.has_started() {
                for comment in self.take_trailing_comments()? {
                    state.add_lexeme(comment, self);
                }
                break;
            }
        }
        Ok(state.has_started().then(|| state.finish(self, line_number)))
    }
}
