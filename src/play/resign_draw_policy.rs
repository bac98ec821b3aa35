//! When the engine resigns, offers a draw and accepts one.

use crate::{
    chess::{Game, Position, splitmix64},
    engine::options::Options,
    search::Report,
};

const MOVES_BEFORE_RESIGNING: usize = 3;
/// A draw is accepted with an advantage of at most this many centipawns.
const ACCEPT_CENTIPAWNS: i32 = 10;
/// A limited level resigns when it is this many centipawns behind.
const RESIGN_CENTIPAWNS: i32 = 700;
/// Below this rating it waits twice as long before resigning, because its opponents often err.
const LATE_RESIGN_RATING: u32 = 1200;
/// A limited level accepts a draw in an equal position from this move on, and offers one from twice this move.
const FIRST_DRAW_MOVE: u32 = 15;
/// A draw offer requires a score within this margin for `MOVES_BEFORE_OFFERING` moves.
const OFFER_MARGIN: i32 = 20;
const MOVES_BEFORE_OFFERING: usize = 8;
const MOVES_BETWEEN_OFFERS: usize = 20;

const MAXIMS: [&str; 16] = [
    "A piece that guards two things guards neither for long.",
    "Ask what the last move stopped doing.",
    "The file you open has two ends.",
    "Count the attackers, then count them again with the pins.",
    "A pawn spends its squares only once.",
    "Castle while it is still your idea.",
    "When every piece is busy, look for the one that only seems so.",
    "A check is a question; know the answer before you ask it.",
    "Trade the piece that has no future for the one that has.",
    "The clock captures too.",
    "A won game still has moves in it.",
    "Give the king a window before the house is on fire.",
    "The quiet move is the one that nobody has prepared for.",
    "Rooks are late guests: lay a file for them.",
    "In the ending, the king stops being treasure and starts being a tool.",
    "Replay the loss; the win has already paid you.",
];

/// Selects a maxim by the final position, so the same game always gets the same one.
pub fn select_maxim(game: &Game, options: &Options) -> Option<&'static str> {
    options
        .maxims
        .then(|| MAXIMS[splitmix64(game.position().key()) as usize % MAXIMS.len()])
}

#[derive(Default)]
pub(super) struct ScoreHistory {
    /// The engine's score at each of its moves, in centipawns.
    scores: Vec<i32>,
    /// The length of `scores` at the last draw offer.
    last_offer: Option<usize>,
}

impl ScoreHistory {
    pub fn record(&mut self, report: &Report) {
        self.scores.push(report.centipawns());
    }

    fn holds_for_last_moves(&self, moves: usize, predicate: impl Fn(i32) -> bool) -> bool {
        self.scores
            .iter()
            .rev()
            .take(moves)
            .filter(|&&score| predicate(score))
            .count()
            == moves
    }

    pub fn should_resign(&self, options: &Options) -> bool {
        match (options.resign_score, options.rating()) {
            (0, None) => false,
            (0, Some(rating)) => {
                let moves = if rating < LATE_RESIGN_RATING {
                    2 * MOVES_BEFORE_RESIGNING
                } else {
                    MOVES_BEFORE_RESIGNING
                };
                self.holds_for_last_moves(moves, |score| score <= -RESIGN_CENTIPAWNS)
            }
            (limit, _) => {
                self.holds_for_last_moves(MOVES_BEFORE_RESIGNING, |score| score <= -limit)
            }
        }
    }

    pub fn offers_draw(&mut self, position: &Position, options: &Options) -> bool {
        let is_due = self
            .last_offer
            .is_none_or(|last| self.scores.len() >= last + MOVES_BETWEEN_OFFERS);
        let is_late = position.fullmove() >= 2 * FIRST_DRAW_MOVE;
        let is_drawn =
            self.holds_for_last_moves(MOVES_BEFORE_OFFERING, |score| score.abs() <= OFFER_MARGIN);
        let offers = options.rating().is_some() && is_due && is_late && is_drawn;
        if offers {
            self.last_offer = Some(self.scores.len());
        }
        offers
    }

    /// The engine's own offer stands until its next move.
    pub fn accepts_draw(&self, position: &Position, options: &Options) -> bool {
        let is_enabled = match options.rating() {
            _ if options.accept_draws => true,
            Some(_) => {
                position.fullmove() >= FIRST_DRAW_MOVE
                    || self.holds_for_last_moves(1, |score| score <= -RESIGN_CENTIPAWNS / 4)
            }
            None => false,
        };
        let is_no_better =
            self.holds_for_last_moves(1, |score| score <= ACCEPT_CENTIPAWNS - options.contempt);
        self.last_offer == Some(self.scores.len()) || (is_enabled && is_no_better)
    }
}
