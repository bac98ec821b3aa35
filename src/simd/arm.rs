//! NEON.

use std::arch::aarch64::*;

use super::{Block, Simd};

instruction_set! {
    Neon "NEON",
    is_aarch64_feature_detected ["neon"],
    int16x8_t, sums: int32x4_t, add: vaddq_s16, sub: vsubq_s16,
    squares: |sums, values, weights, ceiling| {
        let values = vminq_s16(vmaxq_s16(values, vdupq_n_s16(0)), vdupq_n_s16(ceiling));
        let weighted = vmulq_s16(values, weights);
        vmlal_high_s16(vmlal_s16(sums, vget_low_s16(weighted), vget_low_s16(values)), weighted, values)
    }
}
