//! Mate search that pruning and zugzwang cannot defeat: proof-number search with a [`Prover`], and exhaustive search
//! for a mate in N.

use super::prover::Prover;
use crate::{
    chess::{CheckInfo, Move, Movement, Position},
    eval::Score,
    search::{Bound, MAX_PLY, Ply, PvLine, job::Job, worker::Worker},
    simd::Simd,
};

/// Proof-number search starts after this many alpha-beta nodes.
const PROVER_START_NODES: u64 = 10_000;
/// A prover's node budget, as a percentage of the alpha-beta nodes, which take several times as long each.
const PROMISING_PERCENT: u64 = 200;
const UNPROMISING_PERCENT: u64 = 4;
/// A prover's maximum node count, so that its cost in a long search is negligible.
const PROVER_MAX_NODES: u64 = 1_000_000;
const PROVER_SLICE_NODES: u64 = 512;

/// Creates a prover for each side, or none. With a clock the time is better spent on alpha-beta, a depth limit or a
/// limited skill must not be exceeded, and tablebases are exact already.
pub fn create_provers(job: &Job) -> Vec<Prover> {
    let limits = &job.limits;
    let us = job.root.turn();
    let is_bounded =
        limits.clock.is_some() || limits.depth.is_some() || limits.soft_nodes.is_some();
    let is_ranked = job.root_moves.iter().any(|(_, rank)| rank.is_some());
    // The prover assumes that a game is won by a check.
    if !job.root.variant().has_standard_movement()
        || is_bounded
        || is_ranked
        || job.settings.skill.is_some()
        || job.settings.multi_pv > 1
    {
        return Vec::new();
    }
    let our_plies = limits
        .mate
        .map_or(MAX_PLY, |moves| (moves as usize).saturating_mul(2));
    vec![
        Prover::new(job, us, our_plies),
        Prover::new(job, !us, MAX_PLY),
    ]
}

/// The exhaustive search exceeded its node limit or was stopped.
pub struct Aborted;

/// A mating line in reverse order, or `None` if there is no mate.
type Proof = Result<Option<Vec<Move>>, Aborted>;

impl<S: Simd, M: Movement> Worker<'_, S, M> {
    /// Runs each prover up to its node budget, and keeps the shortest mate.
    pub fn run_proof_number_search(&mut self, provers: &mut [Prover]) {
        let searched = self.nodes - provers.iter().map(|prover| prover.nodes).sum::<u64>();
        if searched < PROVER_START_NODES {
            return;
        }
        let node_budget = |prover: &Prover| {
            let percent = if prover.is_promising() {
                PROMISING_PERCENT
            } else {
                UNPROMISING_PERCENT
            };
            (searched / 100 * percent).min(PROVER_MAX_NODES)
        };
        for prover in provers {
            while !prover.is_done
                && prover.nodes < node_budget(prover)
                && !self.job.must_stop()
                && self.reserve_nodes(PROVER_SLICE_NODES)
            {
                let before = prover.nodes;
                if let Some(moves) = prover.advance(self.simd, self.job, PROVER_SLICE_NODES) {
                    self.proven_mate = Some(self.create_mate_line(moves));
                }
                self.nodes += prover.nodes - before;
            }
        }
    }

    /// Creates the PV for `moves`, whose last move mates.
    pub fn create_mate_line(&self, moves: Vec<Move>) -> PvLine {
        let plies = moves.len();
        let score = if plies.is_multiple_of(2) {
            Score::mated_in(Ply(plies))
        } else {
            Score::mate_in(Ply(plies))
        };
        PvLine {
            depth: self.root_depth,
            selective_depth: plies as u32,
            score,
            bound: Bound::Exact,
            moves,
        }
    }

    /// Replaces the best line by the proven mate, unless it already mates as fast.
    pub fn prefer_proven_mate(&self, lines: &mut [PvLine]) {
        if let (Some(proven), [best, ..]) = (&self.proven_mate, lines)
            && proven.score.abs() > best.score.abs()
        {
            *best = PvLine {
                depth: best.depth,
                ..proven.clone()
            };
        }
    }

    /// Finds the shortest mate in at most `moves` moves, with the longest defence, or `None` if there is none.
    pub fn search_mate_exhaustively(&mut self, moves: u32, node_budget: u64) -> Proof {
        let job = self.job;
        let node_limit = self.nodes.saturating_add(node_budget);
        let root_moves: Vec<Move> = job.root_moves.iter().map(|&(mv, _)| mv).collect();
        let line = self.find_shortest_mate(
            &job.root,
            &root_moves,
            moves.min(MAX_PLY as u32 / 2),
            node_limit,
        )?;
        Ok(line.map(|line| line.into_iter().rev().collect()))
    }

    fn find_shortest_mate(
        &mut self,
        position: &Position,
        candidates: &[Move],
        moves: u32,
        node_limit: u64,
    ) -> Proof {
        let checks = CheckInfo::new(position);
        for length in 1..=moves {
            // The mating move is a check.
            for &mv in candidates
                .iter()
                .filter(|&&mv| length > 1 || M::gives_check(position, &checks, mv))
            {
                if let Some(mut line) =
                    self.find_longest_defense(&position.after(mv), length - 1, node_limit)?
                {
                    line.push(mv);
                    return Ok(Some(line));
                }
            }
        }
        Ok(None)
    }

    /// The longest defence, or `None` if one survives the attacker's `moves` remaining moves.
    fn find_longest_defense(&mut self, position: &Position, moves: u32, node_limit: u64) -> Proof {
        self.nodes += 1;
        if self.should_abort() || self.nodes > node_limit {
            return Err(Aborted);
        }
        if position.is_lost() {
            return Ok(Some(Vec::new()));
        }
        // The defender claims a draw as soon as its move completes fifty moves.
        if moves == 0 || position.halfmove_clock() >= 100 {
            return Ok(None);
        }
        let mut longest: Option<Vec<Move>> = None;
        for mv in position.legal_moves() {
            let next = position.after(mv);
            let attacks = if next.halfmove_clock() < 100 {
                next.legal_moves()
            } else {
                Vec::new()
            };
            let Some(mut line) = self.find_shortest_mate(&next, &attacks, moves, node_limit)?
            else {
                return Ok(None);
            };
            line.push(mv);
            longest = longest
                .filter(|longest| longest.len() >= line.len())
                .or(Some(line));
        }
        Ok(longest)
    }
}
