//! The floating-point policy, and its gradient for one position.

use arrayvec::ArrayVec;
use bytemuck::Zeroable;
use fastrand::Rng;

use crate::{
    chess::{Move, MoveList, Position, Role, Variant},
    eval::{
        nnue::architecture::{HIDDEN_SCALE, OUTPUT_SCALE},
        policy::{
            LOGIT_PER_OUTPUT, Policy,
            features::{BIAS_ROW, MoveRows, PolicyFeatures, ROWS, output_row},
        },
    },
    simd::{Block, LANES, Simd},
    training::model::{Floats, WEIGHT_LIMIT},
};

const LOGIT_SCALE: f32 = LOGIT_PER_OUTPUT as f32;
const ADAM_BETAS: [f32; 2] = [0.9, 0.99];
/// Large, so that rarely used rows take smaller steps.
const EPSILON: f32 = 0.05;
/// The weight of the z-loss, which pulls the sum of the odds towards 1. Without it all logits would drift out of the
/// move picker's range.
const Z_LOSS_WEIGHT: f32 = 0.002;
/// Moves with a smaller gradient are skipped in the backward pass.
const MIN_GRADIENT: f32 = 0.004;

/// The quantised value of 1.0 in `row`.
fn get_quantization_scale(row: usize) -> f32 {
    let is_output = Role::ALL.map(output_row).contains(&row);
    f32::from(if is_output {
        OUTPUT_SCALE
    } else {
        HIDDEN_SCALE
    })
}

/// The forward pass of one quiet move.
struct MoveActivation {
    mv: Move,
    rows: MoveRows,
    hidden: Floats,
    logit: f32,
}

pub struct Model {
    weights: Vec<Floats>,
    gradient: Vec<Floats>,
    moments: Vec<[Floats; 2]>,
    steps: i32,
    activations: Vec<MoveActivation>,
}

impl Model {
    pub fn random(rng: &mut Rng) -> Self {
        let mut weights = vec![Floats::zeroed(); ROWS];
        weights[..BIAS_ROW].fill_with(|| Floats::random(0.05, rng));
        weights[BIAS_ROW] = Floats([0.3; LANES]);
        for role in Role::ALL {
            weights[output_row(role)] = Floats::from_fn(|lane| [-0.25, 0.25][lane % 2]);
        }
        Self::with_weights(weights)
    }

    pub fn from_policy(policy: &Policy) -> Self {
        let rows = policy.rows.iter().enumerate();
        let weights = rows.map(|(row, block)| {
            Floats(
                block
                    .0
                    .map(|number| f32::from(number) / get_quantization_scale(row)),
            )
        });
        Self::with_weights(weights.collect())
    }

    fn with_weights(weights: Vec<Floats>) -> Self {
        Self {
            weights,
            gradient: vec![Floats::zeroed(); ROWS],
            moments: vec![Zeroable::zeroed(); ROWS],
            steps: 0,
            activations: Vec::new(),
        }
    }

    /// Accumulates the gradient of the cross-entropy with `best` as the target, and returns the loss in nats.
    #[inline(always)]
    pub fn accumulate_gradient(&mut self, simd: impl Simd, position: &Position, best: Move) -> f32 {
        let features = PolicyFeatures::new(simd, position);
        let shared: ArrayVec<usize, 65> = features.piece_rows().chain([BIAS_ROW]).collect();
        self.run_forward_pass(simd, position, &features, &shared);
        let logit = || self.activations.iter().map(|activation| activation.logit);
        let highest = logit().fold(f32::MIN, f32::max);
        let log_total = highest + logit().map(|x| (x - highest).exp()).sum::<f32>().ln();

        let mut loss_sum = 0.0;
        let mut shared_gradient = Floats::zeroed();
        for activation in &self.activations {
            let probability = (activation.logit - log_total).exp();
            let mut derivative = probability * (1.0 + 2.0 * Z_LOSS_WEIGHT * log_total);
            if activation.mv == best {
                derivative -= 1.0;
                loss_sum = log_total - activation.logit;
            }
            if derivative.abs() < MIN_GRADIENT {
                continue;
            }
            let derivative = derivative * LOGIT_SCALE;
            let hidden = &activation.hidden.0;
            let weights = &self.weights[activation.rows.output].0;
            self.gradient[activation.rows.output].add(&Floats::from_fn(|lane| {
                derivative * hidden[lane] * hidden[lane]
            }));
            let sum_gradient = Floats::from_fn(|lane| {
                let unclipped = if hidden[lane] < 1.0 {
                    hidden[lane]
                } else {
                    0.0
                };
                2.0 * derivative * weights[lane] * unclipped
            });
            shared_gradient.add(&sum_gradient);
            for row in activation.rows.inputs {
                self.gradient[row].add(&sum_gradient);
            }
        }
        for row in shared {
            self.gradient[row].add(&shared_gradient);
        }
        loss_sum
    }

