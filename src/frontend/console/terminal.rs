//! The console's I/O: line editing, history and Ctrl-C on a terminal, and plain lines from a pipe.

use std::{
    io::{self, IsTerminal},
    thread,
    time::Instant,
};

use crossbeam_channel::unbounded;
use rustyline::{DefaultEditor, error::ReadlineError};

use super::Console;
use crate::frontend::{Input, Session, driver::Driver, input};

fn read_edited(editor: &mut DefaultEditor, prompt: &str) -> Input {
    match editor.readline(prompt) {
        Ok(line) => {
            editor.add_history_entry(&line).ok();
            Input::Line(line)
        }
        Err(ReadlineError::Interrupted) => Input::Line(String::new()),
        Err(_) => Input::End,
    }
}

pub fn run(console: Console, session: Session) -> io::Result<()> {
    let mut driver = Driver::start(console, session)?;
    driver.waits_for_output = io::stdin().is_terminal();
    driver
        .frontend
        .start_session(&mut driver.session, Instant::now());

    let ((sender, inputs), (prompts, prompt_receiver)) = (unbounded(), unbounded::<String>());
    let is_terminal = io::stdin().is_terminal();
    let mut editor = is_terminal
        .then(DefaultEditor::new)
        .transpose()
        .map_err(io::Error::other)?;
    if is_terminal {
        let interrupts = sender.clone();
        ctrlc::set_handler(move || _ = interrupts.send((Input::Interrupt, Instant::now())))
            .map_err(io::Error::other)?;
    }
    thread::Builder::new()
        .name("reader".into())
        .spawn(move || {
            for prompt in prompt_receiver {
                let input = editor.as_mut().map_or_else(
                    || input::read(&mut io::stdin().lock()),
                    |editor| read_edited(editor, &prompt),
                );
                sender.send((input, Instant::now())).ok();
            }
        })?;

    // Request a line only when the engine is idle, or when only input can end its search.
    driver.run(inputs, |console, session| {
        if (session.is_idle() || console.needs_input())
            && !std::mem::replace(&mut console.has_prompted, true)
        {
            prompts.send(console.prompt()).ok();
        }
    })
}
