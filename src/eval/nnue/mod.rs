//! The NNUE: one hidden layer per perspective, a squared clipped ReLU (SCReLU) and bucketed linear outputs.

mod accumulator_cache;
mod accumulators;
pub mod architecture;
mod built_in;
mod cache;
pub mod features;
mod file;
mod handcrafted_features;
mod legacy;
mod race;
mod threats;
mod variant_features;

pub use accumulators::Accumulators;
pub use architecture::{Architecture, Layout, Tensor};
use architecture::{HIDDEN_SCALE, OUTPUT_SCALE};
pub use cache::EvalCache;

pub use file::{FORMAT, Header};

use super::Score;
use crate::{
    chess::Position,
    simd::{Block, LANES, Simd, with_simd},
};

/// The score of a network output of 1.0. The sigmoid of the output is the expected result.
pub const SCORE_PER_OUTPUT: i32 = 400;

#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub header: Header,
    /// Indexed by [`Tensor`], in row-major order. Tensors that the layout lacks are empty.
    tensors: [Vec<Block>; Tensor::COUNT],
    /// A transposed copy of [`Tensor::Handcrafted`], indexed by value and then by feature. In the tensor's order, the
    /// rows for one value, which are often active together, would all map to one CPU cache set.
    handcrafted_rows: Vec<[Block; handcrafted_features::COUNT]>,
}

impl Network {
    /// Creates a network without weights. Call [`Network::set_tensor`] for each tensor of its layout.
    pub fn empty(header: Header) -> Self {
        Self {
            header,
            tensors: Default::default(),
            handcrafted_rows: Vec::new(),
        }
    }

    /// Sets the values of `tensor`, in row-major order.
    pub fn set_tensor(&mut self, tensor: Tensor, values: &[i32]) {
        debug_assert_eq!(values.len(), self.header.architecture.value_count(tensor));
        self.tensors[tensor as usize] = if tensor.shape().is_i32 {
            bytemuck::pod_collect_to_vec(values)
        } else {
            values
                .as_chunks()
                .0
                .iter()
                .map(|lanes| Block(lanes.map(|value| value as i16)))
                .collect()
        };
        if tensor == Tensor::Handcrafted {
            let rows = self.tensor(tensor);
            self.handcrafted_rows = (0..handcrafted_features::VALUES)
                .map(|value| {
                    std::array::from_fn(|feature| {
                        rows[feature * handcrafted_features::VALUES + value]
                    })
                })
                .collect();
        }
    }

    /// The inverse of [`Network::set_tensor`].
    pub fn get_tensor_values(&self, tensor: Tensor) -> Vec<i32> {
        if tensor.shape().is_i32 {
            bytemuck::cast_slice(self.tensor(tensor)).to_vec()
        } else {
            self.tensor(tensor)
                .iter()
                .flat_map(|block| block.0)
                .map(i32::from)
                .collect()
        }
    }

    #[inline(always)]
    fn tensor(&self, tensor: Tensor) -> &[Block] {
        &self.tensors[tensor as usize]
    }

    /// The number of blocks in one accumulator.
    #[inline(always)]
    fn row_length(&self) -> usize {
        self.header
            .architecture
            .blocks_per_row(Tensor::HiddenBiases)
    }

    /// `length` is the block count of a row. Passing a constant lets the caller's loops unroll.
    #[inline(always)]
    fn row(&self, tensor: Tensor, row: usize, length: usize) -> &[Block] {
        &self.tensor(tensor)[row * length..][..length]
    }

    /// Adds one row of a full-width tensor to `accumulator`.
    #[inline(always)]
    fn add_row(&self, simd: impl Simd, tensor: Tensor, row: usize, accumulator: &mut [Block]) {
        let weights = self.row(tensor, row, accumulator.len());
        for (sum, &weights) in accumulator.iter_mut().zip(weights) {
            *sum = simd.add(*sum, weights);
        }
    }

    #[inline(always)]
    fn layout(&self) -> Layout {
        self.header.architecture.layout
    }

    #[inline(always)]
    fn accumulate_narrow_features(&self, simd: impl Simd, position: &Position) -> Block {
        const VALUES: usize = handcrafted_features::VALUES;
        let mut sum = Block([0; LANES]);
        let handcrafted_rows = &self.handcrafted_rows[..VALUES];
        let threat_rows = self.tensor(Tensor::Threats);
        features::visit_narrow_features(
            simd,
            self.layout(),
            position,
            #[inline(always)]
            |tensor, row| {
                let weights = match tensor {
                    Tensor::Handcrafted => handcrafted_rows[row % VALUES][row / VALUES],
                    Tensor::Threats => threat_rows[row],
                    _ => self.tensor(tensor)[row],
                };
                sum = simd.add(sum, weights);
            },
        );
        sum
    }

    /// Computes the score from `accumulators`, which holds White's followed by Black's.
    #[inline(always)]
    fn compute_output<S: Simd>(
        &self,
        simd: S,
        position: &Position,
        accumulators: &[Block],
        narrow_sum: Block,
    ) -> Score {
        let length = accumulators.len() / 2;
        let bucket = self
            .header
            .architecture
            .layout
            .output_buckets()
            .select_bucket(position);
        let us = position.turn();
        let (our_weights, their_weights) = self
            .row(Tensor::Output, bucket, 2 * length)
            .split_at(length);
        let biases: &[i32] = bytemuck::cast_slice(self.tensor(Tensor::OutputBiases));
        let [ours, theirs] = [us, !us].map(|side| &accumulators[side.index() * length..][..length]);
        let mut sums = simd.add_screlu_products(
            bytemuck::Zeroable::zeroed(),
            simd.add(ours[0], narrow_sum),
            our_weights[0],
            HIDDEN_SCALE,
        );
        sums = simd.add_screlu_products(sums, theirs[0], their_weights[0], HIDDEN_SCALE);
        for block in 1..length {
            sums = simd.add_screlu_products(sums, ours[block], our_weights[block], HIDDEN_SCALE);
            sums =
                simd.add_screlu_products(sums, theirs[block], their_weights[block], HIDDEN_SCALE);
        }
        // One fixed-point multiplication replaces two divisions.
        const PER_SUM: i64 = ((SCORE_PER_OUTPUT as i64) << 32)
            / (HIDDEN_SCALE as i64 * HIDDEN_SCALE as i64 * OUTPUT_SCALE as i64);
        let output =
            i64::from(simd.reduce_sum(sums)) + i64::from(biases[bucket]) * i64::from(HIDDEN_SCALE);
        Score::clamp_evaluation(((output * PER_SUM + (1 << 31)) >> 32) as i32)
    }

    /// Evaluates from scratch.
    pub fn evaluate(&self, position: &Position) -> Score {
        with_simd!(simd => self.evaluate_with(simd, position))
    }

    fn evaluate_with(&self, simd: impl Simd, position: &Position) -> Score {
        let mut accumulators = Accumulators::default();
        accumulators.reset(simd, self, position, 0);
        accumulators.evaluate(simd, self, position)
    }
}
