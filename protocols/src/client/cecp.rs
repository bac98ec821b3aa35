//! The client's side of CECP.

use std::time::{Duration, Instant};

use super::{
    Answer, Error, Identity, Limit, Position, ProtocolClient, process::Process, watchdog::Watchdog,
};
use crate::{
    Move, Score, Square,
    cecp::{Audience, Command, Control, EditStep, Feature, Level, Reply, Thinking},
    uci::{Info, OptionKind},
};

/// The features that the client implements, or that need no action from it.
const SUPPORTED_FEATURES: [&str; 9] = [
    "reuse", "ping", "setboard", "usermove", "analyze", "nps", "memory", "smp", "time",
];
/// How long the specification waits for features, unless the engine sends `done=0`.
const FEATURE_TIMEOUT: Duration = Duration::from_secs(2);
/// Replaces a depth limit before `new`, which does not remove it in Fairy-Max.
const UNLIMITED_DEPTH: u32 = 60;
/// An `Error` for one of these commands, or for a move, means that the engine would answer another question.
const ESSENTIAL_COMMANDS: [&str; 11] = [
    "usermove", "setboard", "edit", "variant", "go", "analyze", "sd", "depth", "st", "level", "nps",
];
const DEFAULT_MEBIBYTES: u64 = 32;
/// The move time of a search that only its depth limit should end.
const UNLIMITED_MOVE_TIME: Duration = Duration::from_secs(3600);

#[derive(Debug, Default)]
pub struct Cecp {
    /// The enabled subset of [`SUPPORTED_FEATURES`].
    features: Vec<&'static str>,
    variants: Vec<String>,
    ping_count: i64,
    /// The tablebase types of the `egt` feature.
    tablebase_kinds: Vec<String>,
    has_played: bool,
    /// After a depth limit: the command that lifts it.
    depth_reset: Option<String>,
    /// The latest line for each root move, if the engine reports several PVs.
    multi_pv_lines: Option<Vec<Info>>,
    /// The game on the engine's board, if known, and the limit of its last search.
    board: Option<(Position, Option<Limit>)>,
}

fn to_option_kind(control: Control) -> OptionKind {
    match control {
        Control::Check(default) => OptionKind::Check { default },
        Control::Spin(default, min, max) | Control::Slider(default, min, max) => {
            OptionKind::Spin { default, min, max }
        }
        Control::String(default) | Control::File(default) | Control::Path(default) => {
            OptionKind::String { default }
        }
        Control::Combo { choices, current } => OptionKind::Combo {
            default: choices.get(current).cloned().unwrap_or_default(),
            choices,
        },
        Control::Button | Control::Save | Control::Reset => OptionKind::Button,
    }
}

fn to_info(thinking: Thinking) -> Info {
    let words = thinking.pv.split_whitespace().map(|word| {
        let after_number = word.trim_start_matches(|character: char| character.is_ascii_digit());
        if after_number.starts_with('.') {
            after_number.trim_start_matches('.')
        } else {
            word
        }
    });
    let is_move = |word: &&str| {
        word.starts_with(|character: char| character.is_ascii_alphabetic())
            || word.starts_with("0-0")
    };
    Info {
        depth: Some(thinking.depth),
        score: Some(thinking.score),
        bound: thinking.bound,
        nodes: Some(thinking.nodes),
        time: Some(thinking.time.saturating_mul(10)),
        pv: words.filter(is_move).map(Move::new).collect(),
        ..Info::default()
    }
}

/// Sorts scores in ascending order of value.
fn rank_score(score: Option<Score>) -> Option<(i32, i32)> {
    score.map(|score| match score {
        Score::Centipawns(centipawns) => (0, centipawns),
        Score::Mate(moves) => (if moves > 0 { 1 } else { -1 }, moves.saturating_neg()),
    })
}

fn format_tablebase_option(kind: &str) -> String {
    kind.chars()
        .take(1)
        .flat_map(char::to_uppercase)
        .chain(kind.chars().skip(1))
        .chain("Path".chars())
        .collect()
}

