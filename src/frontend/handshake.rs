//! Selects the protocol from the client's first commands.

use std::time::Instant;

use diglot_protocols::{cecp, uci};

use super::{Frontend, Input, Session, cecp::Cecp, uci::Uci};
use crate::{chess::Game, engine::Event};

enum Protocol {
    Uci(Box<Uci>),
    Cecp(Box<Cecp>),
}

/// Starts in UCI, which users often type without a handshake. Only `uci` is final, because Arena tries `xboard` first.
pub struct Handshake {
    protocol: Protocol,
    is_final: bool,
    initial_game: Game,
}

impl Handshake {
    pub fn new(first_game: Game) -> Self {
        Self {
            protocol: Protocol::Uci(Box::new(Uci::new(first_game.clone()))),
            is_final: false,
            initial_game: first_game,
        }
    }

    fn current(&mut self) -> &mut dyn Frontend {
        match &mut self.protocol {
            Protocol::Uci(uci) => uci.as_mut(),
            Protocol::Cecp(cecp) => cecp.as_mut(),
        }
    }

    fn detect_protocol(&mut self, line: &str) {
        let first_word = line.split_whitespace().next().unwrap_or_default();
        let is_uci_command = uci::Command::parse(first_word) == uci::Command::Uci;
        match &mut self.protocol {
            // Dropping the CECP front end stops its search.
            Protocol::Cecp(_) if is_uci_command => {
                self.protocol = Protocol::Uci(Box::new(Uci::new(self.initial_game.clone())));
            }
            Protocol::Uci(uci) => {
                use cecp::Command::{New, ProtocolVersion, XBoard};
                if matches!(
                    cecp::Command::parse(line),
                    XBoard | ProtocolVersion(_) | New
                ) {
                    uci.stop_all();
                    self.protocol = Protocol::Cecp(Box::new(Cecp::new(self.initial_game.clone())));
                }
            }
            Protocol::Cecp(_) => {}
        }
        self.is_final = is_uci_command;
    }
}

impl Frontend for Handshake {
    fn handle_input(&mut self, session: &mut Session, input: Input, now: Instant) {
        if let (Input::Line(line), false) = (&input, self.is_final) {
            self.detect_protocol(line);
        }
        self.current().handle_input(session, input, now);
    }

    fn handle_event(&mut self, session: &mut Session, event: &Event, now: Instant) {
        self.current().handle_event(session, event, now);
    }
}
