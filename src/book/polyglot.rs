//! Polyglot books: 16-byte entries of key, move, weight and four unused bytes, big-endian and sorted by key.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use crate::{
    chess::{Move, Position, shakmaty_bridge::compute_polyglot_key},
    storage::{self, FileError},
};

const ENTRY_BYTES: u64 = 16;
/// The number of evenly spaced entries whose keys must be sorted for a file to be accepted.
const ORDER_SAMPLES: u64 = 256;
/// An upper bound for the entries of one position.
const MAX_MOVE_COUNT: u64 = 512;

/// Encodes a move. Polyglot also encodes castling as king takes rook.
fn encode_move(mv: Move) -> u16 {
    (mv.to().index() | mv.from().index() << 6 | mv.promotion().map_or(0, |role| role.index()) << 12)
        as u16
}

/// Whether a queen or a knight could make the encoded move.
fn is_plausible_move(code: u16) -> bool {
    let [to_file, to_rank, from_file, from_rank] = [0, 3, 6, 9].map(|shift| code >> shift & 7);
    let (files, ranks) = (from_file.abs_diff(to_file), from_rank.abs_diff(to_rank));
    let is_promotion_valid = code >> 12 == 0 || (code >> 12 <= 4 && ranks == 1 && to_rank % 7 == 0);
    files + ranks > 0
        && (files == ranks || files * ranks == 0 || files * ranks == 2)
        && is_promotion_valid
}

/// A book that is binary-searched on disk, so memory use does not depend on its size.
pub struct PolyglotBook {
    file: File,
    entry_count: u64,
}

impl PolyglotBook {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let file = storage::open_file(path)?;
        let length = file.metadata()?.len();
        let book = Self {
            file,
            entry_count: length / ENTRY_BYTES,
        };
        let samples =
            (0..book.entry_count).step_by(book.entry_count.div_ceil(ORDER_SAMPLES).max(1) as usize);
        let entries = samples
            .map(|index| book.read_entry(index))
            .collect::<io::Result<Vec<_>>>()?;
        let reject = |cause| {
            Err(FileError::Incompatible(format!(
                "not a Polyglot book: {cause}"
            )))
        };
        if length == 0 || !length.is_multiple_of(ENTRY_BYTES) {
            return reject(format!(
                "the size {length} is not a positive multiple of {ENTRY_BYTES} bytes"
            ));
        } else if !entries.is_sorted_by_key(|(key, ..)| key) {
            return reject("the keys are not sorted".to_owned());
        }
        // Key 0 holds a book's header, and some programs mark a deleted entry by move 0.
        let moves = Vec::from_iter(
            entries
                .iter()
                .filter(|&&(key, code, _)| key != 0 && code != 0)
                .map(|&(_, code, _)| code),
        );
        let plausible_count = moves
            .iter()
            .filter(|&&code| is_plausible_move(code))
            .count();
        // Zobrist keys are uniformly random, so they cannot all be text or small integers.
        let is_random = |key: u64| {
            !key.to_be_bytes().is_ascii()
                && key.to_be_bytes().iter().filter(|&&byte| byte == 0).count() < 3
        };
        if 10 * plausible_count <= 9 * moves.len()
            || !entries.iter().any(|&(key, ..)| is_random(key))
        {
            return reject("the entries do not hold position keys and chess moves".to_owned());
        }
        Ok(book)
    }

    /// Reads the key, move and weight at `index`.
    fn read_entry(&self, index: u64) -> io::Result<(u64, u16, u16)> {
        let mut file = &self.file;
        let mut bytes = [0; 12];
        file.seek(SeekFrom::Start(index * ENTRY_BYTES))?;
        file.read_exact(&mut bytes)?;
        let [key @ .., a, b, c, d] = bytes;
        Ok((
            u64::from_be_bytes(key),
            u16::from_be_bytes([a, b]),
            u16::from_be_bytes([c, d]),
        ))
    }

    /// The legal moves with their weights. Empty if the file can no longer be read.
    pub(super) fn moves(&self, position: &Position) -> Vec<(Move, u32)> {
        let Some(key) = compute_polyglot_key(position) else {
            return Vec::new();
        };
        let mut low = 0;
        let mut high = self.entry_count;
        while low < high {
            let middle = low.midpoint(high);
            if self.read_entry(middle).is_ok_and(|entry| entry.0 < key) {
                low = middle + 1
            } else {
                high = middle
            }
        }
        let legal = position.legal_moves();
        let entries = (low..low + MAX_MOVE_COUNT)
            .map_while(|index| self.read_entry(index).ok().filter(|entry| entry.0 == key));
        entries
            .filter_map(|(_, code, weight)| {
                Some((
                    *legal.iter().find(|&&mv| encode_move(mv) == code)?,
                    weight.into(),
                ))
            })
            .collect()
    }
}

#[derive(Clone, Copy, Default)]
struct MoveStatistics {
    game_count: u32,
    weight: u32,
}

/// Accumulates the moves of games for a new book.
#[derive(Default)]
pub struct BookBuilder(BTreeMap<(u64, u16), MoveStatistics>);

impl BookBuilder {
    /// Counts a move whose side scored `half_points`. A loss has weight 1, so that a single game yields a book.
    pub fn add(&mut self, position: &Position, mv: Move, half_points: u8) {
        if let Some(key) = compute_polyglot_key(position) {
            let statistics = self.0.entry((key, encode_move(mv))).or_default();
            *statistics = MoveStatistics {
                game_count: statistics.game_count.saturating_add(1),
                weight: statistics.weight.saturating_add(1 << half_points),
            };
        }
    }

