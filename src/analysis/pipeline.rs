//! An ordered parallel map over a stream. Rayon's `par_bridge` neither preserves the order nor bounds the buffered
//! items.

use std::{io, thread};

use crossbeam_channel::{Sender, bounded};

use crate::search::{STACK_SIZE, Searcher};

/// The maximum items in flight per thread. It bounds memory use, and how far the workers can run ahead of a slow item.
const ITEMS_PER_THREAD: usize = 8;

/// Runs `work` on each item on one of `threads` searchers, and passes the results to `consume` in input order.
pub fn map_in_order<Item: Send, Output: Send, Error: From<io::Error>>(
    items: impl Iterator<Item = Item> + Send,
    threads: usize,
    table_mebibytes: usize,
    work: impl Fn(Item, &mut Searcher) -> Output + Sync,
    consume: impl FnMut(Output) -> Result<(), Error>,
) -> Result<(), Error> {
    thread::scope(|scope| {
        let (jobs, job_receiver) = bounded::<(Item, Sender<Output>)>(0);
        for _ in 0..threads {
            let job_receiver = job_receiver.clone();
            let work = &work;
            let mut searcher = Searcher::new(table_mebibytes)?;
            let run_worker = move || {
                job_receiver
                    .into_iter()
                    .try_for_each(|(item, result)| result.send(work(item, &mut searcher)).ok())
            };
            thread::Builder::new()
                .stack_size(STACK_SIZE)
                .spawn_scoped(scope, run_worker)?;
        }
        drop(job_receiver);
        let (order, results) = bounded(ITEMS_PER_THREAD * threads);
        let dispatch = move || {
            items.into_iter().try_for_each(|item| {
                let (result, result_receiver) = bounded(1);
                order
                    .send(result_receiver)
                    .ok()
                    .and_then(|()| jobs.send((item, result)).ok())
            })
        };
        thread::Builder::new().spawn_scoped(scope, dispatch)?;
        results
            .into_iter()
            .map_while(|result_receiver| result_receiver.recv().ok())
            .try_for_each(consume)
    })
}
