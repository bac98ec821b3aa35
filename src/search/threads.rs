//! Lazy SMP: all threads search the same root and share results through the TT.

use std::{
    io,
    sync::{Arc, atomic::Ordering::Relaxed},
    thread,
};

use crossbeam_channel::{Receiver, Sender, unbounded};

use super::{
    Bound, Control, Limits, Progress, PvLine, Report, Settings, TranspositionTable,
    job::Job,
    worker::{Observer, ThreadData, Worker},
};
use crate::{
    chess::{Game, Movement, StandardMovement, VariantMovement},
    simd::{Simd, with_simd},
};

/// The stack size of a search thread, with a safety margin.
pub const STACK_SIZE: usize = 16 << 20;

enum HelperCommand {
    Search(Arc<Job>, Sender<Vec<PvLine>>),
    ClearHistory,
}

/// Evaluates `$code` with `$worker` bound to a [`Worker`] for the CPU's instruction set and the job's movement.
macro_rules! with_worker {
    ($job:expr, $thread_data:expr, $worker:ident => $code:expr) => {
        with_simd!(simd => if  !$job.root.variant().has_standard_movement() {
            let $worker = &mut Worker::<_, VariantMovement>::new(simd, $job, $thread_data);
            $code
        } else {
            let $worker = &mut Worker::<_, StandardMovement>::new(simd, $job, $thread_data);
            $code
        })
    };
}

/// The loop of a helper thread. It ends when the sender is dropped.
fn run_helper_loop(commands: &Receiver<HelperCommand>, mut thread_data: ThreadData) {
    for command in commands {
        match command {
            HelperCommand::ClearHistory => thread_data.clear_history(),
            HelperCommand::Search(job, results) => {
                let lines = with_worker!(&job, &mut thread_data, worker => worker.run_iterative_deepening(false, None));
                drop(job);
                results.send(lines).ok();
            }
        }
    }
}

/// Helper threads, which end when it is dropped.
#[derive(Default)]
pub struct HelperPool(Vec<Sender<HelperCommand>>);

impl HelperPool {
    pub fn spawn(helper_count: usize) -> io::Result<Self> {
        let spawn = |_| {
            let ((sender, commands), thread_data) = (unbounded(), ThreadData::new()?);
            thread::Builder::new()
                .name("helper".into())
                .stack_size(STACK_SIZE)
                .spawn(move || run_helper_loop(&commands, thread_data))?;
            Ok(sender)
        };
        (0..helper_count)
            .map(spawn)
            .collect::<io::Result<_>>()
            .map(Self)
    }
}

/// The TT and the helper threads. The calling thread is the main search thread, and needs a stack of [`STACK_SIZE`].
pub struct Searcher {
    tt: Arc<TranspositionTable>,
    thread_data: ThreadData,
    helpers: HelperPool,
    /// Whether [`Searcher::clear`] has work to do. Clearing a large TT is slow.
    has_searched: bool,
}

impl Searcher {
    pub fn new(table_mebibytes: usize) -> io::Result<Self> {
        Ok(Self {
            tt: Arc::new(TranspositionTable::new(table_mebibytes)?),
            thread_data: ThreadData::new()?,
            helpers: HelperPool::default(),
            has_searched: false,
        })
    }

    pub fn tt(&self) -> &TranspositionTable {
        &self.tt
    }

    pub fn set_tt(&mut self, table: TranspositionTable) {
        self.tt = Arc::new(table);
        self.has_searched = true;
    }

    /// Sets the thread count. On failure the previous count is kept.
    pub fn set_threads(&mut self, threads: usize) -> io::Result<()> {
        self.set_helpers(HelperPool::spawn(threads.saturating_sub(1))?);
        Ok(())
    }

    pub fn set_helpers(&mut self, helpers: HelperPool) {
        self.helpers = helpers;
    }

