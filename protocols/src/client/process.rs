//! An engine's process, with one thread per pipe so that neither can block the caller.

use std::{
    fmt::Display,
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, ChildStdout, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
    thread,
    time::{Duration, Instant},
};

use super::Error;

/// The maximum line length, in bytes.
const MAX_LINE_BYTES: usize = 1 << 16;
/// The capacity of the line channel, which bounds memory use under a flood of output.
const READ_AHEAD: usize = 256;
/// How long an engine may take to exit after `quit`.
const QUIT_GRACE: Duration = Duration::from_millis(500);
/// Durations are capped here to avoid overflow.
const MAX_DURATION: Duration = Duration::from_secs(1 << 30);

pub fn compute_deadline_after(time: Duration) -> Instant {
    Instant::now() + time.min(MAX_DURATION)
}

#[derive(Debug)]
pub struct Process {
    /// `None` after the process has been killed.
    child: Option<Child>,
    input: Sender<String>,
    output: Receiver<Result<String, Error>>,
    pub timeout: Duration,
}

fn read_lines(stdout: ChildStdout, lines: &SyncSender<Result<String, Error>>) -> Option<()> {
    let mut reader = BufReader::new(stdout);
    loop {
        let mut bytes = Vec::new();
        (&mut reader)
            .take(MAX_LINE_BYTES as u64)
            .read_until(b'\n', &mut bytes)
            .ok()
            .filter(|&length| length > 0)?;
        let line = String::from_utf8_lossy(&bytes).trim_end().to_owned();
        lines
            .send(if bytes.len() < MAX_LINE_BYTES {
                Ok(line)
            } else {
                Err(Error::Nonsense(format!("{line:.80}")))
            })
            .ok()?;
    }
}

impl Process {
    pub fn start(command: &mut Command, timeout: Duration) -> io::Result<Self> {
        // A new process group lets us also kill whatever a wrapper script starts.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, commands) = mpsc::channel::<String>();
        let (lines, output) = mpsc::sync_channel(READ_AHEAD);
        let process = Self {
            child: Some(child),
            input,
            output,
            timeout,
        };
        let (mut stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        thread::Builder::new().spawn(move || {
            commands
                .iter()
                .try_for_each(|line| stdin.write_all(line.as_bytes()))
        })?;
        thread::Builder::new().spawn(move || read_lines(stdout, &lines))?;
        Ok(process)
    }

    /// Queues `command`. A dead engine is detected at the next receive.
    pub fn send(&self, command: impl Display) {
        self.input.send(format!("{command}\n")).ok();
    }

    /// The next line, or `None` at the deadline.
    pub fn receive(&self, deadline: Instant) -> Result<Option<String>, Error> {
        let Some(remaining) = deadline.checked_duration_since(Instant::now()) else {
            return Ok(None);
        };
        match self.output.recv_timeout(remaining) {
            Ok(line) => line.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(Error::Died),
        }
    }

    /// The deadline of a response that is requested now.
    pub fn compute_deadline(&self) -> Instant {
        compute_deadline_after(self.timeout)
    }

    /// Passes each line to `is_last` until it returns true, which must happen within the timeout.
    pub fn read_until(
        &self,
        mut is_last: impl FnMut(&str) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let deadline = self.compute_deadline();
        while !is_last(&self.receive(deadline)?.ok_or(Error::Stalled)?)? {}
        Ok(())
    }

    /// Runs `exchange`, and kills the process if it fails in a way that leaves the engine's state unknown.
    pub fn run_guarded<T>(
        &mut self,
        exchange: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if !self.is_running() {
            return Err(Error::Died);
        }
        exchange(self).inspect_err(|error| {
            if !matches!(error, Error::Unsupported(_)) {
                self.kill();
            }
        })
    }

    pub fn is_running(&self) -> bool {
        self.child.is_some()
    }

    /// Sends `quit`, and kills whatever remains after the grace period.
    pub fn quit(&mut self) {
        if self.is_running() {
            self.send("quit");
            let deadline = compute_deadline_after(QUIT_GRACE);
            while let Ok(Some(_)) = self.receive(deadline) {}
        }
        self.kill();
    }

    fn kill(&mut self) {
        let Some(mut child) = self.child.take() else {
            return;
        };
        // The child has not been reaped yet, so its pid cannot have been reused.
        #[cfg(unix)]
        nix::sys::signal::killpg(
            nix::unistd::Pid::from_raw(child.id() as i32),
            nix::sys::signal::SIGKILL,
        )
        .ok();
        child.kill().ok();
        child.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.quit();
    }
}
