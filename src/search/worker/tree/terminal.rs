//! Terminal nodes: game outcomes, repetitions, and immediate wins by the variant's own rule.

use crate::{
    chess::{GameResult, Movement, Outcome, Position},
    eval::Score,
    search::{MAX_PLY, Ply, worker::Worker},
    simd::Simd,
};

/// Where drops can undo captures, repetitions are sought this many plies past the last one.
const MAX_CAPTURE_CYCLE: usize = 24;

impl<S: Simd, M: Movement> Worker<'_, S, M> {
    #[inline(always)]
    pub fn draw_score(&self, ply: Ply) -> Score {
        if ply.0.is_multiple_of(2) {
            -self.job.settings.contempt
        } else {
            self.job.settings.contempt
        }
    }

    /// One repetition of a position after the root is a draw, because it can be repeated again. Positions from the game
    /// must be repeated twice.
    #[inline(always)]
    fn is_repetition(&self, position: &Position, ply: Ply) -> bool {
        let keys = &self.thread_data.keys;
        let max_distance = M::reversible_plies(position).min(keys.len() - self.null_move_boundary);
        let cycle_limit = if M::IS_STANDARD {
            usize::MAX
        } else {
            usize::from(position.halfmove_clock()) + MAX_CAPTURE_CYCLE
        };
        let max_distance = max_distance.min(cycle_limit);
        let mut seen_before = false;
        let mut distance = 4;
        while distance <= max_distance {
            if keys[keys.len() - distance] == position.key()
                && (ply > distance || std::mem::replace(&mut seen_before, true))
            {
                return true;
            }
            distance += 2;
        }
        false
    }

    /// Whether one of our moves repeats a position of the current line, assuming standard movement.
    /// The opponent's moves since then must cancel
    /// out, which is rare enough that trying each of our moves is cheap.
    #[inline(always)]
    pub fn has_upcoming_repetition(&self, position: &Position, ply: Ply) -> bool {
        let keys = &self.thread_data.keys;
        let max_distance = M::reversible_plies(position)
            .min(keys.len() - self.null_move_boundary)
            .min(ply.0 - 1);
        let key = |distance: usize| keys[keys.len() - distance];
        let mut opponent_delta = if max_distance >= 3 {
            Position::compute_key_delta(position.key(), key(1))
        } else {
            0
        };
        let mut distance = 3;
        while distance <= max_distance {
            opponent_delta ^= Position::compute_key_delta(key(distance - 1), key(distance));
            if opponent_delta == 0 && position.has_move_to_key(key(distance)) {
                return true;
            }
            distance += 2;
        }
        false
    }

    /// Returns the score of a non-root node if the game, the line or the search ends there.
    #[inline(always)]
    pub fn check_terminal_node<const PV: bool>(
        &mut self,
        position: &Position,
        ply: Ply,
    ) -> Option<Score> {
        if PV {
            self.clear_pv(ply);
            self.selective_depth = self.selective_depth.max(ply.0);
        }
        if self.should_abort() {
            Some(Score::ZERO)
        } else if let Some(outcome) = position.outcome_before_movegen() {
            Some(self.score_outcome(position, outcome, ply))
        } else if self.is_repetition(position, ply) || ply >= MAX_PLY - 1 {
            Some(self.draw_score(ply))
        } else {
            self.check_win_in_one::<PV>(position, ply)
        }
    }

    #[inline(always)]
    pub fn score_outcome(&self, position: &Position, outcome: Outcome, ply: Ply) -> Score {
        match outcome.result() {
            GameResult::Win(winner) if winner == position.turn() => Score::mate_in(ply),
            GameResult::Win(_) => Score::mated_in(ply),
            GameResult::Draw => self.draw_score(ply),
        }
    }

    /// A move that wins by the variant's own rule needs no search.
    #[inline(always)]
    fn check_win_in_one<const PV: bool>(&mut self, position: &Position, ply: Ply) -> Option<Score> {
        self.job.variant_params.seeks_win_in_one.then_some(())?;
        let mv = self.simd.enable(
            #[inline(always)]
            || position.find_variant_winning_move(),
        )?;
        if PV {
            self.thread_data.pv_table[ply.0].push(mv);
        }
        Some(Score::mate_in(ply + 1))
    }
}
