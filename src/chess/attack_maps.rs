//! Setwise attack maps for both sides (Kogge-Stone fills).
//!
//! The code is branchless, because the exit of a loop over the pieces is often mispredicted.

use super::{Bitboard, Color, Position, Role};
use crate::simd::{Simd, U64x4};

/// The squares that one side attacks, by role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttackMaps {
    pub pawns: Bitboard,
    pub knights: Bitboard,
    pub bishops: Bitboard,
    pub rooks: Bitboard,
    pub queens: Bitboard,
    pub king: Bitboard,
    pub any: Bitboard,
    /// Attacked by at least two pieces. Two knights count as one.
    pub twice: Bitboard,
}

const NOT_FILE_A: u64 = !Bitboard::file(0).0;
const NOT_FILE_H: u64 = !Bitboard::file(7).0;
const ZERO: U64x4 = [0; 4];

/// The attacks of four sets of sliders.
struct SliderAttacks {
    any: U64x4,
    twice: U64x4,
}

impl SliderAttacks {
    const EMPTY: Self = Self {
        any: ZERO,
        twice: ZERO,
    };

    #[inline(always)]
    fn diagonal(simd: impl Simd, sliders: U64x4, empty: U64x4) -> Self {
        let mut rays = Self::EMPTY;
        rays.fill_direction(simd, sliders, empty, 9, NOT_FILE_A);
        rays.fill_direction(simd, sliders, empty, 7, NOT_FILE_H);
        rays.fill_direction(simd, sliders, empty, -7, NOT_FILE_A);
        rays.fill_direction(simd, sliders, empty, -9, NOT_FILE_H);
        rays
    }

    #[inline(always)]
    fn orthogonal(simd: impl Simd, sliders: U64x4, empty: U64x4) -> Self {
        let mut rays = Self::EMPTY;
        rays.fill_direction(simd, sliders, empty, 8, !0);
        rays.fill_direction(simd, sliders, empty, 1, NOT_FILE_A);
        rays.fill_direction(simd, sliders, empty, -1, NOT_FILE_H);
        rays.fill_direction(simd, sliders, empty, -8, !0);
        rays
    }

    /// Adds the attacks in direction `step` by a Kogge-Stone fill. `wrap_mask` excludes the file that a step would wrap
    /// to.
    #[inline(always)]
    fn fill_direction(
        &mut self,
        simd: impl Simd,
        sliders: U64x4,
        empty: U64x4,
        step: i32,
        wrap_mask: u64,
    ) {
        let mut filled = sliders;
        let mut open = simd.or_and(ZERO, empty, [wrap_mask; 4]);
        for steps in [1, 2, 4] {
            filled = simd.or_and(filled, open, simd.shift(filled, step * steps));
            open = simd.or_and(ZERO, open, simd.shift(open, step * steps));
        }
        let ray = simd.or_and(ZERO, simd.shift(filled, step), [wrap_mask; 4]);
        self.twice = simd.or_and(self.twice, self.any, ray);
        self.any = simd.or_and(self.any, ray, ray);
    }
}

#[inline(always)]
fn unite(simd: impl Simd, a: U64x4, b: U64x4) -> U64x4 {
    simd.or_and(a, b, b)
}

/// The union of `sets` shifted east and west by `files`.
#[inline(always)]
fn shift_files(simd: impl Simd, sets: U64x4, files: i32) -> U64x4 {
    let right = Bitboard::file(0).0 * (0xFF << files & 0xFF);
    let to_right = simd.or_and(ZERO, simd.shift(sets, files), [right; 4]);
    simd.or_and(to_right, simd.shift(sets, -files), [right >> files; 4])
}

/// The union of `sets` shifted north and south by `ranks`.
#[inline(always)]
fn shift_ranks(simd: impl Simd, sets: U64x4, ranks: i32) -> U64x4 {
    unite(
        simd,
        simd.shift(sets, 8 * ranks),
        simd.shift(sets, -8 * ranks),
    )
}