fn parse_pieces(fen: &str) -> Vec<(char, Square)> {
    let mut pieces = Vec::new();
    for (rank, row) in (0..8)
        .rev()
        .zip(fen.split_whitespace().next().unwrap_or_default().split('/'))
    {
        let squares = row
            .chars()
            .flat_map(|character| match character.to_digit(10) {
                Some(gap) => vec![None; gap as usize],
                None => vec![Some(character)],
            });
        pieces.extend(
            (0..8)
                .zip(squares)
                .filter_map(|(file, character)| Some((character?, Square { file, rank }))),
        );
    }
    pieces
}

/// Edit mode allows no en passant, and grants castling to exactly the kings and rooks on their standard squares.
fn fits_edit_mode(fen: &str) -> bool {
    let pieces = parse_pieces(fen);
    let has_piece = |letter, file, rank| pieces.contains(&(letter, Square { file, rank }));
    let field = |index| fen.split_whitespace().nth(index).unwrap_or("-");
    let rights = [
        ('K', 'K', 'R', 7, 0),
        ('Q', 'K', 'R', 0, 0),
        ('k', 'k', 'r', 7, 7),
        ('q', 'k', 'r', 0, 7),
    ];
    let implied = Vec::from_iter(
        rights
            .into_iter()
            .filter(|&(_, king, rook, file, rank)| {
                has_piece(king, 4, rank) && has_piece(rook, file, rank)
            })
            .map(|(right, ..)| right),
    );
    let has_same_rights = implied.iter().all(|&right| field(2).contains(right))
        && field(2)
            .chars()
            .all(|right| right == '-' || implied.contains(&right));
    let (pawn, rank) = if field(1) == "b" { ('p', 3) } else { ('P', 4) };
    let allows_en_passant = matches!(field(3).as_bytes(), &[file @ b'a'..=b'h', _]
        if (0..8_u8).any(|from| from.abs_diff(file - b'a') == 1 && has_piece(pawn, from, rank)));
    has_same_rights && !allows_en_passant
}

/// Converts the piece placement of a FEN to edit mode steps.
fn to_edit_steps(fen: &str) -> Vec<EditStep> {
    let pieces = parse_pieces(fen);
    let side = |is_white: bool| {
        let own = pieces
            .iter()
            .filter(move |(character, _)| character.is_ascii_uppercase() == is_white);
        own.map(|&(character, square)| EditStep::Place(character.to_ascii_uppercase(), square))
    };
    [EditStep::Clear]
        .into_iter()
        .chain(side(true))
        .chain([EditStep::SwitchColor])
        .chain(side(false))
        .chain([EditStep::Finish])
        .collect()
}

fn is_essential_command(command: &str) -> bool {
    let word = command.split_whitespace().next().unwrap_or_default();
    ESSENTIAL_COMMANDS.contains(&word) || Move::new(word).is_well_formed() || is_san(word)
}

/// Parses a line, including the old move form `12. ... e7e5`. Fails if the line rejects a move or a position.
fn parse(line: &str) -> Result<Reply, Error> {
    match (
        Reply::parse(line),
        &line.split_whitespace().collect::<Vec<_>>()[..],
    ) {
        (Reply::IllegalMove { .. }, _) => Err(Error::Refused(line.to_owned())),
        (Reply::Error { command, .. }, _) if is_essential_command(&command) => {
            Err(Error::Refused(line.to_owned()))
        }
        (Reply::Tell(Audience::UserError, text), _) if text.starts_with("Illegal") => {
            Err(Error::Refused(line.to_owned()))
        }
        (_, [number, "...", mv]) if number.trim_end_matches('.').parse::<u32>().is_ok() => {
            Ok(Reply::Move(Move::new(*mv)))
        }
        (reply, _) => Ok(reply),
    }
}

