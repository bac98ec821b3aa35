//! The trainer: AdamW with a cosine learning rate schedule.

use std::{f32::consts::PI, path::Path};

use fastrand::Rng;
use rayon::prelude::*;

use super::{
    Error, Listener, ProgressEvent, checkpoint::Checkpoint, dataset::Dataset, gradient,
    model::Model, samples::Sample, wrap_file_error,
};
use crate::{
    chess::splitmix64,
    eval::nnue::{Header, Network, Tensor},
    simd::{Simd, with_simd},
};

const DEFAULT_BATCH_SIZE: u32 = 16384;
const ADAM_BETAS: [f32; 2] = [0.9, 0.999];
const FINAL_RATE_FRACTION: f32 = 0.02;
/// The learning rate ramps up over these steps, while Adam's moment estimates are still noisy.
const WARM_UP_STEPS: f32 = 200.0;
/// The memory limit for the per-thread gradients, which caps the thread count.
const GRADIENT_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub epochs: u32,
    pub learning_rate: f32,
    pub weight_decay: f32,
    /// Whether to train only the weights that all king buckets share.
    pub ties_king_buckets: bool,
    /// The number of samples in a shuffle buffer.
    pub buffer_size: u32,
    /// The number of shuffle buffers over which each game's positions are distributed.
    pub spread: u8,
    /// The number of samples in one optimiser step.
    pub batch_size: u32,
    pub seed: u64,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            epochs: 4,
            learning_rate: 0.001,
            weight_decay: 0.03,
            ties_king_buckets: false,
            buffer_size: 12_000_000,
            spread: 1,
            batch_size: DEFAULT_BATCH_SIZE,
            seed: 1,
        }
    }
}

pub struct Trainer<'a> {
    header: Header,
    schedule: Schedule,
    data: Dataset,
    checkpoint: &'a Path,
    steps_per_epoch: u32,
    state: Checkpoint,
    /// One for each thread.
    gradients: Vec<Model>,
}

/// A digest of everything that determines the run's result.
fn compute_run_digest(
    header: Header,
    schedule: Schedule,
    data: &Dataset,
    first_weights: &Model,
) -> u32 {
    let mut digest = data.digest.clone();
    digest.update(&header.to_bytes());
    let numbers = [
        schedule.epochs,
        schedule.learning_rate.to_bits(),
        schedule.weight_decay.to_bits(),
        schedule.buffer_size,
    ];
    digest.update(numbers.map(u32::to_le_bytes).as_flattened());
    digest.update(&schedule.seed.to_le_bytes());
    // Included only when set, so that the digests of stored checkpoints stay valid.
    if schedule.ties_king_buckets {
        digest.update(b"tied");
    }
    if schedule.batch_size != DEFAULT_BATCH_SIZE {
        digest.update(&schedule.batch_size.to_le_bytes());
    }
    if schedule.spread > 1 {
        digest.update(&[schedule.spread]);
    }
    Checkpoint::serialize_model(first_weights).for_each(|byte| digest.update(&[byte]));
    digest.finalize()
}

impl<'a> Trainer<'a> {
    /// Prepares to train a network with `header`, resuming from `checkpoint` if it exists. `parent` must not be wider.
    pub fn new(
        header: Header,
        parent: Option<&Network>,
        data: Dataset,
        schedule: Schedule,
        threads: usize,
        checkpoint: &'a Path,
    ) -> Result<Self, Error> {
        let weights = Model::new(
            header.architecture,
            parent,
            &mut Rng::with_seed(schedule.seed),
        )?;
        let zeros = || Model::zeroed(header.architecture);
        let threads = threads.min(GRADIENT_BYTES / weights.byte_count()).max(1);
        let gradients = (0..threads).map(|_| zeros()).collect::<Result<_, _>>()?;
        let run_digest = compute_run_digest(header, schedule, &data, &weights);
        let moments = [zeros()?, zeros()?];
        let mut state = Checkpoint {
            run_digest,
            epochs_done: 0,
            buffers_done: 0,
            steps_done: 0,
            weights,
            moments,
        };
        let steps_per_epoch = data.sample_count().div_ceil(schedule.batch_size as usize) as u32;
        state
            .resume(checkpoint, steps_per_epoch)
            .map_err(wrap_file_error("resume from", checkpoint))?;
        Ok(Self {
            header,
            schedule,
            data,
            checkpoint,
            steps_per_epoch,
            state,
            gradients,
        })
    }

    pub fn epochs_done(&self) -> u32 {
        self.state.epochs_done
    }

