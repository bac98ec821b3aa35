//! The loss of a model on a batch, and its gradient.

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::{
    model::{Floats, Model},
    samples::Sample,
};
use crate::{
    eval::{
        nnue::{
            Tensor,
            features::{self, Perspective},
        },
        sigmoid,
    },
    simd::{Simd, with_simd},
};

/// The number of samples that pass through one strip before the next strip is loaded.
const CHUNK_SIZE: usize = 1024;

/// The state of one sample during the forward and backward passes.
struct SampleState {
    /// The strip rows of each accumulator feature, for the side to move and for the opponent.
    inputs: ArrayVec<[u16; 2], { features::MAX_ACCUMULATOR_FEATURES }>,
    /// Indices into the narrow rows.
    narrow_rows: ArrayVec<u16, { features::MAX_NARROW_FEATURES }>,
    bucket: usize,
    /// The strip rows of the output weights for the side to move, and of the hidden biases.
    output_row: usize,
    bias_row: usize,
    target: f32,
    output: f32,
    /// The derivative of the loss with respect to `output`.
    output_gradient: f32,
}

/// The clipped hidden units of one strip, for the side to move and for the opponent.
type Hidden = [Floats; 2];

/// The sum of squared errors over `samples`. If `gradient` is given, the gradient is added to it.
pub fn compute_loss(model: &Model, samples: &[Sample], gradient: Option<&mut Model>) -> f64 {
    with_simd!(simd => simd.enable(
        #[inline(always)]
        || compute_loss_inlined(simd, model, samples, gradient)
    ))
}

#[inline(always)]
fn compute_loss_inlined(
    simd: impl Simd,
    model: &Model,
    samples: &[Sample],
    mut gradient: Option<&mut Model>,
) -> f64 {
    let (narrow, strips) = model.parts();
    let strips: Vec<&[Floats]> = strips.collect();

    let mut hidden = Vec::<Hidden>::with_capacity(CHUNK_SIZE * strips.len());
    let mut states = Vec::with_capacity(CHUNK_SIZE);
    let mut total = 0.0;
    // Sort so that consecutive samples share king buckets, whose rows then stay in the cache, and have equal feature
    // counts, so that loop exits are predicted.
    let mut order: Vec<&Sample> = samples.iter().collect();
    order.sort_by_cached_key(|sample| sample.sort_key);
    for chunk in order.chunks(CHUNK_SIZE) {
        states.clear();
        for sample in chunk {
            states.push(SampleState::new(simd, model, sample));
        }

        hidden.clear();
        for (index, strip) in strips.iter().enumerate() {
            for state in &mut states {
                hidden.push(state.forward(strip, (index == 0).then_some(narrow)));
            }
        }
        for state in &mut states {
            let predicted = sigmoid(state.output);
            let error = predicted - state.target;
            total += f64::from(error * error);
            state.output_gradient = 2.0 * error * predicted * (1.0 - predicted);
        }

        let Some((narrow_gradients, strip_gradients)) =
            gradient.as_deref_mut().map(Model::parts_mut)
        else {
            continue;
        };
        for (index, (gradients, hidden)) in
            strip_gradients.zip(hidden.chunks(states.len())).enumerate()
        {
            for (state, hidden) in states.iter().zip(hidden) {
                let sum_gradient = state.backward(strips[index], hidden, gradients);
                if index == 0 {
                    narrow_gradients[model.first_row(Tensor::OutputBiases)].0[state.bucket] +=
                        state.output_gradient;
                    for &row in &state.narrow_rows {
                        narrow_gradients[usize::from(row)].add(&sum_gradient);
                    }
                }
            }
        }
    }
    total
}

impl SampleState {
    #[inline(always)]
    fn new(simd: impl Simd, model: &Model, sample: &Sample) -> Self {
        let position = &sample.position.unpack();
        let layout = model.architecture.layout;
        let to_row = |tensor, row| (model.first_row(tensor) + row) as u16;
        let perspectives =
            [position.turn(), !position.turn()].map(|side| Perspective::new(position, side));

        let mut inputs = ArrayVec::new();
        for piece_square in position.iter_pieces() {
            inputs.push(perspectives.map(|perspective| {
                to_row(Tensor::Pieces, perspective.piece_feature(piece_square))
            }));
        }
        let mut index = inputs.len();
        features::visit_state_features(layout, position, perspectives[0], |tensor, row| {
            inputs.push([to_row(tensor, row); 2])
        });
        features::visit_state_features(layout, position, perspectives[1], |tensor, row| {
            inputs[index][1] = to_row(tensor, row);
            index += 1;
        });
        let mut narrow_rows = ArrayVec::new();
        features::visit_narrow_features(
            simd,
            layout,
            position,
            #[inline(always)]
            |tensor, row| narrow_rows.push(to_row(tensor, row)),
        );

        let bucket = layout.output_buckets().select_bucket(position);
        Self {
            inputs,
            narrow_rows,
            bucket,
            output_row: model.first_row(Tensor::Output) + 2 * bucket,
            bias_row: model.first_row(Tensor::HiddenBiases),
            target: sample.target(),
            output: model.parts().0[model.first_row(Tensor::OutputBiases)].0[bucket],
            output_gradient: 0.0,
        }
    }
    /// Adds one strip's contribution to `output`.
    #[inline(always)]
    fn forward(&mut self, strip: &[Floats], handcrafted_rows: Option<&[Floats]>) -> Hidden {
        let [mut ours, mut theirs] = [strip[self.bias_row]; 2];
        for &[our_input, their_input] in &self.inputs {
            ours.add(&strip[usize::from(our_input)]);
            theirs.add(&strip[usize::from(their_input)]);
        }
        if let Some(handcrafted_rows) = handcrafted_rows {
            for &row in &self.narrow_rows {
                ours.add(&handcrafted_rows[usize::from(row)]);
            }
        }
        let mut hidden = [ours, theirs];
        let mut sums = Floats::zeroed();
        for (side, hidden) in hidden.iter_mut().enumerate() {
            *hidden = Floats::from_fn(|lane| hidden.0[lane].clamp(0.0, 1.0));
            let weights = &strip[self.output_row + side];
            sums.add(&Floats::from_fn(|lane| {
                hidden.0[lane] * hidden.0[lane] * weights.0[lane]
            }));
        }
        self.output += sums.sum();
        hidden
    }