    /// Clears the TT and the histories.
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.has_searched) {
            self.helpers
                .0
                .iter()
                .for_each(|helper| drop(helper.send(HelperCommand::ClearHistory)));
            self.tt.clear();
            self.thread_data.clear_history();
        }
    }

    /// Searches without progress reports.
    pub fn search(&mut self, game: &Game, limits: &Limits, settings: &Settings) -> Report {
        self.run(
            Job::new(game, limits, settings, self.tt.clone(), Control::default()),
            None,
        )
    }

    /// Searches under `control`. The last iteration is returned, and not passed to `observer`.
    pub fn search_with_observer(
        &mut self,
        game: &Game,
        limits: &Limits,
        settings: &Settings,
        control: &Control,
        observer: &mut dyn FnMut(Progress),
    ) -> Report {
        self.run(
            Job::new(game, limits, settings, self.tt.clone(), control.clone()),
            Some(observer),
        )
    }

    fn run(&mut self, job: Job, observer: Observer) -> Report {
        self.has_searched = true;
        self.tt.new_search();
        let (job, (sender, results)) = (Arc::new(job), unbounded());
        // A limited skill uses one thread, so that its strength does not depend on the hardware.
        for helper in self
            .helpers
            .0
            .iter()
            .filter(|_| job.settings.skill.is_none())
        {
            helper
                .send(HelperCommand::Search(job.clone(), sender.clone()))
                .ok();
        }
        drop(sender);
        with_worker!(&job, &mut self.thread_data, worker => run_main_thread(worker, &job, observer, &results))
    }
}

/// Searches as the main thread, then stops the helpers and selects the best thread's result.
fn run_main_thread(
    worker: &mut Worker<impl Simd, impl Movement>,
    job: &Job,
    observer: Observer,
    results: &Receiver<Vec<PvLine>>,
) -> Report {
    let own = worker.run_iterative_deepening(true, observer);
    job.finished.store(true, Relaxed);
    let only_own =
        job.settings.multi_pv > 1 || job.limits.depth.is_some() || job.limits.mate.is_some();
    let helpers = results
        .into_iter()
        .filter(|lines| !only_own && lines[0].bound == Bound::Exact && lines[0].depth > 0);
    let mut all: Vec<Vec<PvLine>> = [own].into_iter().chain(helpers).collect();
    let best_lines: Vec<PvLine> = all.iter().map(|lines| lines[0].clone()).collect();
    worker.create_report(all.swap_remove(select_best_thread(&best_lines)))
}

/// The minimum vote weight per ply of depth, so that depth decides between equal scores.
const VOTE_FLOOR: i32 = 20;
/// The maximum weight for a higher score, so that it cannot outvote a much deeper search.
const VOTE_CEILING: i32 = 40;

/// The index of the line to play. A proven win takes precedence. Otherwise each thread votes for its move, weighted by
/// its depth and by the score of that move's deepest search. Threads two or more plies behind the deepest do not vote.
pub(super) fn select_best_thread(lines: &[PvLine]) -> usize {
    let indexed = || lines.iter().enumerate().rev();
    if let Some((index, _)) = indexed()
        .filter(|(_, line)| line.score.is_win())
        .max_by_key(|(_, line)| line.score)
    {
        return index;
    }
    let deepest = lines
        .iter()
        .map(|line| line.depth)
        .max()
        .unwrap_or_default();
    let voters = || indexed().filter(|(_, line)| line.depth + 2 > deepest);
    let lowest = voters()
        .map(|(_, line)| line.score)
        .min()
        .unwrap_or_default();
    let compute_votes = |line: &PvLine| {
        let supporters = || {
            voters()
                .map(|(_, other)| other)
                .filter(|other| other.moves.first() == line.moves.first())
        };
        let score = supporters()
            .max_by_key(|supporter| supporter.depth)
            .map_or(lowest, |supporter| supporter.score);
        let weight = VOTE_FLOOR + (score - lowest).min(VOTE_CEILING);
        (
            weight * supporters().map(|supporter| supporter.depth.0).sum::<i32>(),
            line.depth,
            line.score,
        )
    };
    voters()
        .max_by_key(|(_, line)| compute_votes(line))
        .map_or(0, |(index, _)| index)
}
