//! The client's side of UCI.

use std::time::Duration;

use super::{
    Answer, Error, Identity, Limit, Position, ProtocolClient, process::Process, watchdog::Watchdog,
};
use crate::uci::{BestMove, Command, Go, OptionKind, Reply};

/// The client's UCI state: the rules last sent to the engine.
#[derive(Debug, Default)]
pub struct Uci {
    variant: Option<String>,
    chess960: bool,
}

fn wait_until_ready(process: &Process) -> Result<(), Error> {
    process.send(Command::IsReady);
    process.read_until(|line| Ok(Reply::parse(line) == Reply::ReadyOk))
}

fn to_go_command(limit: Option<Limit>) -> Go {
    let milliseconds =
        |time: Duration| Some(i64::try_from(time.as_millis()).unwrap_or(i64::MAX).max(1));
    match limit {
        None => Go {
            infinite: true,
            ..Go::default()
        },
        Some(Limit::Depth(depth)) => Go {
            depth: Some(depth),
            ..Go::default()
        },
        Some(Limit::Nodes(nodes)) => Go {
            nodes: Some(nodes),
            ..Go::default()
        },
        Some(Limit::Time(time)) => Go {
            move_time: milliseconds(time).map(i64::unsigned_abs),
            ..Go::default()
        },
        Some(Limit::Clock {
            white,
            black,
            increment,
        }) => {
            let increment = milliseconds(increment).filter(|_| !increment.is_zero());
            Go {
                white_time: milliseconds(white),
                black_time: milliseconds(black),
                white_increment: increment,
                black_increment: increment,
                ..Go::default()
            }
        }
    }
}

impl Uci {
    fn set_rules(
        &mut self,
        process: &mut Process,
        identity: &Identity,
        position: &Position,
    ) -> Result<(), Error> {
        let changes = [
            (self.variant != position.variant).then(|| {
                (
                    "UCI_Variant",
                    position.variant.as_deref().unwrap_or("chess"),
                )
            }),
            (self.chess960 != position.chess960).then_some((
                "UCI_Chess960",
                if position.chess960 { "true" } else { "false" },
            )),
        ];
        let checked = changes
            .into_iter()
            .flatten()
            .map(|(name, value)| Ok((identity.find_option(name, Some(value))?, value)));
        for ((name, kind), value) in checked.collect::<Result<Vec<_>, Error>>()? {
            self.set_option(process, name, kind, Some(value))?;
        }
        *self = Self {
            variant: position.variant.clone(),
            chess960: position.chess960,
        };
        Ok(())
    }
}

impl ProtocolClient for Uci {
    fn perform_handshake(&mut self, process: &mut Process) -> Result<Identity, Error> {
        let mut identity = Identity::default();
        process.send(Command::Uci);
        process.read_until(|line| {
            match Reply::parse(line) {
                Reply::Name(name) => identity.name = name,
                Reply::Option { name, kind } => identity.add_option(name, kind)?,
                reply => return Ok(reply == Reply::UciOk),
            }
            Ok(false)
        })?;
        wait_until_ready(process).map(|()| identity)
    }

    fn set_option(
        &mut self,
        process: &mut Process,
        name: &str,
        _: &OptionKind,
        value: Option<&str>,
    ) -> Result<(), Error> {
        process.send(Command::SetOption {
            name: name.to_owned(),
            value: value.map(str::to_owned),
        });
        wait_until_ready(process)
    }

    fn new_game(&mut self, process: &mut Process) -> Result<(), Error> {
        process.send(Command::NewGame);
        wait_until_ready(process)
    }

    fn search(
        &mut self,
        process: &mut Process,
        identity: &Identity,
        position: &Position,
        mut watchdog: Watchdog,
    ) -> Result<Answer, Error> {
        self.set_rules(process, identity, position)?;
        process.send(Command::Position {
            fen: position.fen.clone(),
            moves: position.moves.clone(),
        });
        // This also discards any stray lines since the last response.
        wait_until_ready(process)?;
        process.send(Command::Go(to_go_command(watchdog.limit)));
        watchdog.start();
        loop {
            let line = watchdog.next_line(process, Command::Stop)?;
            match Reply::parse(&line) {
                Reply::Info(info) => watchdog.report(*info),
                Reply::BestMove(BestMove::None | BestMove::Null) => return Ok(watchdog.answer),
                Reply::BestMove(BestMove::Move { best, ponder }) if best.is_well_formed() => {
                    return Ok(Answer {
                        best: Some(best),
                        ponder,
                        ..watchdog.answer
                    });
                }
                Reply::BestMove(_) => return Err(Error::Nonsense(line)),
                _ => {}
            }
        }
    }
}
