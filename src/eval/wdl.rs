//! Converts scores to centipawns and to win, draw and loss probabilities.

use super::{Score, sigmoid};
use crate::chess::{Position, Role};

/// Probabilities in permille, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WdlPermille {
    pub win: u32,
    pub draw: u32,
    pub loss: u32,
}

/// A logistic model of the win probability. Each pair holds the value for an empty board and for full material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WdlParameters {
    /// The score with a win probability of 50%.
    pub midpoint: [f32; 2],
    /// The score difference that multiplies the odds of a win by e.
    pub spread: [f32; 2],
}

impl WdlParameters {
    /// Not fitted: it displays a pawn of the classical evaluation as about 100 centipawns.
    pub const CLASSICAL: Self = Self {
        midpoint: [170.0, 150.0],
        spread: [110.0, 150.0],
    };

    /// The material on the board as a fraction of the initial material, from 0 to 1.
    pub fn compute_material_fraction(position: &Position) -> f32 {
        let material = Role::ALL.map(|role| position.role(role).count() as i32 * role.see_value());
        (material.iter().sum::<i32>() as f32 / 8060.0).min(1.0)
    }

    fn interpolate(self, material_fraction: f32) -> WdlModel {
        let interpolate = |[empty, full]: [f32; 2]| empty + (full - empty) * material_fraction;
        WdlModel {
            midpoint: interpolate(self.midpoint),
            spread: interpolate(self.spread),
            pawn_value: interpolate(self.midpoint),
        }
    }

    pub fn compute_win_probability(self, score: Score, material_fraction: f32) -> f32 {
        self.interpolate(material_fraction)
            .compute_win_probability(score)
    }

    /// The model for `position`, normalised so that +1.00 is a 50% win probability. In a variant with few draws an
    /// equal position is already near 50%, so +1.00 is at least the score with an expected result of 0.75, as in chess.
    pub fn for_position(self, position: &Position) -> WdlModel {
        let wdl_model = self.interpolate(Self::compute_material_fraction(position));
        if position.variant().profile().has_few_draws {
            WdlModel {
                pawn_value: wdl_model.midpoint.max(wdl_model.spread * 3_f32.ln()),
                ..wdl_model
            }
        } else {
            wdl_model
        }
    }
}

/// The WDL model for one position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WdlModel {
    midpoint: f32,
    spread: f32,
    /// The score that is displayed as +1.00.
    pawn_value: f32,
}

impl WdlModel {
    fn compute_win_probability(self, score: Score) -> f32 {
        sigmoid((score.0 as f32 - self.midpoint) / self.spread)
    }

    pub fn wdl(self, score: Score) -> WdlPermille {
        let [win, loss] = [score, -score]
            .map(|score| (1000.0 * self.compute_win_probability(score)).round() as u32);
        let loss = loss.min(1000 - win);
        WdlPermille {
            win,
            draw: 1000 - win - loss,
            loss,
        }
    }

    pub fn to_centipawns(self, score: Score) -> i32 {
        (100.0 * score.0 as f32 / self.pawn_value).round() as i32
    }

    pub fn to_score(self, centipawns: i32) -> Score {
        Score((centipawns as f32 * self.pawn_value / 100.0).round() as i32)
    }
}
