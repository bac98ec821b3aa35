use super::{nnue::*, *};
use crate::{
    chess::{MoveDelta, StandardMovement, VariantMovement, testing::*},
    simd::{Scalar, Simd},
};

fn push_move(
    accumulators: &mut Accumulators,
    before: &Position,
    delta: MoveDelta,
    after: &Position,
) {
    if before.variant().has_standard_movement() {
        accumulators.push::<StandardMovement>(before, delta, after);
    } else {
        accumulators.push::<VariantMovement>(before, delta, after);
    }
}

/// The incrementally computed score after each move of some random games.
fn evaluate_games_incrementally(simd: impl Simd) -> Vec<Score> {
    let mut scores = Vec::new();
    for game in generate_random_games(24) {
        let network = Network::built_in(game.start().variant()).unwrap();
        let mut accumulators = Accumulators::default();
        accumulators.reset(simd, &network, game.start(), game.ply_count());
        for (position, mv) in game.history() {
            let mut after = position.clone();
            let delta = after.play(mv.unwrap());
            push_move(&mut accumulators, position, delta, &after);
            scores.push(accumulators.evaluate(simd, &network, &after));
        }
    }
    scores
}

#[test]
fn incremental_evaluation_matches_refresh_for_every_instruction_set() {
    let recomputed = |game: crate::chess::Game| {
        let network = Network::built_in(game.start().variant()).unwrap();
        game.history()
            .iter()
            .map(|(position, mv)| network.evaluate(&position.after(mv.unwrap())))
            .collect::<Vec<_>>()
    };
    let expected: Vec<_> = generate_random_games(24).flat_map(recomputed).collect();
    assert_eq!(evaluate_games_incrementally(Scalar), expected);
    #[cfg(target_arch = "x86_64")]
    {
        crate::simd::x86::Avx2::detect()
            .into_iter()
            .for_each(|simd| assert_eq!(evaluate_games_incrementally(simd), expected));
        crate::simd::x86::Avx512::detect()
            .into_iter()
            .for_each(|simd| assert_eq!(evaluate_games_incrementally(simd), expected));
    }
    #[cfg(target_arch = "aarch64")]
    crate::simd::arm::Neon::detect()
        .into_iter()
        .for_each(|simd| assert_eq!(evaluate_games_incrementally(simd), expected));
}

#[test]
fn lazy_updates_match_refresh_after_pushes_and_pops() {
    let mut rng = fastrand::Rng::with_seed(2);
    for game in generate_random_games(32) {
        let network = Network::built_in(game.start().variant()).unwrap();
        let mut accumulators = Accumulators::default();
        accumulators.reset(Scalar, &network, game.start(), game.ply_count());
        let mut line = vec![game.start().clone()];
        for _ in 0..2 * game.ply_count() {
            let ply = line.len() - 1;
            match game.history().get(ply) {
                Some((before, Some(mv))) if ply == 0 || rng.u8(..4) > 0 => {
                    let mut after = before.clone();
                    let delta = after.play(*mv);
                    push_move(&mut accumulators, before, delta, &after);
                    line.push(after);
                }
                _ => {
                    line.pop();
                    accumulators.pop();
                }
            }
            if let Some(position) = line.last().filter(|_| rng.u8(..3) == 0) {
                assert_eq!(
                    accumulators.evaluate(Scalar, &network, position),
                    network.evaluate(position)
                );
            }
        }
    }
}

#[test]
fn evaluation_is_color_symmetric() {
    for position in generate_random_positions(14) {
        let swapped = position.flipped();
        for evaluator in [
            Evaluator::Classical,
            Evaluator::built_in(position.variant()),
        ] {
            assert_eq!(
                evaluator.evaluate(&swapped),
                evaluator.evaluate(&position),
                "{}",
                position.fen()
            );
        }
    }
}

#[test]
fn every_layout_round_trips_and_mutated_headers_do_not_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    for layout in Layout::ALL {
        let architecture = Architecture::new(layout, 32).unwrap();
        let mut network = Network::empty(Header {
            variant: Variant::ThreeCheck,
            architecture,
            position_count: 7,
            wdl_parameters: WdlParameters::CLASSICAL,
        });
        for &tensor in layout.tensors() {
            network.set_tensor(
                tensor,
                &(0..architecture.value_count(tensor))
                    .map(|_| rng.i32(-32768..32768))
                    .collect::<Vec<_>>(),
            );
        }
        let bytes = network.to_bytes();
        assert!(Network::from_bytes(&bytes).unwrap() == network);
        for index in 0..48 {
            let mut changed = bytes[..bytes.len() - 4].to_vec();
            changed[index] ^= 1 << rng.u8(..3);
            if let Ok(changed) = Network::from_bytes(&crate::storage::append_checksum(changed)) {
                assert!(
                    generate_random_positions(4)
                        .step_by(50)
                        .all(|position| changed.evaluate(&position).abs() <= Score::MAX_EVALUATION)
                );
            }
        }
    }
}

#[test]
fn three_check_evaluation_rises_with_checks_given() {
    let with = |checks| {
        Position::from_fen(
            &format!("rnbqkbnr/pppp1ppp/4p3/8/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - {checks}"),
            Variant::ThreeCheck,
        )
        .unwrap()
    };
    for evaluator in [
        Evaluator::Classical,
        Evaluator::built_in(Variant::ThreeCheck),
    ] {
        assert!(
            ["3+1", "3+2", "3+3", "2+3", "1+3"]
                .map(|checks| evaluator.evaluate(&with(checks)))
                .is_sorted_by(|a, b| a < b)
        );
    }
}

#[test]
fn one_pawn_is_a_fifty_percent_win_probability() {
    let wdl_model = Evaluator::built_in(Variant::Chess)
        .wdl_parameters()
        .for_position(&Position::initial(Variant::Chess));
    let wdl = wdl_model.wdl(wdl_model.to_score(100));
    assert!(
        wdl.win.abs_diff(500) <= 5 && wdl.win + wdl.draw + wdl.loss == 1000,
        "{wdl:?}"
    );
}
