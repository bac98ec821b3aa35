//! The score type.

use std::ops::{Add, Neg, Sub};

/// A score for the side to move, in the networks' training units. [`super::WdlModel`] converts it to centipawns.
/// Margins have no perspective and are plain integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(pub i32);

impl Score {
    pub const ZERO: Self = Self(0);
    /// The largest static evaluation. Higher scores are reserved for proven wins.
    pub const MAX_EVALUATION: Self = Self(20_000);

    /// Clamps `value` to the range of static evaluations.
    #[inline(always)]
    pub fn clamp_evaluation(value: i32) -> Self {
        Self(value.clamp(-Self::MAX_EVALUATION.0, Self::MAX_EVALUATION.0))
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// Converts between the perspective of `color` and White's.
    pub fn for_white(self, color: crate::chess::Color) -> Self {
        Self(self.0 * color.sign())
    }

    #[inline(always)]
    pub fn midpoint(self, other: Self) -> Self {
        Self((self.0 + other.0) / 2)
    }
}

impl Neg for Score {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Add<i32> for Score {
    type Output = Self;

    #[inline(always)]
    fn add(self, margin: i32) -> Self {
        Self(self.0 + margin)
    }
}

impl Sub<i32> for Score {
    type Output = Self;

    #[inline(always)]
    fn sub(self, margin: i32) -> Self {
        Self(self.0 - margin)
    }
}

/// The difference of two scores is a margin.
impl Sub for Score {
    type Output = i32;

    #[inline(always)]
    fn sub(self, other: Self) -> i32 {
        self.0 - other.0
    }
}
