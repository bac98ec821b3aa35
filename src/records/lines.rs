//! A line reader for UTF-8, UTF-16 and Latin-1 with any line endings. All text files are read through it.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The maximum line length, in bytes.
const MAX_LINE_BYTES: usize = 16 << 20;
pub const LINE_TOO_LONG: &str = "a line is longer than 16 MiB";
/// A line of this length may be unbounded, so reading fails instead of skipping it.
const MAX_SKIPPED_BYTES: usize = 256 << 20;

/// Decodes UTF-8, falling back to Latin-1, the encoding of the PGN standard. Concatenated files may mix both and
/// contain several byte-order marks.
pub fn decode(bytes: &[u8]) -> String {
    let text = str::from_utf8(bytes).map_or_else(
        |_| WINDOWS_1252.decode_without_bom_handling(bytes).0,
        Into::into,
    );
    text.replace('\u{feff}', "")
}

#[derive(Default)]
pub struct Line {
    pub text: String,
    /// Whether the line exceeds [`MAX_LINE_BYTES`], in which case `text` is truncated.
    pub is_overlong: bool,
}

pub struct LineReader {
    source: Box<dyn BufRead + Send>,
    /// Lines buffered by [`LineReader::look_ahead`].
    lookahead: VecDeque<Line>,
    /// The number of the last line read, starting at 1.
    pub line_number: u64,
    /// The approximate number of input bytes consumed.
    pub offset: u64,
    bytes_per_character: u64,
    after_carriage_return: bool,
}

impl LineReader {
    /// Opens `path`, or standard input for `-`.
    pub fn open(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") {
            Self::new(io::stdin())
        } else {
            Self::new(File::open(path)?)
        }
    }

    pub fn new(mut source: impl Read + Send + 'static) -> io::Result<Self> {
        let mut start = Vec::new();
        (&mut source).take(2).read_to_end(&mut start)?;
        let encoding = match start[..] {
            [0xFF, 0xFE] | [1..=255, 0] => Some(UTF_16LE),
            [0xFE, 0xFF] | [0, 1..=255] => Some(UTF_16BE),
            _ => None,
        };
        let whole = io::Cursor::new(start).chain(source);
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .build(whole);
        Ok(Self {
            source: Box::new(BufReader::new(decoder)),
            lookahead: VecDeque::new(),
            line_number: 0,
            offset: 0,
            bytes_per_character: 1 + u64::from(encoding.is_some()),
            after_carriage_return: false,
        })
    }

    /// Reads the next line, without its line ending.
    pub fn read(&mut self) -> io::Result<Option<Line>> {
        let line = self
            .lookahead
            .pop_front()
            .map_or_else(|| self.read_from_source(), |line| Ok(Some(line)))?;
        self.line_number += u64::from(line.is_some());
        Ok(line)
    }

    /// Makes `lines`, which were the last ones read, the next ones again.
    pub fn unread(&mut self, lines: Vec<Line>) {
        self.line_number -= lines.len() as u64;
        lines
            .into_iter()
            .rev()
            .for_each(|line| self.lookahead.push_front(line));
    }

    /// Returns the first `Some` that `classify` gives for the next `count` lines, without consuming them.
    pub fn look_ahead<T>(
        &mut self,
        count: usize,
        classify: impl Fn(&str) -> Option<T>,
    ) -> io::Result<Option<T>> {
        while self.lookahead.len() < count && self.offset < MAX_LINE_BYTES as u64 {
            let Some(line) = self.read_from_source()? else {
                break;
            };
            let found = classify(&line.text);
            self.lookahead.push_back(line);
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn read_from_source(&mut self) -> io::Result<Option<Line>> {
        if std::mem::take(&mut self.after_carriage_return)
            && self.source.fill_buf()?.starts_with(b"\n")
        {
            self.source.consume(1);
        }
        let mut bytes = Vec::new();
        let mut length = 0;
        while length <= MAX_SKIPPED_BYTES {
            let buffer = self.source.fill_buf()?;
            if buffer.is_empty() && length == 0 {
                return Ok(None);
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let is_whole = end.is_some() || buffer.is_empty();
            let part = &buffer[..end.unwrap_or(buffer.len())];
            let taken = part.len() + usize::from(end.is_some());
            length += part.len();
            if length <= MAX_LINE_BYTES {
                bytes.extend(part);
            }
            self.after_carriage_return = end.is_some_and(|end| buffer[end] == b'\r');
            self.source.consume(taken);
            self.offset += taken as u64 * self.bytes_per_character;
            if is_whole {
                return Ok(Some(Line {
                    text: decode(&bytes),
                    is_overlong: length > MAX_LINE_BYTES,
                }));
            }
        }
        Err(io::Error::other(format!(
            "line {} is longer than {} MiB",
            self.line_number + 1,
            MAX_SKIPPED_BYTES >> 20
        )))
    }
}
