//! The Chess Engine Communication Protocol of XBoard and WinBoard, version 2: [`Command`]s go to an engine, and
//! [`Reply`]s come back.

mod command;
mod edit;
mod feature;
mod outcome;
mod reply;
mod thinking;

pub use command::{Command, Level};
pub use edit::EditStep;
pub use feature::{Control, Feature};
pub use outcome::{GameResult, Outcome};
pub use reply::{Audience, Reply};
pub use thinking::{Details, Status, Thinking};
