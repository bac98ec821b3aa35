//! The trainer's state after a shuffle buffer, from which an interrupted run resumes. `docs/formats.md` specifies the
//! format.

mod legacy;

use std::{io, path::Path};

use super::model::{Floats, Model};
use crate::{
    simd::LANES,
    storage::{self, ByteReader, FileError, Format},
};

const FORMAT: Format = Format {
    name: "training checkpoint",
    magic: *b"DIGLOTCK",
    version: 3,
};
const MAX_FILE_SIZE: u64 = 256 << 20;

pub struct Checkpoint {
    /// A digest of the run's settings, data and initial weights.
    pub run_digest: u32,
    pub epochs_done: u32,
    /// The finished shuffle buffers of the current epoch.
    pub buffers_done: u32,
    pub steps_done: u32,
    pub weights: Model,
    /// Adam's first and second moments.
    pub moments: [Model; 2],
}

fn read_floats(reader: &mut ByteReader) -> Result<Floats, FileError> {
    reader
        .read_numbers(LANES, f32::from_le_bytes)
        .map(|numbers| Floats::from_fn(|lane| numbers[lane]))
}

fn create_run_mismatch_error() -> FileError {
    FileError::Incompatible(
        "the checkpoint is from a run with other settings (including --layout), other games or another starting \
         network (`built-in` changes between releases); resume with the same ones, or delete it to restart"
            .into(),
    )
}

impl Checkpoint {
    /// Serialises all values of `model`, tensor by tensor.
    pub fn serialize_model(model: &Model) -> impl Iterator<Item = u8> {
        let blocks = model
            .tensors()
            .iter()
            .flat_map(|&tensor| model.blocks(tensor));
        blocks
            .flat_map(|floats| floats.0)
            .flat_map(f32::to_le_bytes)
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        let mut bytes = FORMAT.preamble();
        bytes.try_reserve(3 * self.weights.byte_count() + 64)?;
        let counts = [
            self.run_digest,
            self.epochs_done,
            self.buffers_done,
            self.steps_done,
        ];
        bytes.extend(counts.into_iter().flat_map(u32::to_le_bytes));
        for model in [&self.weights].into_iter().chain(&self.moments) {
            bytes.extend(Self::serialize_model(model));
        }
        FORMAT.replace_file(path, |file| {
            file.write_all(&storage::append_checksum(bytes))
        })
    }

    /// Restores the state from `path` if that exists. Fails if it belongs to another run.
    pub fn resume(&mut self, path: &Path, steps_per_epoch: u32) -> Result<(), FileError> {
        if !path.exists() {
            return Ok(());
        }
        let bytes = storage::read_file(path, MAX_FILE_SIZE)?;
        let mut reader = FORMAT.open_checksummed(&bytes)?;
        match FORMAT.read_version(&bytes)? {
            version @ (1 | 2) => legacy::restore(self, &mut reader, version, steps_per_epoch)?,
            _ => self.restore(&mut reader)?,
        }
        reader.finish()
    }

    fn restore(&mut self, reader: &mut ByteReader) -> Result<(), FileError> {
        if u32::from_le_bytes(reader.read_array()?) != self.run_digest {
            return Err(create_run_mismatch_error());
        }
        for count in [
            &mut self.epochs_done,
            &mut self.buffers_done,
            &mut self.steps_done,
        ] {
            *count = u32::from_le_bytes(reader.read_array()?);
        }
        for model in [&mut self.weights].into_iter().chain(&mut self.moments) {
            for &tensor in model.tensors() {
                for (row, block) in model.iter_indices(tensor) {
                    *model.at_mut(tensor, row, block) = read_floats(reader)?;
                }
            }
        }
        Ok(())
    }
}
