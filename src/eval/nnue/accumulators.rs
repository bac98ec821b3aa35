//! The accumulator stack for the current search line.
//!
//! Updates are lazy: a move only records its delta, which is applied when an evaluation is requested. Positions in
//! check and hits in the evaluation cache never request one.

use super::{
    Network, Tensor,
    accumulator_cache::AccumulatorCache,
    features::{MAX_POCKET_FEATURES, Perspective},
};
use crate::{
    chess::{Color, MoveDelta, Movement, Piece, Position, Role, Square},
    eval::Score,
    simd::{Block, LANES, Simd},
};

/// Runs `$code` with `$length` bound to the block count of a row of `$network`. For common widths it is a constant, so
/// that loops unroll.
macro_rules! with_row_length {
    ($network:expr, $length:ident => $code:expr) => {
        match $network.row_length() {
            $length @ 4 => $code,
            $length @ 6 => $code,
            $length @ 8 => $code,
            $length @ 16 => $code,
            $length => $code,
        }
    };
}

/// The accumulators of each ply from the root. One instance must be used with one network only.
#[derive(Default)]
pub struct Accumulators {
    /// For each ply: White's accumulator, then Black's.
    accumulators: Vec<Block>,
    /// For each ply: the delta of the move that led to it. The root's is a placeholder.
    dirty_pieces: Vec<DirtyPiece>,
    ply: usize,
    accumulator_cache: AccumulatorCache,
}

impl Accumulators {
    /// Refreshes the accumulators for `root`, and reserves space for `plies` moves.
    pub fn reset(&mut self, simd: impl Simd, network: &Network, root: &Position, plies: usize) {
        let length = network.row_length();
        self.ply = 0;
        self.accumulators
            .resize(2 * (plies + 1) * length, Block([0; LANES]));
        self.dirty_pieces.resize(plies + 1, DirtyPiece::empty());
        for (side, accumulator) in Color::ALL
            .into_iter()
            .zip(self.accumulators.chunks_mut(length))
        {
            self.accumulator_cache
                .refresh(simd, network, root, side, accumulator);
        }
    }

    /// Records `delta`, which leads from `before` to `after`. `M` is the search's movement for their variant.
    #[inline(always)]
    pub fn push<M: Movement>(&mut self, before: &Position, delta: MoveDelta, after: &Position) {
        self.ply += 1;
        self.dirty_pieces[self.ply] = if M::IS_STANDARD {
            DirtyPiece::new(before, delta, after)
        } else {
            DirtyPiece::for_variant_movement(before, delta, after)
        };
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.ply -= 1;
    }

    /// Evaluates `position`, which must be the result of the pushed moves and any null moves.
    #[inline(always)]
    pub fn evaluate(&mut self, simd: impl Simd, network: &Network, position: &Position) -> Score {
        simd.enable(
            #[inline(always)]
            move || {
                with_row_length!(network, length => {
                    self.update_accumulator(simd, network, position, Color::White, length);
                    self.update_accumulator(simd, network, position, Color::Black, length);
                    let narrow_sum = network.accumulate_narrow_features(simd, position);
                    network.compute_output(simd, position, &self.accumulators[2 * self.ply * length..][..2 * length], narrow_sum)
                })
            },
        )
    }

    /// Updates the top accumulator of `side` from the nearest computed one, or refreshes it.
    #[inline(always)]
    fn update_accumulator(
        &mut self,
        simd: impl Simd,
        network: &Network,
        position: &Position,
        side: Color,
        length: usize,
    ) {
        let dirty_pieces = &mut self.dirty_pieces[..=self.ply];
        let layers = &mut self.accumulators[side.index() * length..];
        let mut ply = self.ply;
        while dirty_pieces[ply].states[side.index()] == AccumulatorState::Pending {
            ply -= 1;
        }
        if dirty_pieces[ply].states[side.index()] == AccumulatorState::NeedsRefresh {
            std::hint::cold_path();
            dirty_pieces[self.ply].states[side.index()] = AccumulatorState::Computed;
            let accumulator = &mut layers[2 * self.ply * length..][..length];
            return self
                .accumulator_cache
                .refresh(simd, network, position, side, accumulator);
        }
        let perspective = Perspective::new(position, side);
        while ply < self.ply {
            let (old, new) = layers[2 * ply * length..][..3 * length].split_at_mut(2 * length);
            ply += 1;
            dirty_pieces[ply].apply_delta(simd, network, perspective, old, new);
            dirty_pieces[ply].states[side.index()] = AccumulatorState::Computed;
        }
    }
}

/// The state of one side's accumulator at one ply.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AccumulatorState {
    Computed,
    /// It can be updated incrementally from the previous ply.
    Pending,
    /// The king changed its bucket or its mirroring, which changes every feature. Castling is rare enough to be
    /// refreshed too.
    NeedsRefresh,
}

/// The change of a feature that is not a piece on a square. Each number is the count before a check or a pocketed
/// piece is added, or after a piece is dropped.
#[derive(Clone, Copy)]
enum StateChange {
    None,
    Check(u8),
    Pocketed(Piece, u8),
    /// No piece is removed from the board.
    Dropped(u8),
}

