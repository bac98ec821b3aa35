//! OpenBench's `genfens N seed S book None|FILE`, which generates the openings of a data run.

use std::{io::Write, path::Path};

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

use super::common::describe_failure;
use crate::{
    chess::{Position, Rules, Variant},
    eval::Evaluator,
    records::{self, LineReader, epd, pgn::Reader},
    search::{Searcher, Settings},
    training::selfplay::play_random_opening,
};

/// Reads the positions of an EPD book, or the final positions of a PGN book.
fn read_book(path: &Path) -> Result<Vec<Position>> {
    // Chess960 rules accept every castling right that a book can contain.
    let rules = Rules {
        chess960: true,
        ..Rules::default()
    };
    let mut lines = LineReader::open(path)?;
    let mut positions = Vec::new();
    if records::is_epd(&mut lines)? {
        while let Some(problem) = epd::read(&mut lines, rules)? {
            positions.push(problem?.position);
        }
    } else {
        let mut reader = Reader::new(lines, rules);
        while let Some(pgn_game) = reader.read()? {
            positions.push(pgn_game?.game.position().clone());
        }
    }
    ensure!(!positions.is_empty(), "the book contains no opening");
    Ok(positions)
}

/// `request` is the text after the word `genfens`.
pub fn run(request: &str, out: &mut dyn Write) -> Result<()> {
    let [count, "seed", seed, "book", book, ..] =
        request.split_whitespace().collect::<Vec<_>>()[..]
    else {
        bail!("usage: genfens N seed S book None|FILE");
    };
    let count: u64 = count.parse().context("bad count")?;
    let seed: u64 = seed.parse().context("bad seed")?;
    let starts = if book == "None" {
        Vec::new()
    } else {
        read_book(Path::new(book)).with_context(|| describe_failure("read", book))?
    };
    let mut rng = Rng::with_seed(seed);
    let mut searcher = Searcher::new(1)?;
    let standard_start = Position::initial(Variant::Chess);
    let settings = Settings::from(Evaluator::built_in(Variant::Chess));
    for _ in 0..count {
        let opening = play_random_opening(
            rng.choice(&starts).unwrap_or(&standard_start),
            &mut rng,
            &mut searcher,
            &settings,
        );
        writeln!(out, "info string genfens {}", opening.fen())?;
    }
    Ok(())
}
