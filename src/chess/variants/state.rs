//! The state that variants add to a position.

use super::three_check;
use crate::chess::{Bitboard, Color, Piece, PositionError, Role};

/// The number of roles that can be in a pocket: all but the king.
pub const POCKET_ROLE_COUNT: usize = 5;

/// Each field is changed only by the variant that owns it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VariantState {
    pub(super) checks_given: [u8; 2],
    /// By colour and role.
    pub(super) pockets: [[u8; POCKET_ROLE_COUNT]; 2],
    /// The bitboard of the promoted pieces. As bytes it needs no padding in a position.
    promoted: [u8; 8],
}

impl VariantState {
    #[inline(always)]
    pub(in crate::chess) fn promoted(&self) -> Bitboard {
        Bitboard(u64::from_le_bytes(self.promoted))
    }

    #[inline(always)]
    pub(in crate::chess) fn set_promoted(&mut self, squares: Bitboard) {
        self.promoted = squares.0.to_le_bytes();
    }

    pub(in crate::chess) fn has_pocketed_pieces(&self) -> bool {
        self.pockets != Self::default().pockets
    }

    /// Parses `text` if it is the extra field of any variant, because a FEN does not name its variant.
    pub(in crate::chess) fn parse_fen_field(
        &mut self,
        text: &str,
    ) -> Option<Result<(), PositionError>> {
        three_check::parse_fen_field(self, text)
    }

    /// Parses the letters of both pockets. xboard writes `-` for none.
    pub(in crate::chess) fn parse_pockets(&mut self, text: &str) -> Result<(), PositionError> {
        for letter in text.chars().filter(|&letter| letter != '-') {
            let piece = Piece::from_letter(letter).filter(|piece| !piece.is(Role::King));
            let piece = piece.ok_or_else(|| PositionError::invalid_field("a pocket", text))?;
            let count = &mut self.pockets[piece.color().index()][piece.role().index()];
            *count = count.saturating_add(1);
        }
        Ok(())
    }

    /// The state with the colours swapped and the ranks mirrored.
    pub fn flipped(mut self) -> Self {
        self.checks_given.reverse();
        self.pockets.reverse();
        self.promoted.reverse();
        self
    }

    /// The pockets and the checks, in four bits for each colour. Larger counts saturate.
    #[cfg(feature = "training")]
    pub(in crate::chess) fn pack_counters(&self) -> [u8; POCKET_ROLE_COUNT + 1] {
        std::array::from_fn(|index| {
            let [white, black] = Color::ALL.map(|color| {
                *self.pockets[color.index()]
                    .get(index)
                    .unwrap_or(&self.checks_given[color.index()])
            });
            white.min(15) | black.min(15) << 4
        })
    }

    #[cfg(feature = "training")]
    #[inline(always)]
    pub(in crate::chess) fn unpack_counters(
        [pockets @ .., checks]: [u8; POCKET_ROLE_COUNT + 1],
    ) -> Self {
        Self {
            checks_given: [checks & 15, checks >> 4],
            pockets: [
                pockets.map(|counts| counts & 15),
                pockets.map(|counts| counts >> 4),
            ],
            promoted: [0; 8],
        }
    }
}
