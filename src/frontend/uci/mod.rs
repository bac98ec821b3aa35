//! The UCI front end.

pub mod extensions;

use std::{collections::VecDeque, time::Instant};

use diglot_protocols::{
    self as wire,
    uci::{self, BestMove, Go, Info, OptionKind, Reply, Status},
};

use super::{
    Frontend, Input, NAME, Session, convert,
    input::MAX_LINE_BYTES,
    session::{MATE_TIMEOUT, Task},
};
use crate::{
    chess::{CastlingStyle, Game, Move, Position, Variant, perft},
    engine::{
        Command, Event, Purpose, Request, RequestId,
        options::{self, OptionId, Options, truncate_text},
    },
    search::{Control, Progress, Report},
};

/// `None` if UCI does not offer the option: it cannot resign, accept a draw or send chat.
pub fn option_name(id: OptionId) -> Option<&'static str> {
    (!matches!(
        id,
        OptionId::ResignScore | OptionId::AcceptDraws | OptionId::Maxims | OptionId::PlayerName
    ))
    .then(|| id.spec().name)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RequestKind {
    Search,
    /// A search that only `stop` ends.
    Unbounded,
    /// A search whose only limit is `mate`.
    MateOnly,
    /// A `go` without a valid position. It is queued only to keep the responses in order.
    Rejected,
    /// `perft`, `bench` or `eval`.
    Count,
}

/// A command whose response is pending.
struct Pending {
    task: Task,
    style: CastlingStyle,
    kind: RequestKind,
}

pub struct Uci {
    pub game: Game,
    /// Whether the last `position` was rejected, so that `game` differs from the client's.
    is_position_rejected: bool,
    pending: VecDeque<Pending>,
    /// The requests since the last `stop`, so that alternating `go` and `stop` takes linear time.
    requests_since_stop: usize,
    /// The barrier requests of pending `isready` commands.
    barriers: VecDeque<RequestId>,
    is_debugging: bool,
    /// A pending `Load Analysis`. It sets the position, so later input waits in `deferred_inputs`.
    loading: Option<RequestId>,
    deferred_inputs: VecDeque<Input>,
}

fn write_info_string(session: &mut Session, text: impl ToString) {
    session.write_line(Reply::from(Info::string(text.to_string())));
}

fn declare_option(options: &Options, id: OptionId) -> Option<Reply> {
    use options::OptionKind as Kind;

    let default = options.format(id);
    let kind = match id.spec().kind {
        Kind::Check => OptionKind::Check {
            default: default == "true",
        },
        Kind::Spin { min, max } => OptionKind::Spin {
            default: default.parse().unwrap_or(min),
            min,
            max,
        },
        Kind::Variant => OptionKind::Combo {
            default,
            choices: Variant::ALL.map(|variant| variant.to_string()).into(),
        },
        Kind::String | Kind::File | Kind::Directories => OptionKind::String { default },
        Kind::Button => OptionKind::Button,
    };
    Some(Reply::Option {
        name: option_name(id)?.to_owned(),
        kind,
    })
}

impl Pending {
    fn format_move(&self, mv: Move) -> wire::Move {
        wire::Move::new(self.style.format_move(mv))
    }

    fn write_report(&self, session: &mut Session, report: &Report) {
        for (rank, line) in (1..).zip(&report.lines) {
            let wdl = session
                .options
                .show_wdl
                .then(|| report.wdl_model.wdl(line.score));
            session.write_line(Reply::from(Info {
                depth: Some(line.depth.plies()),
                selective_depth: Some(line.selective_depth),
                multi_pv: Some(rank),
                score: Some(convert::to_wire_score(report.value(line))),
                bound: convert::to_wire_bound(line.bound),
                wdl: wdl.map(|wdl| uci::Wdl {
                    win: wdl.win,
                    draw: wdl.draw,
                    loss: wdl.loss,
                }),
                nodes: Some(report.nodes),
                nodes_per_second: Some(report.nodes_per_second()),
                hash_full: Some(report.hashfull),
                tablebase_hits: Some(report.tablebase_hits),
                time: Some(report.time.as_millis() as u64),
                pv: line.moves.iter().map(|&mv| self.format_move(mv)).collect(),
                ..Info::default()
            }));
        }
    }