/// The feature changes of one move.
#[derive(Clone, Copy)]
struct DirtyPiece {
    removed: (Piece, Square),
    added: (Piece, Square),
    captured: Option<(Piece, Square)>,
    state_change: StateChange,
    states: [AccumulatorState; 2],
}

impl DirtyPiece {
    fn empty() -> Self {
        let piece_square = (Piece::new(Color::White, Role::King), Square::new(0));
        Self {
            removed: piece_square,
            added: piece_square,
            captured: None,
            state_change: StateChange::None,
            states: [AccumulatorState::Computed; 2],
        }
    }

    #[inline(always)]
    fn new(before: &Position, delta: MoveDelta, after: &Position) -> Self {
        let MoveDelta::Single {
            removed,
            added,
            captured,
        } = delta
        else {
            std::hint::cold_path();
            return Self {
                states: [AccumulatorState::NeedsRefresh; 2],
                ..Self::empty()
            };
        };
        let us = before.turn();
        let mut states = [AccumulatorState::Pending; 2];
        if added.0.is(Role::King) & (Perspective::new(before, us) != Perspective::new(after, us)) {
            states[us.index()] = AccumulatorState::NeedsRefresh;
        }

        let checks = before.checks_given(us);
        Self {
            removed,
            added,
            captured,
            state_change: if after.checks_given(us) == checks {
                StateChange::None
            } else {
                StateChange::Check(checks)
            },
            states,
        }
    }

    /// Handles pockets, and perspectives that depend on more than the side's own king.
    #[inline(always)]
    fn for_variant_movement(before: &Position, delta: MoveDelta, after: &Position) -> Self {
        let refresh = Self {
            states: [AccumulatorState::NeedsRefresh; 2],
            ..Self::empty()
        };
        let (removed, added, captured, state_change) = match delta {
            MoveDelta::Drop(piece, square) => (
                (piece, square),
                (piece, square),
                None,
                StateChange::Dropped(after.pocket_count(piece)),
            ),
            MoveDelta::Single {
                removed,
                added,
                captured: captured @ Some((victim, _)),
            } if before.variant().profile().has_pockets => {
                // A promoted victim is pocketed as a pawn.
                let own = Piece::new(before.turn(), victim.role());
                let piece = if after.pocket_count(own) > before.pocket_count(own) {
                    own
                } else {
                    Piece::new(before.turn(), Role::Pawn)
                };
                (
                    removed,
                    added,
                    captured,
                    StateChange::Pocketed(piece, before.pocket_count(piece)),
                )
            }
            MoveDelta::Single {
                removed,
                added,
                captured,
            } => (removed, added, captured, StateChange::None),
            MoveDelta::Multiple => return refresh,
        };
        if let StateChange::Pocketed(_, MAX_POCKET_FEATURES..)
        | StateChange::Dropped(MAX_POCKET_FEATURES..) = state_change
        {
            return refresh;
        }
        let mut states = [AccumulatorState::Pending; 2];
        if captured.is_some() || added.0.is(Role::King) {
            for side in Color::ALL {
                if Perspective::new(before, side) != Perspective::new(after, side) {
                    states[side.index()] = AccumulatorState::NeedsRefresh;
                }
            }
        }
        Self {
            removed,
            added,
            captured,
            state_change,
            states,
        }
    }

    /// Computes the accumulator `new` from `old`, the one before the move.
    #[inline(always)]
    fn apply_delta(
        &self,
        simd: impl Simd,
        network: &Network,
        perspective: Perspective,
        old: &[Block],
        new: &mut [Block],
    ) {
        let length = new.len();
        let row = |piece_square| {
            network.row(
                Tensor::Pieces,
                perspective.piece_feature(piece_square),
                length,
            )
        };
        let removed = row(self.removed);
        let added = row(self.added);
        let old = &old[..length];
        if let Some(captured) = self.captured.map(row) {
            for block in 0..length {
                new[block] = simd.sub(
                    simd.add(simd.sub(old[block], removed[block]), added[block]),
                    captured[block],
                );
            }
        } else {
            for block in 0..length {
                new[block] = simd.add(simd.sub(old[block], removed[block]), added[block]);
            }
        }
        let layout = network.layout();
        match self.state_change {
            StateChange::None => {}
            StateChange::Check(count) if layout.has_tensor(Tensor::Checks) => {
                network.add_row(
                    simd,
                    Tensor::Checks,
                    perspective.check_feature(self.removed.0.color(), count),
                    new,
                );
            }
            StateChange::Pocketed(piece, count) if layout.has_tensor(Tensor::Pockets) => {
                network.add_row(
                    simd,
                    Tensor::Pockets,
                    perspective.pocket_feature(piece, count),
                    new,
                );
            }
            StateChange::Check(_) | StateChange::Pocketed(..) => {}
            // `removed` and `added` have cancelled out.
            StateChange::Dropped(count) => {
                network.add_row(
                    simd,
                    Tensor::Pieces,
                    perspective.piece_feature(self.added),
                    new,
                );
                if layout.has_tensor(Tensor::Pockets) {
                    let weights = network.row(
                        Tensor::Pockets,
                        perspective.pocket_feature(self.added.0, count),
                        length,
                    );
                    for block in 0..length {
                        new[block] = simd.sub(new[block], weights[block]);
                    }
                }
            }
        }
    }
}
