//! Reads checkpoints of versions 1 and 2. The literals describe those formats and must not change.

use std::ops::Range;

use super::{Checkpoint, create_run_mismatch_error, read_floats};
use crate::{
    eval::nnue::Tensor,
    storage::{ByteReader, FileError},
    training::model::Model,
};

/// The rows in file order. Version 1 has only the first five parts.
const PARTS: [(Tensor, Range<usize>); 7] = [
    (Tensor::Pieces, 3072..3840),
    (Tensor::Checks, 0..6),
    (Tensor::HiddenBiases, 0..1),
    (Tensor::Output, 0..20),
    (Tensor::OutputBiases, 0..1),
    (Tensor::Handcrafted, 0..1024),
    (Tensor::Pieces, 0..3072),
];

fn read_model(model: &mut Model, reader: &mut ByteReader, version: u32) -> Result<(), FileError> {
    let architecture = model.architecture;
    for (tensor, rows) in &PARTS[..if version == 1 { 5 } else { 7 }] {
        // Every file has check rows, and stores the output biases in a full-width row.
        let blocks = if *tensor == Tensor::Handcrafted {
            1
        } else {
            architecture.width / 32
        };
        for row in rows.clone() {
            for block in 0..blocks {
                let floats = read_floats(reader).map_err(|_| create_run_mismatch_error())?;
                if architecture.layout.has_tensor(*tensor)
                    && block < architecture.blocks_per_row(*tensor)
                {
                    *model.at_mut(*tensor, row, block) = floats;
                }
            }
        }
    }
    Ok(())
}

/// The digest of these versions can no longer be computed, so only the width is validated.
pub fn restore(
    state: &mut Checkpoint,
    reader: &mut ByteReader,
    version: u32,
    steps_per_epoch: u32,
) -> Result<(), FileError> {
    reader.read_array::<4>()?;
    state.epochs_done = u32::from_le_bytes(reader.read_array()?);
    state.steps_done = state.epochs_done.saturating_mul(steps_per_epoch);
    for model in [&mut state.weights].into_iter().chain(&mut state.moments) {
        read_model(model, reader, version)?;
    }
    if !reader.is_empty() {
        return Err(create_run_mismatch_error());
    }
    // These files store the output rows without their shared part, and version 1 has only the shared part of the piece
    // rows.
    let mut joined = state.weights.clone();
    joined.join_shared(|tensor| if tensor == Tensor::Pieces { 0.0 } else { 1.0 });
    for tensor in [Tensor::Output]
        .into_iter()
        .chain((version == 1).then_some(Tensor::Pieces))
    {
        for (row, block) in joined.iter_indices(tensor) {
            *state.weights.at_mut(tensor, row, block) = *joined.at_mut(tensor, row, block);
        }
    }
    Ok(())
}
