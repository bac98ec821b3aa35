//! Threat features: the attackers and defenders of each attacked piece.
//!
//! Like the handcrafted features, they are recomputed for each position and feed only one block of the hidden layer.

use super::features::Perspective;
use crate::{
    chess::{AttackMaps, Bitboard, Color, Piece, Position, Role, Square},
    simd::{Simd, U64x8},
};

/// The number of piece types that can be victims: all but the kings.
const VICTIM_TYPE_COUNT: usize = 10;
const FLAG_COMBINATIONS: usize = 256;
/// The attacker classes: pawn, knight, bishop, rook, and queen or king.
const ATTACKER_CLASS_COUNT: usize = 5;
const DEFENDED_BIT: usize = ATTACKER_CLASS_COUNT + 1;

/// One row for each victim type and [`ThreatFeature`]; then one for each victim type, square, least valuable attacker
/// and defended flag.
pub const ROWS: usize = VICTIM_TYPE_COUNT * (FLAG_COMBINATIONS + 2 * ATTACKER_CLASS_COUNT * 64);

/// Flags of an attacked piece. From the low bit: each attacker class, attacked twice, defended, and defended twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ThreatFeature(u8);

impl ThreatFeature {
    /// The two weight rows of an attacked piece. `perspective` is that of the side to move.
    #[inline(always)]
    pub fn rows(self, perspective: Perspective, victim: (Piece, Square)) -> [usize; 2] {
        let piece_square = perspective.unbucketed_piece_feature(victim);
        let bits = usize::from(self.0);
        let summary = 2 * bits.trailing_zeros() as usize + (bits >> DEFENDED_BIT & 1);
        [
            piece_square / 64 * FLAG_COMBINATIONS + bits,
            VICTIM_TYPE_COUNT * (FLAG_COMBINATIONS + summary * 64) + piece_square,
        ]
    }
}

pub struct Threats {
    victims: Bitboard,
    /// For each bit of a [`ThreatFeature`]: the pieces that have it set.
    flag_bitboards: U64x8,
}

impl Threats {
    #[inline(always)]
    pub fn compute(position: &Position, [white, black]: &[AttackMaps; 2]) -> Self {
        let non_kings = |color| position.side(color) & !position.role(Role::King);
        let [white_pieces, black_pieces] = [non_kings(Color::White), non_kings(Color::Black)];
        let attacked = |by_white, by_black| (black_pieces & by_white | white_pieces & by_black).0;
        let defended = |by_white, by_black| attacked(by_black, by_white);
        Self {
            victims: Bitboard(attacked(white.any, black.any)),
            flag_bitboards: [
                [
                    attacked(white.pawns, black.pawns),
                    attacked(white.knights, black.knights),
                    attacked(white.bishops, black.bishops),
                    attacked(white.rooks, black.rooks),
                ],
                [
                    attacked(white.queens | white.king, black.queens | black.king),
                    attacked(white.twice, black.twice),
                    defended(white.any, black.any),
                    defended(white.twice, black.twice),
                ],
            ],
        }
    }

    /// The squares of the attacked pieces, excluding kings.
    #[inline(always)]
    pub fn victims(&self) -> Bitboard {
        self.victims
    }

    /// The flags of the piece on `victim`, which must be one of [`Threats::victims`].
    #[inline(always)]
    pub fn get_feature(&self, simd: impl Simd, victim: Square) -> ThreatFeature {
        ThreatFeature(simd.gather_bits(&self.flag_bitboards, victim.index()))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::{chess::testing::parse_position, simd::Scalar};

    #[test]
    fn threat_feature_encodes_attackers_and_defenders() {
        let position = parse_position("3rk3/8/4p3/3n4/2P5/1B2N3/6p1/3R3K w - - 0 1");
        let threats = Threats::compute(&position, &position.compute_attack_maps(Scalar));
        let features: Vec<_> = threats
            .victims()
            .into_iter()
            .map(|square| (square.to_string(), threats.get_feature(Scalar, square).0))
            .collect();
        let expected = [
            ("g2", 0b0011_0010),
            ("e3", 0b0000_0010),
            ("d5", 0b1110_1011),
        ];
        assert_eq!(features, expected.map(|(name, bits)| (name.into(), bits)));
    }

    #[test]
    fn threat_features_cover_exactly_their_rows() {
        let perspective = Perspective::new(&parse_position("6k1/8/8/8/8/8/8/K7 w"), Color::Black);
        let mut rows = HashSet::new();
        for bits in
            (0..=u8::MAX).filter(|bits| (bits.trailing_zeros() as usize) < ATTACKER_CLASS_COUNT)
        {
            for color in Color::ALL {
                for &role in &Role::ALL[..5] {
                    let victims =
                        (0..64).map(|index| (Piece::new(color, role), Square::new(index)));
                    rows.extend(
                        victims.flat_map(|victim| ThreatFeature(bits).rows(perspective, victim)),
                    );
                }
            }
        }
        let without_attacker = VICTIM_TYPE_COUNT * (FLAG_COMBINATIONS >> ATTACKER_CLASS_COUNT);
        assert_eq!(rows.len(), ROWS - without_attacker);
        assert_eq!(rows.into_iter().max(), Some(ROWS - 1));
    }
}
