//! The policy network's feature indices, shared by inference and the trainer.

use crate::{
    chess::{Bitboard, Move, Position, Role, Square},
    eval::nnue::features::{PIECE_FEATURE_COUNT, Perspective},
    simd::{Simd, U64x8},
};

/// The bias row, which follows the piece-square rows.
pub const BIAS_ROW: usize = PIECE_FEATURE_COUNT;
/// Each role then has one row of output weights, and this many rows for each of source and destination: 64 by square,
/// 256 by attacker flags and 256 by target flags.
const SQUARE_ROWS: usize = 64 + 256 + 256;
/// Stands for the source of a drop. No real square has these attacker flags: attacked twice, but not at all.
const DROP_ROW: usize = 64 + 0b10;
const ROLE_ROWS: usize = 1 + 2 * SQUARE_ROWS;
pub const ROWS: usize = BIAS_ROW + 1 + Role::ALL.len() * ROLE_ROWS;

#[inline(always)]
pub fn output_row(role: Role) -> usize {
    BIAS_ROW + 1 + role.index() * ROLE_ROWS
}

/// The weight rows of one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MoveRows {
    pub inputs: [usize; 6],
    pub output: usize,
}

/// The features of a position, from the perspective of the side to move.
pub struct PolicyFeatures<'a> {
    position: &'a Position,
    perspective: Perspective,
    /// The squares that the opponent attacks: at all, twice, with a pawn, with a minor piece and with a rook. Then
    /// those that we attack: at all, twice and with a pawn.
    attackers: U64x8,
    /// By role: the squares from which it would attack each of eight target classes.
    targets: [U64x8; 6],
}

impl<'a> PolicyFeatures<'a> {
    #[inline(always)]
    pub fn new(simd: impl Simd, position: &'a Position) -> Self {
        let us = position.turn();
        let attack_maps = position.compute_attack_maps(simd);
        let [ours, theirs] = [&attack_maps[us.index()], &attack_maps[(!us).index()]];
        let their = |role| position.pieces(!us, role);
        let non_kings = !position.role(Role::King);
        let our_pieces = position.side(us) & non_kings;
        let to_lanes = |sets: [Bitboard; 4]| [sets[0].0, sets[1].0, sets[2].0, sets[3].0];

        let minors = their(Role::Knight) | their(Role::Bishop);
        let pieces = [
            their(Role::King),
            their(Role::Queen),
            their(Role::Rook),
            minors,
        ];
        let undefended = position.side(!us) & non_kings & !theirs.any;
        let weak_by_king = theirs.king & !theirs.twice;
        let attacked = our_pieces & theirs.any;
        let outnumbered = attacked & (!ours.any | theirs.twice & !ours.twice & !ours.pawns);
        let at_pieces = position.compute_attack_origins(simd, to_lanes(pieces));
        let at_weaknesses = position.compute_attack_origins(
            simd,
            to_lanes([undefended, weak_by_king, attacked, outnumbered]),
        );
        let mut targets = [U64x8::default(); 6];
        for (role, targets) in targets.iter_mut().enumerate() {
            *targets = [at_pieces[role], at_weaknesses[role]];
        }
        let by_minors = theirs.knights | theirs.bishops;
        Self {
            position,
            perspective: Perspective::new(position, us),
            attackers: [
                to_lanes([theirs.any, theirs.twice, theirs.pawns, by_minors]),
                to_lanes([theirs.rooks, ours.any, ours.twice, ours.pawns]),
            ],
            targets,
        }
    }

    /// The piece-square rows, which all moves share.
    #[inline(always)]
    pub fn piece_rows(&self) -> impl Iterator<Item = usize> {
        let placement = self.position.iter_pieces();
        placement.map(|piece_square| self.perspective.unbucketed_piece_feature(piece_square))
    }

    #[inline(always)]
    pub fn move_rows(&self, simd: impl Simd, mv: Move) -> MoveRows {
        let role = self.position.moved_piece(mv).role();
        let output = output_row(role);
        let mut from_rows = self.square_rows(simd, role, mv.from(), output + 1);
        if mv.from() == mv.to() {
            std::hint::cold_path();
            from_rows = [output + 1 + DROP_ROW; 3];
        }
        let [from, from_attackers, from_targets] = from_rows;
        let [to, to_attackers, to_targets] =
            self.square_rows(simd, role, mv.to(), output + 1 + SQUARE_ROWS);
        MoveRows {
            inputs: [
                from,
                from_attackers,
                from_targets,
                to,
                to_attackers,
                to_targets,
            ],
            output,
        }
    }

    #[inline(always)]
    fn square_rows(&self, simd: impl Simd, role: Role, square: Square, first: usize) -> [usize; 3] {
        let attackers = simd.gather_bits(&self.attackers, square.index());
        let targets = simd.gather_bits(&self.targets[role.index()], square.index());
        [
            first + self.perspective.relative_square(square),
            first + 64 + usize::from(attackers),
            first + 64 + 256 + usize::from(targets),
        ]
    }
}
