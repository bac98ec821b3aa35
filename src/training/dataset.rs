//! The training data: games on disk, from which samples are regenerated in each epoch.
//!
//! The files are divided into chunks of a few hundred games. Each epoch assigns the chunks, or strided parts of them,
//! at random to shuffle buffers that fit in memory. Generating a sample is much faster than training on it.

use std::{
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use fastrand::Rng;
use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::{
    Error, Listener,
    games::{self, Reader},
    record::Record,
    samples::{Labelling, Sample},
    sources, wrap_file_error,
};
use crate::{
    chess::{Position, Variant, splitmix64},
    storage::{self, FileError},
};

const CHUNK_SAMPLES: usize = 1 << 15;
/// One game in this many is held out for validation, up to `MAX_VALIDATION_SAMPLES`. Whole games are held out because
/// their positions are correlated.
const VALIDATION_INTERVAL: u64 = 50;
const MAX_VALIDATION_SAMPLES: usize = 1 << 20;

/// Consecutive games of one file.
#[derive(Clone)]
struct Chunk {
    file: usize,
    bytes: Range<u64>,
    /// Whether validation games were still being collected in this chunk.
    has_validation_games: bool,
    sample_count: usize,
}

/// Every `stride`th sample of a chunk, starting at `first`.
#[derive(Clone)]
pub struct Part {
    chunk: Chunk,
    first: usize,
    stride: usize,
}

impl Part {
    fn sample_count(&self) -> usize {
        (self.first..self.chunk.sample_count)
            .step_by(self.stride)
            .len()
    }
}

pub struct Dataset {
    variant: Variant,

    labelling: Labelling,
    files: Vec<PathBuf>,
    /// Temporary files with the PGN inputs converted to the native format.
    converted: Vec<NamedTempFile>,
    chunks: Vec<Chunk>,
    pub validation_samples: Vec<Sample>,
    /// Identifies the games and the labelling, for checkpoints.
    pub digest: crc32fast::Hasher,
}

fn is_validation_game(record: &Record) -> bool {
    splitmix64(record.seed ^ record.start.key()).is_multiple_of(VALIDATION_INTERVAL)
}

impl Dataset {
    pub fn new(variant: Variant, labelling: Labelling) -> Self {
        let mut digest = crc32fast::Hasher::new();
        digest.update(
            [labelling.result_weight, labelling.lookahead]
                .map(f32::to_le_bytes)
                .as_flattened(),
        );
        if labelling.subsamples {
            digest.update(b"thin");
        }
        let (files, converted, chunks, validation_samples) = Default::default();
        Self {
            variant,
            labelling,
            files,
            converted,
            chunks,
            validation_samples,
            digest,
        }
    }

    /// The number of training samples.
    pub fn sample_count(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.sample_count).sum()
    }

    /// Adds a file in any format that [`sources`] reads. PGN is converted to a temporary file in `temp_directory`.
    pub fn add_file(
        &mut self,
        path: &Path,
        temp_directory: &Path,
        listener: Listener,
    ) -> Result<(), Error> {
        let mut native = path.to_owned();
        if !sources::is_native(&storage::read_prefix(path).map_err(wrap_file_error("read", path))?)
        {
            let copy = NamedTempFile::new_in(temp_directory)
                .map_err(wrap_file_error("write in", temp_directory))?;
            let mut writer = BufWriter::new(
                copy.reopen()
                    .map_err(wrap_file_error("write in", temp_directory))?,
            );
            let mut written = writer.write_all(&games::encode_header(self.variant));
            sources::read_games(path, self.variant, listener, &mut |record| {
                if written.is_ok() {
                    written = writer.write_all(&record.to_bytes());
                }
            })?;
            written
                .and_then(|()| writer.flush())
                .map_err(wrap_file_error("write in", temp_directory))?;
            native = copy.path().to_owned();
            self.converted.push(copy);
        }
        let corruption = self
            .index_file(native)
            .map_err(wrap_file_error("read", path))?;
        sources::report_corruption(path, corruption, listener);
        Ok(())
    }

    fn index_file(&mut self, path: PathBuf) -> Result<Option<games::Corruption>, FileError> {
        let mut reader = Reader::new(storage::open_file(&path)?, self.variant)?;
        let file = self.files.len();
        self.files.push(path);
        while let Some((record, bytes)) = reader.next_game()? {
            self.digest.update(
                &record.to_bytes()[..]
                    .split_last_chunk::<4>()
                    .map_or([0; 4], |(_, sum)| *sum),
            );
            let is_open =
                |chunk: &mut Chunk| chunk.file == file && chunk.sample_count < CHUNK_SAMPLES;
            let holds_out = self.validation_samples.len() < MAX_VALIDATION_SAMPLES;
            let mut chunk = self.chunks.pop_if(is_open).unwrap_or(Chunk {
                file,
                bytes: bytes.clone(),
                has_validation_games: holds_out,
                sample_count: 0,
            });
            chunk.bytes.end = bytes.end;
            if chunk.has_validation_games && is_validation_game(&record) {
                self.labelling.label_record(&record, |position, target| {
                    self.validation_samples.push(Sample::new(position, target))
                });
            } else {
                self.labelling
                    .label_record(&record, |_, _| chunk.sample_count += 1);
            }
            self.chunks.push(chunk);
        }
        Ok(reader.corruption)
    }

    /// Assigns all samples to shuffle buffers of about `capacity` at most, in `spread` passes that each take part of
    /// every game. Adjacent positions share most of their label error, so a network that sees each game in one buffer
    /// overfits the games of its last buffers.
    pub fn assign_buffers(&self, capacity: usize, spread: usize, rng: &mut Rng) -> Vec<Vec<Part>> {
        let mut parts = Vec::new();
        for first in 0..spread {
            parts.extend(self.chunks.iter().cloned().map(|chunk| Part {
                chunk,
                first,
                stride: spread,
            }));
            rng.shuffle(&mut parts[first * self.chunks.len()..]);
        }
        let count = self.sample_count().div_ceil(capacity).max(1);
        parts
            .chunks(parts.len().div_ceil(count).max(1))
            .map(<[Part]>::to_vec)
            .collect()
    }

    /// Loads the samples of `buffer` into `samples`, in an order that does not depend on `threads`.
    pub fn load_buffer(
        &self,
        buffer: &[Part],
        threads: usize,
        samples: &mut Vec<Sample>,
    ) -> Result<(), Error> {
        let count = |parts: &[Part]| parts.iter().map(Part::sample_count).sum::<usize>();
        samples.clear();
        samples
            .try_reserve_exact(count(buffer))
            .map_err(|_| Error::out_of_memory())?;
        samples.resize(
            count(buffer),
            Sample::new(&Position::initial(self.variant), 0.5),
        );
        let mut rest = &mut samples[..];
        let slices = buffer.chunks(buffer.len().div_ceil(threads).max(1));
        let slices: Vec<_> = slices
            .map(|parts| {
                (
                    parts,
                    rest.split_off_mut(..count(parts)).unwrap_or_default(),
                )
            })
            .collect();
        let decode = |(parts, slots): (&[Part], &mut [Sample])| {
            let mut slots = slots.iter_mut();
            parts.iter().try_for_each(|part| {
                self.decode_part(part, &mut slots)
                    .map_err(wrap_file_error("read", &self.files[part.chunk.file]))
            })
        };
        slices.into_par_iter().try_for_each(decode)
    }

    fn decode_part(&self, part: &Part, slots: &mut std::slice::IterMut<Sample>) -> io::Result<()> {
        let chunk = &part.chunk;
        let mut file = storage::open_file(&self.files[chunk.file])?;
        file.seek(SeekFrom::Start(chunk.bytes.start))?;
        let mut reader = Reader::for_section(
            file.take(chunk.bytes.end - chunk.bytes.start),
            self.variant,
            chunk.bytes.start,
        );
        let mut count = 0;
        while let Some((record, _)) = reader.next_game()? {
            if chunk.has_validation_games && is_validation_game(&record) {
                continue;
            }
            self.labelling.label_record(&record, |position, target| {
                if count % part.stride == part.first
                    && let Some(slot) = slots.next()
                {
                    *slot = Sample::new(position, target);
                }
                count += 1;
            });
        }
        if count == chunk.sample_count {
            Ok(())
        } else {
            Err(io::Error::other(format!(
                "the file changed during training: bytes {:?} yield {count} samples instead of {}",
                chunk.bytes, chunk.sample_count
            )))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        chess::{GameResult, Move},
        eval::nnue::SCORE_PER_OUTPUT,
    };

    const GAMES: i16 = 10;
    const PLIES: i16 = 7;

    /// Games of quiet moves in which each position's score is its index in the file.
    fn create_numbered_games() -> Vec<u8> {
        let mut bytes = games::encode_header(Variant::Chess);
        for number in 0..GAMES {
            let start = Position::initial(Variant::Chess);
            let mut position = start.clone();
            let mut play = |ply| -> (Move, i16) {
                let is_quiet =
                    |&mv: &Move| !position.is_noisy(mv) && !position.after(mv).in_check();
                let mv = position.legal_moves().into_iter().find(is_quiet).unwrap();
                position = position.after(mv);
                (mv, number * PLIES + ply)
            };
            let record = Record {
                seed: 1,
                number: number as u64,
                moves: (0..PLIES).map(&mut play).collect(),
                start,
                result: GameResult::Draw,
                discarded_lines: Vec::new(),
            };
            bytes.extend(record.to_bytes());
        }
        bytes
    }

    /// The sorted position indices of each shuffle buffer.
    fn load_buffer_indices(capacity: usize, spread: usize) -> Vec<Vec<i32>> {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("games");
        std::fs::write(&path, create_numbered_games()).unwrap();
        let labelling = Labelling {
            lookahead: 0.0,
            ..Labelling::default()
        };
        let mut data = Dataset::new(Variant::Chess, labelling);
        data.add_file(&path, directory.path(), &mut drop).unwrap();
        let number = |sample: &Sample| {
            let odds = sample.target() / (1.0 - sample.target());
            (SCORE_PER_OUTPUT as f32 * odds.ln()).round() as i32
        };
        let numbers = |buffer: &Vec<Part>| {
            let mut samples = Vec::new();
            data.load_buffer(buffer, 2, &mut samples).unwrap();
            let mut numbers: Vec<_> = samples.iter().map(number).collect();
            numbers.sort_unstable();
            numbers
        };
        let buffers = data.assign_buffers(capacity, spread, &mut Rng::with_seed(1));
        buffers.iter().map(numbers).collect()
    }

    #[test]
    fn epoch_uses_each_sample_once_for_any_spread() {
        for (capacity, spread) in [(100, 1), (100, 3), (24, 3), (1, 64), (1, 100)] {
            let mut numbers = load_buffer_indices(capacity, spread).concat();
            numbers.sort_unstable();
            assert_eq!(numbers, Vec::from_iter(0..i32::from(GAMES * PLIES)));
        }
    }

    #[test]
    fn spread_puts_non_adjacent_samples_of_every_game_in_each_buffer() {
        let buffers = load_buffer_indices(24, 3);
        assert_eq!(buffers.len(), 3);
        for buffer in buffers {
            assert!(buffer.len() <= 24);
            let games: Vec<_> = buffer
                .chunk_by(|a, b| a / i32::from(PLIES) == b / i32::from(PLIES))
                .collect();
            assert_eq!(games.len(), GAMES as usize);
            assert!(
                games
                    .iter()
                    .all(|game| game.array_windows().all(|[a, b]| b - a == 3))
            );
        }
    }
}
