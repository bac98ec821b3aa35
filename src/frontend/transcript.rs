//! The log of input and output, from which a client's session can be replayed.

use std::io::Write;

use super::Session;
use crate::engine::options::FileOption;

/// `direction` is `<` for input and `>` for output. A write error disables the log without ending the game.
pub fn record_line(session: &mut Session, direction: char, line: &str) {
    log::trace!("{direction} {line}");
    let log_file = &session.options.log_file;
    let Some(mut file) = log_file.contents.as_deref() else {
        return;
    };
    let entry = format!(
        "{:.3} {direction} {}\n",
        jiff::Timestamp::now(),
        line.trim_end()
    );
    if let Err(error) = file.write_all(entry.as_bytes()) {
        log::error!("cannot write to {}: {error}", log_file.path);
        session.options_mut().log_file = FileOption::EMPTY;
    }
}