/// Waits for the engine's first line, resending `xboard` while there is none. GNU Chess often deadlocks at startup: one
/// thread waits for the input lock, which another releases only between two lines. An idle core needs a long burst to
/// wake in time, and a busy one needs many attempts. The total stays under 4 KiB, because it crashes on more.
fn wait_for_first_line(process: &Process, deadline: Instant) -> Result<Option<String>, Error> {
    const LONG_BURSTS: [usize; 2] = [128; 2];
    const SHORT_BURSTS: [usize; 18] = [16; 18];
    for lines in LONG_BURSTS.into_iter().chain(SHORT_BURSTS) {
        let pause = deadline.min(Instant::now() + Duration::from_millis(250));
        if let Some(line) = process.receive(pause)? {
            return Ok(Some(line));
        }
        (0..lines).for_each(|_| process.send(Command::XBoard));
    }
    Ok(None)
}

impl Cecp {
    fn has_feature(&self, feature: &str) -> bool {
        self.features.contains(&feature)
    }

    /// Requests and processes the engine's features.
    fn negotiate(&mut self, process: &Process, identity: &mut Identity) -> Result<(), Error> {
        process.send(Command::XBoard);
        process.send(Command::ProtocolVersion(2));
        let deadline = process.compute_deadline();
        let mut next_line = wait_for_first_line(process, deadline)?;
        let feature_deadline = deadline.min(Instant::now() + FEATURE_TIMEOUT);
        let mut promises_done = false;
        while let Some(line) = next_line {
            if let Reply::Features(features) = Reply::parse(&line) {
                promises_done |= features.contains(&Feature::Number("done".to_owned(), 0));
                let mut is_done = false;
                for feature in features {
                    is_done |= self.handle_feature(process, identity, feature)?;
                }
                if is_done {
                    return Ok(());
                }
            }
            next_line = process.receive(if promises_done {
                deadline
            } else {
                feature_deadline
            })?;
        }
        if promises_done {
            Err(Error::Stalled)
        } else {
            Ok(())
        }
    }

    /// Records a feature and responds to it. Returns whether it ends the handshake.
    fn handle_feature(
        &mut self,
        process: &Process,
        identity: &mut Identity,
        feature: Feature,
    ) -> Result<bool, Error> {
        match feature {
            Feature::Option(name, control) => identity.add_option(name, to_option_kind(control))?,
            Feature::Text(name, text) if name == "myname" => identity.name = text,
            Feature::Text(name, text) if name == "variants" => {
                self.variants = text.split(',').map(str::to_owned).collect()
            }
            Feature::Text(name, text) if name == "egt" => {
                self.tablebase_kinds = text.split(',').map(|kind| kind.trim().to_owned()).collect();
                process.send(Command::Accepted(name));
            }
            Feature::Text(name, _) => process.send(Command::Rejected(name)),
            Feature::Number(name, value) if name == "done" => return Ok(value == 1),
            // The client has no board, so it cannot produce SAN.
            Feature::Number(name, 1) if name == "san" => process.send(Command::Rejected(name)),
            Feature::Number(name, value) => {
                self.features.retain(|known| *known != name);
                self.features.extend(
                    SUPPORTED_FEATURES
                        .into_iter()
                        .find(|known| *known == name && value == 1),
                );
                process.send(Command::Accepted(name));
            }
        }
        Ok(false)
    }

    /// Waits until the engine has processed all commands, if it supports `ping`.
    fn synchronize(&mut self, process: &Process) -> Result<(), Error> {
        if !self.has_feature("ping") {
            return Ok(());
        }
        self.ping_count += 1;
        process.send(Command::Ping(self.ping_count));
        process.read_until(|line| Ok(parse(line)? == Reply::Pong(self.ping_count)))
    }

    fn send_move(&self, process: &Process, mv: Move) {
        process.send(if self.has_feature("usermove") {
            Command::UserMove(mv)
        } else {
            Command::Move(mv)
        });
    }

