//! Move selection by the policy, without search.

use std::cmp::Reverse;

use crate::{
    chess::{CheckInfo, Move, Position},
    eval::policy::Policy,
    simd::{Simd, with_simd},
};

/// The quiet moves among `moves`, with their logits.
pub fn compute_quiet_logits(position: &Position, moves: &[Move]) -> Vec<(Move, i32)> {
    let mut logits = Vec::with_capacity(moves.len());
    with_simd!(simd => simd.enable(
        #[inline(always)]
        || {
            let evaluator = Policy::built_in(position.variant()).create_evaluator(simd, position);
            for &mv in moves.iter().filter(|&&mv| !position.is_noisy(mv)) {
                logits.push((mv, evaluator.compute_logit(mv)));
            }
        }
    ));
    logits
}

/// The legal moves, without the quiet non-checking moves that are outside the policy's best `breadth`.
pub fn select_root_moves(position: &Position, breadth: usize) -> Vec<Move> {
    let mut moves = position.legal_moves();
    if position.in_check() || moves.len() <= breadth {
        return moves;
    }
    let mut quiets = compute_quiet_logits(position, &moves);
    quiets.sort_unstable_by_key(|&(_, logit)| Reverse(logit));
    let checks = CheckInfo::new(position);
    let listed = |&(rank, mv): &(usize, Move)| rank < breadth || position.gives_check(&checks, mv);
    let ranked = quiets.into_iter().map(|(mv, _)| mv).enumerate();
    moves.retain(|&mv| position.is_noisy(mv));
    moves.extend(ranked.filter(listed).map(|(_, mv)| mv));
    moves
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::testing::parse_position;

    #[test]
    fn root_moves_include_captures_checks_evasions_and_the_best_quiets() {
        let names = |fen, breadth| {
            let moves = select_root_moves(&parse_position(fen), breadth);
            let mut names: Vec<_> = moves.iter().map(Move::to_string).collect();
            names.sort();
            names
        };
        let open = "4k3/8/8/3p4/4P3/8/8/R5K1 w - - 0 1";
        assert_eq!(names(open, 0), ["a1a8", "e4d5"]);
        assert_eq!(names(open, usize::MAX).len(), 19);
        assert_eq!(
            names("4k3/8/8/8/8/8/8/r5K1 w - - 0 1", 0),
            ["g1f2", "g1g2", "g1h2"]
        );
        let first_moves = names(
            "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
            6,
        );
        assert_eq!(first_moves.len(), 6);
        assert!(first_moves.contains(&"e2e4".to_owned()));
    }
}
