//! A compact encoding of the parts of a position that a network can see.

use super::{Bitboard, Color, Piece, Position, Role, Rules, Setup, Variant, VariantState};

/// The pieces, the side to move and the variant's state. Castling and en passant rights and the counters are dropped.
#[derive(Clone, Copy)]
pub struct PackedPosition {
    /// Bit planes: the black pieces, then the three bits of each piece's role index plus one.
    planes: [Bitboard; 4],
    turn: Color,
    state: [u8; 6],
    variant: Variant,
}

impl PackedPosition {
    pub fn new(position: &Position) -> Self {
        let mut planes = [
            position.side(Color::Black),
            Bitboard::EMPTY,
            Bitboard::EMPTY,
            Bitboard::EMPTY,
        ];
        for role in Role::ALL {
            for bit in (0..3).filter(|bit| (role.index() + 1) >> bit & 1 != 0) {
                planes[1 + bit] |= position.role(role);
            }
        }
        Self {
            planes,
            turn: position.turn(),
            state: position.state().pack_counters(),
            variant: position.variant(),
        }
    }

    #[inline(always)]
    pub fn unpack(&self) -> Position {
        let [black, low, middle, high] = self.planes;
        let mut setup = Setup {
            turn: self.turn,
            state: VariantState::unpack_counters(self.state),
            ..Setup::empty()
        };
        for square in low | middle | high {
            let bit = |plane: Bitboard| u8::from(plane.contains(square));
            let role = Role::from_index(bit(low) + 2 * bit(middle) + 4 * bit(high) - 1);
            setup.board[square.index()] =
                Some(Piece::new(Color::ALL[usize::from(bit(black))], role));
        }
        Position::from_valid_setup(&setup, Rules::from(self.variant), Bitboard::EMPTY)
    }
}
