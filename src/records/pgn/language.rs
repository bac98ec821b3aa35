//! Localised piece letters. The language is never inferred, because `R` is a rook in English and a king in French.

use std::str::FromStr;

const ENGLISH: [&str; 5] = ["K", "Q", "R", "B", "N"];

/// The code, the English name, and the letters of king, queen, rook, bishop and knight.
const LANGUAGES: [(&str, &str, [&str; 5]); 17] = [
    ("en", "english", ENGLISH),
    ("cs", "czech", ["K", "D", "V", "S", "J"]),
    ("da", "danish", ["K", "D", "T", "L", "S"]),
    ("de", "german", ["K", "D", "T", "L", "S"]),
    ("es", "spanish", ["R", "D", "T", "A", "C"]),
    ("fi", "finnish", ["K", "D", "T", "L", "R"]),
    ("fr", "french", ["R", "D", "T", "F", "C"]),
    ("hu", "hungarian", ["K", "V", "B", "F", "H"]),
    ("it", "italian", ["R", "D", "T", "A", "C"]),
    ("nl", "dutch", ["K", "D", "T", "L", "P"]),
    ("no", "norwegian", ["K", "D", "T", "L", "S"]),
    ("pl", "polish", ["K", "H", "W", "G", "S"]),
    ("pt", "portuguese", ["R", "D", "T", "B", "C"]),
    ("ro", "romanian", ["R", "D", "T", "N", "C"]),
    ("ru", "russian", ["Кр", "Ф", "Л", "С", "К"]),
    ("sv", "swedish", ["K", "D", "T", "L", "S"]),
    ("tr", "turkish", ["Ş", "V", "K", "F", "A"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language([&'static str; 5]);

impl Default for Language {
    fn default() -> Self {
        Self(ENGLISH)
    }
}

impl FromStr for Language {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_lowercase();
        let found = LANGUAGES
            .iter()
            .find(|(code, name, _)| text == *code || text == *name);
        let unknown = || {
            format!(
                "the languages are {}",
                LANGUAGES.map(|(code, ..)| code).join(", ")
            )
        };
        found
            .map(|&(.., characters)| Self(characters))
            .ok_or_else(unknown)
    }
}

impl Language {
    /// Translates the piece and promotion letters of a move to English.
    pub(super) fn translate(self, word: &str) -> String {
        let pairs = || self.0.into_iter().zip(ENGLISH);
        let word = word.trim_end_matches(['+', '#']);
        let (piece, rest) = pairs()
            .find_map(|(own, english)| Some((english, word.strip_prefix(own)?)))
            .unwrap_or(("", word));
        let (path, promotion) = pairs()
            .find_map(|(own, english)| Some((rest.strip_suffix(own)?, english)))
            .unwrap_or((rest, ""));
        [piece, path, promotion].concat()
    }

    /// The codes of the languages whose translation of `word` satisfies `accepts`.
    pub(super) fn find_accepting_codes(
        word: &str,
        accepts: impl Fn(&str) -> bool,
    ) -> Vec<&'static str> {
        let fitting = LANGUAGES
            .iter()
            .filter(|&&(.., characters)| accepts(&Self(characters).translate(word)));
        fitting.map(|&(code, ..)| code).collect()
    }
}
