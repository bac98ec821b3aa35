//! The history tables: butterfly, continuation, capture and correction history.

use bytemuck::{Pod, Zeroable};

use crate::{
    chess::{Bitboard, Color, Move, Piece, Position, Role},
    search::Depth,
    simd::prefetch,
};

const LIMIT: i32 = 8192;
const CORRECTION_SLOTS: usize = 1 << 13;
const PIECE_TO_COUNT: usize = Piece::INDEX_COUNT * 64;

/// A piece and its destination square. The default represents a null move or no move.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct PieceTo(u16);

impl PieceTo {
    #[inline(always)]
    pub fn new(position: &Position, mv: Move) -> Self {
        Self((position.moved_piece(mv).index() * 64 + mv.to().index()) as u16)
    }

    fn index(self) -> usize {
        usize::from(self.0) % PIECE_TO_COUNT
    }
}

/// The last three moves, most recent first.
pub type RecentMoves = [PieceTo; 3];

/// The node-dependent indices of the quiet histories.
#[derive(Clone, Copy, Default)]
pub struct HistoryContext {
    pub threats: Bitboard,
    pub recent: RecentMoves,
}

/// A history value in `-LIMIT..=LIMIT`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct HistoryEntry(i16);

impl HistoryEntry {
    fn get(self) -> i32 {
        self.0.into()
    }

    /// History gravity: a bonus counts less as the value approaches the limit, so old results decay.
    #[inline(always)]
    fn apply_bonus(&mut self, bonus: i32) {
        self.0 = (self.get() + bonus - self.get() * bonus.abs() / LIMIT) as i16;
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct History {
    /// Indexed by colour, by whether source and destination are attacked, and by source and destination.
    butterfly: [[[HistoryEntry; 4096]; 4]; 2],
    continuation: [[HistoryEntry; PIECE_TO_COUNT]; PIECE_TO_COUNT],
    capture: [[HistoryEntry; Piece::INDEX_COUNT / 2]; PIECE_TO_COUNT],
    /// Indexed by the pawn key, each colour's non-pawn key and the last two moves; then by the side to move.
    correction: [[[HistoryEntry; 2]; CORRECTION_SLOTS]; 4],
}

#[inline(always)]
fn compute_threat_index(threats: Bitboard, mv: Move) -> usize {
    usize::from(threats.contains(mv.from())) * 2 + usize::from(threats.contains(mv.to()))
}

#[inline(always)]
fn get_victim_index(position: &Position, mv: Move) -> usize {
    position.piece_index_at(mv.to()) / 2
}

#[inline(always)]
fn compute_correction_indices(position: &Position, [last, before, _]: RecentMoves) -> [usize; 4] {
    let moves =
        ((last.index() * PIECE_TO_COUNT + before.index()) as u32).wrapping_mul(0x9E37_79B9) >> 18;
    let slot = |key: u16| key as usize % CORRECTION_SLOTS;
    [
        slot(position.pawn_key()),
        slot(position.non_pawn_key(Color::White)),
        slot(position.non_pawn_key(Color::Black)),
        slot(moves as u16),
    ]
}

impl History {
    pub fn clear(&mut self) {
        bytemuck::write_zeroes(self);
    }

    /// Prefetches the continuation entries that [`History::create_quiet_scorer`] reads.
    #[inline(always)]
    pub fn prefetch_continuations(&self, position: &Position, context: &HistoryContext) {
        for previous in context.recent {
            let entries = &self.continuation[previous.index()];
            for role in Role::ALL {
                let first = Piece::new(position.turn(), role).index() * 64;
                prefetch(&entries[first]);
                prefetch(&entries[first + 32]);
            }
        }
    }

    /// Returns a function that gives the history score of a quiet move at this node.
    #[inline(always)]
    pub fn create_quiet_scorer(
        &self,
        position: &Position,
        context: &HistoryContext,
    ) -> impl Fn(Move) -> i32 {
        let butterfly = &self.butterfly[position.turn().index()];
        let threats = context.threats;
        let [last, before, early] = context
            .recent
            .map(|previous| &self.continuation[previous.index()]);
        #[inline(always)]
        move |mv| {
            let piece_to = PieceTo::new(position, mv).index();
            let continuation =
                last[piece_to].get() + before[piece_to].get() + early[piece_to].get() / 2;
            butterfly[compute_threat_index(threats, mv)][mv.butterfly_index()].get() + continuation
        }
    }

    #[inline(always)]
    pub fn update_quiet(
        &mut self,
        position: &Position,
        context: &HistoryContext,
        mv: Move,
        bonus: i32,
    ) {
        self.update_butterfly(position.turn(), context.threats, mv, bonus);
        self.update_continuation(context.recent, PieceTo::new(position, mv), bonus);
    }

    /// Updates only the butterfly history.
    #[inline(always)]
    pub fn update_butterfly(&mut self, mover: Color, threats: Bitboard, mv: Move, bonus: i32) {
        self.butterfly[mover.index()][compute_threat_index(threats, mv)][mv.butterfly_index()]
            .apply_bonus(bonus);
    }

    /// The move three plies back is not updated. It is also the opponent's, so its entries, learned as replies one ply
    /// back, still apply.
    #[inline(always)]
    pub fn update_continuation(
        &mut self,
        [last, before, _]: RecentMoves,
        piece_to: PieceTo,
        bonus: i32,
    ) {
        for previous in [last, before] {
            self.continuation[previous.index()][piece_to.index()].apply_bonus(bonus);
        }
    }

    #[inline(always)]
    pub fn get_capture_score(&self, position: &Position, mv: Move) -> i32 {
        self.capture[PieceTo::new(position, mv).index()][get_victim_index(position, mv)].get()
    }

    #[inline(always)]
    pub fn update_capture(&mut self, position: &Position, mv: Move, bonus: i32) {
        self.capture[PieceTo::new(position, mv).index()][get_victim_index(position, mv)]
            .apply_bonus(bonus);
    }

    #[inline(always)]
    pub fn prefetch_correction(&self, position: &Position, recent: RecentMoves) {
        for (table, slot) in self
            .correction
            .iter()
            .zip(compute_correction_indices(position, recent))
        {
            prefetch(&table[slot]);
        }
    }

    /// The weighted mean difference between search scores and static evaluations in similar positions.
    #[inline(always)]
    pub fn compute_correction(&self, position: &Position, recent: RecentMoves, weight: i32) -> i32 {
        let entries = self
            .correction
            .iter()
            .zip(compute_correction_indices(position, recent));
        entries
            .map(|(table, slot)| table[slot][position.turn().index()].get())
            .sum::<i32>()
            * weight
            / 8192
    }

    #[inline(always)]
    pub fn update_correction(
        &mut self,
        position: &Position,
        recent: RecentMoves,
        error: i32,
        depth: Depth,
    ) {
        let bonus = (error * depth.0).clamp(-LIMIT / 4, LIMIT / 4);
        for (table, slot) in self
            .correction
            .iter_mut()
            .zip(compute_correction_indices(position, recent))
        {
            table[slot][position.turn().index()].apply_bonus(bonus);
        }
    }
}
