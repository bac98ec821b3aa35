//! Random openings, which make the games distinct.

use fastrand::Rng;

use super::move_selection::compute_quiet_logits;
use crate::{
    chess::{Game, Move, Position},
    eval::Score,
    search::{Limits, Searcher, Settings},
};

/// Openings whose shallow search score exceeds this are rejected.
const MAX_OPENING_SCORE: Score = Score(600);
/// The product of a policy opening's length and its temperature. Short openings need a higher temperature to avoid
/// duplicates.
const TEMPERATURE_SCALE: f32 = 15_000.0;

/// Plays a few uniformly random moves from `start`, retrying until the position is balanced.
pub fn play_random_opening(
    start: &Position,
    rng: &mut Rng,
    searcher: &mut Searcher,
    settings: &Settings,
) -> Position {
    play_balanced_opening(start, searcher, settings, |game, _| {
        for _ in 0..rng.usize(6..=9) {
            game.play(rng.choice(game.position().legal_moves())?);
        }
        Some(())
    })
}

/// Like [`play_random_opening`], but samples from the policy, because random moves rarely occupy the centre or castle.
pub fn play_policy_opening(
    start: &Position,
    rng: &mut Rng,
    searcher: &mut Searcher,
    settings: &Settings,
) -> Position {
    play_balanced_opening(start, searcher, settings, |game, searcher| {
        let plies = rng.u8(8..=20);
        for _ in 0..plies {
            let best = searcher
                .search(game, &create_shallow_limits(1), settings)
                .best_move()?;
            let position = game.position();
            let is_forced = position.in_check() || position.is_noisy(best);
            game.play(if is_forced {
                best
            } else {
                sample_quiet_move(position, TEMPERATURE_SCALE / f32::from(plies), rng)?
            });
        }
        Some(())
    })
}

fn create_shallow_limits(nodes: u64) -> Limits {
    Limits {
        soft_nodes: Some(nodes),
        nodes: Some(20_000),
        ..Limits::default()
    }
}

fn play_balanced_opening(
    start: &Position,
    searcher: &mut Searcher,
    settings: &Settings,
    mut open: impl FnMut(&mut Game, &mut Searcher) -> Option<()>,
) -> Position {
    let mut result = || {
        let mut game = Game::from(start.clone());
        open(&mut game, searcher)?;
        let is_level = game.outcome().is_none()
            && searcher
                .search(&game, &create_shallow_limits(300), settings)
                .score()
                .abs()
                < MAX_OPENING_SCORE;
        is_level.then(|| game.position().clone())
    };
    (0..200)
        .find_map(|_| result())
        .unwrap_or_else(|| start.clone())
}

/// Samples a quiet move from the policy's softmax at `temperature`, with the Gumbel-max trick.
fn sample_quiet_move(position: &Position, temperature: f32, rng: &mut Rng) -> Option<Move> {
    let noisy = |(mv, logit)| (mv, logit as f32 / temperature - (-rng.f32().ln()).ln());
    compute_quiet_logits(position, &position.legal_moves())
        .into_iter()
        .map(noisy)
        .max_by(|(_, one), (_, other)| one.total_cmp(other))
        .map(|(mv, _)| mv)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::{
        chess::{Role, Variant},
        eval::Evaluator,
    };

    type Opening = fn(&Position, &mut Rng, &mut Searcher, &Settings) -> Position;

    #[test]
    fn policy_openings_are_distinct_and_more_central_than_random_ones() {
        let central_pawns = |open: Opening| {
            let start = Position::initial(Variant::Chess);
            let settings = Evaluator::built_in(Variant::Chess).into();
            let (mut rng, mut searcher) = (Rng::with_seed(1), Searcher::new(1).unwrap());
            let openings: Vec<_> = (0..60)
                .map(|_| open(&start, &mut rng, &mut searcher, &settings))
                .collect();
            let keys: HashSet<_> = openings.iter().map(Position::key).collect();
            assert_eq!(keys.len(), openings.len());
            let pawns = openings.iter().flat_map(|opening| opening.role(Role::Pawn));
            pawns
                .filter(|square| matches!((square.file(), square.rank()), (3 | 4, 3 | 4)))
                .count()
        };
        assert!(central_pawns(play_policy_opening) > 2 * central_pawns(play_random_opening));
    }
}
