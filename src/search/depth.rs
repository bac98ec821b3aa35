//! Newtypes for the remaining depth and the distance from the root.

use std::{
    cmp::Ordering,
    fmt,
    ops::{Add, AddAssign, Div, Sub, SubAssign},
};

/// The maximum distance from the root.
pub const MAX_PLY: usize = 200;

/// The remaining depth in plies. At 0 or less, the quiescence search runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Depth(pub i32);

impl Depth {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    /// The maximum iteration depth.
    pub const MAX: Self = Self(190);

    /// Clamps `plies` to `1..=Depth::MAX`.
    pub fn new(plies: u32) -> Self {
        Self(plies.clamp(1, Self::MAX.0 as u32) as i32)
    }

    pub fn plies(self) -> u32 {
        self.0.max(0).unsigned_abs()
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl AddAssign<i32> for Depth {
    #[inline(always)]
    fn add_assign(&mut self, plies: i32) {
        self.0 += plies;
    }
}

impl SubAssign<i32> for Depth {
    #[inline(always)]
    fn sub_assign(&mut self, plies: i32) {
        self.0 -= plies;
    }
}

/// The distance from the root in plies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ply(pub usize);

impl Ply {
    pub const ROOT: Self = Self(0);
}

/// Implements arithmetic and comparison between a newtype and its underlying integer.
macro_rules! counts {
    ($($count:ident $number:ty: $($operator:ident $method:ident),*;)*) => {$(
        $(impl $operator<$number> for $count {
            type Output = Self;

            #[inline(always)]
            fn $method(self, number: $number) -> Self {
                Self(self.0.$method(number))
            }
        })*

        impl PartialEq<$number> for $count {
            #[inline(always)]
            fn eq(&self, number: &$number) -> bool {
                self.0 == *number
            }
        }

        impl PartialOrd<$number> for $count {
            #[inline(always)]
            fn partial_cmp(&self, number: &$number) -> Option<Ordering> {
                self.0.partial_cmp(number)
            }
        }
    )*};
}

counts! {
    Depth i32: Add add, Sub sub, Div div;
    Ply usize: Add add;
}
