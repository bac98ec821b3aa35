//! The self-play games format. It stores whole games, so that the sample filter can change later.
//!
//! `docs/formats.md` specifies it.

use std::{
    fmt,
    fs::{File, TryLockError},
    io::{self, Read, Write},
    ops::Range,
    path::Path,
};

use super::record::{LENGTH_BYTES, Record};
use crate::{
    chess::Variant,
    storage::{self, FileError, Format},
};

const FORMAT: Format = Format {
    name: "games file",
    magic: *b"DIGLOTSP",
    version: 2,
};
pub const HEADER_LENGTH: usize = Format::PREAMBLE_LENGTH + 4;
const MAX_RECORD_BYTES: usize = LENGTH_BYTES + u16::MAX as usize;
const READ_AHEAD: u64 = 1 << 18;

pub fn encode_header(variant: Variant) -> Vec<u8> {
    [FORMAT.preamble(), variant.id().to_le_bytes().to_vec()].concat()
}

pub fn create_variant_error(found: Variant, expected: Variant) -> FileError {
    FileError::Incompatible(format!(
        "the file contains games of {found}, not {expected}; see --variant"
    ))
}

/// The bytes of a file that belong to no valid record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Corruption {
    bytes: u64,
    /// The offset of the first such byte.
    offset: u64,
}

impl fmt::Display for Corruption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "skipped {} corrupt bytes, the first at byte {}; the other games are intact",
            self.bytes, self.offset
        )
    }
}

/// The result of parsing at one offset.
enum ParseResult {
    Game(Box<Record>, usize),
    /// EOF, or a record truncated by an interrupted write.
    Unfinished,
    Corruption,
}

/// A streaming reader that resynchronises byte by byte after corrupt data.
pub struct Reader<R> {
    source: R,
    variant: Variant,
    buffer: Vec<u8>,
    /// The read position in `buffer`, and in the file.
    cursor: usize,
    offset: u64,
    /// The length to keep when appending: everything except a truncated record or zeros at the end.
    valid_length: u64,
    pub corruption: Option<Corruption>,
}

impl<R: Read> Reader<R> {
    pub fn new(mut source: R, variant: Variant) -> Result<Self, FileError> {
        let mut start = Vec::new();
        (&mut source)
            .take(HEADER_LENGTH as u64)
            .read_to_end(&mut start)?;
        match FORMAT.open(&start)?.read_variant()? {
            found if found == variant => {
                Ok(Self::for_section(source, variant, HEADER_LENGTH as u64))
            }
            found => Err(create_variant_error(found, variant)),
        }
    }

    /// Reads a section of a file that starts at `offset`.
    pub fn for_section(source: R, variant: Variant, offset: u64) -> Self {
        Self {
            source,
            variant,
            buffer: Vec::new(),
            cursor: 0,
            offset,
            valid_length: offset,
            corruption: None,
        }
    }

    /// The next game and its byte range.
    pub fn next_game(&mut self) -> io::Result<Option<(Record, Range<u64>)>> {
        let mut is_unfinished = None;
        let gap_start = self.offset;
        loop {
            self.fill_buffer()?;
            let Some(&first) = self.buffer.get(self.cursor) else {
                self.record_gap(gap_start, is_unfinished == Some(true));
                return Ok(None);
            };
            let found = self.parse_record();
            let is_cut = *is_unfinished.get_or_insert(matches!(found, ParseResult::Unfinished));
            if let ParseResult::Game(record, length) = found {
                self.record_gap(gap_start, false);
                self.advance(length);
                self.valid_length = self.offset;
                return Ok(Some((*record, self.offset - length as u64..self.offset)));
            }
            self.advance(1);
            if first != 0 && !is_cut {
                self.valid_length = self.offset;
            }
        }
    }

    fn record_gap(&mut self, start: u64, is_expected: bool) {
        if self.offset > start && !is_expected {
            self.corruption
                .get_or_insert(Corruption {
                    bytes: 0,
                    offset: start,
                })
                .bytes += self.offset - start;
        }
    }

    fn advance(&mut self, bytes: usize) {
        self.cursor += bytes;
        self.offset += bytes as u64;
    }

    /// Refills the buffer so that it holds the whole next record, unless the source ends first.
    fn fill_buffer(&mut self) -> io::Result<()> {
        let is_short = match self.read_length() {
            Some(length) => self.buffer.len() - self.cursor < LENGTH_BYTES + length,
            None => self.buffer.len() - self.cursor < LENGTH_BYTES,
        };
        if is_short {
            self.buffer.drain(..std::mem::take(&mut self.cursor));
            (&mut self.source)
                .take(READ_AHEAD.max(MAX_RECORD_BYTES as u64))
                .read_to_end(&mut self.buffer)?;
        }
        Ok(())
    }

    fn read_length(&self) -> Option<usize> {
        let &[a, b, c, d] = self.buffer[self.cursor..].first_chunk()?;
        let length = u16::from_le_bytes([a, b]);
        (length == !u16::from_le_bytes([c, d])).then_some(length.into())
    }

