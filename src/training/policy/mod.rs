//! Trains the policy to predict the quiet moves that the search chose.

mod model;

use std::path::PathBuf;

use fastrand::Rng;

use self::model::Model;
use super::{
    Error, Listener, ProgressEvent, record::Record, samples::passes_sample_filter, sources,
    wrap_file_error,
};
use crate::{
    chess::{Move, Position, Variant},
    eval::{
        Score,
        policy::{FORMAT, Policy},
    },
    simd::{Simd, with_simd},
    storage,
};

const BATCH_SIZE: usize = 2048;
/// The size of the shuffle buffer. The games themselves are already in random order.
const SHUFFLE_BUFFER_SIZE: usize = 256 * BATCH_SIZE;
/// Beyond this score, or this halfmove clock, the choice of move carries little information.
const MAX_SCORE: Score = Score(1200);
const MAX_HALFMOVE_CLOCK: u16 = 20;

type Example = (Position, Move);

fn visit_examples(record: &Record, mut visit: impl FnMut(&Position, Move)) {
    record.visit_lines(|plies, _| {
        for (position, mv, score) in plies {
            let is_informative =
                score.abs() <= MAX_SCORE && position.halfmove_clock() <= MAX_HALFMOVE_CLOCK;
            if is_informative && passes_sample_filter(position, *mv, *score) {
                visit(position, *mv);
            }
        }
    });
}

/// Trains on a stream of examples, with a learning rate that decays linearly to zero.
struct PolicyTrainer {
    model: Model,
    rng: Rng,
    buffer: Vec<Example>,
    initial_rate: f32,
    trained_count: usize,
    total: usize,
    /// The mean cross-entropy of the last shuffle buffer, each batch measured before its update.
    loss: f32,
}

impl PolicyTrainer {
    fn new(parent: Option<&Policy>, initial_rate: f32, total: usize) -> Self {
        let mut rng = Rng::with_seed(1);
        Self {
            model: parent.map_or_else(|| Model::random(&mut rng), Model::from_policy),
            rng,
            buffer: Vec::with_capacity(SHUFFLE_BUFFER_SIZE.min(total)),
            initial_rate,
            trained_count: 0,
            total,
            loss: 0.0,
        }
    }

    fn add_example(&mut self, position: &Position, best: Move) {
        self.buffer.push((position.clone(), best));
        if self.buffer.len() == SHUFFLE_BUFFER_SIZE {
            self.train_on_buffer();
        }
    }

    fn train_on_buffer(&mut self) {
        if self.buffer.is_empty() {
            return;
        }
        self.rng.shuffle(&mut self.buffer);
        let mut loss_sum = 0.0;
        for batch in self.buffer.chunks(BATCH_SIZE) {
            let rate =
                self.initial_rate * (1.0 - self.trained_count as f32 / self.total as f32).max(0.0);
            with_simd!(simd => simd.enable(
                #[inline(always)]
                || {
                    for (position, best) in batch {
                        loss_sum += f64::from(self.model.accumulate_gradient(simd, position, *best));
                    }
                    self.model.apply_adam_step(rate);
                }
            ));
            self.trained_count += batch.len();
        }
        self.loss = loss_sum as f32 / self.buffer.len() as f32;
        self.buffer.clear();
    }
}

/// One policy training run, from game files to a policy file. It takes minutes, so it writes no checkpoint.
pub struct PolicyTrainingConfig {
    pub variant: Variant,
    pub games: Vec<PathBuf>,
    pub output: PathBuf,
    pub parent: Option<Policy>,
    pub epochs: u32,
    pub rate: f32,
}

impl PolicyTrainingConfig {
    pub fn run(&self, listener: Listener) -> Result<(), Error> {
        let output = &self.output;
        storage::ensure_output_is_not_input(output, &self.games)
            .and_then(|()| FORMAT.ensure_replaceable(output))
            .map_err(wrap_file_error("write", output))?;
        let mut examples: usize = 0;
        let mut games: u64 = 0;
        for path in &self.games {
            sources::read_games(path, self.variant, listener, &mut |record| {
                games += 1;
                visit_examples(record, |_, _| examples += 1);
            })?;
        }
        if examples == 0 {
            return Err(Error::no_positions());
        }
        listener(ProgressEvent::Result(format!(
            "{examples} positions to learn from"
        )));

        listener(ProgressEvent::Stage(
            games.saturating_mul(self.epochs.into()),
        ));
        let total = examples.saturating_mul(self.epochs as usize);
        let mut trainer = PolicyTrainer::new(self.parent.as_ref(), self.rate, total);
        for epoch in 1..=self.epochs {
            for path in &self.games {
                // Corruption was already reported while counting the games.
                sources::read_games(path, self.variant, &mut drop, &mut |record| {
                    visit_examples(record, |position, best| trainer.add_example(position, best));
                    listener(ProgressEvent::Steps(1));
                })?;
            }
            trainer.train_on_buffer();
            let loss = trainer.loss;
            listener(ProgressEvent::Result(format!(
                "epoch {epoch}: loss {loss:.4}"
            )));
        }
        let bytes = trainer.model.quantize(self.variant).to_bytes();
        FORMAT
            .replace_file(output, |file| file.write_all(&bytes))
            .map_err(wrap_file_error("write", output))?;
        listener(ProgressEvent::Result(format!("wrote {}", output.display())));
        Ok(())
    }
}
