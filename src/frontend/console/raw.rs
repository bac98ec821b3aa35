//! UCI and CECP lines typed into the console. They run in the real front ends, on the console's game.

use std::time::Instant;

use diglot_protocols::{cecp, uci};

use crate::{
    chess::Game,
    engine::{Event, RequestId},
    frontend::{Frontend, Input, Session, cecp::Cecp, uci::Uci},
    play::{GameCommand, GameController},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Uci,
    Cecp,
}

impl Protocol {
    /// The protocol that has a command named by the first word of `line`.
    pub fn detect(line: &str) -> Option<Self> {
        let first = line.split_whitespace().next()?;
        let is_uci = !matches!(uci::Command::parse(first), uci::Command::Unknown(_));
        let is_cecp = !matches!(
            cecp::Command::parse(line),
            cecp::Command::Unknown(_) | cecp::Command::Move(_)
        );
        if is_uci {
            Some(Self::Uci)
        } else {
            is_cecp.then_some(Self::Cecp)
        }
    }
}

pub struct Protocols {
    uci: Uci,
    cecp: Cecp,
}

fn follow_game(controller: &mut GameController, session: &Session, game: &Game, now: Instant) {
    if controller.game() != game {
        // `Follow` cannot fail, and emits no event.
        controller
            .execute(GameCommand::Follow(game), &session.options, now)
            .ok();
    }
}

impl Protocols {
    pub fn new(game: &Game) -> Self {
        Self {
            uci: Uci::new(game.clone()),
            cecp: Cecp::new(game.clone()),
        }
    }

    /// Whether CECP is in edit mode.
    pub fn is_editing(&self) -> bool {
        self.cecp.is_editing()
    }

    /// Executes `line`, and prints the engine commands that it produced.
    pub fn execute(
        &mut self,
        session: &mut Session,
        protocol: Protocol,
        line: &str,
        controller: &mut GameController,
        now: Instant,
    ) {
        let commands = session.commands.len();
        let lines = session.lines.len();
        let input = Input::Line(line.to_owned());
        if protocol == Protocol::Uci {
            self.uci.game.clone_from(controller.game());
            self.uci.handle_input(session, input, now);
            follow_game(controller, session, &self.uci.game, now);
        } else {
            self.cecp.sync_game(session, controller.game(), now);
            self.cecp.handle_input(session, input, now);
            follow_game(controller, session, self.cecp.game(), now);
        }
        let mut shown: Vec<_> = session.commands[commands..]
            .iter()
            .map(|command| format!("queued: {command}"))
            .collect();
        shown.extend(
            shown
                .is_empty()
                .then(|| "queued: nothing; the front end deals with it".to_owned()),
        );
        session.lines.splice(lines..lines, shown);
    }

    pub fn handle_event(
        &mut self,
        session: &mut Session,
        event: &Event,
        controller: &mut GameController,
        now: Instant,
    ) {
        self.uci.handle_event(session, event, now);
        let before = self.cecp.game().position().clone();
        self.cecp.handle_event(session, event, now);
        if *self.cecp.game().position() != before {
            follow_game(controller, session, self.cecp.game(), now);
        }
    }

    /// Whether either protocol runs a search that only further input can end.
    pub fn needs_input(&self) -> bool {
        self.uci.unbounded_search().is_some() || self.cecp.has_unbounded_search()
    }

    pub fn is_awaiting(&self, request_id: RequestId) -> bool {
        self.cecp.is_awaiting(request_id) || self.uci.is_awaiting(request_id)
    }

    pub fn interrupt(&mut self, session: &mut Session, now: Instant) {
        self.uci.handle_input(session, Input::Interrupt, now);
        self.cecp.handle_input(session, Input::Interrupt, now);
    }
}
