//! Fits the WDL model to game results.

use std::collections::BTreeMap;

use super::record::Record;
use crate::eval::{Score, WdlParameters};

const SCORE_STEP: i32 = 10;
const MATERIAL_STEPS: f32 = 16.0;
/// Larger scores almost always win, and carry little information about the model.
const MAX_SCORE: Score = Score(1500);

/// Counts of losses, draws and wins, by rounded score and material fraction.
#[derive(Default)]
pub struct ResultCounts(BTreeMap<(Score, u8), [u64; 3]>);

impl ResultCounts {
    pub fn add(&mut self, record: &Record) {
        for (position, _, score) in record
            .replay()
            .filter(|(_, _, score)| score.abs() <= MAX_SCORE)
        {
            let score = Score((score.0 + SCORE_STEP / 2).div_euclid(SCORE_STEP) * SCORE_STEP);
            let material_fraction = (WdlParameters::compute_material_fraction(&position)
                * MATERIAL_STEPS)
                .round() as u8;
            self.0.entry((score, material_fraction)).or_default()
                [usize::from(record.half_points(position.turn()))] += 1;
        }
    }

    pub fn position_count(&self) -> u64 {
        self.0.values().flatten().sum()
    }

    fn compute_log_likelihood(&self, parameters: WdlParameters) -> f64 {
        let of_cell = |(&(score, material_fraction), counts): (&(Score, u8), &[u64; 3])| {
            let [win, loss] =
                [score, -score].map(|score| {
                    f64::from(parameters.compute_win_probability(
                        score,
                        f32::from(material_fraction) / MATERIAL_STEPS,
                    ))
                });
            [loss, 1.0 - win - loss, win]
                .iter()
                .zip(counts)
                .map(|(probability, &count)| probability.max(1e-9).ln() * count as f64)
                .sum::<f64>()
        };
        self.0.iter().map(of_cell).sum()
    }

    /// The maximum-likelihood parameters, found by coordinate descent with a shrinking step.
    pub fn fit(&self) -> WdlParameters {
        let mut best = WdlParameters::CLASSICAL;
        let mut likelihood = self.compute_log_likelihood(WdlParameters::CLASSICAL);
        let mut step = 64.0;
        while step > 0.2 {
            let before = best;
            for (number, change) in (0..4).flat_map(|number| [(number, step), (number, -step)]) {
                let mut trial = best;
                let pair = if number < 2 {
                    &mut trial.midpoint
                } else {
                    &mut trial.spread
                };
                pair[number % 2] = (pair[number % 2] + change).clamp(1.0, 5000.0);
                let trial_likelihood = self.compute_log_likelihood(trial);
                if trial_likelihood > likelihood {
                    (best, likelihood) = (trial, trial_likelihood);
                }
            }
            step /= if best == before { 2.0 } else { 1.0 };
        }
        best
    }

    /// For each decile of the predicted win probability: the position count, the mean prediction and the observed win
    /// rate.
    pub fn compute_reliability(
        &self,
        parameters: WdlParameters,
    ) -> impl Iterator<Item = (u64, f64, f64)> {
        let mut deciles = [(0, 0.0, 0); 10];
        for (&(score, material_fraction), counts) in &self.0 {
            let probability = f64::from(
                parameters
                    .compute_win_probability(score, f32::from(material_fraction) / MATERIAL_STEPS),
            );
            let count = counts.iter().sum::<u64>();
            let decile = &mut deciles[((probability * 10.0) as usize).min(9)];
            *decile = (
                decile.0 + count,
                decile.1 + probability * count as f64,
                decile.2 + counts[2],
            );
        }
        let filled = deciles.into_iter().filter(|decile| decile.0 > 0);
        filled.map(|(count, predicted, won)| {
            (count, predicted / count as f64, won as f64 / count as f64)
        })
    }
}