#[inline(always)]
fn compute_knight_attacks(knights: Bitboard) -> Bitboard {
    let one_file = knights.shift_sideways().0;
    let two_files = knights.shift_east().shift_east().0 | knights.shift_west().shift_west().0;
    Bitboard(one_file << 16 | one_file >> 16 | two_files << 8 | two_files >> 8)
}

impl Position {
    /// The attack maps, indexed by colour.
    #[inline(always)]
    pub fn compute_attack_maps(&self, simd: impl Simd) -> [AttackMaps; 2] {
        let with_queens = |role: Role| -> U64x4 {
            let [white, black] = [self.side(Color::White).0, self.side(Color::Black).0];
            let [non_queens, queens] = [self.role(role).0, self.role(Role::Queen).0];
            [
                white & non_queens,
                black & non_queens,
                white & queens,
                black & queens,
            ]
        };
        let empty = [!self.occupied().0; 4];
        let diagonal = SliderAttacks::diagonal(simd, with_queens(Role::Bishop), empty);
        let straight = SliderAttacks::orthogonal(simd, with_queens(Role::Rook), empty);
        [
            self.build_attack_maps(Color::White, &diagonal, &straight),
            self.build_attack_maps(Color::Black, &diagonal, &straight),
        ]
    }

    /// By role, and for each of the four `targets`: the squares from which a piece of the side to move would attack one
    /// of its squares.
    #[inline(always)]
    pub fn compute_attack_origins(&self, simd: impl Simd, targets: U64x4) -> [U64x4; 6] {
        let empty = [!self.occupied().0; 4];
        let bishop = SliderAttacks::diagonal(simd, targets, empty).any;
        let rook = SliderAttacks::orthogonal(simd, targets, empty).any;
        let beside = shift_files(simd, targets, 1);
        let pawn = simd.shift(beside, (!self.turn()).pawn_push().into());
        let wide_jumps = shift_ranks(simd, shift_files(simd, targets, 2), 1);
        let knight = unite(simd, wide_jumps, shift_ranks(simd, beside, 2));
        let king = unite(
            simd,
            beside,
            shift_ranks(simd, unite(simd, targets, beside), 1),
        );
        [pawn, knight, bishop, rook, unite(simd, bishop, rook), king]
    }

    /// The lanes of `diagonal` and `straight` hold each colour's bishops or rooks, then each colour's queens.
    #[inline(always)]
    fn build_attack_maps(
        &self,
        color: Color,
        diagonal: &SliderAttacks,
        straight: &SliderAttacks,
    ) -> AttackMaps {
        let non_queens = color.index();
        let queens = color.index() + 2;
        let ahead = self.pieces(color, Role::Pawn).shift_forward(color);
        let knights = compute_knight_attacks(self.pieces(color, Role::Knight));
        let king = self.pieces(color, Role::King).king_attacks();
        let mut any = king;
        let mut twice = Bitboard::EMPTY;
        let mut add = |attacks: Bitboard, doubled: Bitboard| {
            twice |= any & attacks | doubled;
            any |= attacks;
        };
        add(
            ahead.shift_sideways(),
            ahead.shift_east() & ahead.shift_west(),
        );
        add(knights, Bitboard::EMPTY);
        for (rays, lane) in [
            (diagonal, non_queens),
            (diagonal, queens),
            (straight, non_queens),
            (straight, queens),
        ] {
            add(Bitboard(rays.any[lane]), Bitboard(rays.twice[lane]));
        }
        AttackMaps {
            pawns: ahead.shift_sideways(),
            knights,
            bishops: Bitboard(diagonal.any[non_queens]),
            rooks: Bitboard(straight.any[non_queens]),
            queens: Bitboard(diagonal.any[queens] | straight.any[queens]),
            king,
            any,
            twice,
        }
    }
}
