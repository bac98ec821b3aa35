//! The saved analysis format: a game and the TT. `docs/formats.md` specifies it.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

use arrayvec::ArrayVec;

use super::options::MAX_HASH;

use crate::{
    chess::{Game, Position, Rules, Variant},
    search::{Depth, ExportedEntry, TranspositionTable},
    storage::{self, FileError, Format},
};

const FORMAT: Format = Format {
    name: "analysis",
    magic: *b"DIGLOTAN",
    version: 2,
};
const HEADER_LENGTH: usize = Format::PREAMBLE_LENGTH + 16;
const MAX_TEXT_LENGTH: u32 = 1 << 20;

/// The escape byte of a run of at least this many empty slots. A `u32` length follows it.
const LONG_GAP: u8 = u8::MAX;

fn encode_gap(gap: u32) -> ArrayVec<u8, 5> {
    match u8::try_from(gap) {
        Ok(short) if short < LONG_GAP => [short].into_iter().collect(),
        _ => [LONG_GAP].into_iter().chain(gap.to_le_bytes()).collect(),
    }
}

/// A file reader that computes the checksum of the bytes read.
struct ChecksumReader {
    file: BufReader<File>,
    checksum: crc32fast::Hasher,
    offset: usize,
}

impl ChecksumReader {
    fn read_exact(&mut self, bytes: &mut [u8]) -> Result<(), FileError> {
        if let Err(error) = self.file.read_exact(bytes) {
            if error.kind() != io::ErrorKind::UnexpectedEof {
                return Err(error.into());
            }
            let offset = self.file.get_ref().metadata()?.len() as usize;
            let missing = (self.offset + bytes.len()).saturating_sub(offset);
            return Err(FileError::Truncated { offset, missing });
        }
        self.offset += bytes.len();
        self.checksum.update(bytes);
        Ok(())
    }

    fn read_array<const N: usize>(&mut self) -> Result<[u8; N], FileError> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    fn read_gap(&mut self) -> Result<u32, FileError> {
        match self.read_array()? {
            [LONG_GAP] => self.read_array().map(u32::from_le_bytes),
            [short] => Ok(short.into()),
        }
    }
}

/// A file whose header and game have been read.
struct OpenAnalysis {
    source: ChecksumReader,
    version: u32,
    rules: Rules,
    table_mebibytes: usize,
    game_text: String,
}

impl OpenAnalysis {
    fn open(path: &Path) -> Result<Self, FileError> {
        let version = FORMAT.read_version(&storage::read_prefix(path)?)?;
        let mut source = ChecksumReader {
            file: BufReader::new(storage::open_file(path)?),
            checksum: crc32fast::Hasher::new(),
            offset: 0,
        };
        let header: [u8; HEADER_LENGTH] = source.read_array()?;
        let mut reader = FORMAT.open(&header)?;
        let variant = reader.read_variant()?;
        let mut read_number = || reader.read_array().map(u32::from_le_bytes);
        let (chess960, mebibytes, text_length) =
            (read_number()? != 0, read_number()?, read_number()?);
        if !(1..=MAX_HASH).contains(&mebibytes.into()) {
            return Err(FileError::corrupt(format!(
                "the table size {mebibytes} MiB is not in 1..={MAX_HASH}"
            )));
        } else if text_length > MAX_TEXT_LENGTH {
            return Err(FileError::corrupt(format!(
                "the game's length {text_length} exceeds {MAX_TEXT_LENGTH} bytes"
            )));
        }
        let mut text = vec![0; text_length as usize];
        source.read_exact(&mut text)?;
        let game_text = String::from_utf8_lossy(&text).into_owned();
        Ok(Self {
            source,
            version,
            rules: Rules { variant, chess960 },
            table_mebibytes: mebibytes as usize,
            game_text,
        })
    }

    fn parse_game(&self) -> Result<Game, FileError> {
        let (fen, moves) = self
            .game_text
            .split_once('\n')
            .unwrap_or((&self.game_text, ""));
        let mut game = Game::from(Position::from_fen(fen, self.rules).map_err(FileError::corrupt)?);
        moves
            .split_whitespace()
            .try_for_each(|mv| game.play_text(mv).map(drop))
            .map_err(FileError::corrupt)?;
        Ok(game)
    }

