//! The output of `d`, `eval` and `bench`, in the format that scripts for Stockfish parse.

use crate::{
    chess::{Piece, Position, Rules, Square},
    engine::{
        Explanation,
        options::{MAX_HASH, MAX_THREADS},
    },
    search::{
        Depth,
        bench::{Bench, BenchLimit, BenchTotals, DEFAULT_DEPTH},
    },
};

pub fn format_diagram(position: &Position) -> Vec<String> {
    let rule = format!(" {}+", "+---".repeat(8));
    let mut lines = vec![String::new(), rule.clone()];
    for rank in (0..8).rev() {
        let cell = |file| {
            format!(
                "| {} ",
                position
                    .piece_at(Square::at(file, rank))
                    .map_or(' ', Piece::letter)
            )
        };
        lines.push(format!(
            " {}| {}",
            (0..8).map(cell).collect::<String>(),
            rank + 1
        ));
        lines.push(rule.clone());
    }
    lines.extend([
        "   a   b   c   d   e   f   g   h".to_owned(),
        String::new(),
        format!("Fen: {}", position.fen()),
        format!("Key: {:016X}", position.key()),
        position
            .checkers()
            .into_iter()
            .fold("Checkers: ".to_owned(), |line, square| {
                format!("{line}{square} ")
            }),
    ]);
    lines
}

pub fn format_evaluation(explanation: &Explanation) -> Vec<String> {
    if explanation.is_in_check {
        return vec!["Final evaluation: none (in check)".to_owned()];
    }
    let terms = [
        ("Classical", Some(explanation.classical)),
        ("NNUE", explanation.network),
        ("Final", Some(explanation.active)),
    ];
    let format_row = |(name, centipawns): (&str, Option<i32>)| {
        Some(format!(
            "{:<22} {:+.2} (white side)",
            format!("{name} evaluation"),
            f64::from(centipawns?) / 100.0
        ))
    };
    terms
        .into_iter()
        .filter_map(format_row)
        .chain([String::new()])
        .collect()
}

/// Parses Stockfish's arguments of `bench`.
pub fn parse_bench(arguments: &[&str], rules: Rules) -> Result<Bench, &'static str> {
    const USAGE: &str = "usage: bench [HASH [THREADS [LIMIT [default [depth|nodes|movetime]]]]]";
    let defaults = Bench::default();
    let parse_number = |index: usize, max: i64, default: usize| match arguments.get(index) {
        Some(text) => text
            .parse()
            .ok()
            .filter(|number| (1..=max as usize).contains(number))
            .ok_or(USAGE),
        None => Ok(default),
    };
    let limit = parse_number(2, u32::MAX.into(), DEFAULT_DEPTH.plies() as usize)? as u32;
    // Older versions of Stockfish take the evaluation as a last argument, which is ignored.
    let limit = match arguments.get(3..).unwrap_or_default() {
        [] | ["default"] | ["default", "depth"] | ["default", "depth", _] => {
            BenchLimit::Depth(Depth::new(limit))
        }
        ["default", "nodes"] | ["default", "nodes", _] => BenchLimit::Nodes(limit.into()),
        ["default", "movetime"] | ["default", "movetime", _] => {
            BenchLimit::MoveTime(std::time::Duration::from_millis(limit.into()))
        }
        _ => return Err(USAGE),
    };
    Ok(Bench {
        table_mebibytes: parse_number(0, MAX_HASH, defaults.table_mebibytes)?,
        threads: parse_number(1, MAX_THREADS, defaults.threads)?,
        limit,
        rules,
    })
}

pub fn format_bench_totals(totals: BenchTotals) -> Vec<String> {
    vec![
        "=".repeat(27),
        format!("Total time (ms) : {}", totals.time.as_millis()),
        format!("Nodes searched  : {}", totals.nodes),
        format!("Nodes/second    : {}", totals.nodes_per_second()),
    ]
}
