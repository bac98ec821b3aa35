//! Handcrafted features: properties that one hidden layer can hardly infer from piece-square features, such as safe
//! checks.
//!
//! Each is a small integer that selects one weight row. A move can change all of them, so they are recomputed for each
//! position and feed only one block of the hidden layer.

use crate::chess::{AttackMaps, Bitboard, Color, Position, Role, Square, attacks};

const PER_SIDE: usize = 8;
pub(super) const COUNT: usize = 2 * PER_SIDE;
pub(super) const VALUES: usize = 64;

/// One row for each value of each feature of each side.
pub const ROWS: usize = COUNT * VALUES;

/// The features of the side to move, then those of the opponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HandcraftedFeatures([[u8; PER_SIDE]; 2]);

impl HandcraftedFeatures {
    #[inline(always)]
    pub fn compute(position: &Position, [white, black]: &[AttackMaps; 2]) -> Self {
        let mut features = [[0; PER_SIDE]; 2];
        let turn = position.turn().index();
        features[turn] = SideContext {
            position,
            us: Color::White,
            ours: white,
            theirs: black,
        }
        .compute_features();
        features[1 - turn] = SideContext {
            position,
            us: Color::Black,
            ours: black,
            theirs: white,
        }
        .compute_features();
        Self(features)
    }

    #[inline(always)]
    pub(super) fn values(&self) -> &[u8] {
        self.0.as_flattened()
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        rows(self.values())
    }
}

/// The weight row that each of `values` selects.
#[inline(always)]
pub(super) fn rows(values: &[u8]) -> impl Iterator<Item = usize> {
    values
        .iter()
        .enumerate()
        .map(|(feature, &value)| feature * VALUES + usize::from(value) % VALUES)
}

/// Packs one bit for each non-empty bitboard, the first one lowest.
#[inline(always)]
pub(super) fn pack_flags([a, b, c, d]: [Bitboard; 4]) -> u32 {
    u32::from(a.any()) + 2 * u32::from(b.any()) + 4 * u32::from(c.any()) + 8 * u32::from(d.any())
}

/// The index of the highest occupied rank, or 0 for an empty bitboard.
#[inline(always)]
fn get_top_rank(set: Bitboard) -> u32 {
    (set.0 | 1).ilog2() / 8
}

/// Computes the features of the side `us`.
struct SideContext<'a> {
    position: &'a Position,
    us: Color,
    ours: &'a AttackMaps,
    theirs: &'a AttackMaps,
}

