//! Formats a game in PGN export format.

use std::fmt;

use super::{AnnotatedGame, CHESS960_TAG, VariationToken};
use crate::{
    chess::{Position, Variant},
    records::sanitize_text,
};

const LINE_WIDTH: usize = 79;
/// The standard limits a line to 255 bytes, so longer words in a comment are split.
const MAX_WORD_BYTES: usize = 250;
const ROSTER_DEFAULTS: [(&str, &str); 6] = [
    ("Event", "?"),
    ("Site", "?"),
    ("Date", "????.??.??"),
    ("Round", "?"),
    ("White", "?"),
    ("Black", "?"),
];

/// Formats a comment as one token if it fits on a line, and otherwise as one token per word. PGN has no escape for `}`,
/// so it becomes `)`.
fn format_comment(comment: &str) -> Vec<String> {
    let text = format!("{{ {} }}", sanitize_text(comment).replace('}', ")"));
    if text.len() <= LINE_WIDTH {
        return vec![text];
    }
    let mut words: Vec<String> = Vec::new();
    for mut word in text.split_whitespace() {
        // Keep an embedded command such as `[%clk 0:01:00]` on one line.
        let is_open_command = |last: &&mut String| {
            last.starts_with("[%") && !last.contains(']') && last.len() + word.len() < LINE_WIDTH
        };
        if let Some(last) = words.last_mut().filter(is_open_command) {
            last.extend([" ", word]);
            continue;
        }
        while !word.is_empty() {
            let (part, rest) = word.split_at(word.floor_char_boundary(MAX_WORD_BYTES));
            words.push(part.to_owned());
            word = rest;
        }
    }
    words
}

fn format_variations(variation_tokens: &[VariationToken]) -> Vec<String> {
    let mut words = Vec::new();
    let mut follows_move = false;
    for token in variation_tokens {
        match token {
            VariationToken::Open => words.push("(".to_owned()),
            VariationToken::Close => words.push(")".to_owned()),
            VariationToken::Move(position, mv) => {
                words.push(position.format_numbered_move(*mv, !follows_move))
            }
            VariationToken::Glyph(glyph) => words.push(format!("${glyph}")),
            VariationToken::Comment(comment) => words.extend(format_comment(comment)),
        }
        follows_move = matches!(token, VariationToken::Move(..));
    }
    words
}

impl AnnotatedGame {
    /// The game's tags, plus the Seven Tag Roster and the tags needed to parse the movetext.
    fn collect_export_tags(&self) -> Vec<(&str, String)> {
        let start = self.game.start();
        let has_setup = start.rules().chess960 || *start != Position::initial(start.rules());
        let roster = ROSTER_DEFAULTS
            .map(|(name, unknown)| (name, self.tag(name).unwrap_or(unknown).to_owned()));
        let mut tags: Vec<_> = roster
            .into_iter()
            .chain([("Result", self.result_text().to_owned())])
            .collect();
        let is_in_roster = |name: &str| {
            name.eq_ignore_ascii_case("Result")
                || ROSTER_DEFAULTS
                    .iter()
                    .any(|tag| tag.0.eq_ignore_ascii_case(name))
        };
        tags.extend(
            self.tags
                .iter()
                .filter(|(name, _)| !is_in_roster(name))
                .map(|(name, value)| (name.as_str(), value.clone())),
        );
        let required = [
            self.variant_tag().map(|name| ("Variant", name.to_owned())),
            (start.rules().chess960 && start.variant() != Variant::default())
                .then(|| (CHESS960_TAG, "1".to_owned())),
            has_setup.then(|| ("SetUp", "1".to_owned())),
            has_setup.then(|| ("FEN", start.fen())),
        ];
        tags.extend(
            required
                .into_iter()
                .flatten()
                .filter(|(name, _)| self.tag(name).is_none()),
        );
        tags
    }

    fn format_movetext(&self) -> Vec<String> {
        let mut words: Vec<_> = self
            .leading_comments
            .iter()
            .flat_map(|comment| format_comment(comment))
            .collect();
        let mut needs_number = true;
        for ((position, mv), annotations) in self.game.history().iter().zip(&self.annotations) {
            words.push(position.format_numbered_move(*mv, needs_number));
            words.extend(annotations.glyphs.iter().map(|glyph| format!("${glyph}")));
            words.extend(
                annotations
                    .comments
                    .iter()
                    .flat_map(|comment| format_comment(comment)),
            );
            words.extend(format_variations(&annotations.variation_tokens));
            needs_number =
                !annotations.comments.is_empty() || !annotations.variation_tokens.is_empty();
        }
        words.push(self.result_text().to_owned());
        words
    }
}

/// The output ends with the blank line that separates games.
impl fmt::Display for AnnotatedGame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, value) in self.collect_export_tags() {
            writeln!(
                f,
                "[{name} \"{}\"]",
                sanitize_text(&value)
                    .replace('\\', "\\\\")
                    .replace('"', "\\\"")
            )?;
        }
        let mut column = LINE_WIDTH;
        for word in self.format_movetext() {
            let fits = column + 1 + word.len() <= LINE_WIDTH;
            column = if fits { column + 1 } else { 0 } + word.len();
            // Indent comment text that would look like a tag, an escape or a new game at the start of a line.
            let is_first_number = word.starts_with("1.") && !word.contains(' ');
            let separator = match fits {
                true => " ",
                false if word.starts_with(['[', '%']) || is_first_number => "\n ",
                false => "\n",
            };
            write!(f, "{separator}{word}")?;
        }
        f.write_str("\n\n")
    }
}