    pub fn steps_left(&self) -> u32 {
        self.steps_per_epoch
            .saturating_mul(self.schedule.epochs)
            .saturating_sub(self.state.steps_done)
    }

    pub fn network(&self) -> Network {
        self.state.weights.quantize(self.header)
    }

    /// Trains on the rest of this epoch, with a checkpoint after each shuffle buffer. Returns the sample count and the
    /// mean squared error. Each shuffle has its own seed, so a resumed run gives the same result as an uninterrupted
    /// one.
    pub fn run_epoch(&mut self, listener: Listener) -> Result<(usize, f64), Error> {
        let seed = splitmix64(splitmix64(self.schedule.seed) ^ u64::from(self.state.epochs_done));
        let buffers = self.data.assign_buffers(
            self.schedule.buffer_size as usize,
            self.schedule.spread.into(),
            &mut Rng::with_seed(seed),
        );
        let mut samples = Vec::new();
        let mut count = 0;
        let mut error = 0.0;
        while let Some(buffer) = buffers.get(self.state.buffers_done as usize) {
            self.data
                .load_buffer(buffer, self.gradients.len(), &mut samples)?;
            Rng::with_seed(splitmix64(seed ^ u64::from(self.state.buffers_done)))
                .shuffle(&mut samples);
            for batch in samples.chunks(self.schedule.batch_size as usize) {
                error += self.compute_gradient(batch);
                with_simd!(simd => simd.enable(
                    #[inline(always)]
                    || self.apply_adam_step()
                ));
                listener(ProgressEvent::Steps(1));
            }
            count += samples.len();
            self.state.buffers_done += 1;
            if (self.state.buffers_done as usize) < buffers.len() {
                self.save()?;
            }
        }
        self.state.epochs_done += 1;
        self.state.buffers_done = 0;
        self.save()?;
        Ok((count, error / count.max(1) as f64))
    }

    fn save(&self) -> Result<(), Error> {
        self.state
            .save(self.checkpoint)
            .map_err(wrap_file_error("write", self.checkpoint))
    }

    /// The validation loss; `None` if there were too few games to hold any out.
    pub fn compute_validation_loss(&self) -> Option<f64> {
        let validation_samples = &self.data.validation_samples;
        (!validation_samples.is_empty()).then(|| {
            gradient::compute_loss(&self.state.weights, validation_samples, None)
                / validation_samples.len() as f64
        })
    }

    /// Computes the batch's gradient into `gradients[0]`, and returns its summed loss.
    fn compute_gradient(&mut self, batch: &[Sample]) -> f64 {
        let weights = &self.state.weights;
        let slices = batch
            .par_chunks(batch.len().div_ceil(self.gradients.len()))
            .zip(&mut self.gradients);
        // Collecting fixes the order of the sum, so that a run is reproducible.
        let losses: Vec<f64> = slices
            .map(|(slice, sum)| gradient::compute_loss(weights, slice, Some(sum)))
            .collect();
        if let [total, others @ ..] = &mut self.gradients[..] {
            for other in others {
                for (sum, part) in total.values_mut().iter_mut().zip(other.values_mut()) {
                    *sum += std::mem::take(part);
                }
            }
        }
        losses.into_iter().sum()
    }

    /// The decay of each king bucket towards the shared weights. Without it rare buckets overfit. It is scaled by this
    /// run's fraction of all training positions, because a few new games cannot relearn what it removes.
    fn compute_bucket_decay(&self) -> f32 {
        if self.schedule.ties_king_buckets {
            return 0.0;
        }
        let run_sample_count = self.data.sample_count() + self.data.validation_samples.len();
        (run_sample_count as f32 / self.header.position_count as f32).min(1.0)
    }

