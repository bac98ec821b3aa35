//! Depth-first proof-number search. It expands the lines that leave the defender the fewest options, regardless of
//! length and material, and so finds sacrificial and zugzwang mates that alpha-beta prunes.

mod proof_numbers;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::proof_numbers::{INFINITY, ProofNumbers};
use crate::{
    chess::{CheckInfo, Color, Move, MoveList, Position},
    search::job::Job,
    simd::Simd,
};

/// The edge limit, which bounds memory use. It is slightly below a power of two, so that the last slice of work does
/// not double the vector's capacity.
const MAX_EDGES: usize = 1_000_000;

#[derive(Clone, Copy)]
struct Edge {
    /// `None` represents all non-checking moves of the attacker, which most positions never need to expand.
    mv: Option<Move>,
    numbers: ProofNumbers,
}

/// Searches for a mate by one side, and then for successively shorter ones.
///
/// A repetition or an overlong line counts as disproven wherever its position recurs. This can miss a mate but never
/// reports a false one.
pub struct Prover {
    attacker: Color,
    max_plies: usize,
    /// Maps a position's key to its range in `edges`.
    positions: FxHashMap<u64, Range<usize>>,
    edges: Vec<Edge>,
    /// The keys of the game and of the current line.
    path: Vec<u64>,
    /// The latest proof numbers of the root.
    root_numbers: ProofNumbers,
    /// The number of edges traversed.
    pub nodes: u64,
    /// Whether the search is exhausted.
    pub is_done: bool,
}

impl Prover {
    pub fn new(job: &Job, attacker: Color, max_plies: usize) -> Self {
        // Limiting the length to the fifty-move horizon makes zeroing moves irrelevant.
        let max_plies = max_plies.min(100_usize.saturating_sub(job.root.halfmove_clock().into()));
        let path = job.game_keys.clone();
        Self {
            attacker,
            max_plies,
            positions: FxHashMap::default(),
            edges: Vec::new(),
            path,
            root_numbers: ProofNumbers::UNBOUNDED,
            nodes: 0,
            is_done: false,
        }
    }

    /// Whether the proof number is below the disproof number and grows more slowly than in a typical position.
    pub fn is_promising(&self) -> bool {
        let ProofNumbers {
            proof, disproof, ..
        } = self.root_numbers;
        proof < disproof && u64::from(proof) < 1500 + self.nodes / 2
    }

    /// Searches at most `nodes` more nodes. Returns a mating line if it finds one shorter than the previous.
    pub fn advance(&mut self, simd: impl Simd, job: &Job, nodes: u64) -> Option<Vec<Move>> {
        if self.positions.is_empty() {
            self.add_edges(&job.root, job.root_moves.iter().map(|&(mv, _)| mv));
            self.register_edges(&job.root, 0);
        }
        let node_limit = self.nodes + nodes;
        self.root_numbers =
            self.search_node(simd, &job.root, 0, ProofNumbers::UNBOUNDED, node_limit);
        if self.root_numbers.proof > 0 {
            self.is_done = self.nodes < node_limit || self.edges.len() >= MAX_EDGES;
            return None;
        }
        let line = self.extract_proven_line(&job.root);
        self.max_plies = line.len().saturating_sub(2);
        self.positions.clear();
        self.edges.clear();
        Some(line)
    }

    /// Generates the edges of a new position or, given its `known` edges, replaces the last one by the non-checking
    /// moves.
    fn expand(
        &mut self,
        simd: impl Simd,
        position: &Position,
        known: Option<Range<usize>>,
    ) -> Range<usize> {
        let start = self.edges.len();
        simd.enable(
            #[inline(always)]
            || {
                let mut list = MoveList::new();
                let moves = position.iter_legal_moves(simd, &mut list);
                if position.turn() != self.attacker || position.in_check() {
                    return self.add_edges(position, moves);
                }
                let checks = CheckInfo::new(position);
                let mut omitted_count = 0;
                let only_checks = known.is_none();
                if let Some(known) = known {
                    self.edges.extend_from_within(known.start..known.end - 1);
                }
                let selected = moves.filter(|&mv| {
                    let is_selected = position.gives_check(&checks, mv) == only_checks;
                    omitted_count += u32::from(!is_selected);
                    is_selected
                });
                self.add_edges(position, selected);
                if only_checks && omitted_count > 0 {
                    let numbers = ProofNumbers::for_quiet_attacker_moves(position, omitted_count);
                    self.edges.push(Edge { mv: None, numbers });
                }
            },
        );
        self.register_edges(position, start)
    }

