//! What a CECP engine reports while it searches.

use std::fmt::{self, Write};

use nom::{
    Parser,
    character::complete::one_of,
    combinator::{all_consuming, opt},
    multi::many1,
    sequence::terminated,
};

use crate::{
    Bound, Move, Score,
    text::{LineWriter, digits, integer, parse_next, trim, word},
};

/// Mate in N moves is written as this plus N.
const MATE: i32 = 100_000;

/// The optional fields of a thinking line. Some clients misread them as part of the PV.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// The selective depth; 0 if unknown.
    pub selective_depth: u64,
    /// The nodes per second; 0 if unknown.
    pub nodes_per_second: u64,
    /// The number of tablebase hits.
    pub tablebase_hits: u64,
}

/// A line of thinking output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Thinking {
    /// The depth in plies.
    pub depth: u32,
    /// The score for the engine, or in analysis mode for the side to move.
    pub score: Score,
    /// A trailing `!` or `?`.
    pub bound: Bound,
    /// The elapsed time in centiseconds.
    pub time: u64,
    /// The node count.
    pub nodes: u64,
    /// The optional fields before a tab.
    pub details: Option<Details>,
    /// The principal variation, as free text.
    pub pv: String,
}

impl Thinking {
    pub(super) fn parse(mut input: &str) -> Option<Self> {
        // GNU Chess appends a marker character to the depth.
        let depth = word.and_then(all_consuming(terminated(digits, opt(one_of(".&+-")))));
        let (depth, score, time, nodes) =
            parse_next(&mut input, (depth, integer::<i32>, integer, integer))?;
        let score = match score {
            MATE.. => Score::Mate(score - MATE),
            _ if score <= -MATE => Score::Mate(score + MATE),
            _ => Score::Centipawns(score),
        };
        let with_details = |(numbers, pv)| {
            Some((
                parse_next(&mut trim(numbers), all_consuming(many1(integer)))?,
                pv,
            ))
        };
        let (numbers, pv) = input
            .rsplit_once('\t')
            .and_then(with_details)
            .unwrap_or((Vec::new(), input));
        // The last number is always the tablebase hits.
        let details = numbers.split_last().map(|(&tablebase_hits, others)| {
            let other = |index: usize| others.get(index).copied().unwrap_or(0);
            Details {
                selective_depth: other(0),
                nodes_per_second: other(1),
                tablebase_hits,
            }
        });
        let (bound, pv) = match (trim(pv).strip_suffix('!'), trim(pv).strip_suffix('?')) {
            (Some(pv), _) => (Bound::Lower, pv),
            (_, Some(pv)) => (Bound::Upper, pv),
            _ => (Bound::Exact, pv),
        };
        Some(Self {
            depth,
            score,
            bound,
            time,
            nodes,
            details,
            pv: trim(pv).to_owned(),
        })
    }

    pub(super) fn write(&self, line: &mut LineWriter) -> fmt::Result {
        let score = match self.score {
            Score::Centipawns(value) => value.clamp(1 - MATE, MATE - 1),
            Score::Mate(moves) => moves.saturating_add(if moves > 0 { MATE } else { -MATE }),
        };
        write!(line, "{} {score} {} {}", self.depth, self.time, self.nodes)?;
        match self.details {
            Some(details) => write!(
                line.0,
                " {} {} {}\t",
                details.selective_depth, details.nodes_per_second, details.tablebase_hits
            )?,
            None => line.write_str(" ")?,
        }
        line.write_str(&self.pv)?;
        line.flag("!", self.bound == Bound::Lower)?;
        line.flag("?", self.bound == Bound::Upper)
    }
}

/// `stat01:`, the response to `.` in analysis mode.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// The elapsed time in centiseconds.
    pub time: u64,
    /// The node count.
    pub nodes: u64,
    /// The depth in plies.
    pub depth: u32,
    /// The root moves still to search at this depth.
    pub moves_left: u32,
    /// The number of root moves.
    pub moves_total: u32,
    /// The root move being searched.
    pub current_move: Option<Move>,
}

impl Status {
    pub(super) fn parse(mut input: &str) -> Option<Self> {
        let (time, nodes, depth, moves_left, moves_total) =
            parse_next(&mut input, (integer, integer, integer, integer, integer))?;
        Some(Self {
            time,
            nodes,
            depth,
            moves_left,
            moves_total,
            current_move: parse_next(&mut input, word).map(Move::new),
        })
    }

    pub(super) fn write(&self, line: &mut LineWriter) -> fmt::Result {
        write!(
            line,
            "stat01: {} {} {} {} {}",
            self.time, self.nodes, self.depth, self.moves_left, self.moves_total
        )?;
        self.current_move
            .iter()
            .try_for_each(|mv| write!(line, " {mv}"))
    }
}