impl SideContext<'_> {
    #[inline(always)]
    fn compute_features(&self) -> [u8; PER_SIDE] {
        let (blockers, [safe_checks, any_checks]) = match self.position.king(!self.us) {
            Some(king) => {
                let blockers = self.position.find_slider_blockers(king, self.us).1;
                (blockers, self.compute_checks(king, blockers))
            }
            None => (Bitboard::EMPTY, [0; 2]),
        };
        let threats = self.compute_threats();
        let king_pressure = self.compute_king_pressure(blockers);
        let passers = self.compute_passed_pawns();
        let material = self.compute_material();
        let space = self.count_space();
        let enemy_half_attacks = self.count_enemy_half_attacks();
        [
            safe_checks,
            any_checks,
            threats,
            king_pressure,
            passers,
            material,
            space,
            enemy_half_attacks,
        ]
        .map(|feature| feature as u8)
    }

    /// Flips `set` vertically for Black.
    #[inline(always)]
    fn to_relative(&self, set: Bitboard) -> Bitboard {
        if self.us == Color::White {
            set
        } else {
            Bitboard(set.0.swap_bytes())
        }
    }

    /// Two features. The first has the roles with a safe check and the number of unsafe checks. The second has the
    /// roles with any check and whether a discovered check is possible.
    #[inline(always)]
    fn compute_checks(&self, king: Square, blockers: Bitboard) -> [u32; 2] {
        let Self {
            position,
            us,
            ours,
            theirs,
        } = *self;

        let occupied = position.occupied();
        let own = position.side(us);
        let diagonal = attacks::bishop(king, occupied) & !own;
        let straight = attacks::rook(king, occupied) & !own;
        let knights = ours.knights & attacks::knight(king) & !own;
        let bishops = ours.bishops & diagonal;
        let rooks = ours.rooks & straight;
        let queens = ours.queens & (diagonal | straight);
        let pawn_moves = position.pieces(us, Role::Pawn).shift_forward(us) & !occupied
            | ours.pawns & position.side(!us);
        let all = knights | bishops | rooks | queens | pawn_moves & attacks::pawn(!us, king);
        let safe = !theirs.any | ours.twice & theirs.king & !theirs.twice;
        [
            pack_flags([knights & safe, bishops & safe, rooks & safe, queens & safe])
                + 16 * (all & !safe).count().min(3),
            pack_flags([knights, bishops, rooks, queens]) + 16 * u32::from((blockers & own).any()),
        ]
    }

    /// The enemy roles that we threaten to win, and whether more than one piece is threatened.
    #[inline(always)]
    fn compute_threats(&self) -> u32 {
        let Self {
            position,
            us,
            ours,
            theirs,
        } = *self;
        let their = |role| position.pieces(!us, role);
        let by_count = ours.any & !theirs.any | ours.twice & !theirs.twice & !theirs.pawns;
        let by_pawns = by_count | ours.pawns;
        let by_minors = by_pawns | ours.knights | ours.bishops;
        let pawns = their(Role::Pawn) & by_count;
        let minors = (their(Role::Knight) | their(Role::Bishop)) & by_pawns;
        let rooks = their(Role::Rook) & by_minors;
        let queens = their(Role::Queen) & (by_minors | ours.rooks);
        pack_flags([pawns, minors, rooks, queens])
            + 16 * u32::from((pawns | minors | rooks | queens).more_than_one())
    }

    /// Packs the attacked king-ring squares that only the king defends, those attacked twice, and whether a pawn or a
    /// piece is pinned to the king.
    #[inline(always)]
    fn compute_king_pressure(&self, blockers: Bitboard) -> u32 {
        let Self {
            position,
            us,
            ours,
            theirs,
        } = *self;
        let weak = theirs.king & ours.any & !theirs.twice;
        let attacked_twice = theirs.king & ours.twice;
        let pawn = blockers & position.pieces(!us, Role::Pawn);
        let piece = blockers & position.non_pawns(!us);
        weak.count().min(3)
            + 4 * attacked_twice.count().min(3)
            + 16 * u32::from(pawn.any())
            + 32 * u32::from(piece.any())
    }

    /// The relative ranks of our most advanced passed pawn, and of the most advanced one that can advance safely.
    #[inline(always)]
    fn compute_passed_pawns(&self) -> u32 {
        let Self {
            position,
            us,
            ours,
            theirs,
        } = *self;
        let mut opposed = self.to_relative(position.pieces(!us, Role::Pawn)).0 >> 8;
        for ranks in [1, 2, 4] {
            opposed |= opposed >> (8 * ranks);
        }
        let passers = self.to_relative(position.pieces(us, Role::Pawn))
            & !(Bitboard(opposed) | Bitboard(opposed).shift_sideways());
        let stopped = self
            .to_relative(position.occupied() | theirs.any & !ours.any)
            .shift_forward(Color::Black);
        get_top_rank(passers) + 8 * get_top_rank(passers & !stopped)
    }

    /// A coarse material signature, which identifies unwinnable endgames.
    #[inline(always)]
    fn compute_material(&self) -> u32 {
        let our = |role| self.position.pieces(self.us, role);
        let pawns = our(Role::Pawn).count();
        let minors = (our(Role::Knight) | our(Role::Bishop)).count();
        u32::from(our(Role::Queen).any())
            + 2 * u32::from(our(Role::Rook).any())
            + 4 * minors.min(2)
            + 12 * pawns.min(4)
    }

    /// The number of squares that only we attack.
    #[inline(always)]
    fn count_space(&self) -> u32 {
        (self.ours.any & !self.theirs.any).count().min(40)
    }

    /// The number of squares in the enemy half that we attack and no enemy pawn defends.
    #[inline(always)]
    fn count_enemy_half_attacks(&self) -> u32 {
        (self.to_relative(self.ours.any & !self.theirs.pawns).0 >> 32).count_ones()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{chess::testing::*, simd::Scalar};

    fn compute_features(position: &Position) -> HandcraftedFeatures {
        HandcraftedFeatures::compute(position, &position.compute_attack_maps(Scalar))
    }

    #[test]
    fn features_match_known_values() {
        // The knight has a safe check on e7. The queen can check on d8, which a rook defends, and pins the g-pawn.
        let HandcraftedFeatures([white, black]) = compute_features(&parse_position(
            "r5k1/1p3ppp/P7/3N2Q1/8/8/5PPP/6K1 w - - 0 1",
        ));
        let [
            safe_checks,
            any_checks,
            threats,
            king_pressure,
            passers,
            material,
            ..,
        ] = white;
        assert_eq!(
            safe_checks,
            0b0001 + 16 * 3,
            "a safe knight check; f6, g7 and d8 are guarded"
        );
        assert_eq!(any_checks, 0b1001);
        assert_eq!(threats, 0b0001, "the b-pawn hangs");
        assert_eq!(
            king_pressure,
            1 + 16,
            "only the king guards g7, which is pinned"
        );
        assert_eq!((passers, material), (0, 1 + 4 + 12 * 4));
        assert_eq!(black[..3], [0, 0, 0b0001]);

        let HandcraftedFeatures([white, black]) =
            compute_features(&parse_position("8/8/1k6/1P5p/8/4P3/8/4K3 w - - 0 1"));
        assert_eq!(
            [white[4], black[4]],
            [4 + 8 * 2, 3 + 8 * 3],
            "the b-pawn is further, but blocked"
        );
    }

    #[test]
    fn feature_values_stay_within_their_rows() {
        for position in generate_random_positions(12) {
            assert!(
                compute_features(&position)
                    .0
                    .as_flattened()
                    .iter()
                    .all(|&value| usize::from(value) < VALUES)
            );
        }
    }
}