    #[inline(always)]
    fn add_edges(&mut self, position: &Position, moves: impl Iterator<Item = Move>) {
        let defender_checks = (position.turn() != self.attacker).then(|| CheckInfo::new(position));
        for mv in moves {
            let numbers = match &defender_checks {
                Some(checks) => ProofNumbers::for_defender_move(position, checks, mv),
                None => ProofNumbers::for_attacker_move(position, mv),
            };
            let mv = Some(mv);
            self.edges.push(Edge { mv, numbers });
            if numbers.proof == 0 {
                break;
            }
        }
    }

    /// Assigns the edges from `start` onwards to `position`.
    fn register_edges(&mut self, position: &Position, start: usize) -> Range<usize> {
        let edges = start..self.edges.len();
        self.positions.insert(position.key(), edges.clone());
        edges
    }

    /// Expands the most-proving child until the position is solved or one of its numbers reaches `limit`.
    fn search_node(
        &mut self,
        simd: impl Simd,
        position: &Position,
        ply: usize,
        limit: ProofNumbers,
        node_limit: u64,
    ) -> ProofNumbers {
        if ply >= self.max_plies || (ply > 0 && self.path.contains(&position.key())) {
            return ProofNumbers::DISPROVEN;
        }
        let known = self.positions.get(&position.key()).cloned();
        let mut edges = known.unwrap_or_else(|| self.expand(simd, position, None));
        let is_attacker = position.turn() == self.attacker;
        let (own_limit, other_limit) = limit.to_negamax(is_attacker);

        self.path.push(position.key());
        let numbers = loop {
            let mut best = 0;
            let mut own = INFINITY;
            let mut second_best = INFINITY;
            let mut other = 0;
            for index in edges.clone() {
                let (edge_own, edge_other) = self.edges[index].numbers.to_negamax(is_attacker);
                other = proof_numbers::add_saturating(other, edge_other);
                second_best = second_best.min(edge_own.max(own));
                if edge_own < own {
                    (best, own) = (index, edge_own);
                }
            }
            // A solved position has one infinite number, which reaches any limit.
            if own >= own_limit || other >= other_limit || self.nodes >= node_limit {
                break ProofNumbers::from_negamax(own, other, is_attacker);
            }
            let Edge { mv, numbers } = self.edges[best];
            let Some(mv) = mv else {
                edges = self.expand(simd, position, Some(edges));
                continue;
            };
            // The 1 + epsilon trick: a threshold slightly above the second-best child reduces switching between
            // children.
            let own_threshold = own_limit.min(second_best + second_best / 8 + 1);
            let other_threshold = other_limit - other + numbers.to_negamax(is_attacker).1;
            let thresholds =
                ProofNumbers::from_negamax(own_threshold, other_threshold, is_attacker);
            self.nodes += 1;
            self.edges[best].numbers =
                self.search_node(simd, &position.after(mv), ply + 1, thresholds, node_limit);
        };
        self.path.pop();

        match (numbers.proof == 0)
            .then(|| self.find_pv_edge(position))
            .flatten()
            .map(|edge| edge.numbers.plies + 1)
        {
            Some(plies) if ply + usize::from(plies) > self.max_plies => ProofNumbers::DISPROVEN,
            Some(plies) => ProofNumbers {
                plies,
                ..ProofNumbers::MATE
            },
            None => numbers,
        }
    }

    /// In a proven position: the attacker's shortest mate, or the defender's longest defence.
    fn find_pv_edge(&self, position: &Position) -> Option<Edge> {
        let edges = self.edges[self.positions.get(&position.key())?.clone()]
            .iter()
            .copied();
        let proven = edges.filter(|edge| edge.numbers.proof == 0);
        let plies = |edge: &Edge| edge.numbers.plies;
        if position.turn() == self.attacker {
            proven.min_by_key(plies)
        } else {
            proven.max_by_key(plies)
        }
    }

    fn extract_proven_line(&self, root: &Position) -> Vec<Move> {
        let mut position = root.clone();
        let mut line = Vec::new();
        while let Some(Edge { mv: Some(mv), .. }) = self.find_pv_edge(&position) {
            line.push(mv);
            position = position.after(mv);
        }
        line
    }
}
