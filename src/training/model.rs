//! The floating-point network that is trained.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use super::Error;
use crate::{
    eval::nnue::{
        Architecture, Header, Network, Tensor,
        architecture::{MAX_OUTPUT_WEIGHT, OUTPUT_SCALE},
    },
    simd::LANES,
};

/// The `f32` counterpart of one [`crate::simd::Block`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Floats(pub [f32; LANES]);

impl Floats {
    #[inline(always)]
    pub fn from_fn(mut lane_value: impl FnMut(usize) -> f32) -> Self {
        let mut floats = Self::zeroed();
        for (lane, float) in floats.0.iter_mut().enumerate() {
            *float = lane_value(lane);
        }
        floats
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        *self = Self::from_fn(|lane| self.0[lane] + other.0[lane]);
    }

    /// Sums in an order that the compiler can vectorise.
    #[inline(always)]
    pub fn sum(&self) -> f32 {
        let quarter = |lane: usize| {
            (self.0[lane] + self.0[lane + 8]) + (self.0[lane + 16] + self.0[lane + 24])
        };
        (0..4).map(|lane| quarter(lane) + quarter(lane + 4)).sum()
    }

    pub fn random(range: f32, rng: &mut Rng) -> Self {
        Self::from_fn(|_| range * (2.0 * rng.f32() - 1.0))
    }

    #[inline(always)]
    fn scaled(&self, factor: f32) -> Self {
        Self::from_fn(|lane| factor * self.0[lane])
    }
}

/// The bound on 16-bit weights that prevents overflow after quantisation.
pub const WEIGHT_LIMIT: f32 = MAX_OUTPUT_WEIGHT as f32 / OUTPUT_SCALE as f32;

/// A tensor with several buckets gets one more, the factoriser, for the part of each weight that all buckets share.
/// Rare buckets then learn from the others. Each bucket's own rows include the shared part.
fn count_model_rows(tensor: Tensor) -> usize {
    let shape = tensor.shape();
    shape.row_count()
        + if shape.bucket_count > 1 {
            shape.rows_per_bucket
        } else {
            0
        }
}

/// One `f32` per parameter: the weights, their gradient, or one of Adam's moments.
///
/// Full-width tensors are stored in strips, each holding one block of every row, because one strip fits in a core's
/// cache.
#[derive(Clone)]
pub struct Model {
    pub architecture: Architecture,
    /// By tensor: its first row in a strip, or in the narrow rows.
    starts: [usize; Tensor::COUNT],
    narrow_rows: usize,
    strip_rows: usize,
    /// The narrow rows, then the strips.
    values: Vec<Floats>,
}

impl Model {
    pub fn zeroed(architecture: Architecture) -> Result<Self, Error> {
        let mut model = Self {
            architecture,
            starts: [0; _],
            narrow_rows: 0,
            strip_rows: 0,
            values: Vec::new(),
        };
        for &tensor in model.tensors() {
            let rows = if tensor.shape().is_full_width {
                &mut model.strip_rows
            } else {
                &mut model.narrow_rows
            };
            model.starts[tensor as usize] = *rows;
            *rows += count_model_rows(tensor);
        }
        let length = model.narrow_rows + model.strip_rows * architecture.width / LANES;
        model.values = bytemuck::try_zeroed_vec(length).map_err(|()| Error::out_of_memory())?;
        Ok(model)
    }

    /// Initialises random weights and overwrites them with those of `parent`. Units that the parent lacks get zero
    /// output weights.
    pub fn new(
        architecture: Architecture,
        parent: Option<&Network>,
        rng: &mut Rng,
    ) -> Result<Self, Error> {
        let mut model = Self::zeroed(architecture)?;
        for &tensor in model.tensors() {
            let mut first_value = || match tensor {
                Tensor::Pieces | Tensor::Checks => Floats::random(0.07, rng),
                Tensor::HiddenBiases => Floats([0.1; LANES]),
                Tensor::Output if parent.is_none() => {
                    Floats::random((2.0 * architecture.width as f32).sqrt().recip(), rng)
                }
                _ => Floats::zeroed(),
            };
            for row in
                count_model_rows(tensor) - tensor.shape().rows_per_bucket..count_model_rows(tensor)
            {
                for block in 0..architecture.blocks_per_row(tensor) {
                    *model.at_mut(tensor, row, block) = first_value();
                }
            }
        }
        model.join_shared(|_| 1.0);
        parent
            .into_iter()
            .for_each(|parent| model.copy_from_parent(parent));
        Ok(model)
    }