    /// Reads the rest of the file. Version 1 stores every slot. Version 2 stores the number of empty slots before each
    /// filled one.
    fn visit_entries(&mut self, mut visit: impl FnMut(ExportedEntry)) -> Result<(), FileError> {
        let (mut slot, slot_count) = (0, TranspositionTable::count_slots(self.table_mebibytes));
        while slot < slot_count {
            slot += if self.version == 1 {
                0
            } else {
                self.source.read_gap()? as usize
            };
            if slot < slot_count
                && let word @ 1.. = u64::from_le_bytes(self.source.read_array()?)
            {
                visit(ExportedEntry {
                    table_mebibytes: self.table_mebibytes,
                    slot,
                    word,
                });
            }
            slot += 1;
        }
        let computed = self.source.checksum.clone().finalize();
        storage::compare_checksums(self.source.read_array()?, computed)?;
        if self.source.read_array::<1>().is_ok() {
            return Err(FileError::corrupt(format!(
                "unexpected data at byte {}",
                self.source.offset - 1
            )));
        }
        Ok(())
    }
}

/// The depth of the search in the analysis at `path`, if `table` lacks it. That search is represented by the entry
/// of the saved position or, if another position was searched much deeper, by the deepest entry.
pub fn find_depth_at_risk(
    path: &Path,
    table: &TranspositionTable,
) -> Result<Option<Depth>, FileError> {
    /// Extensions can make an entry this much deeper than the root's.
    const EXTENSION_MARGIN: i32 = 3;

    FORMAT.ensure_replaceable(path)?;
    if !path.metadata().is_ok_and(|metadata| metadata.len() > 0) {
        return Ok(None);
    }
    let mut analysis = OpenAnalysis::open(path)?;
    let root_key = analysis.parse_game()?.position().key();
    let mut principal: Option<(Depth, ExportedEntry)> = None;
    analysis.visit_entries(|entry| {
        let priority = entry.depth()
            + if entry.has_key(root_key) {
                EXTENSION_MARGIN
            } else {
                0
            };
        if principal.is_none_or(|(highest, _)| priority > highest) {
            principal = Some((priority, entry));
        }
    })?;
    Ok(principal
        .filter(|&(_, entry)| !table.supersedes(entry))
        .map(|(_, entry)| entry.depth()))
}

pub fn save(path: &Path, game: &Game, table: &TranspositionTable) -> io::Result<()> {
    let rules = game.start().rules();
    let text = format!("{}\n{}", game.start().fen(), game.format_moves());
    let mut header = FORMAT.preamble();
    let numbers = [
        rules.variant.id() as usize,
        rules.chess960.into(),
        table.mebibytes(),
        text.len(),
    ];
    header.extend(
        numbers
            .into_iter()
            .flat_map(|number| (number as u32).to_le_bytes()),
    );
    header.extend(text.bytes());
    FORMAT.replace_file(path, |file| {
        let mut checksum = crc32fast::Hasher::new();
        let mut write = |bytes: &[u8]| {
            checksum.update(bytes);
            file.write_all(bytes)
        };
        write(&header)?;
        let mut gap = 0_u32;
        for word in table.export() {
            if word == 0 && gap < u32::MAX {
                gap += 1;
            } else {
                write(&encode_gap(std::mem::take(&mut gap)))?;
                write(&word.to_le_bytes())?;
            }
        }
        if gap > 0 {
            write(&encode_gap(gap))?;
        }
        file.write_all(&checksum.finalize().to_le_bytes())
    })
}

pub fn load(path: &Path, expected: Variant) -> Result<(Game, TranspositionTable), FileError> {
    let mut analysis = OpenAnalysis::open(path)?;
    let variant = analysis.rules.variant;
    if variant != expected {
        return Err(FileError::Incompatible(format!(
            "the analysis is for {variant}, but the current variant is {expected}"
        )));
    }
    // Only filled slots are written, so a corrupt size cannot commit more memory than the file has entries for.
    let table = TranspositionTable::new(analysis.table_mebibytes)?;
    analysis.visit_entries(|entry| table.import(entry))?;
    Ok((analysis.parse_game()?, table))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::chess::testing::generate_random_games;

    proptest! {
        #![proptest_config(crate::create_proptest_config(12))]

        #[test]
        fn analysis_round_trips_and_any_changed_byte_is_rejected(
            slots in prop::collection::btree_set(prop_oneof![0..600_usize, 131_070..131_072_usize], 0..20),
            index: prop::sample::Index,
        ) {
            let game = generate_random_games(4).last().unwrap();
            let table = TranspositionTable::new(1).unwrap();
            slots.iter().for_each(|&slot| table.import(ExportedEntry { table_mebibytes: 1, slot, word: slot as u64 + 1 }));
            let file = tempfile::NamedTempFile::new().unwrap();
            save(file.path(), &game, &table).unwrap();
            let (read_game, read_table) = load(file.path(), game.start().variant()).unwrap();
            prop_assert!(read_game == game && read_table.export().eq(table.export()));

            let mut bytes = std::fs::read(&file).unwrap();
            prop_assert!(bytes.len() < 2000);
            *index.get_mut(&mut bytes) ^= 1;
            std::fs::write(&file, bytes).unwrap();
            prop_assert!(load(file.path(), game.start().variant()).is_err());
        }
    }
}
