//! A client that runs any UCI or CECP engine as a subprocess, behind one interface.
//!
//! It has no board: moves and FENs are passed through as text. No call blocks longer than the search time plus the
//! timeout, and a failed engine is killed together with its child processes.
//!
//! ```no_run
//! use std::{process::Command, time::Duration};
//!
//! use diglot_protocols::client::{Engine, Limit, Position, Protocol};
//!
//! let mut engine = Engine::start(Command::new("stockfish"), Protocol::Uci, Duration::from_secs(5))?;
//! engine.set_option("Hash", Some("64"))?;
//! let answer = engine.play(&Position::default(), &Limit::Depth(10))?;
//! println!("{} plays {:?}", engine.name(), answer.best);
//! # Ok::<(), diglot_protocols::client::Error>(())
//! ```

mod cecp;
mod process;
mod request;
mod uci;
mod watchdog;

use std::{error, fmt, io, ops::ControlFlow, process::Command, time::Duration};

pub use request::{Limit, Position};

use self::{process::Process, watchdog::Watchdog};
use crate::{
    Move,
    uci::{Info, OptionKind},
};

/// An engine protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// The Universal Chess Interface.
    Uci,
    /// XBoard/CECP, version 2.
    Cecp,
}

/// An engine failure. After any variant except [`Error::Unsupported`] and [`Error::Incomplete`], the
///  process has been killed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The program could not be started.
    Start(io::Error),
    /// The engine has exited, or closed its output.
    Died,
    /// The engine did not respond within the timeout.
    Stalled,
    /// The engine sent this line, which violates the protocol.
    Nonsense(String),
    /// The engine rejected a move or a position with this line.
    Refused(String),
    /// The engine does not support this option, value or feature. Nothing was sent.
    Unsupported(String),
    /// A search to a depth or a node count was stopped, because it reported no progress for the timeout. Holds the
    /// result so far.
    Incomplete(Box<Answer>),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start(error) => write!(f, "the engine did not start: {error}"),
            Self::Died => f.write_str("the engine has exited"),
            Self::Stalled => f.write_str("the engine did not respond within the timeout"),
            Self::Nonsense(line) => write!(f, "the engine violated the protocol: {line:?}"),
            Self::Refused(line) => write!(f, "the engine rejected the input: {line:?}"),
            Self::Incomplete(_) => f.write_str("the search reported no progress within the timeout, and was stopped before its limit"),
Self::Unsupported(what) => write!(f, "the engine does not support {what}"),
        }
    }
}

impl error::Error for Error {}

/// The result of a search.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "SearchResult")]
pub struct Answer {
    /// The best move; `None` if the engine has no move, resigns or claims a result.
    pub best: Option<Move>,
    /// The expected reply.
    pub ponder: Option<Move>,
    /// The last report of the best line. A CECP engine's PV is in its own notation, often SAN.
    pub info: Option<Info>,
    /// Whether the engine resigned (CECP only).
    pub resigns: bool,
    /// Whether the engine offered a draw (CECP only).
    pub offers_draw: bool,
    /// Whether the watchdog stopped the search before its limit.
    is_incomplete: bool,
}

/// The name and options that the engine declared.
#[derive(Debug, Default)]
struct Identity {
    name: String,
    options: Vec<(String, OptionKind)>,
}

/// The check options that an analysis overrides, if the engine has them.
const ANALYSIS_OPTIONS: [(&str, bool); 2] = [("UCI_AnalyseMode", true), ("OwnBook", false)];

/// Receives each search report, and can break to stop the search.
type Listener<'a> = &'a mut dyn FnMut(&Info) -> ControlFlow<()>;

/// The protocol-specific part of the client.
trait ProtocolClient: fmt::Debug + Send {
    fn perform_handshake(&mut self, process: &mut Process) -> Result<Identity, Error>;

    /// The caller has validated `name` and `value`.
    fn set_option(
        &mut self,
        process: &mut Process,
        name: &str,
        kind: &OptionKind,
        value: Option<&str>,
    ) -> Result<(), Error>;

    fn new_game(&mut self, process: &mut Process) -> Result<(), Error>;

