//! Syzygy endgame tablebases.

mod ranking;
mod table_files;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeSet,
    io,
    sync::{Arc, Mutex, PoisonError},
};

use shakmaty::Chess;
use shakmaty_syzygy::{Dtz, MaybeRounded, ProbeError, SyzygyError, Tablebase, Wdl as SyzygyWdl};

pub use self::ranking::{RankedMove, rank_kbnk_moves};
use self::table_files::TableFiles;
use crate::chess::{Position, shakmaty_bridge};

/// The game-theoretic result for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wdl {
    Loss,
    Draw,
    Win,
}

impl Wdl {
    pub(super) fn new(wdl: SyzygyWdl, has_fifty_move_rule: bool) -> Self {
        match wdl {
            SyzygyWdl::CursedWin | SyzygyWdl::BlessedLoss if has_fifty_move_rule => Self::Draw,
            SyzygyWdl::Win | SyzygyWdl::CursedWin => Self::Win,
            SyzygyWdl::Loss | SyzygyWdl::BlessedLoss => Self::Loss,
            SyzygyWdl::Draw => Self::Draw,
        }
    }

    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Loss => Self::Win,
            Self::Draw => Self::Draw,
            Self::Win => Self::Loss,
        }
    }
}

#[derive(Default)]
struct ProbeErrors {
    seen: BTreeSet<String>,
    unreported: Vec<String>,
}

pub struct Tablebases {
    tables: Tablebase<Chess>,
    file_count: usize,
    errors: Mutex<ProbeErrors>,
}

impl Tablebases {
    /// Opens the tables in `directories`, a list with the platform's path separator. Errors are kept for
    /// [`Tablebases::take_errors`], unless no table can be opened.
    pub fn open(directories: &str) -> io::Result<Self> {
        let tables = Tablebase::with_filesystem(Arc::new(TableFiles::default()));
        let mut opened = Self {
            tables,
            file_count: 0,
            errors: Mutex::default(),
        };
        for directory in
            std::env::split_paths(directories).filter(|directory| !directory.as_os_str().is_empty())
        {
            let entries = match directory.read_dir() {
                Ok(entries) => entries,
                Err(error) => {
                    opened.record_error(format!(
                        "cannot read the tablebase directory {}: {error}",
                        directory.display()
                    ));
                    continue;
                }
            };
            for path in entries.flatten().map(|entry| entry.path()) {
                if path
                    .extension()
                    .is_some_and(|extension| extension == "rtbw" || extension == "rtbz")
                {
                    match opened.tables.add_file(&path) {
                        Ok(()) => opened.file_count += 1,
                        Err(error) => opened.record_error(format!(
                            "cannot use the table {}: {error}",
                            path.display()
                        )),
                    }
                }
            }
        }
        if opened.file_count > 0 {
            return Ok(opened);
        }
        Err(io::Error::other(
            opened
                .take_errors()
                .into_iter()
                .next()
                .unwrap_or("no .rtbw or .rtbz file was found".into()),
        ))
    }

    pub fn file_count(&self) -> usize {
        self.file_count
    }

    pub fn max_pieces(&self) -> u32 {
        self.tables.max_pieces() as u32
    }

    fn record_error(&self, message: String) {
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        if errors.seen.insert(message.clone()) {
            errors.unreported.push(message);
        }
    }

    /// Returns the errors since the last call. Each distinct message is returned once.
    pub fn take_errors(&self) -> Vec<String> {
        std::mem::take(
            &mut self
                .errors
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .unreported,
        )
    }

    fn probe<T>(
        &self,
        position: &Position,
        look_up: impl FnOnce(&Chess) -> Result<T, SyzygyError>,
    ) -> Option<T> {
        let covered = position.occupied().count() <= self.max_pieces()
            && position.castling_rooks().is_empty();
        if !position.variant().profile().has_chess_endgames || !covered {
            return None;
        }
        match look_up(&shakmaty_bridge::to_chess(position)?) {
            Ok(found) => return Some(found),
            Err(ref failure @ SyzygyError::ProbeFailed { ref error, .. }) => {
                let is_io_error = matches!(&**error, ProbeError::Read { error } if error.raw_os_error().is_some());
                self.record_error(format!(
                    "a table {}: {failure}",
                    if is_io_error {
                        "cannot be read"
                    } else {
                        "is corrupt"
                    }
                ));
            }
            Err(_) => {}
        }
        None
    }

    /// The result, assuming a halfmove clock of 0.
    pub(super) fn probe_wdl(&self, position: &Position) -> Option<SyzygyWdl> {
        self.probe(position, |chess| self.tables.probe_wdl_after_zeroing(chess))
    }

    /// The distance to the next zeroing move (DTZ) in plies, negative if the side to move loses.
    pub(super) fn probe_dtz(&self, position: &Position) -> Option<MaybeRounded<Dtz>> {
        self.probe(position, |chess| self.tables.probe_dtz(chess))
    }

    /// Probes the result of a position whose halfmove clock is 0.
    #[inline(never)]
    pub fn probe_result(&self, position: &Position, has_fifty_move_rule: bool) -> Option<Wdl> {
        self.probe_wdl(position)
            .map(|wdl| Wdl::new(wdl, has_fifty_move_rule))
    }
}
