//! Horde: 36 pawns without a king play against the usual army, which wins by capturing everything.

use super::{Ruleset, VariantProfile, standard::VARIANT_DEFAULTS};
use crate::{
    chess::{
        Bitboard, Color, Move, MoveKind, MoveList, Movement, Piece, Position, PositionError, Role,
        Setup, shakmaty_bridge, zobrist,
    },
    simd::Simd,
};

/// The first four ranks, and b5, c5, f5 and g5.
const HORDE_SQUARES: Bitboard = Bitboard(0x66_FFFF_FFFF);

pub struct Horde;

impl Ruleset for Horde {
    const PROFILE: VariantProfile = VariantProfile {
        name: "horde",
        title: "Horde",
        aliases: &["hordechess"],
        cecp_name: "horde",
        is_built_into_xboard: false,
        match_runner_name: "horde",
        win_phrase: "captures the horde",
        key: zobrist::splitmix64(1 << 28),
        ..VARIANT_DEFAULTS
    };
    type Movement = Self;

    fn create_start(number: u32) -> Setup {
        let mut setup = Setup::from_scharnagl(number);
        for square in HORDE_SQUARES {
            setup.board[square.index()] = Some(Piece::new(Color::White, Role::Pawn));
        }
        setup.castling.retain(|&(color, _)| color == Color::Black);
        setup
    }

    /// Either colour can be the horde, whose pawns may stand on its first rank.
    fn validate_setup(setup: &Setup) -> Result<(), PositionError> {
        let king_counts = Color::ALL.map(|color| setup.find_squares(color, Role::King).count());
        if king_counts[0] + king_counts[1] != 1 {
            return Err(PositionError::VariantRule(
                "horde needs exactly one king on the board",
            ));
        }
        Color::ALL.into_iter().try_for_each(|color| {
            let first_rank = if king_counts[color.index()] == 0 {
                Bitboard::EMPTY
            } else {
                Bitboard::rank(color, 0)
            };
            setup.ensure_no_pawns_on(color, first_rank | Bitboard::rank(color, 7))
        })
    }

    #[inline(always)]
    fn has_won(position: &Position, color: Color) -> bool {
        position.side(!color).is_empty()
    }

    /// Only a flag fall needs this, so its many cases are left to shakmaty.
    fn has_insufficient_material(position: &Position, color: Color) -> bool {
        shakmaty_bridge::has_insufficient_horde_material(position, color)
    }

    /// The side with the king can always win.
    #[inline(always)]
    fn is_insufficient_material(_: &Position) -> bool {
        false
    }
}

/// The destinations of double pushes from the first rank, which allow no en passant.
#[inline(always)]
fn compute_first_rank_double_pushes(position: &Position) -> Bitboard {
    let us = position.turn();
    let push = |pawns: Bitboard| pawns.shift_forward(us) & !position.occupied();
    push(push(
        position.pieces(us, Role::Pawn) & Bitboard::rank(us, 0),
    ))
}

impl Movement for Horde {
    #[inline(always)]
    fn generate_quiet_moves(position: &Position, simd: impl Simd, list: &mut MoveList) {
        position.standard_generate_quiet_moves(simd, list);
        // The factor 65 writes the destination into both square fields.
        let step = 2 * i32::from(position.turn().pawn_push());
        simd.push_bits(
            list,
            compute_first_rank_double_pushes(position).0,
            -step,
            65,
        );
    }

    #[inline(always)]
    fn is_pseudo_legal(position: &Position, mv: Move) -> bool {
        position.standard_is_pseudo_legal(mv, position.compute_evasion_mask())
            || (compute_first_rank_double_pushes(position).contains(mv.to())
                && mv
                    == Move::new(
                        mv.to().offset(-2 * position.turn().pawn_push()),
                        mv.to(),
                        MoveKind::Normal,
                    ))
    }
}
