//! Mate and tablebase scores, with distances in plies from the root.

use super::{Depth, MAX_PLY, Ply};
use crate::eval::Score;

impl Score {
    pub const MATE: Self = Self(32_000);
    pub const INFINITE: Self = Self(Self::MATE.0 + 1);
    /// The sentinel for a missing score or evaluation.
    pub const UNKNOWN: Self = Self(Self::MATE.0 + 2);
    const LONGEST_MATE: Self = Self(Self::MATE.0 - 2 * MAX_PLY as i32);
    const TABLEBASE_WIN: Self = Self(Self::LONGEST_MATE.0 - 1);
    const LONGEST_WIN: Self = Self(Self::TABLEBASE_WIN.0 - 2 * MAX_PLY as i32);

    #[inline(always)]
    pub fn mate_in(ply: Ply) -> Self {
        Self::MATE - ply.0 as i32
    }

    #[inline(always)]
    pub fn mated_in(ply: Ply) -> Self {
        -Self::mate_in(ply)
    }

    /// A tablebase win whose zeroing move is `plies` away.
    #[inline(always)]
    pub fn tablebase_win_in(plies: i32) -> Self {
        (Self::TABLEBASE_WIN - plies).max(Self::LONGEST_WIN)
    }

    /// The distance in plies, if this is a tablebase win or loss.
    pub fn tablebase_plies(self) -> Option<i32> {
        (self.is_decisive() && self.abs() <= Self::TABLEBASE_WIN)
            .then(|| Self::TABLEBASE_WIN - self.abs())
    }

    #[inline(always)]
    pub fn is_win(self) -> bool {
        self >= Self::LONGEST_WIN
    }

    #[inline(always)]
    pub fn is_loss(self) -> bool {
        self <= -Self::LONGEST_WIN
    }

    #[inline(always)]
    pub fn is_decisive(self) -> bool {
        self.abs().is_win()
    }

    /// The moves until mate, if this is a mate score: negative or 0 if the side to move is mated.
    pub fn moves_to_mate(self) -> Option<i32> {
        (self.abs() >= Self::LONGEST_MATE)
            .then(|| self.0.signum() * ((Self::MATE - self.abs() + 1) / 2))
    }

    /// Makes a decisive score relative to the node at `ply`, for storing in the TT.
    #[inline(always)]
    pub fn to_tt_score(self, ply: Ply) -> Self {
        if self.is_decisive() && self != Self::UNKNOWN {
            self + self.0.signum() * ply.0 as i32
        } else {
            self
        }
    }

    /// The inverse of [`Score::to_tt_score`]. Returns `UNKNOWN` if the fifty-move rule or the ply limit may precede the
    /// win.
    #[inline(always)]
    pub fn to_root_score(self, ply: Ply, halfmove_clock: u16) -> Self {
        if !self.is_decisive() {
            return self;
        }
        let plies_left = if self.abs() >= Self::LONGEST_MATE {
            Self::MATE
        } else {
            Self::TABLEBASE_WIN
        } - self.abs();
        if plies_left < 0
            || plies_left + i32::from(halfmove_clock) > 100
            || ply + plies_left as usize > MAX_PLY
        {
            return Self::UNKNOWN;
        }
        self - self.0.signum() * ply.0 as i32
    }

    /// Moves a fail-high score towards `beta`, less so at greater `depth`, because fail-soft scores tend to overshoot.
    #[inline(always)]
    pub fn blend_with_beta(self, beta: Self, depth: Depth) -> Self {
        if self.is_decisive() || beta.is_decisive() {
            self
        } else {
            Self((self.0 * depth.0 + beta.0) / (depth.0 + 1))
        }
    }
}