    fn start_game(&mut self, process: &Process, position: &Position) -> Result<(), Error> {
        let variant = position
            .variant
            .as_deref()
            .or(position.chess960.then_some("fischerandom"));
        if let Some(name) = variant.filter(|name| !self.variants.iter().any(|known| known == name))
        {
            return Err(Error::Unsupported(format!("the variant {name:?}")));
        }
        if !self.has_feature("setboard") && !position.fen.as_deref().is_none_or(fits_edit_mode) {
            return Err(Error::Unsupported(
                "the feature setboard, which these castling or en passant rights need".to_owned(),
            ));
        }
        self.depth_reset
            .take()
            .into_iter()
            .for_each(|command| process.send(command));
        self.has_played = true;
        process.send(Command::New);
        variant
            .into_iter()
            .for_each(|name| process.send(Command::Variant(name.to_owned())));
        [Command::Force, Command::Easy, Command::Post]
            .iter()
            .for_each(|command| process.send(command));
        match &position.fen {
            Some(fen) if self.has_feature("setboard") => {
                process.send(Command::SetBoard(fen.clone()))
            }
            Some(fen) => {
                // Edit mode keeps the side to move, so first make any move for White.
                if position.starts_with_black() {
                    self.send_move(process, Move::new("a2a3"));
                }
                process.send(Command::Edit);
                to_edit_steps(fen)
                    .into_iter()
                    .for_each(|step| process.send(Command::EditStep(step)));
            }
            None => {}
        }
        Ok(())
    }

    /// The number of moves that the engine already has, if `position` continues its game. Only `new` removes a limit,
    /// so a different kind of limit starts a new game.
    fn count_known_moves(&self, position: &Position, limit: Option<Limit>) -> Option<usize> {
        let (known, last_limit) = self.board.as_ref()?;
        let kind = |limit: Option<Limit>| limit.as_ref().map(std::mem::discriminant);
        let is_same_game = (&known.fen, &known.variant, known.chess960)
            == (&position.fen, &position.variant, position.chess960);
        (is_same_game
            && position.moves.starts_with(&known.moves)
            && kind(*last_limit) == kind(limit))
        .then_some(known.moves.len())
    }

    /// Sends only the new moves if the game continues, so that the engine keeps its TT.
    fn set_position(
        &mut self,
        process: &Process,
        position: &Position,
        limit: Option<Limit>,
    ) -> Result<(), Error> {
        let known = match self.count_known_moves(position, limit) {
            Some(known) => known,
            None => self.start_game(process, position).map(|()| 0)?,
        };
        self.board = None;
        position.moves[known..]
            .iter()
            .for_each(|mv| self.send_move(process, mv.clone()));
        Ok(())
    }

    fn set_limit(&self, process: &Process, position: &Position, limit: Limit) {
        let whole_seconds = |time: Duration| {
            Duration::from_secs(
                time.as_secs()
                    .saturating_add((time.subsec_nanos() > 0).into())
                    .max(1),
            )
        };
        let (own, other) = limit
            .times(position.turn())
            .unwrap_or((UNLIMITED_MOVE_TIME, UNLIMITED_MOVE_TIME));
        match limit {
            Limit::Depth(depth) => {
                process.send(Command::MoveTime(UNLIMITED_MOVE_TIME));
                process.send(Command::Depth(depth));
            }
            Limit::Nodes(nodes) => {
                process.send(Command::MoveTime(Duration::from_secs(1)));
                return process.send(Command::NodesPerSecond(nodes));
            }
            // Many engines parse only whole seconds here, and take the exact limit from `time`.
            Limit::Time(time) => process.send(Command::MoveTime(whole_seconds(time))),
            Limit::Clock { increment, .. } => process.send(Command::Level(Level {
                moves: 0,
                base: whole_seconds(own),
                increment,
            })),
        }
        if self.has_feature("time") {
            let centiseconds = |time: Duration| {
                i64::try_from(time.as_millis() / 10)
                    .unwrap_or(i64::MAX)
                    .max(1)
            };
            process.send(Command::Time(centiseconds(own)));
            process.send(Command::OpponentTime(centiseconds(other)));
        }
    }

