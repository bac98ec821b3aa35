#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

pub mod cecp;
#[cfg(feature = "client")]
pub mod client;
mod moves;
mod score;
mod text;
pub mod uci;

pub use moves::{Move, Square};
pub use score::{Bound, Color, Score, WhiteScore};
