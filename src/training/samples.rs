//! Sample selection, encoding and training targets.

use std::collections::HashSet;

use fastrand::Rng;

use super::record::{Record, ScoredPly};
use crate::{
    chess::{Color, Move, PackedPosition, Position, splitmix64},
    eval::{Score, compute_expected_result, nnue::features::Perspective},
};
/// With fewer pieces than this, the lookahead of a target grows.
const ENDGAME_PIECES: f32 = 12.0;
/// At this halfmove clock, subsampling keeps half of the positions.
const SUBSAMPLING_HALF_LIFE: f32 = 6.0;
/// With fewer pieces than this, subsampling keeps positions in proportion to the piece count.
const SUBSAMPLING_PIECES: f32 = 16.0;

/// Only quiet positions are used, because the search never evaluates a position in check and resolves captures itself.
pub fn passes_sample_filter(position: &Position, best: Move, score: Score) -> bool {
    !position.in_check() && !position.is_noisy(best) && !score.is_decisive()
}

/// Whether subsampling keeps `position`. Where little changes between moves, the positions share one label error, which
/// would otherwise be counted many times.
fn passes_subsampling(position: &Position, game_number: u64) -> bool {
    let piece_fraction = (position.occupied().count() as f32 / SUBSAMPLING_PIECES).min(1.0);
    let chance =
        piece_fraction / (1.0 + f32::from(position.halfmove_clock()) / SUBSAMPLING_HALF_LIFE);
    Rng::with_seed(splitmix64(position.key() ^ game_number)).f32() < chance
}

/// A training position with its target, in 48 bytes. Its features are computed when it is trained on.
#[derive(Clone, Copy)]
pub struct Sample {
    pub position: PackedPosition,
    target: u16,
    /// The king buckets of both sides in ascending order, then the number of accumulator features.
    pub sort_key: [u8; 3],
}

impl Sample {
    pub fn new(position: &Position, target: f32) -> Self {
        let [white, black] = Color::ALL.map(|side| Perspective::new(position, side).king_bucket());
        let check_count = position.checks_given(Color::White) + position.checks_given(Color::Black);
        Self {
            position: PackedPosition::new(position),
            target: (target * f32::from(u16::MAX)).round() as u16,
            sort_key: [
                white.min(black),
                white.max(black),
                position.occupied().count() as u8 + check_count,
            ],
        }
    }

    /// The expected result for the side to move.
    pub fn target(&self) -> f32 {
        f32::from(self.target) / f32::from(u16::MAX)
    }
}

/// Selects the positions of a game and computes their targets.
#[derive(Clone, Copy, Debug)]
pub struct Labelling {
    /// The weight of the game's result.
    pub result_weight: f32,
    /// The weight of the next position's value against the position's own score (lambda in TD learning). Later scores
    /// reveal what a shallow search missed, and are much less noisy than the result.
    pub lookahead: f32,
    /// Whether to subsample endgames and long manoeuvres.
    pub subsamples: bool,
}

impl Default for Labelling {
    fn default() -> Self {
        Self {
            result_weight: 0.0,
            lookahead: 0.6,
            subsamples: false,
        }
    }
}

impl Labelling {
    /// Calls `visit` with each selected position of `record` and the expected result for its side to move.
    ///
    /// Discarded lines are included, because they hold the positions that the network misjudges most.
    pub fn label_record(self, record: &Record, mut visit: impl FnMut(&Position, f32)) {
        let mut seen = HashSet::new();
        record.visit_lines(|plies, result| {
            let result = result.map(|result| f32::from(result.half_points(Color::White)) / 2.0);
            for ((position, mv, score), target) in self.compute_targets(plies, result) {
                // A position that was searched again keeps only its later, better label.
                let is_new = record.discarded_lines.is_empty() || seen.insert(position.key());
                let is_selected = passes_sample_filter(position, *mv, *score)
                    && (!self.subsamples || passes_subsampling(position, record.number));
                if (is_new || result.is_some()) && is_selected {
                    let is_white = position.turn() == Color::White;
                    visit(position, if is_white { target } else { 1.0 - target });
                }
            }
        });
    }

    /// White's target at each ply of a line, last first. Without a result, the last score replaces it.
    fn compute_targets(
        self,
        plies: &[ScoredPly],
        result: Option<f32>,
    ) -> impl Iterator<Item = (&ScoredPly, f32)> {
        let mut later = result;
        plies.iter().rev().map(move |turn @ (position, _, score)| {
            // In an endgame a wrong score can persist for dozens of moves, so later scores get more weight.
            let piece_fraction = (position.occupied().count() as f32 / ENDGAME_PIECES).min(1.0);
            let own_weight = (1.0 - self.lookahead) * piece_fraction * piece_fraction;
            let own = compute_expected_result(score.for_white(position.turn()));
            let value = later.map_or(own, |later| later + own_weight * (own - later));
            later = Some(value);
            (
                turn,
                result.map_or(value, |result| {
                    value + self.result_weight * (result - value)
                }),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        chess::testing::parse_position, training::record::tests::create_record_with_two_takebacks,
    };

    #[test]
    fn subsampling_keeps_fewer_positions_with_few_pieces_or_a_high_clock() {
        let tenths_picked = |fen| {
            let position = parse_position(fen);
            let picked = (0..2000).filter(|&game| passes_subsampling(&position, game));
            (picked.count() + 100) / 200
        };
        assert_eq!(
            tenths_picked("4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - - 0 40"),
            10
        );
        assert_eq!(
            tenths_picked("4k3/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - - 6 40"),
            5
        );
        assert_eq!(tenths_picked("4k3/ppp5/8/8/8/8/PPP5/4K3 w - - 0 40"), 5);
        assert_eq!(tenths_picked("4k3/ppp5/8/8/8/8/PPP5/4K3 w - - 24 40"), 1);
    }

    #[test]
    fn sample_keeps_more_than_32_pieces() {
        let position = Position::initial(crate::chess::Variant::Horde);
        assert!(passes_sample_filter(
            &position,
            position.legal_moves()[0],
            Score::ZERO
        ));
        assert_eq!(position.occupied().count(), 52);
        assert_eq!(
            Sample::new(&position, 0.5)
                .position
                .unpack()
                .to_setup()
                .board,
            position.to_setup().board
        );
        assert_eq!(size_of::<Sample>(), 48);
    }

    #[test]
    fn discarded_position_is_labelled_once_and_without_the_result() {
        let labelling = Labelling {
            result_weight: 0.5,
            lookahead: 0.5,
            subsamples: false,
        };
        let mut white_scores = Vec::new();
        labelling.label_record(&create_record_with_two_takebacks(), |position, target| {
            let score = (400.0 * (target / (1.0 - target)).ln()).round() as i32;
            white_scores.push(Score(score).for_white(position.turn()).0);
        });
        assert_eq!(white_scores, [0, 0, -100, -100, -400]);
    }
}
