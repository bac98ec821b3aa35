//! Reads training games: native files, and plain or compressed PGN from a match runner or OpenBench.

use std::{
    io::{Cursor, Read},
    path::Path,
};

use bzip2::read::MultiBzDecoder;

use super::{
    Error, Listener, ProgressEvent,
    games::{Corruption, Reader, create_variant_error},
    record::Record,
    wrap_file_error,
};
use crate::{
    chess::Variant,
    eval::{Evaluator, Score, WdlParameters},
    records::{
        LineReader,
        pgn::{self, AnnotatedGame, MoveAnnotations},
    },
    storage::{self, FileError},
};

/// Parses the score of a match runner's comment, such as `+0.25/10 0.1s` or `-M4/12`, in pawns for the mover.
fn parse_comment_score(annotations: &MoveAnnotations) -> Option<f32> {
    let (score, _) = annotations.comments.first()?.split_once('/')?;
    if score.contains('M') {
        Some(if score.starts_with('-') {
            f32::MIN
        } else {
            f32::MAX
        })
    } else {
        score.parse().ok()
    }
}

/// Converts the first run of consecutive moves that have scores.
fn to_record(pgn_game: &AnnotatedGame, wdl_parameters: WdlParameters) -> Option<Record> {
    let mut plies = pgn_game
        .game
        .history()
        .iter()
        .zip(&pgn_game.annotations)
        .skip_while(|(_, annotations)| parse_comment_score(annotations).is_none())
        .peekable();
    let start = plies.peek()?.0.0.clone();
    let moves = plies.map_while(|((position, mv), annotations)| {
        let score = wdl_parameters
            .for_position(position)
            .to_score((100.0 * parse_comment_score(annotations)?).round() as i32);
        let is_mate = score.0.unsigned_abs() > Score::MAX_EVALUATION.0.unsigned_abs();
        Some((
            (*mv)?,
            if is_mate {
                score.0.signum() * Score::MATE.0
            } else {
                score.0
            } as i16,
        ))
    });
    Some(Record {
        seed: 0,
        number: 0,
        start,
        result: pgn_game.result?,
        discarded_lines: Vec::new(),
        moves: moves.collect(),
    })
}

fn read_pgn(
    text: impl Read + Send + 'static,
    variant: Variant,
    visit: &mut dyn FnMut(&Record),
) -> Result<(), FileError> {
    let mut reader = pgn::Reader::new(LineReader::new(text)?, variant.into());
    let wdl_parameters = Evaluator::built_in(variant).wdl_parameters();
    while let Some(pgn_game) = reader.read()?.transpose().map_err(FileError::corrupt)? {
        if pgn_game.game.start().variant() != variant {
            return Err(create_variant_error(
                pgn_game.game.start().variant(),
                variant,
            ));
        }
        to_record(&pgn_game, wdl_parameters)
            .iter()
            .for_each(&mut *visit);
    }
    Ok(())
}

/// Whether a file with the prefix `start` is in one of Diglot's binary formats.
pub fn is_native(start: &[u8]) -> bool {
    start.starts_with(b"DIGLOT")
}

fn read_any(
    path: &Path,
    variant: Variant,
    visit: &mut dyn FnMut(&Record),
) -> Result<Option<Corruption>, FileError> {
    let start = storage::read_prefix(path)?;
    let file = storage::open_file(path)?;
    if is_native(&start) {
        let mut reader = Reader::new(file, variant)?;
        while let Some((record, _)) = reader.next_game()? {
            visit(&record);
        }
        return Ok(reader.corruption);
    }
    let mut games = 0;
    let visit = &mut |record: &Record| {
        games += 1;
        visit(record);
    };
    if start.get(257..262) == Some(b"ustar") {
        for entry in tar::Archive::new(file).entries()? {
            let mut entry = entry?;
            let mut packed = Vec::new();
            entry.read_to_end(&mut packed)?;
            let name = entry.path()?.display().to_string();
            read_pgn(MultiBzDecoder::new(Cursor::new(packed)), variant, visit)
                .map_err(|error| FileError::Incompatible(format!("{name}: {error}")))?;
        }
    } else if start.starts_with(b"BZh") {
        read_pgn(MultiBzDecoder::new(file), variant, visit)?;
    } else {
        read_pgn(file, variant, visit)?;
    }
    if games == 0 {
        return Err(FileError::Incompatible(
            "the file contains neither self-play games nor finished PGN games with scores".into(),
        ));
    }
    Ok(None)
}

pub fn report_corruption(path: &Path, corruption: Option<Corruption>, listener: Listener) {
    if let Some(corruption) = corruption {
        listener(ProgressEvent::Warning(format!(
            "{}: {corruption}",
            path.display()
        )));
    }
}

/// Calls `visit` with each game of the file, whose format is detected from its prefix.
pub fn read_games(
    path: &Path,
    variant: Variant,
    listener: Listener,
    visit: &mut dyn FnMut(&Record),
) -> Result<(), Error> {
    let corruption = read_any(path, variant, visit).map_err(wrap_file_error("read", path))?;
    report_corruption(path, corruption, listener);
    Ok(())
}
