//! Progress output of the commands whose result is a file.

use std::io::{self, Write};

use indicatif::ProgressBar;

use super::common::{create_progress_bar, print_warning, write_line};
use crate::training::ProgressEvent;

/// Writes to standard output and ignores errors, so that the work finishes even if the reader has gone.
pub struct ProgressWriter;

impl Write for ProgressWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write_all(bytes).ok();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Returns a callback that displays the progress events of a long run.
pub fn create_listener() -> impl FnMut(ProgressEvent) {
    let mut bar = ProgressBar::hidden();
    move |event| match event {
        ProgressEvent::Stage(steps) => bar = create_progress_bar(steps),
        ProgressEvent::Steps(steps) => bar.inc(steps),
        ProgressEvent::Result(text) => bar.suspend(|| drop(write_line(&mut ProgressWriter, text))),
        ProgressEvent::Warning(text) => bar.suspend(|| print_warning(text)),
    }
}
