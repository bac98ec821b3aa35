//! Handcrafted features for the drops of crazyhouse and the explosions of atomic.

use super::handcrafted_features::{VALUES, pack_flags};
use crate::chess::{AttackMaps, Bitboard, Color, Piece, Position, Role, attacks};

const PER_SIDE: usize = 4;
pub const ROWS: usize = 2 * PER_SIDE * VALUES;

/// The features of the side to move, then those of the opponent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VariantFeatures([[u8; PER_SIDE]; 2]);

impl VariantFeatures {
    #[inline(always)]
    pub fn compute_drops(position: &Position, attack_maps: &[AttackMaps; 2]) -> Self {
        let us = position.turn();
        Self([
            compute_drop_features(position, attack_maps, us),
            compute_drop_features(position, attack_maps, !us),
        ])
    }

    #[inline(always)]
    pub fn compute_explosions(position: &Position, attack_maps: &[AttackMaps; 2]) -> Self {
        let us = position.turn();
        Self([
            compute_explosion_features(position, attack_maps, us),
            compute_explosion_features(position, attack_maps, !us),
        ])
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        super::handcrafted_features::rows(self.0.as_flattened())
    }
}

/// The roles with a safe checking drop, from our pocket and from any pocket. Then the weak squares next to the enemy
/// king and its flight squares, each with the size of our pocket.
#[inline(always)]
fn compute_drop_features(
    position: &Position,
    attack_maps: &[AttackMaps; 2],
    us: Color,
) -> [u8; PER_SIDE] {
    let Some(king) = position.king(!us) else {
        return [0; PER_SIDE];
    };
    let (ours, theirs) = (&attack_maps[us.index()], &attack_maps[(!us).index()]);
    let weak = ours.any & theirs.king & !theirs.twice;
    let safe = !position.occupied() & (!theirs.any | weak);
    let [diagonal, straight] = [
        attacks::bishop(king, position.occupied()),
        attacks::rook(king, position.occupied()),
    ];
    let checks = pack_flags([
        attacks::pawn(!us, king) & safe,
        attacks::knight(king) & safe,
        diagonal & safe,
        straight & safe,
    ]) + 16 * u32::from(((diagonal | straight) & safe).any());
    let (mut pocket_roles, mut pocket_size) = (0, 0);
    for role in Role::ALL {
        let count = u32::from(position.pocket_count(Piece::new(us, role)));
        pocket_roles |= u32::from(count > 0) << role.index();
        pocket_size += if role == Role::Pawn {
            count.min(2)
        } else {
            2 * count
        };
    }
    let pocket_size = pocket_size.min(7);
    let flights = theirs.king & !ours.any & !position.side(!us);
    [
        (checks & pocket_roles) + 32 * u32::from((weak & safe).any()),
        checks + 32 * u32::from(flights.is_empty()),
        pocket_size + 8 * (weak.count().min(3) + 4 * u32::from((theirs.king & ours.twice).any())),
        pocket_size + 8 * flights.count().min(7),
    ]
    .map(|feature| feature as u8)
}

/// The threats to explode the enemy king and other pieces, the threats one move further, and the kings' distance.
#[inline(always)]
fn compute_explosion_features(
    position: &Position,
    attack_maps: &[AttackMaps; 2],
    us: Color,
) -> [u8; PER_SIDE] {
    let Some((own_king, enemy_king)) = position.king(us).zip(position.king(!us)) else {
        return [0; PER_SIDE];
    };
    let (ours, theirs) = (&attack_maps[us.index()], &attack_maps[(!us).index()]);
    let [attacked, defended] = [ours, theirs]
        .map(|maps| maps.pawns | maps.knights | maps.bishops | maps.rooks | maps.queens);
    let victims = attacked & position.side(!us) & !ours.king;
    let shield = theirs.king & position.side(!us) & !ours.king;
    let hit = victims.dilate() & position.non_pawns(!us);
    let minors = position.role(Role::Knight) | position.role(Role::Bishop);
    let [mut knight, mut diagonal, mut straight] = [Bitboard::EMPTY; 3];
    for target in shield | enemy_king.bit() {
        knight |= attacks::knight(target);
        diagonal |= attacks::bishop(target, position.occupied());
        straight |= attacks::rook(target, position.occupied());
    }
    let empty = !position.occupied();
    let approaches = [
        ours.knights & knight,
        ours.bishops & diagonal,
        ours.rooks & straight,
        ours.queens & (diagonal | straight),
    ];
    let flights = theirs.king & empty & (!attacked | ours.king);
    [
        (victims & shield).count().min(3)
            + 4 * shield.count().min(7)
            + 32 * u32::from((victims & position.role(Role::King)).any()),
        pack_flags([
            hit & position.role(Role::Queen),
            hit & position.role(Role::Rook),
            hit & minors,
            victims & ours.pawns,
        ]) + 16 * hit.count().min(3),
        pack_flags(approaches.map(|squares| squares & empty & !defended))
            + 16 * u32::from((approaches[3] & empty & theirs.king).any())
            + 32 * u32::from((approaches[0] & empty).any()),
        u32::from(own_king.distance(enemy_king)) + 8 * flights.count().min(7),
    ]
    .map(|feature| feature as u8)
}
