//! The types that an option can have, and their conversion from and to text.

use std::{fs::File, ops::RangeInclusive, path::Path, sync::Arc, time::Duration};

use crate::{
    book::PolyglotBook,
    chess::{Rules, Variant},
    eval::nnue::Network,
    storage,
    tablebase::Tablebases,
};

/// How a protocol declares an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionKind {
    Check,
    Spin { min: i64, max: i64 },
    Variant,
    String,
    File,
    Directories,
    Button,
}

pub enum ValueError {
    /// The text is not a value of this type. Holds a description of the valid values.
    Syntax(String),
    /// The file that the text names cannot be used.
    File(String),
}

/// `range` is the valid range of a numeric option. Other types ignore it.
pub trait OptionValue: Sized {
    fn kind(range: RangeInclusive<i64>) -> OptionKind;
    fn parse(text: &str, range: RangeInclusive<i64>) -> Result<Self, ValueError>;
    fn format(&self) -> String;
}

impl OptionValue for bool {
    fn kind(_: RangeInclusive<i64>) -> OptionKind {
        OptionKind::Check
    }

    fn parse(text: &str, _: RangeInclusive<i64>) -> Result<Self, ValueError> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "on" | "1" => Ok(true),
            "false" | "off" | "0" => Ok(false),
            _ => Err(ValueError::Syntax("true or false".to_owned())),
        }
    }

    fn format(&self) -> String {
        self.to_string()
    }
}

macro_rules! implement_for_integers {
    ($($type:ty),*) => {$(
        impl OptionValue for $type {
            fn kind(range: RangeInclusive<i64>) -> OptionKind {
                OptionKind::Spin { min: *range.start(), max: *range.end() }
            }

            fn parse(text: &str, range: RangeInclusive<i64>) -> Result<Self, ValueError> {
                let number = text.parse().ok().filter(|number| range.contains(number));
                number.and_then(|number| Self::try_from(number).ok()).ok_or_else(|| {
                    ValueError::Syntax(format!("an integer from {} to {}", range.start(), range.end()))
                })
            }

            fn format(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

implement_for_integers!(i32, u32, u64, usize);

/// In milliseconds.
impl OptionValue for Duration {
    fn kind(range: RangeInclusive<i64>) -> OptionKind {
        u64::kind(range)
    }

    fn parse(text: &str, range: RangeInclusive<i64>) -> Result<Self, ValueError> {
        u64::parse(text, range).map(Self::from_millis)
    }

    fn format(&self) -> String {
        self.as_millis().to_string()
    }
}

impl OptionValue for Variant {
    fn kind(_: RangeInclusive<i64>) -> OptionKind {
        OptionKind::Variant
    }

    fn parse(text: &str, _: RangeInclusive<i64>) -> Result<Self, ValueError> {
        let rules = Rules::from_name(text).filter(|rules| !rules.chess960);
        rules
            .map(|rules| rules.variant)
            .ok_or_else(|| ValueError::Syntax(format!("one of {}", Self::list_names())))
    }

    fn format(&self) -> String {
        self.to_string()
    }
}

impl OptionValue for String {
    fn kind(_: RangeInclusive<i64>) -> OptionKind {
        OptionKind::String
    }

    fn parse(text: &str, _: RangeInclusive<i64>) -> Result<Self, ValueError> {
        Ok(text.to_owned())
    }

    fn format(&self) -> String {
        self.clone()
    }
}

/// An option that triggers an action and stores nothing.
#[derive(Clone, Copy, Debug)]
pub struct Button;

impl OptionValue for Button {
    fn kind(_: RangeInclusive<i64>) -> OptionKind {
        OptionKind::Button
    }

    fn parse(_: &str, _: RangeInclusive<i64>) -> Result<Self, ValueError> {
        Ok(Self)
    }

    fn format(&self) -> String {
        String::new()
    }
}

/// What a file option opens when it is set.
pub trait FileContents: Sized {
    const KIND: OptionKind = OptionKind::File;

    fn open(path: &str) -> Result<Self, Box<dyn std::error::Error>>;
}

impl FileContents for Network {
    fn open(path: &str) -> Result<Self, Box<dyn std::error::Error>> {
        Ok(Self::load(Path::new(path))?)
    }
}

impl FileContents for PolyglotBook {
    fn open(path: &str) -> Result<Self, Box<dyn std::error::Error>> {
        Ok(Self::open(Path::new(path))?)
    }
}

impl FileContents for Tablebases {
    const KIND: OptionKind = OptionKind::Directories;

    fn open(path: &str) -> Result<Self, Box<dyn std::error::Error>> {
        Ok(Self::open(path)?)
    }
}

/// A log that is open for appending. Each of its lines has a timestamp and a direction.
impl FileContents for File {
    fn open(path: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let is_log =
            |prefix: &[u8]| matches!(prefix.split(|&byte| byte == b' ').nth(1), Some(b"<" | b">"));
        storage::ensure_replaceable(Path::new(path), "Diglot log", is_log)?;
        Ok(storage::open_text_to_append(Path::new(path))?)
    }
}

/// A file that is opened only when it is used.
impl FileContents for std::path::PathBuf {
    fn open(path: &str) -> Result<Self, Box<dyn std::error::Error>> {
        Ok(path.into())
    }
}

/// A path with what was opened from it. `contents` is `None` if `path` is empty.
pub struct FileOption<T> {
    pub path: String,
    pub contents: Option<Arc<T>>,
}

impl<T> FileOption<T> {
    pub const EMPTY: Self = Self {
        path: String::new(),
        contents: None,
    };
}

impl<T> Clone for FileOption<T> {
    fn clone(&self) -> Self {
        Self {
            path: self.path.clone(),
            contents: self.contents.clone(),
        }
    }
}

impl<T> std::fmt::Debug for FileOption<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

impl<T: FileContents> OptionValue for FileOption<T> {
    fn kind(_: RangeInclusive<i64>) -> OptionKind {
        T::KIND
    }

    fn parse(text: &str, _: RangeInclusive<i64>) -> Result<Self, ValueError> {
        // Windows quotes a path when it is copied.
        let path = text
            .strip_circumfix('"', '"')
            .filter(|inner| !inner.contains('"'))
            .unwrap_or(text);
        let contents = (!path.is_empty()).then(|| T::open(path)).transpose();
        let contents = contents.map_err(|error| ValueError::File(error.to_string()))?;
        Ok(Self {
            path: path.to_owned(),
            contents: contents.map(Arc::new),
        })
    }

    fn format(&self) -> String {
        self.path.clone()
    }
}
