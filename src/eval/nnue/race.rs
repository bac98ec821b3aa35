//! Handcrafted features for the kings' race to the goal squares. One hidden layer cannot find paths through attacked squares.

use super::handcrafted_features::VALUES;
use crate::chess::{AttackMaps, Bitboard, Color, Position, Role, Variant};

const PER_SIDE: usize = 3;
/// Distances are capped here; a king that is further away counts as cut off.
const MAX_STEPS: u32 = 4;

pub const ROWS: usize = 2 * PER_SIDE * VALUES;

/// The features of the side to move, then those of the opponent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RaceFeatures([[u8; PER_SIDE]; 2]);

/// The king's distance to `goal` over `open` squares, minus one.
#[inline(always)]
fn compute_extra_steps(king: Bitboard, open: Bitboard, goal: Bitboard) -> u32 {
    let mut reached = king;
    let mut steps = 0;
    for _ in 0..MAX_STEPS {
        reached |= reached.dilate() & open;
        steps += u32::from((reached & goal).is_empty());
    }
    steps
}

/// The highest rank that `king` can reach over `open` squares, and its distance to that rank, up to 7.
#[inline(always)]
fn compute_top_rank(king: Bitboard, open: Bitboard) -> (u32, u32) {
    let get_top_rank = |squares: Bitboard| (squares.0 | 1).ilog2() / 8;
    let (mut reached, mut steps) = (king, 0);
    for step in 1..=7 {
        let next = reached | reached.dilate() & open;
        if get_top_rank(next) > get_top_rank(reached) {
            steps = step;
        }
        reached = next;
    }
    (get_top_rank(reached), steps)
}

impl RaceFeatures {
    /// The race of Racing Kings is too long for [`MAX_STEPS`], and is mostly decided by where a king is cut off.
    #[inline(always)]
    fn compute_for_last_rank(position: &Position, attack_maps: &[AttackMaps; 2]) -> Self {
        let open = |us: Color| !(attack_maps[(!us).index()].any | position.side(us));
        let top_ranks =
            Color::ALL.map(|us| compute_top_rank(position.pieces(us, Role::King), open(us)));
        let side = |us: Color| {
            let king = position.pieces(us, Role::King);
            let (top_rank, steps) = top_ranks[us.index()];
            let advances = king.king_attacks()
                & Bitboard::rank(Color::White, (king.lsb().rank() + 1).min(7))
                & open(us);

            let distance =
                |(top_rank, steps): (u32, u32)| if top_rank == 7 { steps.min(6) } else { 7 };
            let major_count = (position.orthogonal_sliders() & position.side(!us))
                .count()
                .min(3);
            [
                u32::from(king.lsb().rank()) + 8 * top_rank,
                distance((top_rank, steps)) + 8 * distance(top_ranks[(!us).index()]),
                advances.count() + 4 * major_count + 16 * (7 - top_rank).min(3),
            ]
            .map(|feature| feature as u8)
        };
        Self([side(position.turn()), side(!position.turn())])
    }

    #[inline(always)]
    pub fn compute(position: &Position, attack_maps: &[AttackMaps; 2]) -> Self {
        if position.variant() == Variant::RacingKings {
            return Self::compute_for_last_rank(position, attack_maps);
        }
        let goal = position.variant().profile().goal_squares;
        let open = |us: Color| !(attack_maps[(!us).index()].any | position.side(us));
        let steps = [Color::White, Color::Black]
            .map(|us| compute_extra_steps(position.pieces(us, Role::King), open(us), goal));
        let side = |us: Color| {
            let theirs = &attack_maps[(!us).index()];
            let own_steps = steps[us.index()];
            // Pieces move away, but pawns and the enemy king are long-term obstacles.
            let structurally_open = !(theirs.pawns | theirs.king | position.pieces(us, Role::Pawn));
            let structural_steps =
                compute_extra_steps(position.pieces(us, Role::King), structurally_open, goal);
            let faces_queen = u32::from(position.pieces(!us, Role::Queen).any());
            let enemy_piece_count = position.non_pawns(!us).count().min(5);
            [
                own_steps + 5 * (open(us) & goal).count().min(2) + 15 * enemy_piece_count.min(3),
                structural_steps + 5 * enemy_piece_count + 30 * faces_queen,
                own_steps
                    + 5 * steps[(!us).index()]
                    + 25 * u32::from((structurally_open & goal).more_than_one()),
            ]
            .map(|feature| feature as u8)
        };
        Self([side(position.turn()), side(!position.turn())])
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        super::handcrafted_features::rows(self.0.as_flattened())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::Scalar;

    #[test]
    fn rooks_cut_off_a_racing_king() {
        let position = Position::from_fen("8/8/8/R6R/8/1k6/7K/8 w", Variant::RacingKings).unwrap();
        let RaceFeatures([white, black]) =
            RaceFeatures::compute(&position, &position.compute_attack_maps(Scalar));
        assert_eq!(white, [1 + 8 * 7, 6 + 8 * 7, 2]);
        assert_eq!(black, [2 + 8 * 3, 7 + 8 * 6, 2 + 4 * 2 + 16 * 3]);
    }

    #[test]
    fn rook_blocks_the_current_path_but_not_the_structural_one() {
        let position =
            Position::from_fen("4k3/R7/8/8/8/8/3K4/8 w", Variant::KingOfTheHill).unwrap();
        let RaceFeatures([white, black]) =
            RaceFeatures::compute(&position, &position.compute_attack_maps(Scalar));
        assert_eq!([white[0] % 5, black[0] % 5], [1, 4]);
        assert_eq!([white[1] % 5, black[1] % 5], [1, 2]);
    }
}
