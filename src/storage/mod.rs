//! What Diglot's binary formats share: a magic number, a version, a checksum and atomic replacement.

mod files;

use std::{
    io::{self, Write},
    path::Path,
};

pub use files::*;

use crate::chess::Variant;

/// Why a file cannot be loaded.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a Diglot {0}: the magic number does not match")]
    WrongFormat(&'static str),
    #[error("format version {0} needs a newer Diglot")]
    Version(u32),
    #[error("unexpected end of file at byte {offset}: expected {missing} more bytes")]
    Truncated { offset: usize, missing: usize },
    #[error("corrupt file: {0}")]
    Corrupt(String),
    #[error("{0}")]
    Incompatible(String),
}

impl FileError {
    pub fn corrupt(what: impl ToString) -> Self {
        Self::Corrupt(what.to_string())
    }
}

/// A binary file format, identified by its magic number and version.
pub struct Format {
    pub name: &'static str,
    pub magic: [u8; 8],
    pub version: u32,
}

impl Format {
    pub const PREAMBLE_LENGTH: usize = 12;

    pub fn preamble(&self) -> Vec<u8> {
        [&self.magic[..], &self.version.to_le_bytes()].concat()
    }

    /// Parses the file's version, which must not exceed `self.version`.
    pub fn read_version(&self, bytes: &[u8]) -> Result<u32, FileError> {
        let after_magic = bytes
            .strip_prefix(&self.magic)
            .ok_or(FileError::WrongFormat(self.name))?;
        let mut reader = ByteReader::new(after_magic, self.magic.len());
        match u32::from_le_bytes(reader.read_array()?) {
            0 => Err(FileError::corrupt("invalid format version 0")),
            version if version <= self.version => Ok(version),
            version => Err(FileError::Version(version)),
        }
    }

    /// Fails unless `path` is new, empty, or a file of this format.
    pub fn ensure_replaceable(&self, path: &Path) -> io::Result<()> {
        ensure_replaceable(path, self.name, |start| start.starts_with(&self.magic))
    }

    /// Atomically creates `path`, or replaces a file of this format.
    pub fn replace_file(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        self.ensure_replaceable(path)?;
        replace_file(path, write)
    }

    /// Validates the preamble and returns a reader for the fields after it.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<ByteReader<'a>, FileError> {
        self.read_version(bytes)
            .map(|_| ByteReader::new(&bytes[Self::PREAMBLE_LENGTH..], Self::PREAMBLE_LENGTH))
    }

    /// Like [`Format::open`], for a file that ends in the checksum of [`append_checksum`].
    pub fn open_checksummed<'a>(&self, bytes: &'a [u8]) -> Result<ByteReader<'a>, FileError> {
        self.open(bytes)?;
        self.open(verify_checksum(bytes)?)
    }
}

/// Appends the CRC-32 of `bytes`.
pub fn append_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// Checks the trailing CRC-32, and returns the bytes before it.
pub fn verify_checksum(bytes: &[u8]) -> Result<&[u8], FileError> {
    let mut reader = ByteReader::new(bytes, 0);
    let body = reader.read_bytes(bytes.len().saturating_sub(size_of::<u32>()))?;
    compare_checksums(reader.read_array()?, crc32fast::hash(body)).map(|()| body)
}

pub fn compare_checksums(stored: [u8; 4], computed: u32) -> Result<(), FileError> {
    match u32::from_le_bytes(stored) {
        stored if stored == computed => Ok(()),
        stored => Err(FileError::corrupt(format!(
            "checksum mismatch: stored {stored:#010x}, computed {computed:#010x}"
        ))),
    }
}

/// A cursor over a byte slice.
pub struct ByteReader<'a> {
    remaining: &'a [u8],
    /// The file offset of `remaining`, for error messages.
    offset: usize,
}

impl<'a> ByteReader<'a> {
    pub fn new(bytes: &'a [u8], offset: usize) -> Self {
        Self {
            remaining: bytes,
            offset,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.remaining.is_empty()
    }

    pub fn read_bytes(&mut self, count: usize) -> Result<&'a [u8], FileError> {
        let available = self.remaining.len();
        let bytes = self
            .remaining
            .split_off(..count)
            .ok_or_else(|| FileError::Truncated {
                offset: self.offset + available,
                missing: count - available,
            })?;
        self.offset += count;
        Ok(bytes)
    }

    pub fn read_array<const N: usize>(&mut self) -> Result<[u8; N], FileError> {
        let mut array = [0; N];
        array.copy_from_slice(self.read_bytes(N)?);
        Ok(array)
    }

    /// Reads `count` numbers, each with `decode`, a `from_le_bytes` function.
    pub fn read_numbers<T, const N: usize>(
        &mut self,
        count: usize,
        decode: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>, FileError> {
        Ok(self
            .read_bytes(count.saturating_mul(N))?
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| decode(bytes))
            .collect())
    }

    /// Fails if any bytes remain.
    pub fn finish(self) -> Result<(), FileError> {
        match self.remaining.len() {
            0 => Ok(()),
            count => Err(FileError::corrupt(format!(
                "{count} unexpected bytes at byte {}",
                self.offset
            ))),
        }
    }

    pub fn read_variant(&mut self) -> Result<Variant, FileError> {
        let number = u32::from_le_bytes(self.read_array()?);
        Variant::from_id(number)
            .ok_or_else(|| FileError::corrupt(format!("unknown variant id {number}")))
    }
}

#[cfg(test)]
mod tests;
