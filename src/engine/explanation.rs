//! The breakdown of a static evaluation.

use crate::{
    chess::{Color, Position, Role, Square},
    eval::{Evaluator, WdlParameters, classical, nnue::Network},
};

/// All values are in centipawns. Totals and piece values are from White's perspective.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The name of each classical term, with its value for White and for Black.
    pub terms: Vec<(&'static str, [i32; 2])>,
    pub classical: i32,
    /// `None` if the variant has no network.
    pub network: Option<i32>,
    /// The score of the active evaluator, including endgame adjustments.
    pub active: i32,
    /// Static evaluations are unreliable in check.
    pub is_in_check: bool,
    /// The drop in the network's score when each piece is removed. Kings, and pieces whose removal would put the side
    /// not to move in check, are omitted.
    pub piece_values: Vec<(Square, i32)>,
}

impl Explanation {
    pub fn new(position: &Position, network: Option<&Network>, active: &Evaluator) -> Self {
        let classical_model = WdlParameters::CLASSICAL.for_position(position);

        let [white, black] = Color::ALL.map(|color| {
            classical::compute_terms(position, color)
                .map(|term| classical_model.to_centipawns(term))
        });
        let for_white = |changed: &Position| {
            let score = network?.evaluate(changed).for_white(changed.turn());
            Some(
                network?
                    .header
                    .wdl_parameters
                    .for_position(position)
                    .to_centipawns(score),
            )
        };
        let compute_piece_value = |square: Square| {
            let mut setup = position.to_setup();
            setup.board[square.index()] = None;
            Some((
                square,
                for_white(position)? - for_white(&setup.validate(position.rules()).ok()?)?,
            ))
        };
        Self {
            terms: classical::TERM_NAMES
                .into_iter()
                .zip(white.into_iter().zip(black).map(Into::into))
                .collect(),
            classical: classical_model.to_centipawns(classical::evaluate(position))
                * position.turn().sign(),
            network: for_white(position),
            active: active
                .wdl_parameters()
                .for_position(position)
                .to_centipawns(active.evaluate(position).for_white(position.turn())),
            is_in_check: position.in_check(),
            piece_values: (position.occupied() ^ position.role(Role::King))
                .into_iter()
                .filter_map(compute_piece_value)
                .collect(),
        }
    }
}