    fn write_response(&self, session: &mut Session, event: &Event) {
        match event {
            Event::Finished(_, report) => {
                self.write_report(session, report);
                let ponder = report.ponder_move().map(|mv| self.format_move(mv));
                let best = report
                    .best_move()
                    .map_or(BestMove::None, |mv| BestMove::Move {
                        best: self.format_move(mv),
                        ponder,
                    });
                session.write_line(Reply::BestMove(best));
            }
            Event::PerftFinished(_, Some(counts)) => {
                session
                    .lines
                    .extend(perft::format_divide(counts, self.style));
                // Clients written for Stockfish read up to this blank line.
                session.write_line("");
            }
            Event::PerftFinished(_, None) => write_info_string(session, "perft was stopped"),
            Event::BenchFinished(_, totals) => session
                .lines
                .extend(extensions::format_bench_totals(*totals)),
            Event::Explained(_, explanation) => session
                .lines
                .extend(extensions::format_evaluation(explanation)),
            _ if self.kind == RequestKind::Rejected => {
                write_info_string(
                    session,
                    "there is no position to search, because the last one was rejected",
                );
                session.write_line(Reply::BestMove(BestMove::None));
            }
            _ => {}
        }
    }
}

impl Uci {
    pub fn new(game: Game) -> Self {
        Self {
            game,
            is_position_rejected: false,
            pending: VecDeque::new(),
            requests_since_stop: 0,
            barriers: VecDeque::new(),
            is_debugging: false,
            loading: None,
            deferred_inputs: VecDeque::new(),
        }
    }

    pub fn stop_all(&mut self) {
        let unstopped = std::mem::take(&mut self.requests_since_stop);
        self.pending
            .iter()
            .rev()
            .take(unstopped)
            .for_each(|pending| pending.task.control.stop());
    }

    /// Only the last search can be unbounded, because `go` stops a previous unbounded one.
    pub fn unbounded_search(&self) -> Option<&Control> {
        let last = self
            .pending
            .back()
            .filter(|last| last.kind == RequestKind::Unbounded || last.task.control.is_pondering());
        last.map(|last| &last.task.control)
            .filter(|control| !control.is_stopped())
    }

    pub fn is_awaiting(&self, request_id: RequestId) -> bool {
        self.pending
            .front()
            .is_some_and(|pending| pending.task.request_id == request_id)
    }

    fn stop_unbounded(&self) {
        self.unbounded_search().into_iter().for_each(Control::stop);
    }

    fn execute(&mut self, session: &mut Session, command: uci::Command, now: Instant) {
        match command {
            uci::Command::Uci => {
                session.write_line(Reply::Name(NAME.to_owned()));
                session.write_line(Reply::Author(env!("CARGO_PKG_AUTHORS").to_owned()));
                session.lines.extend(
                    OptionId::all()
                        .filter_map(|id| declare_option(&session.options, id))
                        .map(|reply| reply.to_string()),
                );
                session.write_line(Reply::UciOk);
            }
            uci::Command::Debug(on) => self.is_debugging = on,
            uci::Command::IsReady if self.pending.is_empty() => self
                .barriers
                .push_back(session.send_request(Request::Barrier)),
            uci::Command::IsReady => session.write_line(Reply::ReadyOk),
            uci::Command::SetOption { name, value } => {
                self.set_option(session, &name, &value.unwrap_or_default())
            }
            uci::Command::Register(_) => {
                session.lines.extend(
                    [Status::Checking, Status::Ok]
                        .map(|status| Reply::Registration(status).to_string()),
                );
            }
            uci::Command::NewGame => session.commands.push(Command::NewGame),
            uci::Command::Position { fen, moves } => {
                let game = parse_game(session, fen.as_deref(), &moves);
                self.is_position_rejected = game
                    .map(|game| self.game = game)
                    .map_err(|reason| write_info_string(session, reason))
                    .is_err();
            }
            uci::Command::Go(go) => self.start_go(session, &go, now),
            uci::Command::Stop => self.stop_all(),
            uci::Command::PonderHit => self
                .pending
                .back()
                .into_iter()
                .for_each(|last| last.task.control.ponder_hit(now)),
            uci::Command::Quit => {
                // Let perft and bench finish if they are fast, for scripts that send `quit` right after them.
                self.pending
                    .iter()
                    .filter(|pending| pending.kind != RequestKind::Count)
                    .for_each(|pending| pending.task.control.stop());
                session.should_quit = true;
            }
            other => self.execute_extension(session, &other.to_string()),
        }
    }