    #[inline(always)]
    fn run_forward_pass(
        &mut self,
        simd: impl Simd,
        position: &Position,
        features: &PolicyFeatures,
        shared_rows: &[usize],
    ) {
        let mut shared = Floats::zeroed();
        for &row in shared_rows {
            shared.add(&self.weights[row]);
        }
        let mut moves = MoveList::new();
        position.generate_quiet_moves(simd, &mut moves);
        self.activations.clear();
        for &item in &moves {
            let Some(mv) = Move::from_bits(item as u16)
                .filter(|&mv| position.is_legal_assuming_pseudo_legal(mv))
            else {
                continue;
            };
            let rows = features.move_rows(simd, mv);
            let mut sums = shared;
            for row in rows.inputs {
                sums.add(&self.weights[row]);
            }
            let hidden = Floats::from_fn(|lane| sums.0[lane].clamp(0.0, 1.0));
            let weights = &self.weights[rows.output].0;
            let terms = Floats::from_fn(|lane| hidden.0[lane] * hidden.0[lane] * weights[lane]);
            self.activations.push(MoveActivation {
                mv,
                rows,
                hidden,
                logit: LOGIT_SCALE * terms.sum(),
            });
        }
    }

    /// Applies one Adam step and clears the gradient.
    #[inline(always)]
    pub fn apply_adam_step(&mut self, rate: f32) {
        self.steps = self.steps.saturating_add(1);
        let step_size = rate * (1.0 - ADAM_BETAS[1].powi(self.steps)).sqrt();
        let rows = self.weights.iter_mut().zip(&mut self.gradient);
        for ((weights, gradient), [means, squares]) in rows.zip(&mut self.moments) {
            for lane in 0..LANES {
                // The offset keeps the moments of unused weights from becoming subnormal, which is very slow.
                let derivative = std::mem::take(&mut gradient.0[lane]) + 1e-15;
                means.0[lane] += (1.0 - ADAM_BETAS[0]) * (derivative - means.0[lane]);
                squares.0[lane] +=
                    (1.0 - ADAM_BETAS[1]) * (derivative * derivative - squares.0[lane]);
                let step = step_size * means.0[lane] / (squares.0[lane].sqrt() + EPSILON);
                weights.0[lane] = (weights.0[lane] - step).clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT);
            }
        }
    }

    pub fn quantize(&self, variant: Variant) -> Policy {
        let mut policy = Policy::zeroed(variant);
        for (row, weights) in self.weights.iter().enumerate() {
            policy.rows[row] = Block(
                weights
                    .0
                    .map(|weight| (weight * get_quantization_scale(row)).round() as i16),
            );
        }
        policy
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{chess::testing::generate_random_positions, simd::Scalar};

    #[test]
    fn model_learns_a_rule_and_matches_quantized_inference() {
        let rule = |position: &Position| {
            let quiets = position.legal_moves().into_iter();
            let quiets = quiets.filter(|&mv| !position.is_noisy(mv));
            quiets.max_by_key(|mv| mv.to().relative_to(position.turn()).rank())
        };
        let examples: Vec<_> = generate_random_positions(4)
            .filter_map(|position| Some((rule(&position)?, position)))
            .collect();
        let mut model = Model::random(&mut Rng::with_seed(1));
        let losses: [f32; 8] = std::array::from_fn(|_| {
            let learn = |(best, position): &(Move, Position)| {
                model.accumulate_gradient(Scalar, position, *best)
            };
            let loss_sum = examples.iter().map(learn).sum();
            model.apply_adam_step(0.02);
            loss_sum
        });
        assert!(losses[7] < 0.7 * losses[0], "{losses:?}");

        let policy = model.quantize(Variant::Chess);
        for (best, position) in examples.iter().step_by(20) {
            model.accumulate_gradient(Scalar, position, *best);
            let evaluator = policy.create_evaluator(Scalar, position);
            for activation in &model.activations {
                let logit = evaluator.compute_logit(activation.mv) as f32 / 1000.0;
                assert!((logit - activation.logit).abs() < 0.4);
            }
        }
    }
}
