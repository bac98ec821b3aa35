//! Reads network files of versions 1 and 2. The literals describe those formats and must not change.

use super::{Header, Layout, Network, Tensor, file::read_i16_values};
use crate::{
    chess::Variant,
    storage::{ByteReader, FileError},
};

/// Version 1 has no handcrafted features and one king bucket, which is copied to all four.
pub fn read(reader: &mut ByteReader, version: u32) -> Result<Network, FileError> {
    let variant = reader.read_variant()?;
    let layout = if variant == Variant::ThreeCheck {
        Layout::WithChecks
    } else {
        Layout::Plain
    };
    let mut network = Network::empty(Header::read(reader, variant, layout)?);
    let width = network.header.architecture.width;

    let king_bucket_count = if version == 1 { 1 } else { 4 };
    network.set_tensor(
        Tensor::Pieces,
        &read_i16_values(reader, king_bucket_count * 768 * width)?.repeat(4 / king_bucket_count),
    );
    let checks = read_i16_values(reader, 6 * width)?;
    if layout.has_tensor(Tensor::Checks) {
        network.set_tensor(Tensor::Checks, &checks);
    }
    network.set_tensor(Tensor::HiddenBiases, &read_i16_values(reader, width)?);
    network.set_tensor(Tensor::Output, &read_i16_values(reader, 18 * width)?);
    let mut biases = reader.read_numbers(9, i32::from_le_bytes)?;
    biases.resize(32, 0);
    network.set_tensor(Tensor::OutputBiases, &biases);
    network.set_tensor(
        Tensor::Handcrafted,
        &if version == 1 {
            vec![0; 1024 * 32]
        } else {
            read_i16_values(reader, 1024 * 32)?
        },
    );
    Ok(network)
}
