//! Standard output, written by its own thread so that input is still handled when the client stops reading.

use std::{
    io::{self, Write},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

/// Writing fails once this many bytes are unread.
const MAX_BACKLOG: usize = 64 << 20;
/// Output is written in chunks of this size, so that a slow reader can be distinguished from a stalled one.
const CHUNK_SIZE: usize = 4096;

pub struct Output {
    texts: Sender<String>,
    backlog: Arc<AtomicUsize>,
    /// Signalled after each written chunk.
    progress: Receiver<()>,
    /// The error that ended the writer thread.
    pub failure: Receiver<io::Error>,
}

fn create_stalled_error() -> io::Error {
    io::Error::other("the client has stopped reading")
}

impl Output {
    pub fn start() -> io::Result<Self> {
        let (texts, text_receiver) = unbounded::<String>();
        let (wake, progress) = bounded(1);
        let (fail, failure) = bounded(1);
        let backlog = Arc::new(AtomicUsize::new(0));
        let unwritten = backlog.clone();
        let write = move |chunk: &[u8]| {
            let mut out = io::stdout().lock();
            out.write_all(chunk).and_then(|()| out.flush())?;
            unwritten.fetch_sub(chunk.len(), Relaxed);
            wake.try_send(()).ok();
            Ok(())
        };
        thread::Builder::new()
            .name("writer".into())
            .spawn(move || {
                if let Err(error) = text_receiver
                    .iter()
                    .try_for_each(|text| text.as_bytes().chunks(CHUNK_SIZE).try_for_each(&write))
                {
                    fail.send(error).ok();
                }
            })?;
        Ok(Self {
            texts,
            backlog,
            progress,
            failure,
        })
    }

    pub fn write(&self, text: String) -> io::Result<()> {
        if self.backlog.fetch_add(text.len(), Relaxed) > MAX_BACKLOG {
            return Err(create_stalled_error());
        }
        if !text.is_empty() {
            // If the writer thread has ended, `failure` has its error.
            self.texts.send(text).ok();
        }
        Ok(())
    }

    /// Blocks until all output is written. Fails if no chunk is written for `timeout`.
    pub fn drain(&self, timeout: Duration) -> io::Result<()> {
        while self.backlog.load(Relaxed) > 0 {
            match self.progress.recv_timeout(timeout) {
                Ok(()) => {}
                Err(RecvTimeoutError::Timeout) => return Err(create_stalled_error()),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self
                        .failure
                        .recv()
                        .unwrap_or_else(|_| create_stalled_error()));
                }
            }
        }
        Ok(())
    }
}
