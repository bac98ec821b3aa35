//! Attack tables, computed at compile time. The build script finds the bishop magics.

use super::{Bitboard, Color, Piece, Role, Square};

struct Magic {
    mask: u64,
    factor: u64,
    shift: u32,
    offset: u32,
}

include!(concat!(env!("OUT_DIR"), "/bishops.rs"));

impl Magic {
    #[inline(always)]
    fn attacks(&self, occupied: Bitboard) -> Bitboard {
        let slot = (occupied.0 & self.mask).wrapping_mul(self.factor) >> self.shift;
        Bitboard(BISHOP_ATTACKS[(self.offset as usize + slot as usize) % BISHOP_ATTACKS.len()])
    }
}

const DIAGONAL_STEPS: [(i8, i8); 4] = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
const ORTHOGONAL_STEPS: [(i8, i8); 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];
const KING_STEPS: [(i8, i8); 8] = [
    (1, 1),
    (1, -1),
    (-1, 1),
    (-1, -1),
    (1, 0),
    (-1, 0),
    (0, 1),
    (0, -1),
];
const KNIGHT_STEPS: [(i8, i8); 8] = [
    (1, 2),
    (2, 1),
    (2, -1),
    (1, -2),
    (-1, -2),
    (-2, -1),
    (-2, 1),
    (-1, 2),
];

/// The squares reached by repeating `step` from `from`, at most `range` times.
const fn compute_ray(from: usize, step: (i8, i8), range: i8) -> u64 {
    let mut squares = 0;
    let mut distance = 1;
    while distance <= range {
        let file = from as i8 % 8 + step.0 * distance;
        let rank = from as i8 / 8 + step.1 * distance;
        if 0 <= file && file < 8 && 0 <= rank && rank < 8 {
            squares |= 1 << (rank * 8 + file);
        }
        distance += 1;
    }
    squares
}

const fn build_attack_table(steps: &[(i8, i8)], range: i8) -> [Bitboard; 64] {
    let mut table = [Bitboard::EMPTY; 64];
    let mut index = 0;
    while index < 64 * steps.len() {
        table[index % 64].0 |= compute_ray(index % 64, steps[index / 64], range);
        index += 1;
    }
    table
}

/// For each pair of aligned squares: the ray from the first through the second if `is_full_ray`, otherwise the squares
/// between them.
const fn build_ray_table(is_full_ray: bool) -> [[Bitboard; 64]; 64] {
    let mut table = [[Bitboard::EMPTY; 64]; 64];
    let mut index = 0;
    while index < 64 * 8 * 7 {
        let from = index % 64;
        let step = KING_STEPS[index / 64 % 8];
        let distance = (index / 512) as i8 + 1;
        let before = compute_ray(from, step, distance - 1);
        let target = compute_ray(from, step, distance) ^ before;
        if target != 0 {
            table[from][target.trailing_zeros() as usize].0 = if is_full_ray {
                compute_ray(from, step, 7)
            } else {
                before
            };
        }
        index += 1;
    }
    table
}

/// Multiplier that gathers a2 to a7 into the top six bits, in that order.
const FILE_MAGIC: u64 = 0x0004_0810_2040_8000;

