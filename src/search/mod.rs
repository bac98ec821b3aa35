//! Alpha-beta search with iterative deepening and Lazy SMP.
//!
//! A [`job`] describes one search, and [`threads`] runs one [`worker`] per thread on it. A worker iterates at the root
//! and searches the tree, with moves sorted by [`ordering`].

pub mod bench;
mod depth;
mod job;
mod ordering;
pub mod params;
mod score;
mod skill;
mod threads;
mod transposition_table;
mod variants;
mod worker;

pub use depth::{Depth, MAX_PLY, Ply};
pub use job::{
    Control, ProbeSettings, Progress, PvLine, Report, Settings, Statistics, Value,
    limits::{Clock, Limits, TimeLimits},
};
pub use skill::Skill;
pub use threads::{HelperPool, STACK_SIZE, Searcher};
pub use transposition_table::{Bound, Entry, ExportedEntry, TranspositionTable};

#[cfg(test)]
mod tests;
