//! What a UCI engine reports while it searches.

use std::fmt::{self, Write};

use nom::{Parser, branch::alt, combinator::opt, multi::many0, sequence::preceded};

use crate::{
    Bound, Move, Score,
    text::{
        Integer, LineWriter, Parsed, integer, keyword, parse_next, split_word, trim,
        well_formed_move, word,
    },
};

/// The win, draw and loss probabilities of the side to move, in permille.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wdl {
    /// The win probability.
    pub win: u32,
    /// The draw probability.
    pub draw: u32,
    /// The loss probability.
    pub loss: u32,
}

/// The line that one CPU is searching.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CurrentLine {
    /// The 1-based CPU number, which a single-threaded engine may omit.
    pub cpu: Option<u32>,
    /// The moves from the root.
    pub moves: Vec<Move>,
}

/// The fields of an `info` line. A missing or malformed field is `None` or empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Info {
    /// `depth`, in plies.
    pub depth: Option<u32>,
    /// `seldepth`: the selective depth.
    pub selective_depth: Option<u32>,
    /// `multipv`: the rank of this line, from 1.
    pub multi_pv: Option<u32>,
    /// `score`, for the side to move.
    pub score: Option<Score>,
    /// `lowerbound` or `upperbound`.
    pub bound: Bound,
    /// `wdl`.
    pub wdl: Option<Wdl>,
    /// `nodes`.
    pub nodes: Option<u64>,
    /// `nps`.
    pub nodes_per_second: Option<u64>,
    /// `hashfull`, in permille.
    pub hash_full: Option<u32>,
    /// `tbhits`.
    pub tablebase_hits: Option<u64>,
    /// `sbhits`: the positions found in Shredder's endgame databases.
    pub shredderbase_hits: Option<u64>,
    /// `cpuload`, in permille.
    pub cpu_load: Option<u32>,
    /// `time`, in milliseconds.
    pub time: Option<u64>,
    /// `currmove`: the root move being searched.
    pub current_move: Option<Move>,
    /// `currmovenumber`, from 1.
    pub current_move_number: Option<u32>,
    /// `refutation`: a move, then the line that refutes it.
    pub refutation: Vec<Move>,
    /// `currline`.
    pub current_line: Option<CurrentLine>,
    /// `pv`: the principal variation.
    pub pv: Vec<Move>,
    /// `string`: the rest of the line.
    pub string: Option<String>,
}

fn score(input: &str) -> Parsed<'_, Score> {
    let centipawns = preceded(keyword("cp"), integer).map(Score::Centipawns);
    alt((
        centipawns,
        preceded(keyword("mate"), integer).map(Score::Mate),
    ))
    .parse(input)
}

fn current_line(input: &str) -> Parsed<'_, CurrentLine> {
    // The null move `0000` also consists of digits.
    let cpu = nom::combinator::verify(word, |word: &str| word != "0000").and_then(integer);
    (opt(cpu), many0(well_formed_move))
        .map(|(cpu, moves)| CurrentLine { cpu, moves })
        .parse(input)
}

fn read<T: Integer>(input: &mut &str, field: &mut Option<T>) {
    *field = parse_next(input, integer).or(field.take());
}

impl Info {
    /// An `info string` line.
    pub fn string(text: impl Into<String>) -> Self {
        Self {
            string: Some(text.into()),
            ..Self::default()
        }
    }

    pub(super) fn parse(mut input: &str) -> Self {
        let mut info = Self::default();
        while let Some((word, rest)) = split_word(input) {
            input = rest;
            let input = &mut input;
            match word {
                "depth" => read(input, &mut info.depth),
                "seldepth" => read(input, &mut info.selective_depth),
                "multipv" => read(input, &mut info.multi_pv),
                "score" => info.score = parse_next(input, score).or(info.score),
                "lowerbound" => info.bound = Bound::Lower,
                "upperbound" => info.bound = Bound::Upper,
                "wdl" => {
                    info.wdl = parse_next(input, (integer, integer, integer))
                        .map(|(win, draw, loss)| Wdl { win, draw, loss })
                }
                "nodes" => read(input, &mut info.nodes),
                "nps" => read(input, &mut info.nodes_per_second),
                "hashfull" => read(input, &mut info.hash_full),
                "tbhits" => read(input, &mut info.tablebase_hits),
                "sbhits" => read(input, &mut info.shredderbase_hits),
                "cpuload" => read(input, &mut info.cpu_load),
                "time" => read(input, &mut info.time),
                "currmove" => info.current_move = parse_next(input, well_formed_move),
                "currmovenumber" => read(input, &mut info.current_move_number),
                "refutation" => {
                    info.refutation = parse_next(input, many0(well_formed_move)).unwrap_or_default()
                }
                "currline" => info.current_line = parse_next(input, current_line),
                "pv" => info.pv = parse_next(input, many0(well_formed_move)).unwrap_or_default(),
                "string" => info.string = Some(trim(std::mem::take(input)).to_owned()),
                _ => {}
            }
        }
        info
    }

    pub(super) fn write(&self, line: &mut LineWriter) -> fmt::Result {
        line.write_str("info")?;
        line.field("depth", self.depth)?;
        line.field("seldepth", self.selective_depth)?;
        line.field("multipv", self.multi_pv)?;
        match self.score {
            Some(Score::Centipawns(value)) => write!(line, " score cp {value}")?,
            Some(Score::Mate(moves)) => write!(line, " score mate {moves}")?,
            None => {}
        }
        line.flag("lowerbound", self.bound == Bound::Lower)?;
        line.flag("upperbound", self.bound == Bound::Upper)?;
        line.field(
            "wdl",
            self.wdl
                .map(|Wdl { win, draw, loss }| format!("{win} {draw} {loss}")),
        )?;
        line.field("nodes", self.nodes)?;
        line.field("nps", self.nodes_per_second)?;
        line.field("hashfull", self.hash_full)?;
        line.field("tbhits", self.tablebase_hits)?;
        line.field("sbhits", self.shredderbase_hits)?;
        line.field("cpuload", self.cpu_load)?;
        line.field("time", self.time)?;
        line.field("currmove", self.current_move.as_ref())?;
        line.field("currmovenumber", self.current_move_number)?;
        line.moves("refutation", &self.refutation)?;
        if let Some(CurrentLine { cpu, moves }) = &self.current_line {
            line.write_str(" currline")?;
            cpu.iter().try_for_each(|cpu| write!(line, " {cpu}"))?;
            moves.iter().try_for_each(|mv| write!(line, " {mv}"))?;
        }
        line.moves("pv", &self.pv)?;
        line.field("string", self.string.as_ref())
    }
}
