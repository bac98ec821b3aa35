//! Human-like strength limiting: a node limit, evaluation noise and randomly skipped moves.

use super::Ply;
use crate::chess::{Move, Piece, Position, Role, Square, splitmix64};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Skill {
    /// The soft node limit.
    pub(super) node_limit: u64,
    elo: u32,
    /// The maximum noise for one piece on one square.
    noise: i32,
    /// The probability, in 1024ths, of skipping a short forward move.
    skip_rate: u64,
    seed: u64,
}

/// Each rating with its node limit, noise and skip rate. Other ratings are interpolated geometrically. `.ci/levels`
/// measures them.
const LEVELS: [(f64, [f64; 3]); 7] = [
    (400.0, [5.0, 260.0, 600.0]),
    (800.0, [12.0, 160.0, 330.0]),
    (1230.0, [40.0, 110.0, 140.0]),
    (1600.0, [120.0, 70.0, 55.0]),
    (1920.0, [250.0, 45.0, 25.0]),
    (2400.0, [780.0, 20.0, 6.5]),
    (3000.0, [2800.0, 10.0, 1.8]),
];

/// The minimum ratings for mating a bare king with a queen, with a rook, and with minor pieces.
const QUEEN_MATE_ELO: u32 = 600;
const ROOK_MATE_ELO: u32 = 1100;
const MINOR_MATE_ELO: u32 = 1800;
/// The maximum skip probability, in 1024ths.
const MAX_SKIP_RATE: u64 = 850;
/// The node limit that suffices for an elementary mate.
const ELEMENTARY_MATE_NODES: u64 = 1500;

impl Skill {
    pub const MIN_ELO: u32 = LEVELS[0].0 as u32;
    pub const MAX_ELO: u32 = LEVELS[LEVELS.len() - 1].0 as u32;

    /// `seed` determines the noise and the skipped moves.
    pub fn new(elo: u32, seed: u64) -> Self {
        let elo = f64::from(elo.clamp(Self::MIN_ELO, Self::MAX_ELO));
        let upper = LEVELS.partition_point(|level| level.0 < elo).max(1);
        let ((low_elo, low), (high_elo, high)) = (LEVELS[upper - 1], LEVELS[upper]);
        let interpolate = |part: usize| {
            low[part] * (high[part] / low[part]).powf((elo - low_elo) / (high_elo - low_elo))
        };
        Self {
            node_limit: interpolate(0) as u64,
            elo: elo as u32,
            noise: interpolate(1) as i32,
            skip_rate: interpolate(2) as u64,
            seed,
        }
    }

    pub fn elo(&self) -> u32 {
        self.elo
    }

    /// The skill to use at `root`. An elementary mate that the rating covers is played without noise or skipped moves.
    pub fn for_position(self, root: &Position) -> Self {
        let has = |role| root.pieces(root.turn(), role).any();
        let thresholds = [(Role::Queen, QUEEN_MATE_ELO), (Role::Rook, ROOK_MATE_ELO)];
        let min_elo = thresholds
            .into_iter()
            .find(|&(role, _)| has(role))
            .map_or(MINOR_MATE_ELO, |(_, elo)| elo);
        if root.side(!root.turn()).more_than_one() || self.elo < min_elo {
            return self;
        }
        Self {
            node_limit: self.node_limit.max(ELEMENTARY_MATE_NODES),
            noise: 0,
            skip_rate: 0,
            ..self
        }
    }

    /// Noise on the piece-square values that is constant for a whole game. It leads to poor plans rather than to
    /// isolated random blunders.
    #[inline(never)]
    pub(super) fn compute_eval_noise(&self, position: &Position) -> i32 {
        let noise = |(piece, square): (Piece, Square)| {
            let bits = splitmix64(self.seed ^ (piece.index() * 64 + square.index()) as u64);
            ((bits & 1023) as i32 - (bits >> 10 & 1023) as i32) * piece.color().sign()
        };
        position.iter_pieces().map(noise).sum::<i32>() * position.turn().sign() * self.noise / 1024
    }

    /// Whether to skip `mv`, consistently throughout the search of the root with `root_key`. Long moves, backward moves
    /// and moves at high plies are skipped most often, and captures of the last moved piece least often.
    #[inline(never)]
    pub(super) fn should_skip_move(
        &self,
        root_key: u64,
        position: &Position,
        mv: Move,
        ply: Ply,
        last: Option<Move>,
    ) -> bool {
        let us = position.turn();
        let backward = mv.to().relative_to(us).rank() < mv.from().relative_to(us).rank();
        let long = mv.from().distance(mv.to()) > 2;
        let is_recapture = last.is_some_and(|last| last.to() == mv.to());
        let difficulty = if is_recapture {
            1
        } else {
            (3 + ply.0.min(6) as u64) * (1 + u64::from(backward)) * (2 + u64::from(long)) / 2
        };
        splitmix64(root_key ^ self.seed ^ u64::from(mv.bits())) % 1024
            < (self.skip_rate * difficulty / 4).min(MAX_SKIP_RATE)
    }
}
