//! Feature selection and output buckets. Inference and the trainer both use these definitions, and no others.

use super::{
    Layout, Tensor, handcrafted_features::HandcraftedFeatures, race::RaceFeatures,
    threats::Threats, variant_features::VariantFeatures,
};
use crate::{
    chess::{CHECKS_TO_WIN, Color, POCKET_ROLE_COUNT, Piece, Position, Role, Square, Variant},
    simd::Simd,
};

/// The number of king buckets. Each has its own piece-square weights.
pub const KING_BUCKET_COUNT: usize = 4;
/// One for each combination of colour, horizontal mirroring and king bucket.
pub const PERSPECTIVE_COUNT: usize = 2 * 2 * KING_BUCKET_COUNT;
/// The number of piece-square features in one king bucket.
pub const PIECE_FEATURE_COUNT: usize = 2 * 6 * 64;
/// The number of check features.
pub const CHECK_FEATURE_COUNT: usize = 2 * CHECKS_TO_WIN as usize;

/// Further pieces of one kind in a pocket have no feature.
pub const MAX_POCKET_FEATURES: u8 = 15;
pub const POCKET_FEATURE_COUNT: usize = 2 * POCKET_ROLE_COUNT * MAX_POCKET_FEATURES as usize;
/// Upper bounds for the active features of one position, with a piece on every square.
pub const MAX_ACCUMULATOR_FEATURES: usize = 64 + CHECK_FEATURE_COUNT;
pub const MAX_NARROW_FEATURES: usize =
    size_of::<HandcraftedFeatures>() + size_of::<VariantFeatures>() + 2 * 64;

/// Indexed by the king's relative square: the corner, the rest of the back rank, the second rank, and all other
/// squares.
const KING_BUCKETS: [u8; 64] = {
    let mut buckets = [3; 64];
    [buckets[0], buckets[1], buckets[2], buckets[3]] = [0, 0, 1, 1];
    [buckets[8], buckets[9], buckets[10], buckets[11]] = [2; 4];
    buckets
};

/// The number of output buckets.
pub const OUTPUT_BUCKET_COUNT: usize = 9;

/// The board from one side's perspective: flipped for Black, and mirrored so that its king is on the queenside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Perspective {
    side: Color,
    flip: usize,
    first_feature: usize,
}

impl Perspective {
    #[inline(always)]
    pub fn new(position: &Position, side: Color) -> Self {
        if matches!(
            position.variant(),
            Variant::Antichess | Variant::Horde | Variant::RacingKings
        ) {
            std::hint::cold_path();
            return Self::for_unusual_kings(position, side);
        }
        let corner = Square::at(0, 0).relative_to(side);
        Self::from_king(side, position.king(side).unwrap_or(corner))
    }

    /// For the variants in which a king's shelter says little, or a side has no king.
    #[inline(always)]
    fn for_unusual_kings(position: &Position, side: Color) -> Self {
        let kings = position.role(Role::King);
        let king = position.king(side).or(kings
            .into_iter()
            .next()
            .filter(|_| position.variant() == Variant::Horde));
        let usual = Self::from_king(side, king.unwrap_or(Square::at(0, 0)));
        let (flip, bucket) = match position.variant() {
            // Both sides run up the board, and only Black has the right to draw.
            Variant::RacingKings => (
                usual.flip & !56,
                2 * side.index() + usize::from(king.is_some_and(|king| king.rank() >= 4)),
            ),
            // The horde has its own weights.
            Variant::Horde if position.king(side).is_none() => (usual.flip, KING_BUCKET_COUNT - 1),
            Variant::Horde => (
                usual.flip,
                usize::from(usual.king_bucket()).saturating_sub(1),
            ),
            // By the side's piece count: 1, 2 or 3, 4 to 7, and more.
            _ => (
                usual.flip,
                (position.side(side).count() | 1).ilog2().min(3) as usize,
            ),
        };
        Self {
            side,
            flip,
            first_feature: bucket * PIECE_FEATURE_COUNT,
        }
    }

    #[inline(always)]
    fn from_king(side: Color, king: Square) -> Self {
        let flip = ((64 + 56) * side.index()) ^ if king.file() >= 4 { 7 } else { 0 };
        Self {
            side,
            flip,
            first_feature: usize::from(KING_BUCKETS[(king.index() ^ flip) % 64])
                * PIECE_FEATURE_COUNT,
        }
    }

    pub fn king_bucket(self) -> u8 {
        (self.first_feature / PIECE_FEATURE_COUNT) as u8
    }

    /// An index below [`PERSPECTIVE_COUNT`].
    pub fn index(self) -> usize {
        4 * usize::from(self.king_bucket()) + 2 * (self.flip & 1) + self.side.index()
    }

