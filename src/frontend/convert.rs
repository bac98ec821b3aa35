//! Conversions between core and protocol types that several front ends share.

use std::time::Duration;

use diglot_protocols::{self as wire, uci::Go};

use crate::{
    chess::{Color, Move, Position},
    search::{Bound, Clock, Depth, Limits, Value},
};

pub fn to_wire_score(value: Value) -> wire::Score {
    match value {
        Value::Centipawns(centipawns) => wire::Score::Centipawns(centipawns),
        Value::Mate(moves) => wire::Score::Mate(moves),
    }
}

pub fn to_wire_bound(bound: Bound) -> wire::Bound {
    match bound {
        Bound::Lower => wire::Bound::Lower,
        Bound::Upper => wire::Bound::Upper,
        Bound::Exact | Bound::None => wire::Bound::Exact,
    }
}

/// Converts the limits of a `go` command. Illegal root moves are dropped.
pub fn to_limits(go: &Go, position: &Position) -> Limits {
    let duration = |milliseconds: i64| Duration::from_millis(milliseconds.max(0).unsigned_abs());
    let (own, other, increment) = match position.turn() {
        Color::White => (go.white_time, go.black_time, go.white_increment),
        Color::Black => (go.black_time, go.white_time, go.black_increment),
    };
    // A client that sends only the opponent's clock still expects a move.
    let clock = own.or(other).map(|time| Clock {
        remaining: duration(time),
        increment: duration(increment.unwrap_or(0)),
        moves_to_go: go.moves_to_go,
    });
    let mut root_moves = position.legal_moves();
    let listed: Vec<_> = go
        .search_moves
        .iter()
        .filter_map(|mv| position.parse_move(mv.as_str()).ok())
        .collect();
    root_moves.retain(|mv| listed.contains(mv));
    Limits {
        depth: go.depth.map(Depth::new),
        nodes: go.nodes,
        soft_nodes: None,
        mate: go.mate,
        move_time: go.move_time.map(Duration::from_millis),
        clock: clock.filter(|_| !go.infinite),
        infinite: go.infinite,
        root_moves,
    }
}

/// Formats each book move with its probability.
pub fn format_book_moves(position: &Position, moves: &[(Move, u32)]) -> Vec<String> {
    let total: u32 = moves.iter().map(|(_, weight)| weight).sum();
    let lines = moves.iter().map(|&(mv, weight)| {
        format!(
            "{:<7} {:>3.0}%",
            position.san(mv),
            100.0 * f64::from(weight) / f64::from(total)
        )
    });
    lines
        .chain(moves.is_empty().then(|| "No book moves".to_owned()))
        .collect()
}
