//! The Universal Chess Interface: [`Command`]s go to an engine, and [`Reply`]s come back.

mod command;
mod go;
mod info;
mod option;
mod reply;

pub use command::{Command, Registration};
pub use go::Go;
pub use info::{CurrentLine, Info, Wdl};
pub use option::OptionKind;
pub use reply::{BestMove, Reply, Status};

/// UCI's representation of the empty string.
const EMPTY: &str = "<empty>";

fn read_string(text: &str) -> String {
    if text == EMPTY { "" } else { text }.to_owned()
}

fn write_string(text: &str) -> &str {
    if text.is_empty() { EMPTY } else { text }
}
