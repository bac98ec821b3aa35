//! The engine as a service: it executes [`Command`]s from a queue in order, and emits [`Event`]s.

mod explanation;
mod messages;
mod option_values;
pub mod options;
pub mod saved_analysis;
mod service;
mod skill;

pub use explanation::Explanation;
pub use messages::{Command, Event, Purpose, Request, RequestId, SearchRequest};
pub use service::Engine;