    /// Applies one optimiser step and clears the gradient.
    #[inline(always)]
    fn apply_adam_step(&mut self) {
        let steps = self.steps_per_epoch as f32 * self.schedule.epochs as f32;
        let cosine = (1.0 + (PI * (self.state.steps_done as f32 / steps).min(1.0)).cos()) / 2.0;
        self.state.steps_done = self.state.steps_done.saturating_add(1);
        let step = self.state.steps_done as f32;
        let warm_up = (step / WARM_UP_STEPS.min(steps / 4.0)).min(1.0);
        let rate = self.schedule.learning_rate
            * warm_up
            * (FINAL_RATE_FRACTION + (1.0 - FINAL_RATE_FRACTION) * cosine);
        let [mean_bias, square_bias] = ADAM_BETAS.map(|decay| 1.0 - decay.powf(step));
        let step_size = rate * square_bias.sqrt() / mean_bias;
        let shrink = 1.0 - rate * self.schedule.weight_decay;
        let bucket_shrink = 1.0 - rate * self.compute_bucket_decay();

        let Checkpoint {
            weights,
            moments: [means, squares],
            ..
        } = &mut self.state;
        self.gradients[0].sum_buckets(|_| 1.0);
        if self.schedule.ties_king_buckets {
            self.gradients[0].clear_buckets(Tensor::Pieces);
        }
        weights.split_shared();
        let moments = means.values_mut().iter_mut().zip(squares.values_mut());
        for ((weight, gradient), (mean, square)) in weights
            .values_mut()
            .iter_mut()
            .zip(self.gradients[0].values_mut())
            .zip(moments)
        {
            // The offset keeps the moments of unused weights from becoming subnormal, which is very slow.
            let gradient = std::mem::take(gradient) + 1e-15;
            *mean += (1.0 - ADAM_BETAS[0]) * (gradient - *mean);
            *square += (1.0 - ADAM_BETAS[1]) * (gradient * gradient - *square);
            *weight = *weight * shrink - step_size * *mean / (square.sqrt() + 1e-5);
        }
        weights.join_shared(|tensor| {
            if tensor == Tensor::Pieces {
                bucket_shrink
            } else {
                1.0
            }
        });
        weights.clip_weights();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        chess::{Variant, testing::generate_random_positions},
        training::samples::Labelling,
    };

    /// The change of the piece weights of the first two king buckets in one step.
    fn compute_weight_changes(ties_king_buckets: bool) -> [Vec<f32>; 2] {
        let parent = Network::built_in(Variant::Chess).unwrap();

        let schedule = Schedule {
            ties_king_buckets,
            weight_decay: 0.0,
            ..Schedule::default()
        };
        let data = Dataset::new(Variant::Chess, Labelling::default());
        let directory = tempfile::tempdir().unwrap();
        let checkpoint = directory.path().join("checkpoint");
        let mut trainer =
            Trainer::new(parent.header, Some(&parent), data, schedule, 1, &checkpoint).unwrap();
        trainer.steps_per_epoch = 1;
        let before = trainer.state.weights.clone();
        let batch: Vec<_> = generate_random_positions(2)
            .map(|position| Sample::new(&position, 0.3))
            .collect();
        trainer.compute_gradient(&batch);
        trainer.apply_adam_step();

        let [old, new] = [&before, &trainer.state.weights]
            .map(|model| model.blocks(Tensor::Pieces).flat_map(|floats| floats.0));
        let changes: Vec<f32> = new.zip(old).map(|(new, old)| new - old).collect();
        let bucket_length =
            Tensor::Pieces.shape().rows_per_bucket * parent.header.architecture.width;
        [0, 1].map(|bucket| changes[bucket * bucket_length..][..bucket_length].to_vec())
    }

    #[test]
    fn tied_king_buckets_move_together() {
        let differ = |[first, second]: &[Vec<f32>; 2]| {
            first.iter().zip(second).any(|(a, b)| (a - b).abs() > 1e-5)
        };
        let tied = compute_weight_changes(true);
        assert!(tied[0].iter().any(|change| change.abs() > 1e-4));
        assert!(!differ(&tied));
        assert!(differ(&compute_weight_changes(false)));
    }

    #[test]
    fn checkpoint_resumes_only_with_the_same_parent() {
        let directory = tempfile::tempdir().unwrap();
        let checkpoint = directory.path().join("checkpoint");
        let start = |parent: &Network| {
            let data = Dataset::new(Variant::Chess, Labelling::default());
            let schedule = Schedule::default();
            Trainer::new(parent.header, Some(parent), data, schedule, 1, &checkpoint)
        };
        let parent = Network::built_in(Variant::Chess).unwrap();
        let mut trainer = start(&parent).unwrap();
        trainer.state.epochs_done = 1;
        trainer.save().unwrap();

        let mut other = parent.as_ref().clone();
        let mut biases = other.get_tensor_values(Tensor::HiddenBiases);
        biases[0] += 1;
        other.set_tensor(Tensor::HiddenBiases, &biases);
        let message = start(&other).err().unwrap().to_string();
        assert!(message.contains("starting network"), "{message}");
        let from_file = Network::from_bytes(&parent.to_bytes()).unwrap();
        assert_eq!(start(&from_file).unwrap().epochs_done(), 1);
    }
}