    /// Whether this search needs a new process.
    fn needs_restart(&self, _: &Position, _: Option<Limit>) -> bool {
        false
    }

    fn search(
        &mut self,
        process: &mut Process,
        identity: &Identity,
        position: &Position,
        watchdog: Watchdog,
    ) -> Result<Answer, Error>;
}

/// A running engine. Dropping it terminates the process.
#[derive(Debug)]
pub struct Engine {
    process: Process,
    protocol_client: Box<dyn ProtocolClient>,
    identity: Identity,
    command: Command,
    protocol: Protocol,
    /// The last value that the caller set for each option, by its declared name.
    option_values: Vec<(String, String)>,
    /// Whether [`ANALYSIS_OPTIONS`] are in effect.
    is_analysing: bool,
}

fn is_valid_value(kind: &OptionKind, value: Option<&str>) -> bool {
    match (kind, value) {
        (OptionKind::Button, value) => value.is_none(),
        (_, None) => false,
        (OptionKind::Check { .. }, Some(value)) => ["true", "false"].contains(&value),
        (OptionKind::Spin { min, max, .. }, Some(value)) => value
            .parse()
            .is_ok_and(|number: i64| (*min..=*max).contains(&number)),
        (OptionKind::Combo { choices, .. }, Some(value)) => choices
            .iter()
            .any(|choice| choice.eq_ignore_ascii_case(value)),
        _ => true,
    }
}

/// Declaring more options is treated as a protocol error.
const MAX_OPTIONS: usize = 2000;

impl Identity {
    fn add_option(&mut self, name: String, kind: OptionKind) -> Result<(), Error> {
        if self.options.len() >= MAX_OPTIONS {
            return Err(Error::Nonsense(name));
        }
        self.options.push((name, kind));
        Ok(())
    }
    fn find_option(&self, name: &str, value: Option<&str>) -> Result<&(String, OptionKind), Error> {
        let found = self
            .options
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name));
        let option = found.ok_or_else(|| Error::Unsupported(format!("the option {name:?}")))?;
        let create_error = || {
            Error::Unsupported(format!(
                "{:?} for the option {name:?}",
                value.unwrap_or_default()
            ))
        };
        is_valid_value(&option.1, value)
            .then_some(option)
            .ok_or_else(create_error)
    }
}

impl Engine {
    /// Starts the program and performs the handshake. `timeout` limits the wait for each expected response.
    pub fn start(
        mut command: Command,
        protocol: Protocol,
        timeout: Duration,
    ) -> Result<Self, Error> {
        let (process, protocol_client, identity) = Self::connect(&mut command, protocol, timeout)?;
        Ok(Self {
            process,
            protocol_client,
            identity,
            command,
            protocol,
            option_values: Vec::new(),
            is_analysing: false,
        })
    }

    fn connect(
        command: &mut Command,
        protocol: Protocol,
        timeout: Duration,
    ) -> Result<(Process, Box<dyn ProtocolClient>, Identity), Error> {
        let mut process = Process::start(command, timeout).map_err(Error::Start)?;
        let mut protocol_client: Box<dyn ProtocolClient> = match protocol {
            Protocol::Uci => Box::new(uci::Uci::default()),
            Protocol::Cecp => Box::new(cecp::Cecp::default()),
        };
        let identity = process.run_guarded(|process| protocol_client.perform_handshake(process))?;
        Ok((process, protocol_client, identity))
    }

    /// Replaces the process by a new one with the same options.
    fn restart(&mut self) -> Result<(), Error> {
        self.process.quit();
        (self.process, self.protocol_client, self.identity) =
            Self::connect(&mut self.command, self.protocol, self.process.timeout)?;
        self.is_analysing = false;
        self.option_values
            .clone()
            .iter()
            .try_for_each(|(name, value)| self.send_option(name, Some(value)))
    }

    /// The name that the engine declared, which may be empty.
    pub fn name(&self) -> &str {
        &self.identity.name
    }

