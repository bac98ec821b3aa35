//! Reads input lines of arbitrary bytes.

use std::io::{self, BufRead, Read};

use super::Input;

/// The maximum line length, in bytes. A game of the maximum length fits.
pub const MAX_LINE_BYTES: usize = 1 << 20;
const OVERLONG_PREFIX_BYTES: usize = 100;

/// Reads one line, buffering at most [`MAX_LINE_BYTES`]. An I/O error is treated as EOF.
pub fn read(source: &mut impl BufRead) -> Input {
    let mut read = || -> io::Result<Input> {
        let mut bytes = Vec::new();
        if source
            .take(MAX_LINE_BYTES as u64 + 1)
            .read_until(b'\n', &mut bytes)?
            == 0
        {
            return Ok(Input::End);
        }
        if bytes.pop_if(|last| *last == b'\n').is_none() && bytes.len() > MAX_LINE_BYTES {
            source.skip_until(b'\n')?;
            return Ok(Input::Overlong(crate::records::decode(
                &bytes[..OVERLONG_PREFIX_BYTES],
            )));
        }
        Ok(Input::Line(crate::records::decode(&bytes)))
    };
    read().unwrap_or(Input::End)
}
