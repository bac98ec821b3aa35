//! Starts the searches of a CECP game, and reports their progress and results.

use std::time::{Duration, Instant};

use diglot_protocols::cecp::{Reply, Status};

use super::{Cecp, replies};
use crate::{
    chess::{Game, Move},
    engine::{Purpose, RequestId},
    frontend::{Session, session::Task},
    play::{GameCommand, GameEvent, Player},
    search::{Limits, Progress, Report},
};

const HINT_TIME: Duration = Duration::from_millis(200);

enum SearchKind {
    Move,
    /// The search after the expected reply, which is not added to the real game, with the limits that it assumes.
    Ponder(Move, Limits),
    Analysis,
    Hint,
}

/// The one search whose result is needed. Dropping it stops the search, and its later events are ignored.
pub struct Search {
    task: Task,
    kind: SearchKind,
    start_time: Instant,
    depth: u32,
    /// The current root move and its 1-based number.
    root_move: Option<(Move, usize)>,
}

impl Drop for Search {
    fn drop(&mut self) {
        self.task.control.stop();
    }
}

/// Whether a ponder search started with `assumed` limits can safely continue under the `real` ones.
fn are_limits_compatible(assumed: &Limits, real: &Limits) -> bool {
    let clock_fits = match (assumed.clock, real.clock) {
        (Some(assumed), Some(real)) => real.remaining >= assumed.remaining - assumed.remaining / 8,
        (assumed, real) => assumed == real,
    };
    clock_fits
        && (assumed.depth, assumed.nodes, assumed.move_time)
            == (real.depth, real.nodes, real.move_time)
}

impl Search {
    pub fn is_ponder(&self) -> bool {
        matches!(self.kind, SearchKind::Ponder(..))
    }

    /// Converts a ponder search into the search for our move, if `played` is the expected reply.
    pub fn convert_on_ponder_hit(
        mut self,
        played: Option<Move>,
        limits: &Limits,
        now: Instant,
    ) -> Option<Self> {
        matches!(&self.kind, SearchKind::Ponder(expected, assumed) if played == Some(*expected) && are_limits_compatible(assumed, limits))
            .then(|| {
                self.task.control.ponder_hit(now);
                self.kind = SearchKind::Move;
                self
            })
    }
}

impl Cecp {
    pub(super) fn is_thinking(&self) -> bool {
        self.search
            .as_ref()
            .is_some_and(|search| matches!(search.kind, SearchKind::Move))
    }

    pub fn has_unbounded_search(&self) -> bool {
        self.search.as_ref().is_some_and(|search| {
            matches!(search.kind, SearchKind::Ponder(..) | SearchKind::Analysis)
        })
    }

    pub(super) fn cancel_search(&mut self) {
        self.search = None;
    }

    pub(super) fn move_now(&self) {
        self.search
            .iter()
            .filter(|_| self.is_thinking())
            .for_each(|search| search.task.control.stop());
    }

    fn list_allowed_moves(&self) -> Vec<Move> {
        self.game()
            .position()
            .legal_moves()
            .into_iter()
            .filter(|mv| !self.excluded.contains(mv))
            .collect()
    }

    fn launch_search(
        &mut self,
        session: &mut Session,
        game: Game,
        mut limits: Limits,
        kind: SearchKind,
    ) -> RequestId {
        let is_ponder = matches!(kind, SearchKind::Ponder(..));
        if !self.excluded.is_empty() && !is_ponder {
            limits.root_moves = self.list_allowed_moves();
        }
        let purpose = if matches!(kind, SearchKind::Analysis | SearchKind::Hint) {
            Purpose::Analysis
        } else {
            Purpose::Play
        };
        let task = session.start_search(
            game,
            limits,
            purpose,
            self.controller.turn_start(),
            is_ponder,
        );
        self.search
            .insert(Search {
                task,
                kind,
                start_time: Instant::now(),
                depth: 0,
                root_move: None,
            })
            .task
            .request_id
    }

    /// Starts the search that the current state requires, unless one is running.
    pub(super) fn start_search(&mut self, session: &mut Session) {
        if self.search.is_some()
            || self.controller.is_paused()
            || self.is_position_rejected
            || self.editing.is_some()
        {
            return;
        }
        if self.controller.is_engine_to_move() {
            self.launch_search(
                session,
                self.game().clone(),
                self.controller.compute_limits(),
                SearchKind::Move,
            );
        } else if self.is_at_eof {
            // After EOF, nothing would stop an analysis or a ponder search.
        } else if self.is_analysing && !self.list_allowed_moves().is_empty() {
            self.launch_search(
                session,
                self.game().clone(),
                Limits {
                    infinite: true,
                    ..Limits::default()
                },
                SearchKind::Analysis,
            );
        } else if let Some(expected) = self.hint.filter(|_| {
            self.may_ponder && self.controller.engine_color() == Some(!self.controller.turn())
        }) {
            let mut game = self.game().clone();
            game.play(expected);
            if game.outcome().is_none() {
                let limits = self
                    .controller
                    .clocks()
                    .compute_limits(Player::Engine, game.ply_count());
                self.launch_search(
                    session,
                    game,
                    limits.clone(),
                    SearchKind::Ponder(expected, limits),
                );
            }
        }
    }

