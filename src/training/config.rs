//! One training run, from game files to a network file.

use std::{path::PathBuf, sync::Arc, time::Instant};

use super::{
    Error, Listener, ProgressEvent,
    dataset::Dataset,
    samples::Labelling,
    trainer::{Schedule, Trainer},
    wrap_file_error,
};
use crate::{
    chess::Variant,
    eval::{
        WdlParameters,
        nnue::{self, Architecture, Header, Layout, Network, architecture::MAX_WIDTH},
    },
    simd::LANES,
    storage,
};

const DEFAULT_WIDTH: usize = 128;

pub struct TrainingConfig {
    pub variant: Variant,
    pub games: Vec<PathBuf>,
    /// Games that the parent was already trained on, which are not added to the position count.
    pub revisited: Vec<PathBuf>,
    pub output: PathBuf,
    pub parent: Option<Arc<Network>>,
    pub width: Option<usize>,
    pub layout: Option<Layout>,
    pub labelling: Labelling,
    pub schedule: Schedule,
    pub threads: usize,
}

fn format_loss(loss: Option<f64>) -> String {
    loss.map_or("none".to_owned(), |loss| format!("{loss:.6}"))
}

impl TrainingConfig {
    /// Builds the new network's header. A parent of the same variant provides the defaults.
    fn build_header(&self) -> Result<Header, Error> {
        let parent = self.parent.as_ref().map(|parent| parent.header);
        let same_variant_parent = parent.filter(|parent| parent.variant == self.variant);
        let inherited = same_variant_parent.map(|parent| parent.architecture.layout);
        let layout = self.layout.or(inherited).unwrap_or_else(|| {
            Network::built_in(self.variant)
                .map_or(Layout::Plain, |network| network.header.architecture.layout)
        });
        let parent_width = parent.map(|parent| parent.architecture.width);
        let width = self.width.or(parent_width).unwrap_or(DEFAULT_WIDTH);
        let architecture = Architecture::new(layout, width).ok_or_else(|| {
            Error::Invalid(format!(
                "--width {width} must be a multiple of {LANES}, up to {MAX_WIDTH}"
            ))
        })?;
        if let Some(parent_width) = parent_width.filter(|&parent_width| parent_width > width) {
            return Err(Error::Invalid(format!(
                "the starting network's width {parent_width} is wider than --width {width}"
            )));
        }
        Ok(Header {
            variant: self.variant,
            architecture,
            position_count: same_variant_parent.map_or(0, |parent| parent.position_count),
            wdl_parameters: same_variant_parent
                .map_or(WdlParameters::CLASSICAL, |parent| parent.wdl_parameters),
        })
    }

    /// Indexes the game files, and adds their new positions to the count in `header`.
    fn index_games(&self, header: &mut Header, listener: Listener) -> Result<Dataset, Error> {
        let mut data = Dataset::new(self.variant, self.labelling);
        let temp_directory = storage::get_parent_directory(&self.output);
        self.games
            .iter()
            .try_for_each(|path| data.add_file(path, temp_directory, listener))?;
        header.position_count = header
            .position_count
            .saturating_add((data.sample_count() + data.validation_samples.len()) as u64);
        self.revisited
            .iter()
            .try_for_each(|path| data.add_file(path, temp_directory, listener))?;
        if data.sample_count() == 0 {
            return Err(Error::no_positions());
        }
        listener(ProgressEvent::Result(format!(
            "{} positions to learn from, {} held out",
            data.sample_count(),
            data.validation_samples.len()
        )));
        Ok(data)
    }

    /// Runs the training, resuming from the checkpoint next to the output if there is one.
    pub fn run(&self, listener: Listener) -> Result<(), Error> {
        let output = &self.output;
        storage::ensure_output_is_not_input(output, self.games.iter().chain(&self.revisited))
            .map_err(wrap_file_error("write", output))?;
        nnue::FORMAT
            .ensure_replaceable(output)
            .map_err(wrap_file_error("write", output))?;
        let mut header = self.build_header()?;
        let data = self.index_games(&mut header, listener)?;
        let checkpoint = output.with_added_extension("checkpoint");
        let mut trainer = Trainer::new(
            header,
            self.parent.as_deref(),
            data,
            self.schedule,
            self.threads,
            &checkpoint,
        )?;
        let validation_samples = format_loss(trainer.compute_validation_loss());
        listener(ProgressEvent::Result(format!(
            "after {} epochs: held-out loss {validation_samples}",
            trainer.epochs_done()
        )));

        listener(ProgressEvent::Stage(trainer.steps_left().into()));
        while trainer.epochs_done() < self.schedule.epochs {
            let started = Instant::now();
            let (samples, loss) = trainer.run_epoch(listener)?;
            let speed = samples as f64 / 1e6 / started.elapsed().as_secs_f64();
            listener(ProgressEvent::Result(format!(
                "epoch {}: loss {loss:.6}, held-out loss {}, {speed:.2}M positions a second",
                trainer.epochs_done(),
                format_loss(trainer.compute_validation_loss())
            )));
        }
        trainer
            .network()
            .save(output)
            .map_err(wrap_file_error("write", output))?;
        std::fs::remove_file(&checkpoint).map_err(wrap_file_error("remove", &checkpoint))?;
        listener(ProgressEvent::Result(format!(
            "wrote {}: width {}, {} positions learnt in all",
            output.display(),
            header.architecture.width,
            header.position_count
        )));
        Ok(())
    }
}
