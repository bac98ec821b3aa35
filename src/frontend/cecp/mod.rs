//! The CECP front end. Unlike in UCI, the engine keeps the game, its colour and the clocks.

mod command_queue;
mod commands;
mod replies;
mod searches;

use std::time::Instant;

#[cfg(test)]
pub use replies::option_name;

use diglot_protocols::cecp::{Audience, Command, Reply};

use self::{command_queue::CommandQueue, searches::Search};
use super::{Frontend, Input, Session};
use crate::{
    chess::{Color, Game, Move, Position, Rules, Setup},
    engine::{Event, RequestId},
    play::{Arbiter, GameCommand, GameController, GameEvent, TimeControl},
};

/// What is known about the client and the opponent.
#[derive(Default)]
struct Client {
    /// Whether the client accepted the `debug` feature, which permits `#` lines. Among common clients only xboard does.
    is_xboard: bool,
    opponent_is_engine: bool,
    is_on_server: bool,
}

pub struct Cecp {
    controller: GameController,
    /// The position from the command line. xboard sends it back without the FEN fields that it does not support.
    initial_position: Position,
    rules: Rules,
    /// Whether the last position was rejected, so that the game differs from the client's.
    is_position_rejected: bool,
    /// In edit mode: the setup so far, and the colour of the pieces being placed.
    editing: Option<(Setup, Color)>,
    /// The total MiB from the `memory` command.
    memory: Option<u64>,
    is_analysing: bool,
    /// The root moves removed by `exclude`.
    excluded: Vec<Move>,
    /// The best known move for the side to move.
    hint: Option<Move>,
    may_ponder: bool,
    shows_thinking: bool,

    is_at_eof: bool,

    has_sent_maxim: bool,
    client: Client,
    command_queue: CommandQueue,
    search: Option<Search>,
    /// The request that blocks all further commands, with the number of the `ping` that caused it.
    blocking_request: Option<(RequestId, Option<i64>)>,
}

impl Cecp {
    pub fn new(game: Game) -> Self {
        Self {
            rules: game.position().rules(),
            initial_position: game.position().clone(),
            controller: GameController::new(
                Arbiter::Client,
                game,
                Some(Color::Black),
                TimeControl::default(),
            ),
            is_position_rejected: false,
            editing: None,
            memory: None,
            is_analysing: false,
            excluded: Vec::new(),
            hint: None,
            may_ponder: false,
            shows_thinking: false,

            is_at_eof: false,

            has_sent_maxim: false,
            client: Client::default(),
            command_queue: CommandQueue::default(),
            search: None,
            blocking_request: None,
        }
    }

    pub fn game(&self) -> &Game {
        self.controller.game()
    }

    /// Sends `command` to the controller. Under a client's arbitration only an `Undo` without moves can fail, and
    /// `undo_plies` rules that out.
    fn control_game(
        &mut self,
        session: &Session,
        command: GameCommand,
        now: Instant,
    ) -> Vec<GameEvent> {
        self.controller
            .execute(command, &session.options, now)
            .unwrap_or_default()
    }

    /// Takes over a game that the console has changed.
    pub fn sync_game(&mut self, session: &Session, game: &Game, now: Instant) {
        if self.game() != game {
            self.reset_position_state();
            self.control_game(session, GameCommand::SetGame(game.clone()), now);
            self.rules = game.position().rules();
            self.is_position_rejected = false;
        }
    }

    /// Whether the next line is an `edit` subcommand.
    pub fn is_editing(&self) -> bool {
        self.command_queue.is_in_edit_mode
    }

    pub fn is_awaiting(&self, request_id: RequestId) -> bool {
        self.blocking_request
            .is_some_and(|(awaited, _)| awaited == request_id)
    }

    /// Executes the queued commands that need not wait, and starts any search that is due.
    fn process_queue(&mut self, session: &mut Session) {
        while self.blocking_request.is_none() {
            if self.is_thinking() && self.command_queue.has_cancel() {
                self.cancel_search();
            }
            if !self.command_queue.has_cancel() {
                self.start_search(session);
            }
            let Some((command, at)) = self.command_queue.pop(self.is_thinking()) else {
                break;
            };
            self.execute(session, command, at);
        }
        if self.command_queue.has_move_now() {
            self.move_now();
        }
    }
}

impl Frontend for Cecp {
    fn handle_input(&mut self, session: &mut Session, input: Input, now: Instant) {
        match input {
            Input::Line(line) => match self.command_queue.parse(&line) {
                Command::Quit => {
                    self.command_queue.push(Command::Force, now);
                    (session.should_quit, self.is_at_eof) = (true, true);
                }
                command => self.command_queue.push(command, now),
            },
            Input::Overlong(start) => {
                let is_position = matches!(Command::parse(&start), Command::SetBoard(_));
                self.command_queue.push(
                    if is_position {
                        Command::SetBoard(start)
                    } else {
                        Command::Malformed(start)
                    },
                    now,
                );
            }
            Input::Interrupt => [Command::MoveNow, Command::Easy, Command::Exit]
                .into_iter()
                .for_each(|command| self.command_queue.push(command, now)),
            Input::End => self.is_at_eof = true,
        }
        if self.is_at_eof && !self.is_thinking() {
            self.cancel_search();
        }
        self.process_queue(session);
    }

    fn handle_event(&mut self, session: &mut Session, event: &Event, now: Instant) {
        let awaited = self
            .blocking_request
            .take_if(|(request_id, _)| event.completed_request() == Some(*request_id));
        match (event, awaited) {
            (Event::Progress(request_id, progress), _) => {
                self.show_progress(session, *request_id, progress)
            }
            (Event::Finished(request_id, report), _) => {
                self.handle_search_result(session, *request_id, report, now)
            }
            (Event::Done(_), Some((_, Some(number)))) => session.write_line(Reply::Pong(number)),
            (Event::BookMoves(_, moves), Some(_)) => {
                replies::create_book_lines(self.game().position(), moves)
                    .into_iter()
                    .for_each(|reply| session.write_line(reply));
            }
            (Event::Failure(reason), _) => {
                session.write_line(Reply::Tell(Audience::UserError, reason.clone()))
            }
            (Event::Notice(text), _) if self.client.is_xboard => {
                session.write_line(Reply::Comment(text.clone()))
            }
            _ => {}
        }
        self.process_queue(session);
    }
}