    pub(super) fn give_hint(&mut self, session: &mut Session) {
        // A limited level searches the expected reply only briefly, so that is not used as a hint.
        if let Some(mv) = self
            .hint
            .filter(|_| self.is_analysing || session.options.rating().is_none())
        {
            session.write_line(Reply::Hint(replies::format_move(
                self.game().position(),
                mv,
            )));
        } else if !self.is_position_rejected {
            self.cancel_search();
            let limits = Limits {
                move_time: Some(HINT_TIME),
                depth: self.controller.clocks().depth_limit,
                ..Limits::default()
            };
            self.blocking_request = Some((
                self.launch_search(session, self.game().clone(), limits, SearchKind::Hint),
                None,
            ));
        }
    }

    pub(super) fn show_status(&self, session: &mut Session, now: Instant) {
        let Some(search) = self.search.as_ref().filter(|_| self.is_analysing) else {
            return;
        };
        let total = self.list_allowed_moves().len();
        let nodes = search.task.control.nodes();
        session.write_line(Reply::Status(Status {
            time: replies::to_centiseconds(
                now - search.start_time,
                nodes,
                self.controller.clocks().node_rate,
            ),
            nodes,
            depth: search.depth,
            moves_left: total.saturating_sub(search.root_move.map_or(0, |(_, number)| number))
                as u32,
            moves_total: total as u32,
            current_move: search
                .root_move
                .map(|(mv, _)| replies::format_move(self.game().position(), mv)),
        }));
    }

    fn show_thinking(&self, session: &mut Session, report: &Report) {
        if self.shows_thinking || self.is_analysing {
            replies::create_thinking_lines(
                self.game().position(),
                report,
                self.controller.clocks().node_rate,
            )
            .for_each(|reply| session.write_line(reply));
        }
    }

    pub(super) fn show_progress(
        &mut self,
        session: &mut Session,
        request_id: RequestId,
        progress: &Progress,
    ) {
        let Some(search) = self
            .search
            .as_mut()
            .filter(|search| search.task.request_id == request_id)
        else {
            return;
        };
        match (progress, &search.kind) {
            (_, SearchKind::Ponder(..) | SearchKind::Hint) => {}
            (Progress::RootMove { depth, mv, number }, _) => {
                (search.depth, search.root_move) = (depth.plies(), Some((*mv, *number)))
            }
            (Progress::Lines(report), _) => {
                search.depth = report.depth().plies();
                self.hint = report.best_move();
                self.show_thinking(session, report);
            }
        }
    }

    pub(super) fn handle_search_result(
        &mut self,
        session: &mut Session,
        request_id: RequestId,
        report: &Report,
        now: Instant,
    ) {
        let Some(search) = self
            .search
            .take_if(|search| search.task.request_id == request_id)
        else {
            return;
        };
        match (&search.kind, report.best_move()) {
            (SearchKind::Move, Some(_)) => self.make_move(session, report, now),
            (SearchKind::Hint, Some(mv)) => session.write_line(Reply::Hint(replies::format_move(
                self.game().position(),
                mv,
            ))),
            _ => _ = self.control_game(session, GameCommand::CancelEngineMove, now),
        }
    }

    fn make_move(&mut self, session: &mut Session, report: &Report, now: Instant) {
        self.show_thinking(session, report);

        let events = self.control_game(session, GameCommand::SearchFinished(report), now);
        let [
            GameEvent::EngineMoved {
                before,
                mv,
                offers_draw,
            },
            next,
        ] = &events[..]
        else {
            self.play_as(session, None, now);
            self.hint = None;
            return session.write_line(Reply::Resign);
        };
        // A claim sent after the move could race with the opponent's reply, so it is sent before the move as an offer.
        if *offers_draw || matches!(next, GameEvent::Finished(outcome) if outcome.needs_claim()) {
            session.write_line(Reply::OfferDraw);
        }
        session.write_line(Reply::Move(replies::format_move(before, *mv)));
        self.excluded.clear();
        self.hint = report
            .ponder_move()
            .filter(|_| *next == GameEvent::UserToMove);
        if let GameEvent::Finished(outcome) = *next
            && !outcome.needs_claim()
        {
            self.claim_result(session, outcome);
        } else if self.may_ponder
            && let Some(expected) = self.hint
        {
            session.write_line(Reply::Hint(replies::format_move(
                self.game().position(),
                expected,
            )));
        }
    }
}