    /// Executes Stockfish's non-standard commands.
    fn execute_extension(&mut self, session: &mut Session, line: &str) {
        let position = self.game.position();
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [command @ ("d" | "flip" | "eval")] if self.is_position_rejected => {
                write_info_string(
                    session,
                    format!(
                        "there is no position for {command}, because the last one was rejected"
                    ),
                );
            }
            ["d"] => session.lines.extend(extensions::format_diagram(position)),
            ["flip"] => self.game = position.flipped().into(),
            ["eval"] => {
                let request = Request::Explain(Box::new(position.clone()));
                self.stop_unbounded();
                self.add_pending(
                    session.start_task(Control::default(), |_| request),
                    RequestKind::Count,
                    session,
                );
            }
            ["bench", ref arguments @ ..] => {
                match extensions::parse_bench(arguments, session.options.rules()) {
                    Ok(bench) => {
                        self.stop_unbounded();
                        let task = session.start_task(Control::default(), |control| {
                            Request::Bench(bench, control)
                        });
                        self.add_pending(task, RequestKind::Count, session);
                    }
                    Err(usage) => {
                        write_info_string(session, usage);
                        // Scripts block until they have read the totals.
                        session
                            .lines
                            .extend(extensions::format_bench_totals(Default::default()));
                    }
                }
            }
            _ => write_info_string(session, format!("unknown command: {}", truncate_text(line))),
        }
    }

    fn add_pending(&mut self, task: Task, kind: RequestKind, session: &Session) {
        let style = if session.options.arena_castling {
            CastlingStyle::Letters
        } else {
            self.game.position().castling_style()
        };
        self.requests_since_stop += 1;
        self.pending.push_back(Pending { task, style, kind });
    }

    fn set_option(&mut self, session: &mut Session, name: &str, value: &str) {
        let rules = session.options.rules();
        if let Err(error) = session.set_from_text(name, value, &self.game) {
            write_info_string(session, error);
        } else if OptionId::find(name).is_ok_and(|id| id == OptionId::LoadAnalysis) {
            self.stop_unbounded();
            self.loading = session.get_last_pending_request();
        } else if session.options.rules() != rules && self.game == Position::initial(rules).into() {
            self.game = Position::initial(session.options.rules()).into();
        }
    }

    fn start_go(&mut self, session: &mut Session, go: &Go, now: Instant) {
        self.stop_unbounded();
        if !go.ignored.is_empty() {
            write_info_string(
                session,
                format!("ignored in go: {}", truncate_text(&go.ignored.join(" "))),
            );
        }
        let position = self.game.position();
        let limits = convert::to_limits(go, position);
        let kind = match go.perft {
            Some(_) => RequestKind::Count,
            None if self.is_position_rejected => RequestKind::Rejected,
            None if session.is_unbounded(&limits) => RequestKind::Unbounded,
            None if limits.is_mate_only() => RequestKind::MateOnly,
            None => RequestKind::Search,
        };
        let task = match go.perft {
            Some(depth)
                if self.is_position_rejected || !(1..=perft::MAX_DEPTH).contains(&depth) =>
            {
                return write_info_string(
                    session,
                    format!(
                        "perft needs a position and a depth from 1 to {}",
                        perft::MAX_DEPTH
                    ),
                );
            }
            Some(depth) => session.start_perft(position, depth),
            None if self.is_position_rejected => Task {
                request_id: session.send_request(Request::Barrier),
                control: Default::default(),
            },
            None => {
                let purpose = if go.infinite {
                    Purpose::Analysis
                } else {
                    Purpose::Play
                };
                // A queued search measures its time from its own start.
                session.start_search(
                    self.game.clone(),
                    limits,
                    purpose,
                    self.pending.is_empty().then_some(now),
                    go.ponder,
                )
            }
        };
        self.add_pending(task, kind, session);
    }
}

