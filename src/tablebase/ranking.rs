//! Ranks the root moves by tablebase result, so that the best result is preserved with any subset of the files.

use std::{
    collections::{BTreeSet, HashMap},
    time::{Duration, Instant},
};

use shakmaty_syzygy::{MaybeRounded, Wdl as SyzygyWdl};

use super::{Tablebases, Wdl};
use crate::{
    chess::{Game, GameResult, Move, Outcome, Position},
    eval::endgame::kbnk,
};

/// While the halfmove clock plus DTZ stays below this, the search may choose among the winning moves.
const SAFE_HALFMOVE_CLOCK: i32 = 70;
/// The time limit for resolving results that depend on a rounded DTZ.
const RESOLVE_TIMEOUT: Duration = Duration::from_secs(1);

/// The rank of a root move. The search chooses among the moves of the highest rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    result: Wdl,
    preference: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RankedMove {
    pub rank: Rank,
    /// The result and the plies to the next zeroing move; `None` if the fifty-move rule may still change the result.
    pub proof: Option<(Wdl, i32)>,
}

impl RankedMove {
    fn proven(result: Wdl, preference: i32, plies: i32) -> Self {
        Self {
            rank: Rank { result, preference },
            proof: Some((result, plies)),
        }
    }

    fn unproven(result: Wdl, preference: i32) -> Self {
        Self {
            rank: Rank { result, preference },
            proof: None,
        }
    }
}

struct RootRanker<'a> {
    tables: &'a Tablebases,
    has_fifty_move_rule: bool,
    /// The deadline of [`RootRanker::resolve_wdl`].
    deadline: Instant,
    /// The resolved results, by key and halfmove clock.
    resolved: HashMap<(u64, u16), Option<Wdl>>,
}

impl Tablebases {
    /// Ranks each of `moves` within the time limit `time`. Returns `None` if the tables cannot determine the best ones.
    pub fn rank_root_moves(
        &self,
        game: &Game,
        moves: &[Move],
        has_fifty_move_rule: bool,
        time: Option<Duration>,
    ) -> Option<Vec<RankedMove>> {
        let deadline =
            Instant::now() + time.map_or(RESOLVE_TIMEOUT, |time| time.min(RESOLVE_TIMEOUT));
        let mut ranking = RootRanker {
            tables: self,
            has_fifty_move_rule,
            deadline,
            resolved: HashMap::new(),
        };
        let mut game = game.clone();
        let rank = |&mv: &Move| {
            game.play(mv);
            let ranked = ranking.rank_last_move(&game);
            game.undo();
            // After one proven win, resolving the other moves is unnecessary.
            if matches!(
                ranked,
                Some(RankedMove {
                    proof: Some((Wdl::Win, _)),
                    ..
                })
            ) {
                ranking.deadline = Instant::now();
            }
            ranked
        };
        let ranks: Vec<Option<RankedMove>> = moves.iter().map(rank).collect();
        // A move into a missing table is irrelevant if another move wins.
        let has_win = ranks
            .iter()
            .flatten()
            .any(|ranked| ranked.rank.result == Wdl::Win);
        let unknown = has_win.then(|| RankedMove::unproven(Wdl::Draw, 0));
        ranks.into_iter().map(|ranked| ranked.or(unknown)).collect()
    }
}

/// Ranks each of `moves` in KBNK, the one endgame that the search does not reliably convert. A mate that the fifty-move
/// rule precedes is a proven draw.
pub fn rank_kbnk_moves(
    game: &Game,
    moves: &[Move],
    time: Option<Duration>,
) -> Option<Vec<RankedMove>> {
    let root = game.position();
    let strong = kbnk::find_strong_side(root)?;
    let deadline = time.and_then(|time| Instant::now().checked_add(time));
    // The distances to mate after each of `moves`, which the strong side makes in `position`.
    let compute_distances = |position: &Position, moves: &[Move]| {
        kbnk::compute_mate_distances(
            &Vec::from_iter(moves.iter().map(|&mv| position.after(mv))),
            deadline,
        )
    };
    let is_too_long = |position: &Position, distance: u8| {
        u32::from(position.halfmove_clock()) + 1 + 2 * u32::from(distance) > 100
    };
    if strong == root.turn() {
        let distances = compute_distances(root, moves);
        let shortest = *distances.iter().flatten().min()?;
        let is_draw = is_too_long(root, shortest);
        let rank = |&distance: &Option<u8>| {
            let preference = i32::from(distance == Some(shortest));
            if is_draw {
                RankedMove::proven(Wdl::Draw, preference, 0)
            } else {
                RankedMove::unproven(Wdl::Draw, preference)
            }
        };
        // The shortest mate may pass through a position that has occurred twice, which only the search detects.
        return (is_draw || !has_repeated(game)).then(|| distances.iter().map(rank).collect());
    }
    let reaches_draw = |&mv: &Move| {
        let next = root.after(mv);
        next.outcome().is_some()
            || (is_too_long(&next, kbnk::LONGEST_MATE)
                && compute_distances(&next, &next.legal_moves())
                    .into_iter()
                    .flatten()
                    .min()
                    .is_some_and(|shortest| is_too_long(&next, shortest)))
    };
    let draws = Vec::from_iter(moves.iter().map(reaches_draw));
    let rank = |&is_draw: &bool| {
        if is_draw {
            RankedMove::proven(Wdl::Draw, 0, 0)
        } else {
            RankedMove::unproven(Wdl::Loss, 0)
        }
    };
    draws
        .contains(&true)
        .then(|| draws.iter().map(rank).collect())
}

