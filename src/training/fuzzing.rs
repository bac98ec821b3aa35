//! The parts of the fuzz target for binary formats that need this module's private items.

use std::path::Path;

use super::{
    checkpoint::Checkpoint,
    games,
    model::Model,
    record::{LENGTH_BYTES, Record},
    samples::Labelling,
};
use crate::{
    chess::Variant,
    eval::nnue::{Architecture, Layout},
    storage::{self, Format},
};

/// Reads `bytes` as a games file, and each of its records again with a repaired checksum.
pub fn fuzz_games(bytes: &[u8]) {
    let label = |record: &Record| Labelling::default().label_record(record, |_, _| {});
    for variant in Variant::ALL {
        if let Ok(mut reader) = games::Reader::new(bytes, variant) {
            while let Ok(Some((record, _))) = reader.next_game() {
                label(&record);
            }
        }
        let mut rest = bytes.get(games::HEADER_LENGTH..).unwrap_or_default();
        while let Some(&[low, high, ..]) = rest.split_off(..LENGTH_BYTES)
            && let Some([body @ .., _, _, _, _]) =
                rest.split_off(..usize::from(u16::from_le_bytes([low, high])))
        {
            Record::from_body(&storage::append_checksum(body.to_vec()), variant)
                .iter()
                .for_each(label);
        }
    }
}

/// Resumes from the checkpoint at `path`, whose contents are `bytes`.
pub fn fuzz_checkpoint(path: &Path, bytes: &[u8]) {
    let create_model = || {
        Model::zeroed(Architecture {
            layout: Layout::ALL[0],
            width: 32,
        })
        .expect("the model is small")
    };
    let digest = bytes
        .get(Format::PREAMBLE_LENGTH..)
        .and_then(<[u8]>::first_chunk);
    let mut checkpoint = Checkpoint {
        run_digest: digest.map_or(0, |&digest| u32::from_le_bytes(digest)),
        epochs_done: 0,
        buffers_done: 0,
        steps_done: 0,
        weights: create_model(),
        moments: [create_model(), create_model()],
    };
    checkpoint.resume(path, 10).ok();
}
