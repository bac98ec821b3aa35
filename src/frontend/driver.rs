//! Connects a front end to the engine and to standard I/O. It is the only writer of standard output.

use std::{
    io::{self, Read},
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender, bounded, never, select_biased};

use super::{Frontend, Input, Session, input, output::Output, transcript};
use crate::{
    engine::{Command, Engine, Event, Request},
    records::sanitize_text,
};

/// How long `quit` waits for pending responses.
const QUIT_GRACE: Duration = Duration::from_millis(400);
/// How long the final output waits for a client that is not reading: after `quit`, and after EOF.
const QUIT_TIMEOUT: Duration = Duration::from_secs(1);
const EOF_TIMEOUT: Duration = Duration::from_secs(3);
/// The capacity of the input channel, which bounds memory use under a flood of input.
const READ_AHEAD: usize = 16;

/// Each input with its arrival time.
pub type Inputs = Receiver<(Input, Instant)>;

/// Reads standard input on its own thread.
pub fn read_standard_input() -> io::Result<Inputs> {
    let (sender, inputs) = bounded(READ_AHEAD);
    thread::Builder::new()
        .name("reader".into())
        .spawn(move || {
            // If `run.sh` had to build the engine, it has consumed the client's first line, and passes it in this
            // variable.
            let first_line = std::env::var_os("DIGLOT_FIRST_LINE")
                .map(|line| [line.as_encoded_bytes(), b"\n"].concat());
            let mut source =
                io::Cursor::new(first_line.unwrap_or_default()).chain(io::stdin().lock());
            loop {
                let input = input::read(&mut source);
                let is_last = matches!(input, Input::End);
                if sender.send((input, Instant::now())).is_err() || is_last {
                    break;
                }
            }
        })?;
    Ok(inputs)
}

pub struct Driver<F> {
    pub(super) frontend: F,
    pub(super) session: Session,
    queue: Sender<Command>,
    events: Receiver<Event>,

    output: Output,
    /// Whether each step blocks until its output is written, so that a prompt cannot precede it.
    pub(super) waits_for_output: bool,
    /// Whether a file write or a benchmark was requested, which `quit` must not interrupt.
    must_finish: bool,
}

impl<F: Frontend> Driver<F> {
    /// Starts the engine and waits for the session's initial commands. Fails if the engine rejects one.
    pub fn start(frontend: F, session: Session) -> io::Result<Self> {
        let (queue, events) = Engine::spawn(session.options.table_mebibytes)?;
        let mut driver = Self {
            frontend,
            session,
            queue,
            events,

            output: Output::start()?,
            waits_for_output: false,
            must_finish: false,
        };
        driver.session.send_request(Request::Barrier);
        driver.send_commands()?;
        while !driver.session.is_idle() {
            match driver.events.recv().map_err(io::Error::other)? {
                Event::Failure(reason) => {
                    return Err(io::Error::other(reason));
                }
                event => driver.session.record_event(&event),
            }
        }
        Ok(driver)
    }

    /// Runs until `quit`, or until EOF with no pending request. `after_step` is called after each flush of the output.
    pub fn run(
        mut self,
        mut inputs: Inputs,
        mut after_step: impl FnMut(&mut F, &mut Session),
    ) -> io::Result<()> {
        let mut has_input = true;
        while !self.session.should_quit && (has_input || !self.session.is_idle()) {
            self.flush()?;
            after_step(&mut self.frontend, &mut self.session);
            select_biased! {
                recv(self.output.failure) -> error => return Err(error.unwrap_or_else(io::Error::other)),
                recv(self.events) -> event => self.dispatch_event(&event.map_err(io::Error::other)?),
                recv(inputs) -> input => {
                    let (input, at) = input.unwrap_or((Input::End, Instant::now()));
                    match &input {
                        Input::Line(line) | Input::Overlong(line) => transcript::record_line(&mut self.session, '<', line),
                        Input::End => (has_input, inputs) = (false, never()),
                        Input::Interrupt => {}
                    }
                    self.frontend.handle_input(&mut self.session, input, at);
                }
            }
        }
        self.finish()
    }

    fn finish(mut self) -> io::Result<()> {
        self.session.send_request(Request::Barrier);
        self.flush()?;
        let deadline =
            (self.session.should_quit && !self.must_finish).then(|| Instant::now() + QUIT_GRACE);
        while !self.session.is_idle() {
            let event = deadline.map_or_else(
                || self.events.recv().ok(),
                |deadline| self.events.recv_deadline(deadline).ok(),
            );
            let Some(event) =
                event.filter(|_| deadline.is_none_or(|deadline| Instant::now() < deadline))
            else {
                break;
            };
            self.dispatch_event(&event);
            self.flush()?;
        }
        // After `quit`, unread output is not an error.
        if self.session.should_quit {
            self.output.drain(QUIT_TIMEOUT).or(Ok(()))
        } else {
            self.output.drain(EOF_TIMEOUT)
        }
    }

    fn dispatch_event(&mut self, event: &Event) {
        self.session.record_event(event);
        self.frontend
            .handle_event(&mut self.session, event, Instant::now());
    }

    fn send_commands(&mut self) -> io::Result<()> {
        for command in self.session.commands.drain(..) {
            self.must_finish |= matches!(
                command,
                Command::SaveAnalysis { .. } | Command::Request(_, Request::Bench(..), _)
            );
            self.queue
                .send(command)
                .map_err(|_| io::Error::other("the engine's thread has ended"))?;
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send_commands()?;
        let mut text = String::new();
        for line in std::mem::take(&mut self.session.lines) {
            let line = sanitize_text(&line);
            transcript::record_line(&mut self.session, '>', &line);
            text.extend([&line, "\n"]);
        }
        // A single write, so that a client receives a move and the following claim together.
        self.output.write(text)?;
        if self.waits_for_output {
            self.output.drain(Duration::MAX)
        } else {
            Ok(())
        }
    }
}
