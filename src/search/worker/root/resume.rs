//! Restores the result of an earlier search from the TT, as after loading an analysis.

use super::RootMove;
use crate::{
    chess::{Move, Movement},
    eval::Score,
    search::{Bound, Depth, Ply, PvLine, worker::Worker},
    simd::Simd,
};

impl<S: Simd, M: Movement> Worker<'_, S, M> {
    /// If the search resumes and the root was on a PV: copies its TT entry to the first of `root_moves`, and returns
    /// that move's line. The entry of any other node holds only a loose bound.
    pub(super) fn restore_saved_line(&mut self, root_moves: &mut [RootMove]) -> Option<PvLine> {
        if !self.job.settings.resumes_from_tt {
            return None;
        }
        let best = root_moves.first_mut()?;
        let entry = self.probe_tt(&self.job.root, Ply::ROOT).filter(|entry| {
            let is_on_pv =
                entry.bound == Bound::Exact || (entry.bound == Bound::Lower && entry.was_pv);
            is_on_pv
                && entry.mv == Some(best.mv)
                && entry.score != Score::UNKNOWN
                && entry.depth > 1
        })?;
        self.root_depth = entry.depth.min(Depth::MAX);
        (best.score, best.previous_score, best.bound) = (entry.score, entry.score, entry.bound);
        best.continuation = self.follow_tt_moves(best.mv, self.root_depth);
        let line = self.create_line(best);
        // The bound is not the result of an iteration, so an aborted search must not take it for one.
        best.bound = Bound::None;
        Some(line)
    }

    /// The TT moves after `first`, up to a repetition or a line of `depth` plies.
    fn follow_tt_moves(&self, first: Move, depth: Depth) -> Vec<Move> {
        let mut position = self.job.root.after(first);
        let (mut moves, mut keys) = (Vec::new(), vec![self.job.root.key()]);
        while moves.len() + 1 < depth.plies() as usize
            && !keys.contains(&position.key())
            && position.outcome().is_none()
            && let Some(mv) = self
                .tt
                .probe(position.key())
                .and_then(|entry| entry.mv)
                .filter(|&mv| position.is_legal(mv))
        {
            keys.push(position.key());
            moves.push(mv);
            position.play(mv);
        }
        moves
    }
}