    /// The engine's options, as UCI types for both protocols. CECP's `memory` and `cores` appear as `Hash` and
    /// `Threads`, and `egtpath syzygy` as `SyzygyPath`.
    pub fn options(&self) -> &[(String, OptionKind)] {
        &self.identity.options
    }

    /// Sets an option, or triggers a button if `value` is `None`. A check option takes `true` or `false`.
    pub fn set_option(&mut self, name: &str, value: Option<&str>) -> Result<(), Error> {
        let declared_name = self.identity.find_option(name, value)?.0.clone();
        if ANALYSIS_OPTIONS
            .iter()
            .any(|(overridden, _)| overridden.eq_ignore_ascii_case(name))
        {
            self.set_analysis_mode(false)?;
        }
        self.send_option(name, value)?;
        self.option_values
            .retain(|(known, _)| *known != declared_name);
        self.option_values
            .extend(value.map(|value| (declared_name, value.to_owned())));
        Ok(())
    }

    /// Applies [`ANALYSIS_OPTIONS`], or restores the values that they replaced.
    fn set_analysis_mode(&mut self, is_analysing: bool) -> Result<(), Error> {
        if std::mem::replace(&mut self.is_analysing, is_analysing) == is_analysing {
            return Ok(());
        }
        for (name, analysis_value) in ANALYSIS_OPTIONS {
            let Ok((name, OptionKind::Check { default })) =
                self.identity.find_option(name, Some("true")).cloned()
            else {
                continue;
            };
            let play_value = self
                .option_values
                .iter()
                .find(|(known, _)| *known == name)
                .map_or(default, |(_, value)| value == "true");
            if play_value != analysis_value {
                self.send_option(
                    &name,
                    Some(
                        &if is_analysing {
                            analysis_value
                        } else {
                            play_value
                        }
                        .to_string(),
                    ),
                )?;
            }
        }
        Ok(())
    }

    fn send_option(&mut self, name: &str, value: Option<&str>) -> Result<(), Error> {
        let (name, kind) = self.identity.find_option(name, value)?;
        self.process
            .run_guarded(|process| self.protocol_client.set_option(process, name, kind, value))
    }

    /// Tells the engine that the next position is from another game.
    pub fn new_game(&mut self) -> Result<(), Error> {
        self.process
            .run_guarded(|process| self.protocol_client.new_game(process))
    }

    /// Searches `position` to `limit`, and returns the engine's move.
    pub fn play(&mut self, position: &Position, limit: &Limit) -> Result<Answer, Error> {
        self.search(position, Some(limit), false, &mut |_| {
            ControlFlow::Continue(())
        })
    }

    /// Calls `listener` with each report until `limit` is reached or `listener` breaks. `UCI_AnalyseMode` is on and
    /// `OwnBook` is off, if the engine has them.
    ///
    /// Without a time limit, an engine is considered stalled if it reports no greater depth or node count for the
    /// timeout, and then does not respond to the stop command either.
    pub fn analyse(
        &mut self,
        position: &Position,
        limit: Option<&Limit>,
        mut listener: impl FnMut(&Info) -> ControlFlow<()>,
    ) -> Result<Answer, Error> {
        self.search(position, limit, true, &mut listener)
    }

    fn search(
        &mut self,
        position: &Position,
        limit: Option<&Limit>,
        is_analysis: bool,
        listener: Listener,
    ) -> Result<Answer, Error> {
        let variant = position
            .variant
            .clone()
            .filter(|name| !["chess", "normal", "standard"].contains(&name.as_str()));
        let position = &Position {
            variant,
            ..position.clone()
        };
        self.set_analysis_mode(is_analysis)?;
        if self.process.is_running() && self.protocol_client.needs_restart(position, limit.copied())
        {
            self.restart()?;
            self.set_analysis_mode(is_analysis)?;
        }
        let answer = self.process.run_guarded(|process| {
            let watchdog = Watchdog::new(limit, position.turn(), process.timeout, listener);
            self.protocol_client
                .search(process, &self.identity, position, watchdog)
        })?;
        if answer.is_incomplete {
            Err(Error::Incomplete(Box::new(answer)))
        } else {
            Ok(answer)
        }
    }
}