    /// Drops the moves played in fewer than `min_games` games, and returns the remaining entry count.
    pub fn retain_frequent(&mut self, min_games: u32) -> usize {
        self.0
            .retain(|_, statistics| statistics.game_count >= min_games);
        self.0.len()
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut entries: Vec<_> = self
            .0
            .iter()
            .map(|(&(key, code), statistics)| (key, Reverse(statistics.weight), code))
            .collect();
        entries.sort_unstable();
        for moves in entries.chunk_by(|a, b| a.0 == b.0) {
            let divisor = moves[0].1.0.div_ceil(u16::MAX.into());
            for &(key, Reverse(weight), code) in moves {
                let weight = weight.div_ceil(divisor) as u16;
                out.write_all(
                    &[
                        &key.to_be_bytes()[..],
                        &code.to_be_bytes(),
                        &weight.to_be_bytes(),
                        &[0; 4],
                    ]
                    .concat(),
                )?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::chess::{Variant, testing::*};

    fn open(bytes: &[u8]) -> Result<PolyglotBook, FileError> {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        PolyglotBook::open(file.path())
    }

    fn serialize_book(builder: &BookBuilder) -> Vec<u8> {
        let mut bytes = Vec::new();
        builder.write(&mut bytes).unwrap();
        bytes
    }

    fn create_start_position() -> Position {
        Position::initial(Variant::Chess)
    }

    #[test]
    fn keys_match_the_specification() {
        for (moves, key) in [
            ("", 0x463b_9618_1691_fc9c),
            ("e4 d5 e5 f5", 0x22a4_8b5a_8e47_ff78),
            ("e4 e5 f4 exf4 e5 Qe7 Nf3 d5", 0xa4c9_0d35_4b02_b449),
        ] {
            assert_eq!(
                compute_polyglot_key(play_moves(create_start_position(), moves).position()),
                Some(key),
                "{moves}"
            );
        }
    }

    #[test]
    fn entry_bytes_match_the_specification() {
        let position = parse_position("4k3/1P6/8/8/8/8/8/4K2R w K -");
        for (text, code) in [("O-O", 0x0107_u16), ("b8=N", 0x1c79), ("b8=Q", 0x4c79)] {
            let mut builder = BookBuilder::default();
            builder.add(&position, position.parse_move(text).unwrap(), 2);
            assert_eq!(
                serialize_book(&builder)[8..],
                [&code.to_be_bytes()[..], &[0, 4, 0, 0, 0, 0]].concat()
            );
        }
    }

    #[test]
    fn polyglot_file_applies_only_to_chess() {
        let h4 = create_start_position().parse_move("h4").unwrap();
        let mut builder = BookBuilder::default();
        builder.add(&create_start_position(), h4, 2);
        let file = open(&serialize_book(&builder)).unwrap();
        let book = crate::book::Book { file: Some(&file) };
        assert_eq!(book.moves(&create_start_position()), [(h4, 4)]);
        assert!(book.moves(&Position::initial(Variant::ThreeCheck)).len() > 1);
    }

    #[test]
    fn weights_reflect_results_and_fit_16_bits() {
        let [e4, d4, c4] =
            ["e4", "d4", "c4"].map(|text| create_start_position().parse_move(text).unwrap());
        let mut builder = BookBuilder::default();
        for (mv, half_points, games) in [(e4, 2, 20_000), (d4, 1, 2), (c4, 0, 1)] {
            (0..games).for_each(|_| builder.add(&create_start_position(), mv, half_points));
        }
        assert_eq!(builder.retain_frequent(2), 2);
        assert_eq!(
            open(&serialize_book(&builder))
                .unwrap()
                .moves(&create_start_position()),
            [(e4, 40_000), (d4, 2)]
        );
        assert!(
            open(b"").is_err()
                && open(&[0; 17]).is_err()
                && open(&[[9; 16], [1; 16]].concat()).is_err()
        );
    }

    #[test]
    fn sorted_files_of_other_kinds_are_rejected() {
        let text = String::from_iter((1_000_000..1_010_000).map(|number| format!("{number}\n")));
        let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        let integers = Vec::from_iter((0..1000_u64).flat_map(u64::to_be_bytes));
        let mut hashes = Vec::from_iter((0..1000).map(|index| {
            u128::from(crate::chess::splitmix64(index))
                * u128::from(crate::chess::splitmix64(!index))
        }));
        hashes.sort();
        for bytes in [
            text.into_bytes(),
            utf16,
            integers,
            vec![0; 4096],
            hashes.into_iter().flat_map(u128::to_be_bytes).collect(),
        ] {
            assert!(open(&bytes).is_err());
        }
    }

    proptest! {
        #![proptest_config(crate::create_proptest_config(20))]

        #[test]
        fn book_round_trips_and_corrupt_book_yields_only_legal_moves(index: prop::sample::Index, byte: u8) {
            let game = generate_random_games(1).next().unwrap();
            let mut builder = BookBuilder::default();
            let plies = &game.history()[..30];
            plies.iter().for_each(|(position, mv)| builder.add(position, mv.unwrap(), 1));
            let mut bytes = serialize_book(&builder);
            let book = open(&bytes).unwrap();
            prop_assert!(plies.iter().all(|(position, mv)| book.moves(position).contains(&(mv.unwrap(), 2))));
            *index.get_mut(&mut bytes) = byte;
            if let Ok(book) = open(&bytes) {
                prop_assert!(plies.iter().all(|(position, _)| book.moves(position).iter().all(|&(mv, _)| position.is_legal(mv))));
            }
        }
    }
}
