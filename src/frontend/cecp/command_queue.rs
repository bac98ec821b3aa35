//! The queue of commands that wait for the engine's move, which preserves their order.

use std::{collections::VecDeque, time::Instant};

use diglot_protocols::cecp::{Command, EditStep};

/// Whether `command` invalidates the search for the engine's move.
fn cancels_thinking(command: &Command) -> bool {
    use Command::*;
    matches!(
        command,
        New | Force
            | Result(_)
            | Variant(_)
            | SetBoard(_)
            | Edit
            | Undo
            | Remove
            | Analyze
            | PlayOther
            | White
            | Black
            | Pause
    )
}

/// Whether `command` can be executed during the search for the engine's move.
fn can_run_while_thinking(command: &Command) -> bool {
    use Command::*;
    matches!(
        command,
        MoveNow
            | Post
            | NoPost
            | Hard
            | Easy
            | Draw
            | Time(_)
            | OpponentTime(_)
            | Resume
            | Unknown(_)
            | Malformed(_)
    )
}

#[derive(Default)]
pub struct CommandQueue {
    commands: VecDeque<(Command, Instant)>,
    cancel_count: usize,
    move_now_count: usize,
    /// Whether incoming lines are between `edit` and `.`.
    pub is_in_edit_mode: bool,
}

impl CommandQueue {
    pub fn parse(&mut self, line: &str) -> Command {
        let command = if self.is_in_edit_mode {
            Command::parse_in_edit_mode(line)
        } else {
            Command::parse(line)
        };
        match command {
            Command::Edit => self.is_in_edit_mode = true,
            Command::EditStep(EditStep::Finish) | Command::New => self.is_in_edit_mode = false,
            _ => {}
        }
        command
    }

    pub fn push(&mut self, command: Command, at: Instant) {
        self.cancel_count += usize::from(cancels_thinking(&command));
        self.move_now_count += usize::from(command == Command::MoveNow);
        self.commands.push_back((command, at));
    }

    /// Pops the next command, unless it must wait for the engine's move.
    pub fn pop(&mut self, is_thinking: bool) -> Option<(Command, Instant)> {
        let (command, at) = self
            .commands
            .pop_front_if(|(command, _)| !is_thinking || can_run_while_thinking(command))?;
        self.cancel_count -= usize::from(cancels_thinking(&command));
        self.move_now_count -= usize::from(command == Command::MoveNow);
        Some((command, at))
    }

    pub fn has_cancel(&self) -> bool {
        self.cancel_count > 0
    }

    pub fn has_move_now(&self) -> bool {
        self.move_now_count > 0
    }
}
