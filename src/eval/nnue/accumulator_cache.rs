//! The accumulator cache (Finny table): the last accumulator computed for each perspective.
//!
//! When a king changes its bucket, few pieces have moved since that bucket was last used, so a refresh applies only the
//! difference.

use super::{
    Network, Tensor,
    features::{PERSPECTIVE_COUNT, Perspective, visit_state_features},
};
use crate::{
    chess::{Bitboard, Color, Position},
    simd::{Block, LANES, Simd},
};

#[derive(Default)]
pub struct AccumulatorCache {
    /// By perspective: the position of the cached accumulator.
    positions: [Option<Position>; PERSPECTIVE_COUNT],
    /// By perspective: the sum of the biases and the piece-square weights.
    accumulators: Vec<Block>,
}

impl AccumulatorCache {
    /// Computes the accumulator of `side` without using the previous ply's.
    #[inline(never)]
    pub fn refresh(
        &mut self,
        simd: impl Simd,
        network: &Network,
        position: &Position,
        side: Color,
        accumulator: &mut [Block],
    ) {
        simd.enable(
            #[inline(always)]
            move || {
                let length = accumulator.len();
                let perspective = Perspective::new(position, side);
                self.accumulators
                    .resize(PERSPECTIVE_COUNT * length, Block([0; LANES]));
                let sums = &mut self.accumulators[perspective.index() * length..][..length];
                let row = |piece_square| {
                    network.row(
                        Tensor::Pieces,
                        perspective.piece_feature(piece_square),
                        length,
                    )
                };
                let changed = if let Some(old) = &self.positions[perspective.index()] {
                    let changed = old.find_changed_squares(position);
                    for piece_square in old.iter_pieces_on(changed) {
                        for (sum, &weights) in sums.iter_mut().zip(row(piece_square)) {
                            *sum = simd.sub(*sum, weights);
                        }
                    }
                    changed
                } else {
                    sums.copy_from_slice(network.tensor(Tensor::HiddenBiases));
                    Bitboard::FULL
                };
                for piece_square in position.iter_pieces_on(changed) {
                    for (sum, &weights) in sums.iter_mut().zip(row(piece_square)) {
                        *sum = simd.add(*sum, weights);
                    }
                }
                self.positions[perspective.index()] = Some(position.clone());

                accumulator.copy_from_slice(sums);
                visit_state_features(
                    network.layout(),
                    position,
                    perspective,
                    #[inline(always)]
                    |tensor, row| network.add_row(simd, tensor, row, accumulator),
                );
            },
        );
    }
}
