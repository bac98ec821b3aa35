//! One self-play game, from the end of its opening to its result.

use super::move_selection::select_root_moves;
use crate::{
    chess::{Color, Game, GameResult, Move, Position},
    eval::{Score, compute_expected_result},
    search::{Limits, Searcher, Settings},
    training::record::{DiscardedLine, ScoredMoves},
};

/// A win is adjudicated when both sides report at least this score for [`ADJUDICATION_PLIES`].
const WIN_SCORE: Score = Score(1800);
/// A draw is adjudicated after [`DRAW_PLY`] when both sides stay within this score for three times as many plies.
const DRAW_SCORE: Score = Score(12);
const ADJUDICATION_PLIES: usize = 4;
const DRAW_PLY: usize = 70;
/// A draw is also adjudicated within this score once the halfmove clock reaches [`STALLED_PLIES`].
const STALLED_DRAW_SCORE: Score = Score(300);
const STALLED_PLIES: u16 = 40;
/// With at most this many pieces the node limit is raised, because an endgame is useful data only if the stronger side
/// converts it.
const ENDGAME_PIECES: u32 = 8;
const ENDGAME_NODE_FACTOR: u64 = 2;
const MAX_PLIES: usize = 500;
/// The middlegame ends at this piece count, or when both sides report at least [`LARGE_LEAD`].
const MIDDLEGAME_PIECES: u32 = 16;
const LARGE_LEAD: Score = Score(900);
/// A move is refuted if a later search lowers its side's expected result by more than this.
const REFUTATION_MARGIN: f32 = 0.05;
/// Each takeback multiplies the node limit of the next attempt by this.
const RETRY_NODE_FACTOR: f64 = 2.5;

/// When a game stops, unless the rules or a forced mate end it first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StopRule {
    PlayedOut,
    /// When the scores meet an adjudication rule.
    Adjudicated,
    /// By adjudication, or without a result after the middlegame. It is then stored as a discarded line, which needs no
    /// result.
    MiddlegameOnly,
}

/// The search effort of self-play.
#[derive(Clone, Copy)]
pub struct SearchEffort {
    /// The soft node limit. It also limits the number of quiet root moves.
    pub nodes: u64,
    /// How many times one ply may be taken back. This concentrates nodes on the few moves that need them.
    pub takebacks: u8,
}

impl SearchEffort {
    fn create_limits(self, position: &Position, retries: u8) -> Limits {
        let is_endgame = position.occupied().count() <= ENDGAME_PIECES;
        let factor = if is_endgame { ENDGAME_NODE_FACTOR } else { 1 };
        let breadth = (self.nodes as f64 * RETRY_NODE_FACTOR.powi(retries.into())) as u64;
        let nodes = breadth.saturating_mul(factor);
        Limits {
            soft_nodes: Some(nodes),
            nodes: Some(nodes.saturating_mul(20)),
            root_moves: select_root_moves(position, breadth as usize),
            ..Limits::default()
        }
    }

    pub(super) fn play_game(
        self,
        start: &Position,
        searcher: &mut Searcher,
        settings: &Settings,
        stop_rule: StopRule,
    ) -> (ScoredMoves, Vec<DiscardedLine>, GameResult) {
        let mut game = Game::from(start.clone());
        let mut moves = ScoredMoves::new();
        let mut discarded_lines = Vec::new();
        // A ply keeps its retry count when an earlier ply is taken back, so that every game terminates.
        let mut retries = [0; MAX_PLIES + 1];
        let result = loop {
            if let Some(outcome) = game.outcome() {
                break outcome.result();
            }
            let limits = self.create_limits(game.position(), retries[moves.len()]);
            let report = searcher.search(&game, &limits, settings);
            let score = report.score();
            let Some(mv) = report.best_move().filter(|_| moves.len() < MAX_PLIES) else {
                break GameResult::Draw;
            };
            let refuted =
                find_refuted_plies(&moves, score).find(|&ply| retries[ply] < self.takebacks);
            moves.push((mv, score.0 as i16));
            if let Some(ply) = refuted {
                retries[ply] += 1;
                while game.ply_count() > ply {
                    game.undo();
                }
                discarded_lines.push(DiscardedLine {
                    ply: ply as u16,
                    moves: moves.split_off(ply),
                });
                continue;
            }

            let turn = game.position().turn();
            game.play(mv);
            if score.is_decisive() {
                break GameResult::Win(if score.is_win() { turn } else { !turn });
            }
            if stop_rule != StopRule::PlayedOut
                && let Some(result) = adjudicate(&moves, game.position())
            {
                break result;
            }
            if stop_rule == StopRule::MiddlegameOnly && is_past_middlegame(&moves, game.position())
            {
                let moves = std::mem::take(&mut moves);
                discarded_lines.push(DiscardedLine { ply: 0, moves });
                break GameResult::Draw;
            }
        };
        discarded_lines.reverse();
        (moves, discarded_lines, result)
    }
}

/// Which of the last two plies are refuted by `score`, the score of the current position.
fn find_refuted_plies(moves: &[(Move, i16)], score: Score) -> impl Iterator<Item = usize> + use<> {
    let expected_at = |back: usize| {
        let ply = moves.len().checked_sub(back)?;
        Some(compute_expected_result(Score(moves[ply].1.into())))
    };
    let ours = compute_expected_result(score);
    let falls_short =
        |before: Option<f32>, now: f32| before.is_some_and(|was| was - now > REFUTATION_MARGIN);
    let their_move = falls_short(expected_at(1), 1.0 - ours);
    // If the opponent's search already saw our loss, our move has used up its takebacks.
    let our_move = falls_short(expected_at(2), ours)
        && falls_short(expected_at(1).map(|theirs| 1.0 - theirs), ours);
    let plies = moves.len();
    let refuted = [their_move.then(|| plies - 1), our_move.then(|| plies - 2)];
    refuted.into_iter().flatten()
}

