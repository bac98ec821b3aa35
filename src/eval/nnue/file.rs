//! The network file format, specified in `docs/formats.md`.

use std::{io, path::Path};

use super::{Architecture, Layout, Network, architecture::MAX_WIDTH, legacy};
use crate::{
    chess::Variant,
    eval::WdlParameters,
    simd::LANES,
    storage::{self, ByteReader, FileError, Format},
};

pub const FORMAT: Format = Format {
    name: "network",
    magic: *b"DIGLOTNN",
    version: 3,
};
const MAX_FILE_SIZE: u64 = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    pub variant: Variant,
    pub architecture: Architecture,
    /// The number of training positions of this network and its ancestors.
    pub position_count: u64,
    pub wdl_parameters: WdlParameters,
}

impl Header {
    /// Reads the header fields from the width onwards, which all versions share.
    pub(super) fn read(
        reader: &mut ByteReader,
        variant: Variant,
        layout: Layout,
    ) -> Result<Self, FileError> {
        let width = u32::from_le_bytes(reader.read_array()?) as usize;
        let architecture = Architecture::new(layout, width).ok_or_else(|| {
            FileError::corrupt(format!(
                "the width {width} is not a multiple of {LANES} up to {MAX_WIDTH}"
            ))
        })?;
        let positions = u64::from_le_bytes(reader.read_array()?);
        let scale = reader.read_numbers(4, f32::from_le_bytes)?;
        if !scale.iter().all(|value| (1.0..1e5).contains(value)) {
            return Err(FileError::corrupt(format!(
                "the WDL parameters {scale:?} are not in 1..100000"
            )));
        }
        let scale = WdlParameters {
            midpoint: [scale[0], scale[1]],
            spread: [scale[2], scale[3]],
        };
        Ok(Self {
            variant,
            architecture,
            position_count: positions,
            wdl_parameters: scale,
        })
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let numbers = [
            self.variant.id(),
            self.architecture.layout as u32,
            self.architecture.width as u32,
        ];
        let mut bytes: Vec<u8> = numbers.into_iter().flat_map(u32::to_le_bytes).collect();
        bytes.extend(self.position_count.to_le_bytes());
        bytes.extend(
            self.wdl_parameters
                .midpoint
                .into_iter()
                .chain(self.wdl_parameters.spread)
                .flat_map(f32::to_le_bytes),
        );
        bytes
    }
}

pub(super) fn read_i16_values(
    reader: &mut ByteReader,
    count: usize,
) -> Result<Vec<i32>, FileError> {
    reader.read_numbers(count, |bytes| i16::from_le_bytes(bytes).into())
}

fn read(reader: &mut ByteReader) -> Result<Network, FileError> {
    let variant = reader.read_variant()?;
    let id = u32::from_le_bytes(reader.read_array()?);
    let unknown = || FileError::Incompatible(format!("network layout {id} needs a newer Diglot"));
    let layout = Layout::from_id(id).ok_or_else(unknown)?;
    let mut network = Network::empty(Header::read(reader, variant, layout)?);
    for &tensor in layout.tensors() {
        let count = network.header.architecture.value_count(tensor);
        let is_long = tensor.shape().is_i32;
        network.set_tensor(
            tensor,
            &if is_long {
                reader.read_numbers(count, i32::from_le_bytes)
            } else {
                read_i16_values(reader, count)
            }?,
        );
    }
    Ok(network)
}

impl Network {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let mut reader = FORMAT.open_checksummed(bytes)?;
        let network = match FORMAT.read_version(bytes)? {
            version @ (1 | 2) => legacy::read(&mut reader, version)?,
            _ => read(&mut reader)?,
        };
        reader.finish().map(|()| network)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [FORMAT.preamble(), self.header.to_bytes()].concat();
        for &tensor in self.header.architecture.layout.tensors() {
            let length = if tensor.shape().is_i32 { 4 } else { 2 };
            bytes.extend(
                self.get_tensor_values(tensor)
                    .into_iter()
                    .flat_map(|number| number.to_le_bytes().into_iter().take(length)),
            );
        }
        storage::append_checksum(bytes)
    }

    pub fn load(path: &Path) -> Result<Self, FileError> {
        Self::from_bytes(&storage::read_file(path, MAX_FILE_SIZE)?)
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        FORMAT.replace_file(path, |file| file.write_all(&self.to_bytes()))
    }
}
