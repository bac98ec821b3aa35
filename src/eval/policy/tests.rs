use std::assert_matches;

use super::*;
use crate::{chess::testing::*, simd::Scalar, storage::FileError};

fn compute_logits(simd: impl Simd, position: &Position) -> Vec<(Move, i32)> {
    let evaluator = Policy::built_in(position.variant()).create_evaluator(simd, position);
    let quiets = position.legal_moves().into_iter();
    quiets
        .filter(|&mv| !position.is_noisy(mv))
        .map(|mv| (mv, evaluator.compute_logit(mv)))
        .collect()
}

fn rank_moves(fen: &str, variant: Variant) -> Vec<String> {
    let position = Position::from_fen(fen, variant).unwrap();
    let mut moves = compute_logits(Scalar, &position);
    moves.sort_by_key(|&(_, logit)| -logit);
    moves.iter().map(|&(mv, _)| position.san(mv)).collect()
}

#[test]
fn logits_are_equal_for_every_instruction_set() {
    for position in generate_random_positions(6) {
        let expected = compute_logits(Scalar, &position);
        let best = crate::simd::with_simd!(simd => compute_logits(simd, &position));
        assert_eq!(best, expected);
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = crate::simd::x86::Avx2::detect() {
            assert_eq!(compute_logits(simd, &position), expected);
        }
    }
}

#[test]
fn logits_are_symmetric_in_color_and_file() {
    let sorted = |fen| {
        let moves = compute_logits(Scalar, &parse_position(fen));
        let mut logits: Vec<i32> = moves.iter().map(|&(_, logit)| logit).collect();
        logits.sort();
        logits
    };
    let white = sorted("r2q2k1/1p3ppp/2n5/3p4/1b1P4/2N2B2/5PPP/3QR1K1 w - - 0 1");
    assert_eq!(
        white,
        sorted("3qr1k1/5ppp/2n2b2/1B1p4/3P4/2N5/1P3PPP/R2Q2K1 b - - 0 1")
    );
    assert_eq!(
        white,
        sorted("1k2q2r/ppp3p1/5n2/4p3/4P1b1/2B2N2/PPP5/1K1RQ3 w - - 0 1")
    );
}

#[test]
fn built_in_policies_rank_obvious_moves_first() {
    let fork = rank_moves("r3k3/pp3ppp/8/3N4/8/8/PP3PPP/4K3 w - - 0 1", Variant::Chess);
    assert_eq!(fork[0], "Nc7+");
    let threatened = "r1bqkbnr/pppp1p1p/2n3p1/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq - 0 4";
    let retreats = rank_moves(threatened, Variant::Chess);
    assert!(retreats[..3].iter().all(|mv| mv.starts_with('Q')));
    assert!(!retreats[..8].contains(&"Qg5".to_owned()));

    let open_king = "rnbqkbnr/ppp2ppp/4p3/3p4/3P4/4P3/PPP2PPP/RNBQKBNR w KQkq - 0 3";
    assert_eq!(rank_moves(open_king, Variant::ThreeCheck)[0], "Bb5+");
    let race = rank_moves(
        "6k1/pp3ppp/8/8/8/8/PP2KPPP/8 w - - 0 1",
        Variant::KingOfTheHill,
    );
    assert!(["Kd3", "Ke3", "Kf3"].contains(&race[0].as_str()));
}

#[test]
fn policy_file_round_trips_and_detects_corruption() {
    for variant in Variant::ALL {
        let policy = Policy::built_in(variant);
        assert_eq!(policy.variant, variant);
        let mut bytes = policy.to_bytes();
        assert!(Policy::from_bytes(&bytes).unwrap() == *policy);
        bytes[1000] ^= 1;
        assert_matches!(Policy::from_bytes(&bytes), Err(FileError::Corrupt(_)));
    }
}
