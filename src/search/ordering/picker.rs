//! The staged move picker. It yields moves best first and generates each class lazily.

use std::marker::PhantomData;

use super::{History, HistoryContext};
use crate::{
    chess::{Bitboard, CheckInfo, Move, MoveList, Movement, Position},
    search::{params, variants::VariantSearchParams},
    simd::Simd,
};

/// Extracts the move from a [`MoveList`] item, whose high 16 bits are its score.
#[inline(always)]
fn unpack_move(item: i32) -> Option<Move> {
    Move::from_bits(item as u16)
}

/// Encodes `score` in the high 16 bits of a [`MoveList`] item.
#[inline(always)]
fn pack_score(score: i32) -> i32 {
    score.clamp(i16::MIN.into(), i16::MAX.into()) << 16
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    TtMove,
    GenerateNoisy,
    GoodNoisy,
    GenerateQuiet,
    Quiet,
    BadNoisy,
}

/// Which quiet moves to yield.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum QuietFilter {
    All,
    Checks,
    None,
}

pub struct MovePicker<'a, M> {
    movement: PhantomData<M>,
    variant_params: &'a VariantSearchParams,
    position: &'a Position,
    /// The first `bad_noisy_count` items are deferred losing captures. The remaining moves follow them.
    moves: &'a mut MoveList,
    bad_noisy_count: usize,
    bad_noisy_tried: usize,
    /// `i16::MIN` until the policy has scored the quiet moves.
    best_quiet_score: i32,
    /// `best_quiet_score` minus the score of the last yielded move, if that was quiet.
    pub policy_gap: i32,
    stage: Stage,
    tt_move: Option<Move>,
    pub killers: [Option<Move>; 2],
    quiets: QuietFilter,
    /// If set, noisy moves with a lower SEE are dropped rather than deferred.
    required_gain: Option<i32>,
    /// Captures on these squares need only a non-negative SEE, regardless of `required_gain`.
    pub recapture: Bitboard,
    checks: Option<&'a CheckInfo>,
}

impl<'a, M: Movement> MovePicker<'a, M> {
    /// Creates a picker for all moves. `tt_move` must be pseudo-legal.
    #[inline(always)]
    pub fn new(
        variant_params: &'a VariantSearchParams,
        position: &'a Position,
        moves: &'a mut MoveList,
        checks: Option<&'a CheckInfo>,
        tt_move: Option<Move>,
    ) -> Self {
        let stage = Stage::TtMove;
        let quiets = QuietFilter::All;
        Self {
            movement: PhantomData,
            variant_params,
            position,
            moves,
            bad_noisy_count: 0,
            bad_noisy_tried: 0,
            best_quiet_score: i16::MIN.into(),
            policy_gap: 0,
            stage,
            tt_move,
            killers: [None; 2],
            quiets,
            required_gain: None,
            recapture: Bitboard::EMPTY,
            checks,
        }
    }

    /// Restricts the picker to noisy moves with a SEE of at least `gain`, and to `quiets`.
    #[inline(always)]
    pub fn restrict_to_tactical(&mut self, gain: i32, quiets: QuietFilter) {
        let is_included = |mv: &Move| {
            self.position.is_noisy(*mv) || (quiets == QuietFilter::Checks && self.gives_check(*mv))
        };
        (self.tt_move, self.required_gain, self.quiets) =
            (self.tt_move.filter(is_included), Some(gain), quiets);
    }

    /// Skips the remaining quiet moves, except checks in variants that count them.
    #[inline(always)]
    pub fn skip_quiets(&mut self) {
        self.restrict_quiets(if self.variant_params.counts_checks {
            QuietFilter::Checks
        } else {
            QuietFilter::None
        });
    }

    /// Skips the remaining quiet moves that `filter` excludes.
    #[inline(always)]
    pub fn restrict_quiets(&mut self, filter: QuietFilter) {
        if self.quiets >= filter {
            return;
        }
        self.quiets = filter;
        if self.stage == Stage::Quiet {
            let mut kept = self.bad_noisy_count;
            for index in self.bad_noisy_count..if self.quiets == QuietFilter::Checks {
                self.moves.len()
            } else {
                0
            } {
                self.moves[kept] = self.moves[index];
                kept += usize::from(
                    unpack_move(self.moves[index]).is_some_and(|mv| self.gives_check(mv)),
                );
            }
            self.moves.truncate(kept);
        }
    }

    /// Restricts the quiet moves to checks, if they have not been generated yet.
    #[inline(always)]
    pub fn generate_only_checks(&mut self) {
        if self.quiets == QuietFilter::All && self.stage != Stage::Quiet {
            self.quiets = QuietFilter::Checks;
        }
    }

    /// Always false if the picker has no [`CheckInfo`].
    #[inline(always)]
    pub fn gives_check(&self, mv: Move) -> bool {
        self.checks
            .is_some_and(|checks| M::gives_check(self.position, checks, mv))
    }

    /// The SEE bonus of `mv` for giving a counted check.
    #[inline(always)]
    pub fn get_check_bonus(&self, mv: Move) -> i32 {
        if self.variant_params.counts_checks && self.gives_check(mv) {
            self.variant_params.check_bonus(self.position)
        } else {
            0
        }
    }

