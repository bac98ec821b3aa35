//! Exports positions for the GPU trainer bullet.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use bulletformat::{BulletFormat, ChessBoard};

use super::{
    Error, Listener, ProgressEvent, record::Record, samples::passes_sample_filter, sources,
    wrap_file_error,
};
use crate::{
    chess::{Color, Role, Variant},
    storage,
};

fn convert_record(record: &Record) -> Vec<ChessBoard> {
    let result = f32::from(record.half_points(Color::White)) / 2.0;
    let filtered = record
        .replay()
        .filter(|(position, mv, score)| passes_sample_filter(position, *mv, *score));
    let boards = filtered.filter_map(|(position, _, score)| {
        let mut sets = Color::ALL
            .map(|color| position.side(color))
            .into_iter()
            .chain(Role::ALL.map(|role| position.role(role)));
        let sets = std::array::from_fn(|_| sets.next().map_or(0, |set| set.0));
        ChessBoard::from_raw(
            sets,
            position.turn().index(),
            score.for_white(position.turn()).0 as i16,
            result,
        )
        .ok()
    });
    boards.collect()
}

/// The format has no header, but each board has a result of at most 2 and both kings on occupied squares.
fn looks_like_boards(bytes: &[u8]) -> bool {
    let (boards, rest) = bytes.as_chunks::<32>();
    let has_piece = |board: &[u8; 32], square: u8| {
        square < 64 && board[usize::from(square / 8)] >> (square % 8) & 1 == 1
    };
    rest.is_empty()
        && boards.iter().all(|board| {
            board[26] <= 2 && has_piece(board, board[27]) && has_piece(board, board[28] ^ 56)
        })
}

/// Writes the quiet positions of chess games, and returns their count.
pub fn export_games(games: &[PathBuf], output: &Path, listener: Listener) -> Result<usize, Error> {
    storage::ensure_output_is_not_input(output, games).map_err(wrap_file_error("write", output))?;
    storage::ensure_replaceable(output, "export", looks_like_boards)
        .map_err(wrap_file_error("write", output))?;
    listener(ProgressEvent::Stage(games.len() as u64));
    let mut positions = 0;
    let export = |file: &mut dyn Write| {
        for path in games {
            let mut written = Ok(());
            let mut write = |record: &Record| {
                let boards = convert_record(record);
                positions += boards.len();
                if written.is_ok() {
                    written = file.write_all(ChessBoard::as_bytes_slice(&boards));
                }
            };
            sources::read_games(path, Variant::Chess, listener, &mut write)
                .map_err(io::Error::other)?;
            written?;
            listener(ProgressEvent::Steps(1));
        }
        Ok(())
    };
    storage::replace_file(output, export).map_err(|error| {
        error
            .downcast()
            .unwrap_or_else(wrap_file_error("write", output))
    })?;
    Ok(positions)
}