    /// CECP does not rank multiple PVs, and engines print them in either order, so the best is found by its score.
    fn report_thinking(&mut self, thinking: Thinking, watchdog: &mut Watchdog) {
        let info = to_info(thinking);
        watchdog.report(info.clone());
        if let Some(lines) = &mut self.multi_pv_lines {
            lines.retain(|line| line.pv.first() != info.pv.first() && line.depth >= info.depth);
            lines.push(info);
            watchdog.answer.info = lines
                .iter()
                .rev()
                .max_by_key(|line| (line.depth, rank_score(line.score)))
                .cloned();
        }
    }

    /// Tracks the options that make an engine report several PVs: a count, or a margin in centipawns.
    fn record_multi_pv_option(&mut self, name: &str, value: i64) {
        let name = name.to_ascii_lowercase().replace([' ', '-', '_'], "");
        if name.contains("multipv") {
            self.multi_pv_lines = (value > i64::from(!name.contains("margin"))).then(Vec::new);
        }
    }

    /// Searches in analysis mode, which reports PVs but no move.
    fn analyse(&mut self, process: &Process, mut watchdog: Watchdog) -> Result<Answer, Error> {
        process.send(Command::Analyze);
        self.ping_count += 1;
        let stop = format!("{}\n{}", Command::Exit, Command::Ping(self.ping_count));
        watchdog.start();
        loop {
            match parse(&watchdog.next_line(process, &stop)?)? {
                Reply::Thinking(thinking) => self.report_thinking(thinking, &mut watchdog),
                Reply::Pong(number) if number == self.ping_count => {
                    // GNU Chess returns to its console mode when an analysis ends.
                    process.send(Command::XBoard);
                    let best = watchdog
                        .answer
                        .info
                        .as_ref()
                        .and_then(|info| info.pv.first().cloned());
                    return Ok(Answer {
                        best,
                        ..watchdog.answer
                    });
                }
                _ => {}
            }
        }
    }

    fn play(&mut self, process: &Process, mut watchdog: Watchdog) -> Result<Answer, Error> {
        process.send(Command::Go);
        watchdog.start();
        loop {
            let line = watchdog.next_line(process, Command::MoveNow)?;
            match parse(&line)? {
                Reply::Thinking(thinking) => self.report_thinking(thinking, &mut watchdog),
                Reply::OfferDraw => watchdog.answer.offers_draw = true,
                Reply::Move(best) if best.is_well_formed() || is_san(best.as_str()) => {
                    return Ok(Answer {
                        best: Some(best),
                        ..watchdog.answer
                    });
                }
                Reply::Move(_) => return Err(Error::Nonsense(line)),
                Reply::Resign => {
                    return Ok(Answer {
                        resigns: true,
                        ..watchdog.answer
                    });
                }
                Reply::Result(outcome) => {
                    let resigns = outcome
                        .reason
                        .is_some_and(|reason| reason.contains("resign"));
                    return Ok(Answer {
                        resigns,
                        ..watchdog.answer
                    });
                }
                _ => {}
            }
        }
    }
}

/// Whether `word` ends in a square and contains only SAN characters.
fn is_san(word: &str) -> bool {
    let path = word.trim_end_matches(['+', '#', '=', 'Q', 'R', 'B', 'N']);
    matches!(path.as_bytes(), [.., b'a'..=b'h', b'1'..=b'8'])
        && path.len() <= 6
        && path
            .chars()
            .all(|character| "KQRBNabcdefgh12345678x".contains(character))
}

impl ProtocolClient for Cecp {
    fn perform_handshake(&mut self, process: &mut Process) -> Result<Identity, Error> {
        let mut identity = Identity::default();
        self.features = vec!["analyze", "reuse", "time"];
        self.negotiate(process, &mut identity)?;
        for (name, kind) in &identity.options {
            if let OptionKind::Spin { default, .. } = kind {
                self.record_multi_pv_option(name, *default);
            }
        }
        for kind in &self.tablebase_kinds {
            identity.add_option(
                format_tablebase_option(kind),
                OptionKind::String {
                    default: String::new(),
                },
            )?;
        }
        if self.has_feature("memory") {
            process.send(Command::Memory(DEFAULT_MEBIBYTES));
            identity.add_option(
                "Hash".to_owned(),
                OptionKind::Spin {
                    default: DEFAULT_MEBIBYTES as i64,
                    min: 1,
                    max: 1 << 25,
                },
            )?;
        }
        if self.has_feature("smp") {
            identity.add_option(
                "Threads".to_owned(),
                OptionKind::Spin {
                    default: 1,
                    min: 1,
                    max: 1024,
                },
            )?;
        }
        self.synchronize(process).map(|()| identity)
    }