    fn copy_from_parent(&mut self, parent: &Network) {
        for &tensor in self.tensors() {
            let shape = tensor.shape();
            let blocks = parent.header.architecture.blocks_per_row(tensor);
            for (index, lanes) in parent.get_tensor_values(tensor).chunks(LANES).enumerate() {
                let floats = Floats::from_fn(|lane| {
                    lanes[lane] as f32 / f32::from(shape.quantization_scale)
                });
                *self.at_mut(tensor, index / blocks, index % blocks) = floats;
            }
        }
        self.sum_buckets(|tensor| 1.0 / tensor.shape().bucket_count as f32);
    }

    pub fn tensors(&self) -> &'static [Tensor] {
        self.architecture.layout.tensors()
    }

    /// The first row of `tensor` in each strip, or in the narrow rows.
    #[inline(always)]
    pub fn first_row(&self, tensor: Tensor) -> usize {
        self.starts[tensor as usize]
    }

    #[inline(always)]
    fn index(&self, tensor: Tensor, row: usize, block: usize) -> usize {
        self.first_row(tensor)
            + row
            + if tensor.shape().is_full_width {
                self.narrow_rows + block * self.strip_rows
            } else {
                0
            }
    }

    pub fn at_mut(&mut self, tensor: Tensor, row: usize, block: usize) -> &mut Floats {
        let index = self.index(tensor, row, block);
        &mut self.values[index]
    }

    /// The blocks of `tensor` in row-major order, with the shared rows last.
    pub fn blocks(&self, tensor: Tensor) -> impl Iterator<Item = &Floats> {
        let indices = self.iter_indices(tensor);
        indices.map(move |(row, block)| &self.values[self.index(tensor, row, block)])
    }

    /// The row and block index of each item of [`Model::blocks`].
    pub fn iter_indices(&self, tensor: Tensor) -> impl Iterator<Item = (usize, usize)> + use<> {
        let blocks = self.architecture.blocks_per_row(tensor);
        (0..count_model_rows(tensor) * blocks).map(move |index| (index / blocks, index % blocks))
    }

    /// The narrow rows, and the strips.
    #[inline(always)]
    pub fn parts(&self) -> (&[Floats], std::slice::Chunks<'_, Floats>) {
        let (narrow, wide) = self.values.split_at(self.narrow_rows);
        (narrow, wide.chunks(self.strip_rows))
    }

    #[inline(always)]
    pub fn parts_mut(&mut self) -> (&mut [Floats], std::slice::ChunksMut<'_, Floats>) {
        let (narrow, wide) = self.values.split_at_mut(self.narrow_rows);
        (narrow, wide.chunks_mut(self.strip_rows))
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.values)
    }

    pub fn byte_count(&self) -> usize {
        size_of_val(&self.values[..])
    }

    /// Calls `visit` with the bucket rows and the shared rows of each bucketed tensor, strip by strip.
    #[inline(always)]
    fn visit_buckets(&mut self, mut visit: impl FnMut(Tensor, &mut [Floats], &mut [Floats])) {
        for &tensor in self
            .tensors()
            .iter()
            .filter(|tensor| tensor.shape().bucket_count > 1)
        {
            for block in 0..self.architecture.blocks_per_row(tensor) {
                let first = self.index(tensor, 0, block);
                let (own, shared) = self.values[first..][..count_model_rows(tensor)]
                    .split_at_mut(tensor.shape().row_count());
                visit(tensor, own, shared);
            }
        }
    }

    /// Sets the shared rows to the sum of the buckets times `factor`. A factor of 1 completes a gradient.
    #[inline(always)]
    pub fn sum_buckets(&mut self, factor: impl Fn(Tensor) -> f32) {
        self.visit_buckets(
            #[inline(always)]
            |tensor, own, shared| {
                shared.fill(Floats::zeroed());
                for group in own.chunks(shared.len()) {
                    for (sum, row) in shared.iter_mut().zip(group) {
                        sum.add(&row.scaled(factor(tensor)));
                    }
                }
            },
        );
    }

    /// Zeroes the bucket rows of `cleared`, keeping its shared rows.
    #[inline(always)]
    pub fn clear_buckets(&mut self, cleared: Tensor) {
        self.visit_buckets(|tensor, own, _| {
            if tensor == cleared {
                own.fill(Floats::zeroed());
            }
        });
    }

    /// Subtracts the shared rows from each bucket.
    #[inline(always)]
    pub fn split_shared(&mut self) {
        self.combine_buckets(|_| 1.0, -1.0);
    }

    /// Inverts [`Model::split_shared`], scaling each bucket's difference by `kept`.
    #[inline(always)]
    pub fn join_shared(&mut self, kept: impl Fn(Tensor) -> f32) {
        self.combine_buckets(kept, 1.0);
    }

    #[inline(always)]
    fn combine_buckets(&mut self, own_factor: impl Fn(Tensor) -> f32, common_factor: f32) {
        self.visit_buckets(
            #[inline(always)]
            |tensor, own, shared| {
                for group in own.chunks_mut(shared.len()) {
                    for (row, shared) in group.iter_mut().zip(&*shared) {
                        *row = row.scaled(own_factor(tensor));
                        row.add(&shared.scaled(common_factor));
                    }
                }
            },
        );
    }

    /// Clamps the 16-bit weights to [`WEIGHT_LIMIT`].
    #[inline(always)]
    pub fn clip_weights(&mut self) {
        for &tensor in self
            .tensors()
            .iter()
            .filter(|tensor| !tensor.shape().is_i32)
        {
            for block in 0..self.architecture.blocks_per_row(tensor) {
                let first = self.index(tensor, 0, block);
                for floats in &mut self.values[first..][..tensor.shape().row_count()] {
                    *floats =
                        Floats::from_fn(|lane| floats.0[lane].clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT));
                }
            }
        }
    }

    pub fn quantize(&self, header: Header) -> Network {
        let mut network = Network::empty(header);
        for &tensor in self.tensors() {
            let floats = self
                .blocks(tensor)
                .flat_map(|floats| floats.0)
                .take(self.architecture.value_count(tensor));
            let values: Vec<i32> = floats
                .map(|value| (value * f32::from(tensor.shape().quantization_scale)).round() as i32)
                .collect();
            network.set_tensor(tensor, &values);
        }
        network
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::nnue::Layout;

    #[test]
    fn shared_weight_moves_every_bucket_and_keeps_their_differences() {
        let mut model = Model::zeroed(Architecture::new(Layout::Plain, LANES).unwrap()).unwrap();
        let row = |bucket: usize| bucket * Tensor::Pieces.shape().rows_per_bucket + 5;
        let buckets = |model: &mut Model| {
            [0, 1, 2, 3].map(|bucket| model.at_mut(Tensor::Pieces, row(bucket), 0).0[0])
        };
        model.at_mut(Tensor::Pieces, row(1), 0).0[0] = 0.5;
        model.split_shared();
        model.at_mut(Tensor::Pieces, row(4), 0).0[0] += 0.25;
        model.join_shared(|_| 1.0);
        assert_eq!(buckets(&mut model), [0.25, 0.75, 0.25, 0.25]);
        model.split_shared();
        model.join_shared(|_| 0.5);
        assert_eq!(buckets(&mut model), [0.25, 0.5, 0.25, 0.25]);
    }
}