    fn parse_record(&self) -> ParseResult {
        let Some(rest) = self.buffer.get(self.cursor + LENGTH_BYTES..) else {
            return ParseResult::Unfinished;
        };
        let Some(length) = self.read_length() else {
            return ParseResult::Corruption;
        };
        match rest
            .get(..length)
            .map(|body| Record::from_body(body, self.variant))
        {
            Some(Ok(record)) => ParseResult::Game(Box::new(record), LENGTH_BYTES + length),
            Some(Err(_)) => ParseResult::Corruption,
            None => ParseResult::Unfinished,
        }
    }
}

/// Appends games to a file, one write per game, while holding its lock.
pub struct Writer {
    encode_file: File,
    pub corruption: Option<Corruption>,
}

impl Writer {
    /// Creates the file, or calls `existing` for each game in it and truncates an unfinished record.
    pub fn open(
        path: &Path,
        variant: Variant,
        mut existing: impl FnMut(&Record),
    ) -> Result<Self, FileError> {
        let mut file = storage::open_to_append(path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(FileError::Incompatible(
                "another run is writing to it".into(),
            ));
        }
        if file.metadata()?.len() == 0 {
            file.write_all(&encode_header(variant))?;
            return Ok(Self {
                encode_file: file,
                corruption: None,
            });
        }
        let mut reader = Reader::new(&file, variant)?;
        while let Some((record, _)) = reader.next_game()? {
            existing(&record);
        }
        let Reader {
            valid_length: kept,
            corruption,
            ..
        } = reader;
        // Windows cannot truncate a file through an append-only handle.
        let mut editable = File::options().write(true).open(path)?;
        editable.set_len(kept)?;
        // Upgrade the header; records of older versions are valid in this one.
        editable.write_all(&encode_header(variant))?;
        Ok(Self {
            encode_file: file,
            corruption,
        })
    }

    pub fn append(&mut self, record: &Record) -> io::Result<()> {
        self.encode_file.write_all(&record.to_bytes())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::chess::{GameResult, testing::generate_random_games};

    fn create_records() -> Vec<Record> {
        let games =
            generate_random_games(14).filter(|game| game.start().variant() == Variant::Chess);
        let record = |(number, game): (u64, crate::chess::Game)| Record {
            seed: 7,
            number,
            start: game.start().clone(),
            result: GameResult::ALL[number as usize % 3],
            moves: game
                .history()
                .iter()
                .zip(-9..9)
                .map(|((_, mv), score)| (mv.unwrap(), score))
                .collect(),
            discarded_lines: Vec::new(),
        };
        (0..).zip(games).map(record).collect()
    }

    fn encode_file(records: &[Record]) -> Vec<u8> {
        encode_header(Variant::Chess)
            .into_iter()
            .chain(records.iter().flat_map(Record::to_bytes))
            .collect()
    }

    fn decode_file(bytes: &[u8]) -> (Vec<Record>, Option<Corruption>) {
        let mut reader = Reader::new(bytes, Variant::Chess).unwrap();
        let games = std::iter::from_fn(|| reader.next_game().unwrap())
            .map(|(record, _)| record)
            .collect();
        (games, reader.corruption)
    }

    #[test]
    fn games_round_trip_and_trailing_zeros_are_reported() {
        let records = create_records();
        let mut bytes = encode_file(&records);
        assert_eq!(decode_file(&bytes), (records.clone(), None));
        assert_eq!(
            decode_file(&bytes[..bytes.len() - 5]),
            (records[..records.len() - 1].to_vec(), None)
        );
        let offset = bytes.len() as u64;
        bytes.extend([0; 4096]);
        assert_eq!(
            decode_file(&bytes),
            (
                records,
                Some(Corruption {
                    bytes: 4096,
                    offset
                })
            )
        );
    }

    #[test]
    fn writer_locks_the_file_and_truncates_only_an_unfinished_tail() {
        let records = create_records();
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("games");
        for (tail, kept) in [
            (&[0; 99][..], &[][..]),
            (&records[1].to_bytes()[..30], &[]),
            (b"damage", b"damage"),
        ] {
            std::fs::write(&path, [&encode_file(&records[..1]), tail].concat()).unwrap();
            let mut writer = Writer::open(&path, Variant::Chess, |_| {}).unwrap();
            assert!(Writer::open(&path, Variant::Chess, |_| {}).is_err());
            writer.append(&records[1]).unwrap();
            assert_eq!(
                std::fs::read(&path).unwrap(),
                [&encode_file(&records[..1]), kept, &records[1].to_bytes()].concat()
            );
            writer.encode_file.unlock().unwrap();
        }
    }

    proptest! {
        #![proptest_config(crate::create_proptest_config(200))]

        #[test]
        fn one_changed_byte_loses_one_game(index: prop::sample::Index, change in 1..=255_u8) {
            let records = create_records();
            let mut bytes = encode_file(&records);
            *index.get_mut(&mut bytes[HEADER_LENGTH..]) ^= change;
            let (games, corruption) = decode_file(&bytes);
            prop_assert!(corruption.is_some() && games.len() == records.len() - 1);
            prop_assert!(games.iter().all(|game| records.contains(game)));
        }
    }
}