    /// Adds one strip's gradient to `gradients`. Returns the gradient of the side to move's pre-activations, which the
    /// narrow features feed.
    #[inline(always)]
    fn backward(&self, strip: &[Floats], hidden: &Hidden, gradients: &mut [Floats]) -> Floats {
        let mut sum_gradients = [Floats::zeroed(); 2];
        for (side, (hidden, sum_gradient)) in hidden.iter().zip(&mut sum_gradients).enumerate() {
            let weight_gradient =
                Floats::from_fn(|lane| self.output_gradient * hidden.0[lane] * hidden.0[lane]);
            gradients[self.output_row + side].add(&weight_gradient);

            let weights = &strip[self.output_row + side];
            let unclipped = Floats::from_fn(|lane| {
                if hidden.0[lane] < 1.0 {
                    hidden.0[lane]
                } else {
                    0.0
                }
            });
            *sum_gradient = Floats::from_fn(|lane| {
                2.0 * self.output_gradient * weights.0[lane] * unclipped.0[lane]
            });
            gradients[self.bias_row].add(sum_gradient);
        }
        let [ours, theirs] = sum_gradients;
        for &[our_input, their_input] in &self.inputs {
            gradients[usize::from(our_input)].add(&ours);
            gradients[usize::from(their_input)].add(&theirs);
        }
        ours
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        chess::{Variant, testing::generate_random_positions},
        eval::{compute_expected_result, nnue::Network},
    };

    /// The built-in network as a model, and samples whose targets are `target` applied to its own expected result.
    fn create_fixture(variant: Variant, target: fn(f32) -> f32) -> (Model, Vec<Sample>) {
        let network = Network::built_in(variant).unwrap();
        let positions =
            generate_random_positions(16).filter(|position| position.variant() == variant);
        let architecture = network.header.architecture;
        let sample = |position| {
            Sample::new(
                &position,
                target(compute_expected_result(network.evaluate(&position))),
            )
        };
        (
            Model::new(
                architecture,
                Some(&network),
                &mut fastrand::Rng::with_seed(1),
            )
            .unwrap(),
            positions.map(sample).collect(),
        )
    }

    #[test]
    fn trainer_forward_pass_matches_inference() {
        for variant in Variant::ALL {
            let (model, samples) = create_fixture(variant, |expected| expected);
            assert!(compute_loss(&model, &samples, None) / (samples.len() as f64) < 1e-6);
            let network = Network::built_in(variant).unwrap();
            assert!(model.quantize(network.header) == *network);
        }
    }

    #[test]
    fn gradient_matches_finite_differences() {
        [Variant::Chess, Variant::ThreeCheck]
            .into_iter()
            .for_each(check_gradient);
    }

    fn check_gradient(variant: Variant) {
        let (model, samples) = create_fixture(variant, |_| 0.3);
        let mut gradient = Model::zeroed(model.architecture).unwrap();
        compute_loss(&model, &samples, Some(&mut gradient));
        let narrow_value_count = model.parts().0.len() * crate::simd::LANES;
        let gradients = gradient.values_mut();
        for part in [0..narrow_value_count, narrow_value_count..gradients.len()] {
            let length = gradients[part.clone()]
                .iter()
                .map(|output_gradient| output_gradient * output_gradient)
                .sum::<f32>()
                .sqrt();
            let error_after = |step: f32| {
                let mut moved = model.clone();
                part.clone().for_each(|index| {
                    moved.values_mut()[index] += step * gradients[index] / length
                });
                compute_loss(&moved, &samples, None)
            };
            let measured = (error_after(0.01) - error_after(-0.01)) / 0.02;
            assert!(
                (measured / f64::from(length) - 1.0).abs() < 0.02,
                "{measured} against {length}"
            );
        }
    }
}
