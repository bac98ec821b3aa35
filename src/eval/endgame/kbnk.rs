//! KBNK, solved by retrograde analysis. The search sees the king cornered long before it sees the mate, and would make
//! no progress in between.

use std::{
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use crate::chess::{Bitboard, Color, Position, Role, Square, attacks};

/// The placements of king, dark-squared bishop and knight.
const PLACEMENT_COUNT: usize = 64 * 32 * 64;
/// The longest mate, in moves.
pub const LONGEST_MATE: u8 = 33;
/// An upper bound for one solver iteration on a slow CPU.
const ITERATION_TIME: Duration = Duration::from_millis(10);

/// Extended on demand, so that the work can be spread over several moves.
static SOLUTION: Mutex<Solution> = Mutex::new(Solution::new());

/// The strong side, if the position is KBNK.
pub fn find_strong_side(position: &Position) -> Option<Color> {
    let has_both = |&color: &Color| {
        [Role::Bishop, Role::Knight]
            .iter()
            .all(|&role| position.pieces(color, role).any())
    };
    Color::ALL
        .into_iter()
        .find(has_both)
        .filter(|_| super::is_endgame(position) && position.occupied().count() == 4)
}

/// For each position, with the bare king to move: the distance to mate in moves. Draws give `None`. The solver stops at
/// the first mate that it finds or at `deadline`, so longer mates may give `None` too.
pub fn compute_mate_distances(
    positions: &[Position],
    deadline: Option<Instant>,
) -> Vec<Option<u8>> {
    let mut solution = SOLUTION.lock().unwrap_or_else(PoisonError::into_inner);
    while solution.iteration_count <= LONGEST_MATE
        && deadline.is_none_or(|deadline| Instant::now() + ITERATION_TIME < deadline)
        && positions.iter().all(|next| solution.probe(next).is_none())
    {
        solution.run_iteration();
    }
    positions.iter().map(|next| solution.probe(next)).collect()
}

/// The squares of the strong side's pieces.
#[derive(Clone, Copy)]
struct Placement {
    king: Square,
    bishop: Square,
    knight: Square,
}

impl Placement {
    fn index(self) -> usize {
        (self.king.index() * 32 + self.bishop.index() / 2) * 64 + self.knight.index()
    }
}

struct Solution {
    /// The completed iterations. Each finds the mates that are one move longer.
    iteration_count: u8,
    /// By placement: the squares on which the bare king loses if it is to move.
    losses: Vec<Bitboard>,
    /// By placement and the bare king's square: the distance to mate in moves.
    distances: Vec<[u8; 64]>,
}

impl Solution {
    const fn new() -> Self {
        Self {
            iteration_count: 0,
            losses: Vec::new(),
            distances: Vec::new(),
        }
    }

    fn probe(&self, position: &Position) -> Option<u8> {
        let bishop = position.role(Role::Bishop).lsb();
        let mirrored = |square: Square| {
            if Bitboard::DARK.contains(bishop) {
                square
            } else {
                square.with_file(7 - square.file())
            }
        };
        let placement = Placement {
            king: mirrored(position.royal_king(!position.turn())),
            bishop: mirrored(bishop),
            knight: mirrored(position.role(Role::Knight).lsb()),
        };
        let weak_king = mirrored(position.royal_king(position.turn()));
        let is_lost = self.losses.get(placement.index())?.contains(weak_king);
        is_lost.then(|| self.distances[placement.index()][weak_king.index()])
    }

    fn run_iteration(&mut self) {
        if self.iteration_count == 0 {
            self.losses = vec![Bitboard::EMPTY; PLACEMENT_COUNT];
            self.distances = vec![[0; 64]; PLACEMENT_COUNT];
        }
        let mut losses = vec![Bitboard::EMPTY; PLACEMENT_COUNT];
        for king in Bitboard::FULL {
            for bishop in Bitboard::DARK & !king.bit() {
                for knight in !king.bit() & !bishop.bit() {
                    let placement = Placement {
                        king,
                        bishop,
                        knight,
                    };
                    let index = placement.index();
                    losses[index] = self.compute_next_losses(placement);
                    for weak_king in losses[index] & !self.losses[index] {
                        self.distances[index][weak_king.index()] = self.iteration_count;
                    }
                }
            }
        }
        self.losses = losses;
        self.iteration_count += 1;
    }

    /// The squares on which the bare king is mated, or on which each of its moves allows a reply that reaches a known
    /// loss.
    fn compute_next_losses(&self, placement: Placement) -> Bitboard {
        let occupied = placement.king.bit() | placement.bishop.bit() | placement.knight.bit();
        let diagonals = attacks::bishop(placement.bishop, occupied);
        let losses = |placement: Placement| self.losses[placement.index()];
        let mut losing_squares = Bitboard::EMPTY;
        for king in attacks::king(placement.king) {
            losing_squares |= losses(Placement { king, ..placement });
        }
        for knight in attacks::knight(placement.knight) {
            losing_squares |= losses(Placement {
                knight,
                ..placement
            });
        }
        // The bare king never blocks a diagonal, because it cannot move into check.
        for bishop in diagonals {
            losing_squares |= losses(Placement {
                bishop,
                ..placement
            });
        }

        let checks = diagonals | attacks::knight(placement.knight);
        let flights = !checks & !placement.king.bit().dilate();
        let escapes = flights & (occupied | !losing_squares);
        let no_stalemate = checks | flights.king_attacks();
        no_stalemate & !escapes.king_attacks() & !occupied & !attacks::king(placement.king)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::testing::parse_position;

    #[test]
    fn loss_count_matches_syzygy() {
        let mut solution = Solution::new();
        for _ in 0..=LONGEST_MATE {
            solution.run_iteration();
        }
        let with_dark_bishop: u32 = solution.losses.iter().map(|set| set.count()).sum();
        assert_eq!(2 * with_dark_bishop, 11_188_168);
    }

    #[test]
    fn mate_distances_hold_for_both_colors_and_bishops() {
        for (fen, moves) in [
            ("7k/8/6KN/4B3/8/8/8/8 b", Some(0)),
            ("k7/8/NK6/3B4/8/8/8/8 b", Some(0)),
            ("8/8/8/8/8/6kn/4b3/7K w", None),
            ("8/8/8/8/8/6k1/4b1n1/7K w", Some(4)),
            ("4k3/8/8/8/8/8/8/1NB1K3 b", Some(29)),
            ("8/8/8/3kN3/8/8/8/KB6 b", None),
        ] {
            assert_eq!(
                compute_mate_distances(&[parse_position(fen)], None),
                [moves],
                "{fen}"
            );
        }
    }
}
