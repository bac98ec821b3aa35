//! The KPK bitbase, computed by retrograde analysis. Positions are normalised so that White has the pawn.

use std::sync::LazyLock;

use crate::chess::{Bitboard, Color, Position, Role, Square, attacks};

/// For one pawn square, indexed by White's king square: the squares on which Black's king loses.
#[derive(Clone, Copy)]
struct Losses {
    white_to_move: [Bitboard; 64],
    black_to_move: [Bitboard; 64],
}

impl Losses {
    const NONE: Self = Self {
        white_to_move: [Bitboard::EMPTY; 64],
        black_to_move: [Bitboard::EMPTY; 64],
    };
}

/// Indexed by the pawn's square.
static LOSSES: LazyLock<[Losses; 64]> = LazyLock::new(|| {
    let mut table = [Losses::NONE; 64];
    for pawn in (8..56).rev().map(Square::new) {
        table[pawn.index()] = solve_pawn_square(pawn, &table);
    }
    table
});

/// Whether `strong`, the side with the pawn, wins a KPK position.
pub fn is_win(position: &Position, strong: Color) -> bool {
    let pawn = position.role(Role::Pawn).lsb();
    let [pawn, king, defender] = [
        pawn,
        position.royal_king(strong),
        position.royal_king(!strong),
    ]
    .map(|square| square.relative_to(strong));
    let losses = &LOSSES[pawn.index()];
    let by_king = if position.turn() == strong {
        &losses.white_to_move
    } else {
        &losses.black_to_move
    };
    by_king[king.index()].contains(defender)
}

/// Iterates to a fixed point. `table` must hold the results for the more advanced pawn squares.
fn solve_pawn_square(pawn: Square, table: &[Losses]) -> Losses {
    let mut losses = Losses::NONE;
    loop {
        let before = losses.white_to_move;
        for king in !pawn.bit() {
            let guarded = king.bit().dilate() | attacks::pawn(Color::White, pawn);
            let by_step = (attacks::king(king) & !pawn.bit())
                .into_iter()
                .fold(Bitboard::EMPTY, |lost, to| {
                    lost | losses.black_to_move[to.index()]
                });
            let lost = (by_step | compute_push_losses(pawn, king, table)) & !guarded & !pawn.bit();
            losses.white_to_move[king.index()] = lost;

            // Black loses if it has a legal move and all of them lose. King and pawn cannot mate.
            let is_cornered = (!guarded).king_attacks() & !(!guarded & !lost).king_attacks();
            losses.black_to_move[king.index()] = is_cornered & !king.bit().dilate() & !pawn.bit();
        }
        if losses.white_to_move == before {
            return losses;
        }
    }
}

/// The squares on which Black's king loses to a pawn push.
fn compute_push_losses(pawn: Square, king: Square, table: &[Losses]) -> Bitboard {
    let ahead = pawn.offset(8);
    let lost_after = |to: Square| table[to.index()].black_to_move[king.index()];
    let lost = match pawn.rank() {
        _ if king == ahead => Bitboard::EMPTY,
        // If promoting to a queen stalemates, a rook or a waiting move wins.
        6 if attacks::king(king).contains(ahead) => Bitboard::FULL,
        6 => !attacks::king(ahead),
        1 => lost_after(ahead) | lost_after(ahead.offset(8)),
        _ => lost_after(ahead),
    };
    lost & !ahead.bit()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::testing::parse_position;

    #[test]
    fn win_count_matches_syzygy() {
        let count = |side: fn(&Losses) -> [Bitboard; 64]| -> u32 {
            LOSSES.iter().flat_map(side).map(Bitboard::count).sum()
        };
        assert_eq!(count(|losses| losses.white_to_move), 124_960);
        assert_eq!(count(|losses| losses.black_to_move), 97_604);
    }

    #[test]
    fn opposition_decides_the_result_for_both_colors() {
        for (fen, strong, is_won) in [
            ("8/4k3/8/4K3/4P3/8/8/8 w", Color::White, false),
            ("8/4k3/8/4K3/4P3/8/8/8 b", Color::White, true),
            ("8/8/8/4p3/4k3/8/4K3/8 b", Color::Black, false),
            ("8/8/8/4p3/4k3/8/4K3/8 w", Color::Black, true),
        ] {
            assert_eq!(is_win(&parse_position(fen), strong), is_won, "{fen}");
        }
    }
}
