//! The limits of a UCI search.

use std::fmt::{self, Write};

use crate::{
    Move,
    text::{Integer, LineWriter, integer, parse_next, split_word},
};

/// The fields of `go`. Times are in milliseconds, and clocks can be negative.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Go {
    /// `searchmoves`: restricts the root moves; empty means all.
    pub search_moves: Vec<Move>,
    /// `ponder`: the last move of the position is the expected reply.
    pub ponder: bool,
    /// `wtime`.
    pub white_time: Option<i64>,
    /// `btime`.
    pub black_time: Option<i64>,
    /// `winc`.
    pub white_increment: Option<i64>,
    /// `binc`.
    pub black_increment: Option<i64>,
    /// `movestogo`: the moves until the next time control.
    pub moves_to_go: Option<u32>,
    /// `depth`, in plies.
    pub depth: Option<u32>,
    /// `nodes`.
    pub nodes: Option<u64>,
    /// `mate`: search for a mate in this many moves.
    pub mate: Option<u32>,
    /// `movetime`.
    pub move_time: Option<u64>,
    /// `infinite`: search until `stop`.
    pub infinite: bool,
    /// `perft`, a common extension: count the move sequences of this length instead.
    pub perft: Option<u32>,
    /// The words that parsing skipped: unknown ones, and limits without a number. They are not formatted.
    pub ignored: Vec<String>,
}

fn read<T: Integer>(input: &mut &str, field: &mut Option<T>) -> bool {
    parse_next(input, integer)
        .map(|value| *field = Some(value))
        .is_some()
}

impl Go {
    /// Parses the text after `go`.
    pub fn parse(mut input: &str) -> Self {
        let mut go = Self::default();
        let mut in_move_list = false;
        while let Some((word, rest)) = split_word(input) {
            input = rest;
            let is_known = match word {
                "searchmoves" => true,
                "ponder" | "infinite" => {
                    *(if word == "ponder" {
                        &mut go.ponder
                    } else {
                        &mut go.infinite
                    }) = true;
                    true
                }
                "wtime" => read(&mut input, &mut go.white_time),
                "btime" => read(&mut input, &mut go.black_time),
                "winc" => read(&mut input, &mut go.white_increment),
                "binc" => read(&mut input, &mut go.black_increment),
                "movestogo" => read(&mut input, &mut go.moves_to_go),
                "depth" => read(&mut input, &mut go.depth),
                "nodes" => read(&mut input, &mut go.nodes),
                "mate" => read(&mut input, &mut go.mate),
                "movetime" => read(&mut input, &mut go.move_time),
                "perft" => read(&mut input, &mut go.perft),
                _ if in_move_list => {
                    go.search_moves.push(Move::new(word));
                    continue;
                }
                _ => false,
            };
            in_move_list = word == "searchmoves";
            if !is_known {
                go.ignored.push(word.to_owned());
            }
        }
        go
    }

    pub(super) fn write(&self, line: &mut LineWriter) -> fmt::Result {
        line.write_str("go")?;
        line.flag("ponder", self.ponder)?;
        line.field("wtime", self.white_time)?;
        line.field("btime", self.black_time)?;
        line.field("winc", self.white_increment)?;
        line.field("binc", self.black_increment)?;
        line.field("movestogo", self.moves_to_go)?;
        line.field("depth", self.depth)?;
        line.field("nodes", self.nodes)?;
        line.field("mate", self.mate)?;
        line.field("movetime", self.move_time)?;
        line.field("perft", self.perft)?;
        line.flag("infinite", self.infinite)?;
        // Written last, because many engines parse every later word as a move.
        line.moves("searchmoves", &self.search_moves)
    }
}
