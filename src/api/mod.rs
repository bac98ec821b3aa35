//! The public API of the library.

mod board;
mod engine;
mod error;
mod games;
mod query;
mod running_review;
mod search;

pub use board::{Board, Move};
pub use engine::Engine;
pub use error::{Error, ErrorKind};
pub use games::{Games, PgnGame, Review, ReviewedMove};
pub use query::{Limit, Query};
pub use running_review::{ReviewProgress, RunningReview};
pub use search::{Line, Search, SearchResult, StopHandle};

#[cfg(test)]
mod tests;