impl RootRanker<'_> {
    fn rank_last_move(&mut self, game: &Game) -> Option<RankedMove> {
        let next = game.position();
        let is_ignored = |outcome| outcome == Outcome::FiftyMoves && !self.has_fifty_move_rule;
        match game
            .outcome()
            .filter(|&outcome| !is_ignored(outcome))
            .map(|outcome| outcome.result())
        {
            Some(GameResult::Win(_)) => return Some(RankedMove::proven(Wdl::Win, 1, 1)),
            Some(GameResult::Draw) => return Some(RankedMove::proven(Wdl::Draw, 0, 0)),
            None => {}
        }
        let wdl = -self.tables.probe_wdl(next)?;
        let result = Wdl::new(wdl, self.has_fifty_move_rule);
        // Prefer a cursed win to a plain draw, because the opponent may still err.
        let cursed_bonus = 1000 * wdl.signum();
        if wdl == SyzygyWdl::Draw || next.halfmove_clock() == 0 {
            return Some(RankedMove::proven(
                result,
                if result == Wdl::Draw { cursed_bonus } else { 0 },
                1,
            ));
        }
        let Some(stored) = self.tables.probe_dtz(next) else {
            // Without DTZ tables, prefer zeroing moves when winning and other moves when losing.
            return Some(match result {
                Wdl::Draw => RankedMove::proven(result, cursed_bonus, 0),
                _ => RankedMove::unproven(result, -wdl.signum()),
            });
        };
        let distance = -stored.ignore_rounding().0;
        let plies = distance.abs() + 1;
        let is_safe_win = i32::from(next.halfmove_clock()) + distance < SAFE_HALFMOVE_CLOCK
            && !has_repeated(game);
        let result = if self.has_fifty_move_rule {
            self.resolve_wdl(next).map(Wdl::opposite)
        } else {
            Some(result)
        };
        Some(match result {
            None => RankedMove::unproven(Wdl::Draw, cursed_bonus - distance),
            Some(Wdl::Draw) => RankedMove::proven(Wdl::Draw, cursed_bonus - distance, 0),
            Some(Wdl::Win) if is_safe_win => RankedMove::proven(Wdl::Win, 0, plies),
            Some(result) => RankedMove::proven(result, -distance, plies),
        })
    }

    /// The result under the fifty-move rule. A rounded DTZ may be one ply too low; if that ply decides the result, the
    /// moves are searched. Returns `None` at the deadline.
    fn resolve_wdl(&mut self, position: &Position) -> Option<Wdl> {
        if let Some(outcome) = position.outcome() {
            return Some(if outcome.result() == GameResult::Draw {
                Wdl::Draw
            } else {
                Wdl::Loss
            });
        }
        if position.halfmove_clock() == 0 {
            return self.tables.probe_result(position, true);
        }
        let stored = self.tables.probe_dtz(position)?;
        let distance = stored.ignore_rounding().0;
        let zeroing_at = i32::from(position.halfmove_clock()) + distance.abs();
        if distance == 0 || zeroing_at > 100 {
            return Some(Wdl::Draw);
        }
        let unlimited_wdl = if distance > 0 { Wdl::Win } else { Wdl::Loss };
        if zeroing_at < 100 || matches!(stored, MaybeRounded::Precise(_)) {
            return Some(unlimited_wdl);
        }

        let key = (position.key(), position.halfmove_clock());
        if let Some(&known) = self.resolved.get(&key) {
            return known;
        }
        if Instant::now() >= self.deadline {
            return None;
        }

        let result = self.resolve_wdl_by_search(position, unlimited_wdl);
        self.resolved.insert(key, result);
        result
    }

    /// Resolves by searching the moves. It stops at the first one that reaches the best possible result: a win if
    /// `unlimited_wdl` is a win, otherwise a draw.
    fn resolve_wdl_by_search(&mut self, position: &Position, unlimited_wdl: Wdl) -> Option<Wdl> {
        let (best, worst) = match unlimited_wdl {
            Wdl::Win => (Wdl::Win, Wdl::Draw),
            _ => (Wdl::Draw, Wdl::Loss),
        };
        let mut result = Some(worst);
        for mv in position.legal_moves() {
            match self.resolve_wdl(&position.after(mv)).map(Wdl::opposite) {
                Some(found) if found >= best => return Some(best),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }
}

/// Whether any position has occurred twice since the last zeroing move.
fn has_repeated(game: &Game) -> bool {
    let mut seen = BTreeSet::new();
    game.repeatable_keys()
        .chain([game.position().key()])
        .any(|key| !seen.insert(key))
}