/// Whether White's score satisfies `holds` for each of the last `plies` of `moves`, which led to `position`.
fn is_agreed(
    moves: &[(Move, i16)],
    position: &Position,
    plies: usize,
    holds: impl Fn(Score) -> bool,
) -> bool {
    let movers = [!position.turn(), position.turn()].into_iter().cycle();
    let recent = moves.iter().rev().zip(movers).take(plies);
    let white_scores = recent.map(|(&(_, score), mover)| Score(score.into()).for_white(mover));
    white_scores.take_while(|&score| holds(score)).count() == plies
}

/// The side that leads by at least `lead` in the last scores.
fn find_leader(moves: &[(Move, i16)], position: &Position, lead: Score) -> Option<Color> {
    Color::ALL.into_iter().find(|&color| {
        is_agreed(moves, position, ADJUDICATION_PLIES, |score| {
            score.for_white(color) >= lead
        })
    })
}

fn is_past_middlegame(moves: &[(Move, i16)], position: &Position) -> bool {
    position.occupied().count() <= MIDDLEGAME_PIECES
        || find_leader(moves, position, LARGE_LEAD).is_some()
}

/// The adjudicated result, if any.
fn adjudicate(moves: &[(Move, i16)], position: &Position) -> Option<GameResult> {
    let stays_within =
        |plies, bound| is_agreed(moves, position, plies, |score| score.abs() <= bound);
    let is_dead = moves.len() >= DRAW_PLY && stays_within(3 * ADJUDICATION_PLIES, DRAW_SCORE);
    let is_stalled = position.halfmove_clock() >= STALLED_PLIES
        && stays_within(ADJUDICATION_PLIES, STALLED_DRAW_SCORE);
    find_leader(moves, position, WIN_SCORE)
        .map(GameResult::Win)
        .or((is_dead || is_stalled).then_some(GameResult::Draw))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        chess::{Variant, testing::parse_position},
        eval::Evaluator,
    };

    fn create_scored_moves(scores: &[i16]) -> ScoredMoves {
        let mv = Position::initial(Variant::Chess).legal_moves()[0];
        scores.iter().map(|&score| (mv, score)).collect()
    }

    #[test]
    fn move_is_refuted_by_a_worse_later_score() {
        let refuted = |scores, score| {
            find_refuted_plies(&create_scored_moves(scores), Score(score)).collect::<Vec<_>>()
        };
        assert_eq!(refuted(&[20, -20], 300), [1]);
        assert_eq!(refuted(&[20, -20], -300), [0]);
        assert!(refuted(&[20, -20], 50).is_empty());
        assert!(refuted(&[20, 300], -300).is_empty());
        assert!(refuted(&[], -300).is_empty());
    }

    #[test]
    fn consistent_scores_adjudicate_the_game() {
        let moving = parse_position("4k3/8/8/8/8/8/4P3/4K3 w - - 0 90");
        let stalled = parse_position("4k3/8/8/8/8/8/4P3/4K3 w - - 40 90");
        let won = create_scored_moves(&[2000, -2000, 2000, -2000]);
        assert_eq!(
            adjudicate(&won, &moving),
            Some(GameResult::Win(Color::White))
        );
        assert_eq!(adjudicate(&won[1..], &moving), None);
        let slight = create_scored_moves(&[200, -200, 200, -200]);
        assert_eq!(adjudicate(&slight, &moving), None);
        assert_eq!(adjudicate(&slight, &stalled), Some(GameResult::Draw));
    }

    #[test]
    fn middlegame_ends_with_few_pieces_or_a_large_lead() {
        let seventeen = parse_position("4k3/ppppppp1/8/8/8/8/PPPPPPPP/4K3 w - - 0 30");
        let sixteen = parse_position("4k3/ppppppp1/8/8/8/8/PPPPPPP1/4K3 w - - 0 30");
        let level = create_scored_moves(&[0; 4]);
        let ahead = create_scored_moves(&[-950, 950, -950, 950]);
        assert!(!is_past_middlegame(&level, &seventeen));
        assert!(is_past_middlegame(&level, &sixteen));
        assert!(is_past_middlegame(&ahead, &seventeen));
        assert!(!is_past_middlegame(&ahead[1..], &seventeen));
    }

    #[test]
    fn takebacks_reduce_refuted_moves_and_keep_the_game_legal() {
        let settings = Evaluator::built_in(Variant::Chess).into();
        let start = Position::initial(Variant::Chess);
        let refuted_fraction = |takebacks| {
            let (mut refuted, mut plies) = (0, 0);
            for first in start.legal_moves().into_iter().take(4) {
                let mut position = start.after(first);
                let effort = SearchEffort {
                    nodes: 10,
                    takebacks,
                };
                let (moves, ..) = effort.play_game(
                    &position,
                    &mut Searcher::new(1).unwrap(),
                    &settings,
                    StopRule::Adjudicated,
                );
                for (ply, &(mv, score)) in moves.iter().enumerate() {
                    assert!(position.legal_moves().contains(&mv));
                    position = position.after(mv);
                    refuted += find_refuted_plies(&moves[..ply], Score(score.into())).count();
                }
                plies += moves.len();
            }
            refuted as f32 / plies as f32
        };
        assert!(refuted_fraction(4) < refuted_fraction(0) / 2.0);
    }
}
