//! The single definition of the network's tensors, used by inference, the trainer, the quantiser and the file format.

use super::{
    features::{
        CHECK_FEATURE_COUNT, KING_BUCKET_COUNT, OUTPUT_BUCKET_COUNT, OutputBuckets,
        PIECE_FEATURE_COUNT, POCKET_FEATURE_COUNT,
    },
    handcrafted_features, race, threats, variant_features,
};
use crate::simd::LANES;

/// The quantised value of 1.0 in the hidden layer.
pub const HIDDEN_SCALE: i16 = 255;
/// The quantised value of 1.0 in the output weights.
pub const OUTPUT_SCALE: i16 = 64;
/// The largest output weight whose product with a hidden activation fits in an `i16`.
pub const MAX_OUTPUT_WEIGHT: i16 = 127;
pub const MAX_WIDTH: usize = 4096;

/// A weight matrix. Those before the biases belong to feature sets, and have one row per feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tensor {
    /// Piece-square features, for each king bucket.
    Pieces,
    /// One feature for each check that either side has given.
    Checks,
    /// One feature for each piece in either pocket.
    Pockets,
    /// One feature for each value of each handcrafted feature. They feed only the first block of the side to move.
    Handcrafted,
    /// Handcrafted features for the kings' race to the goal squares. They feed the same block.
    Race,
    /// Handcrafted features for the drops of crazyhouse. They feed the same block.
    Drops,
    /// Handcrafted features for the explosions of atomic. They feed the same block.
    Explosions,
    /// Features of attacked pieces. They feed the same block.
    Threats,
    HiddenBiases,
    /// For each output bucket: a row for the side to move, then one for the opponent.
    Output,
    /// One row, with a bias for each output bucket.
    OutputBiases,
}

/// The dimensions and quantisation of a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The number of buckets, of which a position uses one. The trainer adds a factoriser that is shared by all.
    pub bucket_count: usize,
    pub rows_per_bucket: usize,
    /// Whether a row spans the whole hidden layer rather than one block.
    pub is_full_width: bool,
    /// The quantised value of 1.0.
    pub quantization_scale: i16,
    /// Whether the values are `i32` rather than `i16`.
    pub is_i32: bool,
}

impl Shape {
    pub const fn row_count(self) -> usize {
        self.bucket_count * self.rows_per_bucket
    }
}

impl Tensor {
    pub const COUNT: usize = Self::OutputBiases as usize + 1;

    pub const fn shape(self) -> Shape {
        let row = Shape {
            bucket_count: 1,
            rows_per_bucket: 1,
            is_full_width: true,
            quantization_scale: HIDDEN_SCALE,
            is_i32: false,
        };
        match self {
            Self::Pieces => Shape {
                bucket_count: KING_BUCKET_COUNT,
                rows_per_bucket: PIECE_FEATURE_COUNT,
                ..row
            },
            Self::Checks => Shape {
                rows_per_bucket: CHECK_FEATURE_COUNT,
                ..row
            },
            Self::Pockets => Shape {
                rows_per_bucket: POCKET_FEATURE_COUNT,
                ..row
            },
            Self::Drops | Self::Explosions => Shape {
                rows_per_bucket: variant_features::ROWS,
                is_full_width: false,
                ..row
            },
            Self::Handcrafted => Shape {
                rows_per_bucket: handcrafted_features::ROWS,
                is_full_width: false,
                ..row
            },
            Self::Race => Shape {
                rows_per_bucket: race::ROWS,
                is_full_width: false,
                ..row
            },
            Self::Threats => Shape {
                rows_per_bucket: threats::ROWS,
                is_full_width: false,
                ..row
            },
            Self::HiddenBiases => row,
            Self::Output => Shape {
                bucket_count: OUTPUT_BUCKET_COUNT,
                rows_per_bucket: 2,
                quantization_scale: OUTPUT_SCALE,
                ..row
            },
            Self::OutputBiases => Shape {
                is_full_width: false,
                quantization_scale: HIDDEN_SCALE * OUTPUT_SCALE,
                is_i32: true,
                ..row
            },
        }
    }
}

/// Selects a network's tensors and its output bucket scheme. The discriminant is the layout's id in files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Plain = 1,
    WithChecks = 2,
    WithRace = 3,
    WithThreats = 4,
    WithPockets = 5,
    WithExplosions = 6,
}

impl Layout {
    pub const ALL: [Self; 6] = [
        Self::Plain,
        Self::WithChecks,
        Self::WithRace,
        Self::WithThreats,
        Self::WithPockets,
        Self::WithExplosions,
    ];

    pub fn from_id(id: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|&layout| layout as u32 == id)
    }

    /// The tensors, in file order.
    pub const fn tensors(self) -> &'static [Tensor] {
        use Tensor::*;
        match self {
            Self::Plain => &[Pieces, Handcrafted, HiddenBiases, Output, OutputBiases],
            Self::WithChecks => &[
                Pieces,
                Checks,
                Handcrafted,
                HiddenBiases,
                Output,
                OutputBiases,
            ],
            Self::WithRace => &[
                Pieces,
                Handcrafted,
                Race,
                HiddenBiases,
                Output,
                OutputBiases,
            ],
            Self::WithPockets => &[
                Pieces,
                Pockets,
                Handcrafted,
                Drops,
                HiddenBiases,
                Output,
                OutputBiases,
            ],
            Self::WithExplosions => &[
                Pieces,
                Handcrafted,
                Explosions,
                HiddenBiases,
                Output,
                OutputBiases,
            ],
            Self::WithThreats => &[
                Pieces,
                Handcrafted,
                Threats,
                HiddenBiases,
                Output,
                OutputBiases,
            ],
        }
    }

    #[inline(always)]
    pub const fn output_buckets(self) -> OutputBuckets {
        match self {
            Self::WithChecks => OutputBuckets::ByChecks,
            _ => OutputBuckets::ByPieceCount,
        }
    }

    #[inline(always)]
    pub fn has_tensor(self, tensor: Tensor) -> bool {
        // One bit per layout id makes this a single test in the search, where `tensor` is a constant.
        const LAYOUT_MASKS: [u32; Tensor::COUNT] = {
            let mut masks = [0; Tensor::COUNT];
            let mut layouts = Layout::ALL.as_slice();
            while let [layout, other_layouts @ ..] = layouts {
                let mut tensors = layout.tensors();
                while let [tensor, other_tensors @ ..] = tensors {
                    masks[*tensor as usize] |= 1 << *layout as u32;
                    tensors = other_tensors;
                }
                layouts = other_layouts;
            }
            masks
        };
        LAYOUT_MASKS[tensor as usize] >> self as u32 & 1 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Architecture {
    pub layout: Layout,
    /// The hidden units per perspective; a multiple of [`LANES`].
    pub width: usize,
}

impl Architecture {
    pub fn new(layout: Layout, width: usize) -> Option<Self> {
        ((LANES..=MAX_WIDTH).contains(&width) && width.is_multiple_of(LANES))
            .then_some(Self { layout, width })
    }

    /// The number of blocks in one row of `tensor`.
    #[inline(always)]
    pub fn blocks_per_row(self, tensor: Tensor) -> usize {
        if tensor.shape().is_full_width {
            self.width / LANES
        } else {
            1
        }
    }

    pub fn value_count(self, tensor: Tensor) -> usize {
        tensor.shape().row_count() * self.blocks_per_row(tensor) * LANES
    }
}
