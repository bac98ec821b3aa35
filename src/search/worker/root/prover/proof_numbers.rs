//! Proof and disproof numbers, and their heuristic initialisation.

use crate::chess::{CheckInfo, Move, Position, Role};

pub const INFINITY: u32 = 1 << 28;

/// Initial values, in sixteenths of an ordinary move. A flight square of the king costs more than another reply.
const MOVE: u32 = 16;
const EVASION: u32 = 24;
const FLIGHT_FROM_CHECK: u32 = 48;
const FLIGHT: u32 = 96;
/// The initial proof numbers after a check evasion and after any other reply. The second is low, so that every reply to
/// a quiet move is visited before that move is abandoned.
const AFTER_EVASION: u32 = 32;
const AFTER_FREE_REPLY: u32 = 4;

/// The estimated cost of proving and of disproving a mate.
#[derive(Clone, Copy)]
pub struct ProofNumbers {
    pub proof: u32,
    pub disproof: u32,
    /// For a proven position: an upper bound on the plies to mate.
    pub plies: u16,
}

impl ProofNumbers {
    pub const MATE: Self = Self::new(0, INFINITY);
    pub const DISPROVEN: Self = Self::new(INFINITY, 0);
    pub const UNBOUNDED: Self = Self::new(INFINITY, INFINITY);

    pub const fn new(proof: u32, disproof: u32) -> Self {
        Self {
            proof,
            disproof,
            plies: 0,
        }
    }

    /// The numbers in negamax form: the mover's (phi), which needs one successful move, and the opponent's (delta),
    /// which needs all.
    pub fn to_negamax(self, is_attacker: bool) -> (u32, u32) {
        if is_attacker {
            (self.proof, self.disproof)
        } else {
            (self.disproof, self.proof)
        }
    }

    pub fn from_negamax(own: u32, other: u32, is_attacker: bool) -> Self {
        if is_attacker {
            Self::new(own, other)
        } else {
            Self::new(other, own)
        }
    }

    /// The initial numbers for a move of the attacker.
    #[inline(always)]
    pub fn for_attacker_move(position: &Position, mv: Move) -> Self {
        let mut next = position.clone();
        next.play(mv);
        let replies = next.count_legal_moves();
        if replies == 0 {
            return if next.is_lost() {
                Self::MATE
            } else {
                Self::DISPROVEN
            };
        }
        let mut proof = estimate_proof_number(&next, replies);
        if position.captured_role(mv).is_some() {
            proof -= proof / 4;
        }
        if !position.see_ge(mv, 0) {
            proof += proof * 3 / 4;
        }
        Self::new(proof, MOVE)
    }

    /// The initial numbers for the attacker's `count` non-checking moves as a group, without making them.
    #[inline(always)]
    pub fn for_quiet_attacker_moves(position: &Position, count: u32) -> Self {
        let after_null_move = position.after_null_move();
        let proof =
            estimate_proof_number(&after_null_move, after_null_move.count_legal_moves()) / 2;
        Self::new(proof.max(1), MOVE * count)
    }

    /// The initial numbers for a move of the defender. Checks and captures are the likeliest refutations.
    #[inline(always)]
    pub fn for_defender_move(position: &Position, checks: &CheckInfo, mv: Move) -> Self {
        let proof = if position.in_check() {
            AFTER_EVASION
        } else {
            AFTER_FREE_REPLY
        };
        let forcing_count = u32::from(position.captured_role(mv).is_some())
            + u32::from(position.gives_check(checks, mv));
        Self::new(proof, MOVE >> (2 * forcing_count))
    }
}

/// Saturates below `INFINITY`, because transpositions are counted repeatedly and must not sum to a solved value.
#[inline(always)]
pub fn add_saturating(first: u32, second: u32) -> u32 {
    (first + second).min(INFINITY - 1).max(first).max(second)
}

/// The initial proof number for mating the side to move.
#[inline(always)]
fn estimate_proof_number(position: &Position, replies: u32) -> u32 {
    let defender = position.turn();
    let flights = position.pieces(defender, Role::King).king_attacks()
        & !position.side(defender)
        & !position.compute_threats();
    if position.in_check() {
        EVASION * replies + FLIGHT_FROM_CHECK * flights.count()
    } else {
        MOVE * replies + FLIGHT * flights.count()
    }
}
