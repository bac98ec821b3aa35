//! Network training: self-play, the games format, the trainer, and rounds that combine them.

pub mod blend;
pub mod calibration;
mod checkpoint;
pub mod config;
mod dataset;
pub mod export;
#[cfg(feature = "fuzzing")]
mod fuzzing;
pub mod games;
mod gradient;
pub mod match_runner;
mod model;
pub mod policy;
pub mod record;
pub mod round;
pub mod samples;
pub mod selfplay;
pub mod sources;
mod sprt;
pub mod trainer;

use std::path::Path;

use crate::storage::FileError;

/// An error of a training run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {verb} {path}: {cause}")]
    File {
        verb: &'static str,
        path: String,
        cause: FileError,
    },
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    fn no_positions() -> Self {
        Self::Invalid("the games contain no position to train on".into())
    }

    fn out_of_memory() -> Self {
        Self::Invalid("out of memory; try a smaller --window, --width or --threads".into())
    }
}

/// Returns a function that wraps an error with the operation `verb` and `path`.
fn wrap_file_error<E: Into<FileError>>(verb: &'static str, path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::File {
        verb,
        path: path.display().to_string(),
        cause: cause.into(),
    }
}

/// A progress event of a long run.
pub enum ProgressEvent {
    /// A stage with this many steps starts.
    Stage(u64),
    /// This many more steps have finished.
    Steps(u64),
    /// An intermediate result.
    Result(String),
    Warning(String),
}

pub type Listener<'a> = &'a mut dyn FnMut(ProgressEvent);

#[cfg(feature = "fuzzing")]
pub use fuzzing::{fuzz_checkpoint, fuzz_games};