    /// The next pseudo-legal move. Each stage falls through to the next.
    #[inline(always)]
    pub fn next(
        &mut self,
        simd: impl Simd,
        history: &History,
        context: &HistoryContext,
    ) -> Option<Move> {
        if self.stage == Stage::TtMove {
            self.stage = Stage::GenerateNoisy;
            if self.tt_move.is_some() {
                return self.tt_move;
            }
        }
        if self.stage == Stage::GenerateNoisy {
            self.generate_noisy(history);
            self.stage = Stage::GoodNoisy;
        }
        if self.stage == Stage::GoodNoisy {
            while let Some((mv, _)) = self.pop_best(simd) {
                if Some(mv) != self.tt_move && self.is_good_or_defer(history, context, mv) {
                    return Some(mv);
                }
            }
            self.stage = if self.quiets == QuietFilter::None {
                Stage::BadNoisy
            } else {
                Stage::GenerateQuiet
            };
        }
        if self.stage == Stage::GenerateQuiet {
            self.generate_quiet(simd, history, context);
            self.stage = Stage::Quiet;
        }
        if self.stage == Stage::Quiet {
            while let Some((mv, score)) = self.pop_best(simd) {
                if Some(mv) != self.tt_move {
                    self.policy_gap = (self.best_quiet_score - score).max(0);
                    return Some(mv);
                }
            }
            self.stage = Stage::BadNoisy;
            self.policy_gap = 0;
        }
        self.bad_noisy_tried += 1;
        unpack_move(*self.moves.get(self.bad_noisy_tried - 1)?)
    }

    /// Scores captures by MVV; LVA and the capture history break ties.
    #[inline(always)]
    fn generate_noisy(&mut self, history: &History) {
        let position = self.position;
        // If checks count, any capture may reach `required_gain` by giving check.
        let min_gain = self
            .required_gain
            .filter(|_| M::IS_STANDARD && !self.variant_params.counts_checks);
        let enemies = position.side(!position.turn());
        M::generate_noisy_moves(
            position,
            self.moves,
            min_gain.map_or(enemies, |gain| {
                position.find_victims_worth(gain) | self.recapture & enemies
            }),
        );
        for index in 0..self.moves.len() {
            let Some(mv) = unpack_move(self.moves[index]) else {
                continue;
            };
            let gain = M::material_gain(position, mv) + self.get_check_bonus(mv);
            let attacker = position.piece_index_at(mv.from()) as i32;
            self.moves[index] |= pack_score(
                7 * gain - 8 * attacker
                    + history.get_capture_score(position, mv) * params::ordering_capture_history()
                        / 1024,
            );
        }
    }

    #[inline(always)]
    fn is_good_or_defer(&mut self, history: &History, context: &HistoryContext, mv: Move) -> bool {
        let threshold = match self.required_gain {
            Some(gain) if self.recapture.contains(mv.to()) => gain.min(0),
            Some(gain) => gain,
            None => {
                -history.get_capture_score(self.position, mv) * params::good_capture_history()
                    / 1024
                    - params::good_capture_loss()
            }
        };
        let is_undefended =
            M::IS_STANDARD && self.required_gain.is_none() && !context.threats.contains(mv.to());
        if is_undefended || M::see_ge(self.position, mv, threshold - self.get_check_bonus(mv)) {
            return true;
        }
        if self.required_gain.is_none() {
            let last = self.moves.len();
            self.moves.push(mv.bits().into());
            self.moves.swap(self.bad_noisy_count, last);
            self.bad_noisy_count += 1;
        }
        false
    }

    #[inline(always)]
    fn generate_quiet(&mut self, simd: impl Simd, history: &History, context: &HistoryContext) {
        let position = self.position;
        // Checks and evasions are too few to repay evaluating the policy.
        let uses_policy = self.quiets == QuietFilter::All && !M::is_forced(position);
        if uses_policy {
            history.prefetch_continuations(position, context);
        }
        match (self.quiets, self.checks) {
            (QuietFilter::All, _) => M::generate_quiet_moves(position, simd, self.moves),
            (QuietFilter::Checks, Some(checks)) => {
                M::generate_quiet_checks(position, self.moves, checks)
            }
            _ => return,
        }
        let quiets = &mut self.moves[self.bad_noisy_count..];
        // Two short loops stall on memory less than one long loop.
        if uses_policy {
            let evaluator = self.variant_params.policy.create_evaluator(simd, position);
            for item in &mut *quiets {
                let Some(mv) = unpack_move(*item) else {
                    continue;
                };
                *item |= pack_score(evaluator.compute_logit(mv));
            }
        }
        let history_score = history.create_quiet_scorer(position, context);
        let mut best = self.best_quiet_score;
        for item in quiets {
            let Some(mv) = unpack_move(*item) else {
                continue;
            };
            let score = (*item >> 16)
                + ((history_score(mv) * params::ordering_history()) >> 10)
                + params::ordering_first_killer() * i32::from(Some(mv) == self.killers[0])
                + params::ordering_second_killer() * i32::from(Some(mv) == self.killers[1]);
            *item = pack_score(score) | i32::from(mv.bits());
            best = best.max(score);
        }
        if uses_policy {
            self.best_quiet_score = best;
        }
    }

    /// One step of a selection sort. Most nodes try few moves, so this is faster than a full sort.
    #[inline(always)]
    fn pop_best(&mut self, simd: impl Simd) -> Option<(Move, i32)> {
        let remaining = self
            .moves
            .get(self.bad_noisy_count..)
            .filter(|remaining| !remaining.is_empty())?;
        let best = simd.find_max_index(remaining);
        let item = self.moves.swap_pop(self.bad_noisy_count + best)?;
        Some((unpack_move(item)?, item >> 16))
    }
}