    /// The feature index, ordered by king bucket, role, relative colour and square.
    pub fn piece_feature(self, piece_square: (Piece, Square)) -> usize {
        self.first_feature + self.unbucketed_piece_feature(piece_square)
    }

    /// The feature index within a king bucket, below [`PIECE_FEATURE_COUNT`].
    pub fn unbucketed_piece_feature(self, (piece, square): (Piece, Square)) -> usize {
        ((piece.index() - 2) * 64 + square.index()) ^ self.flip
    }

    pub fn relative_square(self, square: Square) -> usize {
        (square.index() ^ self.flip) % 64
    }

    /// The feature index of a pocketed `piece` after `previous_count` others, which is below [`MAX_POCKET_FEATURES`].
    #[inline(always)]
    pub fn pocket_feature(self, piece: Piece, previous_count: u8) -> usize {
        ((piece.index() - 2) ^ self.side.index()) * usize::from(MAX_POCKET_FEATURES)
            + usize::from(previous_count)
    }

    /// The feature index of a check by `checker` after `previous_count` others.
    pub fn check_feature(self, checker: Color, previous_count: u8) -> usize {
        usize::from(u8::from(checker != self.side) * CHECKS_TO_WIN + previous_count)
    }
}

/// Calls `visit` with the tensor and row of each accumulator feature that is not a piece.
#[inline(always)]
pub fn visit_state_features(
    layout: Layout,
    position: &Position,
    perspective: Perspective,
    mut visit: impl FnMut(Tensor, usize),
) {
    if layout.has_tensor(Tensor::Pockets) {
        for color in Color::ALL {
            for piece in Role::ALL.map(|role| Piece::new(color, role)) {
                for previous_count in 0..position.pocket_count(piece).min(MAX_POCKET_FEATURES) {
                    visit(
                        Tensor::Pockets,
                        perspective.pocket_feature(piece, previous_count),
                    );
                }
            }
        }
    }
    if layout.has_tensor(Tensor::Checks) {
        for checker in Color::ALL {
            for previous_count in 0..position.checks_given(checker) {
                visit(
                    Tensor::Checks,
                    perspective.check_feature(checker, previous_count),
                );
            }
        }
    }
}

/// Calls `visit` with the tensor and row of each narrow feature: those that are recomputed for every position and feed
/// only the first block of the side to move.
#[inline(always)]
pub fn visit_narrow_features(
    simd: impl Simd,
    layout: Layout,
    position: &Position,
    mut visit: impl FnMut(Tensor, usize),
) {
    let attack_maps = position.compute_attack_maps(simd);
    for row in HandcraftedFeatures::compute(position, &attack_maps).rows() {
        visit(Tensor::Handcrafted, row);
    }
    // The hints keep the variants' code out of the way of chess.
    if layout.has_tensor(Tensor::Race) {
        std::hint::cold_path();
        for row in RaceFeatures::compute(position, &attack_maps).rows() {
            visit(Tensor::Race, row);
        }
    }
    if layout.has_tensor(Tensor::Drops) {
        std::hint::cold_path();
        for row in VariantFeatures::compute_drops(position, &attack_maps).rows() {
            visit(Tensor::Drops, row);
        }
    }
    if layout.has_tensor(Tensor::Explosions) {
        std::hint::cold_path();
        for row in VariantFeatures::compute_explosions(position, &attack_maps).rows() {
            visit(Tensor::Explosions, row);
        }
    }
    if layout.has_tensor(Tensor::Threats) {
        let perspective = Perspective::new(position, position.turn());
        let threats = Threats::compute(position, &attack_maps);
        for victim @ (_, square) in position.iter_pieces_on(threats.victims()) {
            for row in threats.get_feature(simd, square).rows(perspective, victim) {
                visit(Tensor::Threats, row);
            }
        }
    }
}

/// How the output bucket is selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputBuckets {
    ByPieceCount,
    ByChecks,
}

impl OutputBuckets {
    #[inline(always)]
    pub fn select_bucket(self, position: &Position) -> usize {
        match self {
            Self::ByPieceCount => {
                (position.occupied().count() as usize / 4).min(OUTPUT_BUCKET_COUNT - 1)
            }
            Self::ByChecks => {
                let given = |side| usize::from(position.checks_given(side).min(2));
                3 * given(position.turn()) + given(!position.turn())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn king_bucket_is_symmetric_in_color_and_file() {
        for (square, bucket) in [
            (1, 0),
            (6, 0),
            (2, 1),
            (4, 1),
            (8, 2),
            (14, 2),
            (16, 3),
            (63, 3),
        ] {
            assert_eq!(
                Perspective::from_king(Color::White, Square::new(square)).first_feature,
                bucket * PIECE_FEATURE_COUNT
            );
            assert_eq!(
                Perspective::from_king(Color::Black, Square::new(square ^ 56)).first_feature,
                bucket * PIECE_FEATURE_COUNT
            );
        }
    }
}