    fn set_option(
        &mut self,
        process: &mut Process,
        name: &str,
        kind: &OptionKind,
        value: Option<&str>,
    ) -> Result<(), Error> {
        let number = value.and_then(|value| value.parse::<u32>().ok());
        number
            .into_iter()
            .for_each(|number| self.record_multi_pv_option(name, number.into()));
        let tablebase_kind = self
            .tablebase_kinds
            .iter()
            .find(|kind| format_tablebase_option(kind) == name);
        process.send(match (name, kind, number) {
            _ if let Some(kind) = tablebase_kind => Command::TablebasePath {
                kind: kind.clone(),
                path: value.unwrap_or_default().to_owned(),
            },
            ("Hash", _, Some(mebibytes)) if self.has_feature("memory") => {
                Command::Memory(mebibytes.into())
            }
            ("Threads", _, Some(cores)) if self.has_feature("smp") => Command::Cores(cores),
            (_, OptionKind::Check { .. }, _) => Command::Option {
                name: name.to_owned(),
                value: Some(u8::from(value == Some("true")).to_string()),
            },
            _ => Command::Option {
                name: name.to_owned(),
                value: value.map(str::to_owned),
            },
        });
        // Some engines apply an option only at the next `new`.
        self.board = None;
        self.synchronize(process)
    }

    fn new_game(&mut self, process: &mut Process) -> Result<(), Error> {
        self.board = None;
        self.synchronize(process)
    }

    /// With `reuse=0`, a process plays only one game.
    fn needs_restart(&self, position: &Position, limit: Option<Limit>) -> bool {
        !self.has_feature("reuse")
            && self.has_played
            && self.count_known_moves(position, limit).is_none()
    }

    fn search(
        &mut self,
        process: &mut Process,
        _: &Identity,
        position: &Position,
        watchdog: Watchdog,
    ) -> Result<Answer, Error> {
        let limit = watchdog.limit;
        let needed: &[&str] = match limit {
            None => &["analyze", "ping"],
            Some(Limit::Nodes(_)) => &["nps"],
            Some(_) => &[],
        };
        if let Some(missing) = needed.iter().find(|feature| !self.has_feature(feature)) {
            return Err(Error::Unsupported(format!("the feature {missing}")));
        }
        self.set_position(process, position, limit)?;
        limit
            .into_iter()
            .for_each(|limit| self.set_limit(process, position, limit));
        self.multi_pv_lines.iter_mut().for_each(Vec::clear);
        if let Some(Limit::Depth(_)) = limit {
            self.depth_reset = Some(Command::Depth(UNLIMITED_DEPTH).to_string());
        }
        match (self.synchronize(process), limit) {
            // GNU Chess and its derivatives use an older name for this command.
            (Err(Error::Refused(line)), Some(Limit::Depth(depth)))
                if line.ends_with(&Command::Depth(depth).to_string()) =>
            {
                process.send(format!("depth {depth}"));
                self.depth_reset = Some(format!("depth {UNLIMITED_DEPTH}"));
                self.synchronize(process)?;
            }
            (result, _) => result?,
        }
        if limit.is_none() {
            return self.analyse(process, watchdog);
        }
        let answer = self.play(process, watchdog)?;
        process.send(Command::Force);
        let after = |best: Move| Position {
            moves: [&position.moves[..], &[best]].concat(),
            ..position.clone()
        };
        self.board = answer.best.clone().map(|best| (after(best), limit));
        Ok(answer)
    }
}
