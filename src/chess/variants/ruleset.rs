//! The trait that defines a variant.

use super::{VariantProfile, VariantState};
use crate::chess::{
    Bitboard, Color, Move, Movement, Outcome, Position, PositionError, Role, Setup,
};

/// The rules of a variant. The defaults are those of chess.
pub(super) trait Ruleset {
    const PROFILE: VariantProfile;

    /// Move generation, legality, making moves, SEE and the reversible plies.
    type Movement: Movement;

    /// The start position with Scharnagl number `number`.
    fn create_start(number: u32) -> Setup {
        Setup::from_scharnagl(number)
    }

    /// Rejects piece placements that the variant's movement cannot handle.
    fn validate_setup(setup: &Setup) -> Result<(), PositionError> {
        for color in Color::ALL {
            let king_count = setup.find_squares(color, Role::King).count();
            if king_count != 1 {
                return Err(PositionError::KingCount(color, king_count));
            }
            setup.ensure_no_pawns_on(color, Bitboard::rank(color, 0) | Bitboard::rank(color, 7))?;
        }
        Ok(())
    }

    /// Rejects positions that cannot follow a legal move.
    fn validate_position(position: &Position) -> Result<(), PositionError> {
        let us = position.turn();
        // The checkers never include a king, so adjacent kings need their own test.
        let are_kings_adjacent = position
            .king(us)
            .zip(position.king(!us))
            .is_some_and(|(own, other)| own.distance(other) == 1);
        if are_kings_adjacent || position.after_null_move().in_check() {
            Err(PositionError::OpponentInCheck(!us))
        } else if Self::has_won(position, us) {
            Err(PositionError::AlreadyWon(us))
        } else {
            Ok(())
        }
    }

    /// Copies the fields that the variant owns from a setup's `state`.
    fn init_state(_position: &mut Position, _state: VariantState) {}

    /// Updates the variant's state after a move.
    #[inline(always)]
    fn update_after_move(_position: &mut Position) {}

    /// Formats the variant's state as the fifth FEN field.
    fn format_fen_field(_position: &Position) -> Option<String> {
        None
    }

    /// Describes the variant's state for `color`, such as `1 of 3 checks`.
    fn describe_state(_position: &Position, _color: Color) -> Option<String> {
        None
    }

    /// Whether `color` has won by the variant's own rule.
    #[inline(always)]
    fn has_won(_position: &Position, _color: Color) -> bool {
        false
    }

    /// The outcome by the variant's own rule, which takes precedence over all others.
    #[inline(always)]
    fn variant_outcome(position: &Position) -> Option<Outcome> {
        let mover = !position.turn();
        Self::has_won(position, mover).then(|| Outcome::VariantWin(mover, position.variant()))
    }

    /// The outcome if the side to move has no legal move.
    #[inline(always)]
    fn outcome_without_moves(position: &Position) -> Outcome {
        if position.in_check() {
            Outcome::Checkmate(!position.turn())
        } else {
            Outcome::Stalemate
        }
    }

    #[inline(always)]
    fn is_fifty_move_draw(position: &Position) -> bool {
        position.halfmove_clock() >= 100
    }

    /// Whether `color` lacks the material to win, which makes the opponent's flag fall a draw.
    fn has_insufficient_material(position: &Position, color: Color) -> bool;

    /// Whether neither side has the material to win. The search tests this at every node.
    #[inline(always)]
    fn is_insufficient_material(position: &Position) -> bool {
        Self::has_insufficient_material(position, Color::White)
            && Self::has_insufficient_material(position, Color::Black)
    }

    /// A legal move that wins by the variant's own rule, if one is cheap to find.
    #[inline(always)]
    fn find_winning_move(_position: &Position) -> Option<Move> {
        None
    }

    /// The progress of `color` towards that win, from 0 to 3; `None` if the variant does not measure it.
    #[inline(always)]
    fn progress(_position: &Position, _color: Color) -> Option<u8> {
        None
    }
}
