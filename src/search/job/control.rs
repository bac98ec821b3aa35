//! The handle through which other threads control one search.

use std::{
    sync::{
        Arc, Condvar, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

#[derive(Debug, Default)]
struct State {
    /// When the search was requested, or when it began if it was queued behind another.
    started: OnceLock<Instant>,
    is_ponder: bool,
    /// The time and the node count of the ponder hit.
    ponder_hit: OnceLock<(Instant, u64)>,
    stopped: AtomicBool,
    /// Stopping the parent also stops this search.
    parent: Option<Control>,
    /// Timeout from `started`. Set for an unbounded `go mate` when stdin reaches EOF.
    timeout: OnceLock<Duration>,
    nodes: AtomicU64,
    wait_lock: Mutex<()>,
    changed: Condvar,
}

/// Each search has its own handle, so a signal cannot be lost or reach another search.
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<State>);

impl Control {
    /// If `started` is `None`, time is measured from the start of the search.
    pub fn new(started: Option<Instant>, is_ponder: bool) -> Self {
        Self(Arc::new(State {
            started: started.map(OnceLock::from).unwrap_or_default(),
            is_ponder,
            ..State::default()
        }))
    }

    /// A handle for one of several searches that `self` stops together. The search must not wait for a stop, because
    /// the parent does not wake it.
    pub fn create_child(&self) -> Self {
        Self(Arc::new(State {
            parent: Some(self.clone()),
            ..State::default()
        }))
    }

    pub fn stop(&self) {
        self.0.stopped.store(true, Relaxed);
        self.notify_waiters();
    }

    /// Stops the search `timeout` after its start.
    pub fn stop_after(&self, timeout: Duration) {
        self.0.timeout.get_or_init(|| timeout);
    }

    pub(in crate::search) fn is_timed_out(&self) -> bool {
        self.0
            .timeout
            .get()
            .is_some_and(|&timeout| self.started().elapsed() >= timeout)
    }

    /// Converts a ponder search into a normal search.
    pub fn ponder_hit(&self, at: Instant) {
        self.0.ponder_hit.get_or_init(|| (at, self.nodes()));
        self.notify_waiters();
    }

    pub fn is_stopped(&self) -> bool {
        self.0.stopped.load(Relaxed) || self.0.parent.as_ref().is_some_and(Self::is_stopped)
    }

    pub fn is_pondering(&self) -> bool {
        self.0.is_ponder && self.0.ponder_hit.get().is_none()
    }

    /// The node count of all threads so far.
    pub fn nodes(&self) -> u64 {
        self.0.nodes.load(Relaxed)
    }

    /// The nodes that were searched on the opponent's clock.
    pub fn ponder_nodes(&self) -> u64 {
        if self.0.is_ponder {
            self.0
                .ponder_hit
                .get()
                .map_or(self.nodes(), |&(_, nodes)| nodes)
        } else {
            0
        }
    }

    /// Returns the new total.
    pub(in crate::search) fn add_nodes(&self, nodes: u64) -> u64 {
        self.0.nodes.fetch_add(nodes, Relaxed) + nodes
    }

    pub(in crate::search) fn started(&self) -> Instant {
        *self.0.started.get_or_init(Instant::now)
    }

    /// When our clock started; `None` while pondering.
    pub(in crate::search) fn clock_started(&self) -> Option<Instant> {
        if self.0.is_ponder {
            self.0.ponder_hit.get().map(|&(time, _)| time)
        } else {
            Some(self.started())
        }
    }

    fn notify_waiters(&self) {
        // Taking the lock prevents a lost wakeup between a waiter's check and its wait.
        drop(self.0.wait_lock.lock());
        self.0.changed.notify_all();
    }

    /// Blocks until our clock has run for `time`, or the search is stopped.
    pub fn wait_until_elapsed(&self, time: Duration) {
        let remaining = time.saturating_sub(
            self.clock_started()
                .map_or(time, |started| started.elapsed()),
        );
        let guard = self
            .0
            .wait_lock
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        drop(
            self.0
                .changed
                .wait_timeout_while(guard, remaining, |()| !self.is_stopped()),
        );
    }

    /// Blocks until the result may be reported: a ponder search waits for its hit, and an infinite search for its stop.
    pub fn wait_for_stop_or_ponder_hit(&self, infinite: bool) {
        let guard = self
            .0
            .wait_lock
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        drop(self.0.changed.wait_while(guard, |()| {
            !self.is_stopped() && (infinite || self.is_pondering())
        }));
    }
}
