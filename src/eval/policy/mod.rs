//! The policy network, which scores quiet moves without making them.
//!
//! Its single block of hidden units sums the rows of the position and of the move, followed by SCReLU.

pub mod features;
mod file;

pub use file::FORMAT;

use self::features::{BIAS_ROW, PolicyFeatures, ROWS};
use super::nnue::architecture::HIDDEN_SCALE;
use crate::{
    chess::{Move, Position, Variant},
    simd::{Block, Simd},
};

/// The logit, in nats, of an output of 1.0.
pub const LOGIT_PER_OUTPUT: i32 = 4;
/// Scales the output so that a difference of about 1,000 multiplies a move's odds of being best by e.
const LOGIT_SHIFT: u32 = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub variant: Variant,
    pub rows: Box<[Block; ROWS]>,
}

impl Policy {
    #[inline(always)]
    pub fn create_evaluator<'a, S: Simd>(
        &'a self,
        simd: S,
        position: &'a Position,
    ) -> PolicyEvaluator<'a, S> {
        let features = PolicyFeatures::new(simd, position);
        let mut position_sum = self.rows[BIAS_ROW];
        for row in features.piece_rows() {
            position_sum = simd.add(position_sum, self.rows[row]);
        }
        PolicyEvaluator {
            simd,
            rows: &self.rows,
            features,
            position_sum,
        }
    }
}

/// The policy with the partial sum of one position.
pub struct PolicyEvaluator<'a, S> {
    simd: S,
    rows: &'a [Block; ROWS],
    features: PolicyFeatures<'a>,
    position_sum: Block,
}

impl<S: Simd> PolicyEvaluator<'_, S> {
    /// Only differences between the quiet moves of one position are meaningful.
    #[inline(always)]
    pub fn compute_logit(&self, mv: Move) -> i32 {
        let simd = self.simd;
        let rows = self.features.move_rows(simd, mv);
        let mut hidden = self.position_sum;
        for row in rows.inputs {
            hidden = simd.add(hidden, self.rows[row]);
        }
        let zeros = bytemuck::Zeroable::zeroed();
        simd.reduce_sum(simd.add_screlu_products(
            zeros,
            hidden,
            self.rows[rows.output],
            HIDDEN_SCALE,
        )) >> LOGIT_SHIFT
    }
}

#[cfg(test)]
mod tests;