/// First-rank attacks, indexed by the slider's file and the occupancy of the six inner squares.
static RANK_ATTACKS: [[u8; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut index = 0;
    while index < 8 * 64 * 8 {
        let from = index % 8;
        let inner = index / 8 % 64;
        let to = index / 512;
        let between = if from < to {
            (1 << to) - (2 << from)
        } else {
            ((1 << from) - (1 << to)) & !(1 << to)
        };
        if from != to && inner << 1 & between == 0 {
            table[from][inner] |= 1 << to;
        }
        index += 1;
    }
    table
};

/// A-file attacks, indexed by the slider's rank and the occupancy of the six inner squares.
static FILE_ATTACKS: [[u64; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut index = 0;
    while index < 8 * 64 * 8 {
        let from = index % 8;
        let inner = index / 8 % 64;
        let to = index / 512;
        table[from][inner] |= (RANK_ATTACKS[from][inner] as u64 >> to & 1) << (8 * to);
        index += 1;
    }
    table
};

/// Pawn, knight and king attacks, indexed by piece and square.
static LEAPER_ATTACKS: [[Bitboard; 64]; Piece::INDEX_COUNT] = {
    let mut table = [[Bitboard::EMPTY; 64]; Piece::INDEX_COUNT];
    let mut side = 0;
    while side < 2 {
        let color = Color::ALL[side];
        let up = 1 - 2 * side as i8;
        table[Piece::new(color, Role::Pawn).index()] = build_attack_table(&[(1, up), (-1, up)], 1);
        table[Piece::new(color, Role::Knight).index()] = build_attack_table(&KNIGHT_STEPS, 1);
        table[Piece::new(color, Role::King).index()] = build_attack_table(&KING_STEPS, 1);
        side += 1;
    }
    table
};
static DIAGONALS: [Bitboard; 64] = build_attack_table(&DIAGONAL_STEPS, 7);
static ORTHOGONALS: [Bitboard; 64] = build_attack_table(&ORTHOGONAL_STEPS, 7);
static BETWEEN: [[Bitboard; 64]; 64] = build_ray_table(false);
static RAYS_THROUGH: [[Bitboard; 64]; 64] = build_ray_table(true);

pub fn pawn(color: Color, from: Square) -> Bitboard {
    LEAPER_ATTACKS[Piece::new(color, Role::Pawn).index()][from.index()]
}

pub fn knight(from: Square) -> Bitboard {
    LEAPER_ATTACKS[Piece::new(Color::White, Role::Knight).index()][from.index()]
}

pub fn king(from: Square) -> Bitboard {
    LEAPER_ATTACKS[Piece::new(Color::White, Role::King).index()][from.index()]
}

#[inline(always)]
pub fn bishop(from: Square, occupied: Bitboard) -> Bitboard {
    BISHOP_MAGICS[from.index()].attacks(occupied)
}

/// Rook attacks, from separate rank and file lookups (kindergarten bitboards). A magic table would take 800 KiB, more
/// than many L2 caches.
#[inline(always)]
pub fn rook(from: Square, occupied: Bitboard) -> Bitboard {
    let file = from.index() % 8;
    let rank_start = from.index() & 56;
    let on_rank = (occupied.0 >> rank_start >> 1) as usize % 64;
    let on_file =
        ((occupied.0 >> file & Bitboard::file(0).0).wrapping_mul(FILE_MAGIC) >> 58) as usize;
    Bitboard(
        u64::from(RANK_ATTACKS[file][on_rank]) << rank_start
            | FILE_ATTACKS[rank_start / 8][on_file] << file,
    )
}

/// The attacks of any piece. Computing all three kinds and masking is faster than branching on the role.
#[inline(always)]
pub fn for_piece(piece: Piece, from: Square, occupied: Bitboard) -> Bitboard {
    static SLIDER_MASKS: [[u64; 2]; Piece::INDEX_COUNT / 2] = [
        [0, 0],
        [0, 0],
        [0, 0],
        [!0, 0],
        [0, !0],
        [!0, !0],
        [0, 0],
        [0, 0],
    ];
    let [diagonal, straight] = SLIDER_MASKS[piece.index() / 2].map(Bitboard);
    LEAPER_ATTACKS[piece.index()][from.index()]
        | bishop(from, occupied) & diagonal
        | rook(from, occupied) & straight
}

/// A bishop's attacks on an empty board.
pub fn diagonals(from: Square) -> Bitboard {
    DIAGONALS[from.index()]
}

/// A rook's attacks on an empty board.
pub fn orthogonals(from: Square) -> Bitboard {
    ORTHOGONALS[from.index()]
}

/// The squares strictly between `from` and `to`; empty if they are not aligned.
pub fn between(from: Square, to: Square) -> Bitboard {
    BETWEEN[from.index()][to.index()]
}

/// The ray from `from` past `through` to the edge of the board; empty if they are not aligned.
pub fn ray_through(from: Square, through: Square) -> Bitboard {
    RAYS_THROUGH[from.index()][through.index()]
}
