//! The handcrafted evaluation. It plays the first training games and is available as an option.

use std::ops::{Add, AddAssign, Mul};

use super::Score;
use crate::chess::{Bitboard, Color, Piece, Position, Role, Square, Variant, attacks};

/// A middlegame value and an endgame value.
#[derive(Clone, Copy, Default)]
struct Tapered(i32, i32);

impl Add for Tapered {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl AddAssign for Tapered {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul<i32> for Tapered {
    type Output = Self;

    fn mul(self, factor: i32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

const MATERIAL: [Tapered; 6] = [
    Tapered(120, 170),
    Tapered(500, 500),
    Tapered(520, 530),
    Tapered(700, 880),
    Tapered(1500, 1620),
    Tapered(0, 0),
];
const BISHOP_PAIR: Tapered = Tapered(40, 80);
const ISOLATED: Tapered = Tapered(-14, -18);
const DOUBLED: Tapered = Tapered(-12, -30);
const PASSED_BY_RANK: [i32; 8] = [0, 8, 14, 30, 60, 120, 190, 0];
/// By role: the bonus for each safe square, and the square count that scores zero.
const MOBILITY: [(Tapered, i32); 6] = [
    (Tapered(0, 0), 0),
    (Tapered(8, 7), 4),
    (Tapered(7, 7), 6),
    (Tapered(5, 6), 6),
    (Tapered(2, 5), 12),
    (Tapered(0, 0), 0),
];
const KING_ATTACK_WEIGHT: [i32; 6] = [0, 3, 2, 3, 4, 0];
const SHIELD_PAWN: Tapered = Tapered(20, 0);
/// Indexed by [`Position::progress`].
const PROGRESS: [i32; 4] = [0, 300, 850, 850];
const TEMPO: i32 = 20;
const FULL_PHASE: i32 = 24;

/// Piece-square tables from White's perspective, generated from simple formulas.
static PIECE_SQUARE_TABLES: [[Tapered; 64]; 6] = {
    let mut table = [[Tapered(0, 0); 64]; 6];
    let mut index = 0;
    while index < 6 * 64 {
        let file = index as i32 % 8;
        let rank = index as i32 / 8 % 8;
        // The distance from the edge, from 0 to 3.
        let file_centrality = (7 - (2 * file - 7).abs()) / 2;
        let rank_centrality = (7 - (2 * rank - 7).abs()) / 2;
        let centrality = file_centrality + rank_centrality - 3;
        table[index / 64][index % 64] = match Role::from_index((index / 64) as u8) {
            Role::Pawn => Tapered(
                file_centrality * file_centrality * (rank_centrality - 1) * 2 + 3 * rank - 6,
                5 * rank - 10,
            ),
            Role::Knight => Tapered(12 * centrality + 4 * rank - 12, 11 * centrality),
            Role::Bishop => Tapered(
                4 * centrality - if rank == 0 { 14 } else { 0 },
                5 * centrality,
            ),
            Role::Rook => Tapered(
                5 * file_centrality - 8 + if rank == 6 { 25 } else { 0 },
                3 * rank - 8,
            ),
            Role::Queen => Tapered(centrality, 8 * centrality),
            Role::King => Tapered(
                [25, 45, 0, -15][file_centrality as usize] - 25 * rank,
                17 * centrality,
            ),
        };
        index += 1;
    }
    table
};

pub const TERM_NAMES: [&str; 6] = [
    "Material",
    "Placement",
    "Pawns",
    "Mobility",
    "King attack",
    "Progress",
];

#[inline(always)]
fn evaluate_pawn(position: &Position, us: Color, square: Square) -> Tapered {
    let ours = position.pieces(us, Role::Pawn);
    let file = Bitboard::file(square.file());
    let ahead = attacks::ray_through(square, square.offset(us.pawn_push()));
    let mut value = ISOLATED * i32::from((ours & file.shift_sideways()).is_empty())
        + DOUBLED * i32::from((ours & ahead).any());
    if (position.pieces(!us, Role::Pawn) & (ahead | ahead.shift_sideways())).is_empty() {
        let bonus = PASSED_BY_RANK[usize::from(square.relative_to(us).rank())];
        let [own_distance, enemy_distance] = [us, !us].map(|color| {
            position.king(color).map_or(7, |king| {
                king.distance(square.offset(us.pawn_push())).into()
            })
        });
        value += Tapered(
            bonus / 2,
            bonus + bonus * (2 * enemy_distance - own_distance - 3) / 16,
        );
    }
    value
}

/// The terms of one side, in the order of [`TERM_NAMES`].
#[inline(always)]
fn evaluate_side(position: &Position, us: Color) -> [Tapered; 6] {
    let [mut material, mut placement, mut pawns, mut mobility] = [Tapered::default(); 4];
    let safe = !(position.side(us) | position.pawn_attacks(!us));
    let king_zone = position.pieces(!us, Role::King).king_attacks();
    let mut pressure = 0;
    for square in position.side(us) {
        let Some(piece) = position.piece_at(square) else {
            continue;
        };
        let role = piece.role().index();
        material += MATERIAL[role];
        placement += PIECE_SQUARE_TABLES[role][square.relative_to(us).index()];
        if piece.role() == Role::Pawn {
            pawns += evaluate_pawn(position, us, square);
        } else {
            let attacks = attacks::for_piece(piece, square, position.occupied());
            mobility += MOBILITY[role].0 * ((attacks & safe).count() as i32 - MOBILITY[role].1);
            pressure += KING_ATTACK_WEIGHT[role] * (attacks & king_zone).count() as i32;
        }
    }
    material += BISHOP_PAIR * i32::from(position.pieces(us, Role::Bishop).more_than_one());

    let shield = (king_zone | king_zone.shift_forward(!us)) & position.pieces(!us, Role::Pawn);
    let mut attack = Tapered((pressure * (pressure + 4) / 2).min(600), pressure)
        + SHIELD_PAWN * (3 - shield.count().min(3) as i32);
    let mut progress = 0;
    if let Some(steps) = position.progress(us) {
        attack = attack * (2 + i32::from(steps));
        progress = PROGRESS[usize::from(steps & 3)];
    }
    let none = Tapered::default();
    match position.variant() {
        Variant::Crazyhouse => {
            for role in Role::ALL {
                material +=
                    MATERIAL[role.index()] * position.pocket_count(Piece::new(us, role)).into();
            }
            let middlegame = |term: Tapered, percent: i32| {
                Tapered(term.0 * percent / 100, term.0 * percent / 100)
            };
            [
                middlegame(material, 50),
                middlegame(placement, 100),
                none,
                middlegame(mobility, 50),
                middlegame(attack, 200),
                none,
            ]
        }
        // Many pieces and moves leave a side more choice, which matters more than having few to lose.
        Variant::Antichess => [
            Tapered(15, 15) * position.side(us).count() as i32,
            none,
            none,
            mobility,
            none,
            none,
        ],
        Variant::RacingKings => {
            let rank = position.king(us).map_or(0, |king| i32::from(king.rank()));
            let [material, progress] =
                [material.1 / 3, rank * (80 + 25 * rank)].map(|value| Tapered(value, value));
            [material, none, none, mobility, none, progress]
        }
        _ => [
            material,
            placement,
            pawns,
            mobility,
            attack,
            Tapered(progress, progress),
        ],
    }
}

#[inline(always)]
fn interpolate_by_phase(position: &Position, value: Tapered) -> i32 {
    let weights = [
        (Role::Knight, 1),
        (Role::Bishop, 1),
        (Role::Rook, 2),
        (Role::Queen, 4),
    ];
    let phase = weights
        .iter()
        .map(|&(role, weight)| weight * position.role(role).count() as i32)
        .sum::<i32>()
        .min(FULL_PHASE);
    (value.0 * phase + value.1 * (FULL_PHASE - phase)) / FULL_PHASE
}

/// The tapered terms of one side, in the order of [`TERM_NAMES`].
pub fn compute_terms(position: &Position, color: Color) -> [Score; 6] {
    evaluate_side(position, color).map(|term| Score(interpolate_by_phase(position, term)))
}

#[inline(always)]
pub fn evaluate(position: &Position) -> Score {
    let mut balance = Tapered::default();
    for (color, sign) in [(position.turn(), 1), (!position.turn(), -1)] {
        balance += evaluate_side(position, color)
            .into_iter()
            .fold(Tapered::default(), Add::add)
            * sign;
    }
    let score = interpolate_by_phase(position, balance);
    // Without pawns, a lead of one minor piece rarely wins in chess.
    let leader = if score > 0 {
        position.turn()
    } else {
        !position.turn()
    };
    let drawish = position.variant().profile().has_chess_endgames
        && position.pieces(leader, Role::Pawn).is_empty()
        && score.abs() < 750;
    Score::clamp_evaluation(if drawish { score / 8 } else { score } + TEMPO)
}
