//! The rules of every variant: bitboards, moves, positions and games.

pub mod attacks;
mod bitboard;
mod checks;

mod attack_maps;
mod fen;
mod game;
mod legality;
mod movegen;
mod movement;
mod moves;
mod notation;
mod outcome;
#[cfg(feature = "training")]
mod packed;
pub mod perft;
mod piece;
mod position;
mod see;
mod setup;
pub mod shakmaty_bridge;
mod square;
#[cfg(test)]
pub mod testing;
mod variants;
mod zobrist;

pub use attack_maps::AttackMaps;
pub use bitboard::Bitboard;
pub use checks::CheckInfo;
pub use game::Game;
pub use movegen::MoveList;
pub use movement::{MoveDelta, Movement, StandardMovement};
pub use moves::{Move, MoveKind};
pub use notation::{CastlingStyle, MoveError};
pub use outcome::{GameResult, Outcome};
#[cfg(feature = "training")]
pub use packed::PackedPosition;
pub use piece::{Color, Piece, Role};
pub use position::Position;
pub use setup::{CastlingRight, PositionError, Setup};
pub use square::Square;
pub use variants::{
    CHECKS_TO_WIN, POCKET_ROLE_COUNT, Rules, Variant, VariantMovement, VariantState,
};
pub use zobrist::splitmix64;

#[cfg(test)]
mod tests;