fn parse_game(session: &Session, fen: Option<&str>, moves: &[wire::Move]) -> Result<Game, String> {
    let rules = session.options.rules();
    let start = fen.map_or(Ok(Position::initial(rules)), |fen| {
        Position::from_fen(fen, rules)
    });
    let mut game = Game::from(start.map_err(|error| format!("illegal position: {error}"))?);
    for (number, mv) in (1..).zip(moves) {
        game.play_text(mv.as_str()).map_err(|error| {
            format!(
                "illegal move {} (number {number} of the list): {error}",
                truncate_text(mv.as_str())
            )
        })?;
    }
    Ok(game)
}

impl Frontend for Uci {
    fn handle_input(&mut self, session: &mut Session, input: Input, now: Instant) {
        if self.loading.is_some() {
            // A search that was started before the load delays it, so these two also act at once.
            if matches!(&input, Input::Line(line) if matches!(uci::Command::parse(line), uci::Command::Stop | uci::Command::Quit))
            {
                self.stop_all();
            }
            return self.deferred_inputs.push_back(input);
        }
        match input {
            Input::Line(line) => {
                let earlier = session.commands.len();
                self.execute(session, uci::Command::parse(&line), now);
                if self.is_debugging {
                    let queued: Vec<_> = session.commands[earlier..]
                        .iter()
                        .map(|command| format!("queued {command}"))
                        .collect();
                    queued
                        .into_iter()
                        .for_each(|text| write_info_string(session, text));
                }
            }
            Input::Overlong(start) => {
                self.is_position_rejected |=
                    matches!(uci::Command::parse(&start), uci::Command::Position { .. });
                write_info_string(
                    session,
                    format!("a line of more than {MAX_LINE_BYTES} bytes was rejected"),
                );
            }
            Input::Interrupt => self.stop_all(),
            Input::End => {
                self.stop_unbounded();
                let searches = self
                    .pending
                    .iter()
                    .filter(|pending| pending.kind == RequestKind::MateOnly);
                searches.for_each(|search| search.task.control.stop_after(MATE_TIMEOUT));
            }
        }
    }

    fn handle_event(&mut self, session: &mut Session, event: &Event, now: Instant) {
        let running = |request_id: &RequestId| {
            self.pending
                .front()
                .filter(|pending| pending.task.request_id == *request_id)
        };
        match event {
            Event::Progress(request_id, Progress::Lines(report)) => running(request_id)
                .into_iter()
                .for_each(|search| search.write_report(session, report)),
            Event::Progress(request_id, Progress::RootMove { depth, mv, number }) => {
                if let Some(search) = running(request_id) {
                    let current_move = Some(search.format_move(*mv));
                    let current_move_number = Some(*number as u32);
                    session.write_line(Reply::from(Info {
                        depth: Some(depth.plies()),
                        current_move,
                        current_move_number,
                        ..Info::default()
                    }));
                }
            }
            Event::Notice(text) | Event::Failure(text) => write_info_string(session, text),
            Event::AnalysisLoaded(_, game, _) => {
                (self.game, self.is_position_rejected) = ((**game).clone(), false)
            }
            _ if self
                .barriers
                .pop_front_if(|barrier| event.completed_request() == Some(*barrier))
                .is_some() =>
            {
                session.write_line(Reply::ReadyOk)
            }
            _ => {
                if let Some(pending) = self.pending.pop_front_if(|pending| {
                    event.completed_request() == Some(pending.task.request_id)
                }) {
                    pending.write_response(session, event);
                }
            }
        }
        self.loading
            .take_if(|&mut request_id| event.completed_request() == Some(request_id));
        while let Some(input) = self
            .deferred_inputs
            .pop_front_if(|_| self.loading.is_none())
        {
            self.handle_input(session, input, now);
        }
    }
}
