use proptest::prelude::*;
use shakmaty::{
    CastlingMode, EnPassantMode, Position as _, fen::Fen, san::San, variant::VariantPosition,
};

use super::{testing::*, *};

fn create_oracle(position: &Position) -> VariantPosition {
    let variant = shakmaty::variant::Variant::from_uci(position.variant().profile().name).unwrap();
    VariantPosition::from_setup(
        variant,
        position.fen().parse::<Fen>().unwrap().into(),
        CastlingMode::Chess960,
    )
    .unwrap()
}

#[test]
fn moves_fens_and_outcomes_match_shakmaty() {
    for game in generate_random_games(320) {
        let mut oracle = create_oracle(game.start());
        for (position, mv) in game.history() {
            let sorted =
                |moves: Vec<String>| moves.into_iter().collect::<std::collections::BTreeSet<_>>();
            let legal = oracle.legal_moves();
            let expected = sorted(
                legal
                    .iter()
                    .map(|mv| mv.to_uci(CastlingMode::Chess960).to_string())
                    .collect(),
            );
            assert_eq!(
                sorted(position.legal_moves().iter().map(Move::to_string).collect()),
                expected,
                "{}",
                position.fen()
            );
            assert_eq!(position.count_legal_moves() as usize, legal.len());
            assert_eq!(
                position.fen().parse::<Fen>().unwrap(),
                Fen::from_position(&oracle, EnPassantMode::Legal),
                "{}",
                position.fen()
            );
            let mv = mv.unwrap();
            let oracle_move = *legal
                .iter()
                .find(|other| other.to_uci(CastlingMode::Chess960).to_string() == mv.to_string())
                .unwrap();
            assert_eq!(
                position
                    .san(mv)
                    .trim_end_matches(['+', '#'])
                    .trim_start_matches('P'),
                San::from_move(&oracle, oracle_move).to_string()
            );
            oracle.play_unchecked(oracle_move);
        }
        let board_outcome = game
            .outcome()
            .filter(|outcome| !matches!(outcome, Outcome::FiftyMoves | Outcome::Repetition));
        assert_eq!(
            board_outcome.map_or("*", |outcome| outcome.result().as_str()),
            oracle.outcome().to_string(),
            "{}",
            game.position().fen()
        );
    }
}

#[test]
fn incremental_position_equals_position_parsed_from_fen() {
    for position in generate_random_positions(100) {
        assert_eq!(
            Position::from_fen(&position.fen(), position.rules()).unwrap(),
            position
        );
    }
}

#[test]
fn notations_round_trip_and_gives_check_matches_make_move() {
    for position in generate_random_positions(12) {
        let checks = CheckInfo::new(&position);
        for mv in position.legal_moves() {
            for text in [
                position.san(mv),
                position.castling_style().format_move(mv),
                CastlingStyle::Letters.format_move(mv),
            ] {
                assert_eq!(
                    position.parse_move(&text),
                    Ok(mv),
                    "{text} in {}",
                    position.fen()
                );
            }
            assert_eq!(
                position.gives_check(&checks, mv),
                position.after(mv).in_check()
            );
        }
    }
}

#[test]
fn is_legal_accepts_exactly_the_generated_moves() {
    for position in generate_random_positions(16).step_by(25) {
        let accepted = (0..=u16::MAX)
            .filter_map(Move::from_bits)
            .filter(|&mv| position.is_legal(mv));
        let legal = position.legal_moves();
        assert_eq!(
            accepted.inspect(|mv| assert!(legal.contains(mv))).count(),
            legal.len()
        );
    }
}

#[test]
fn perft_matches_known_counts() {
    for (fen, depth, count) in [
        (
            "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -",
            5,
            4_865_609,
        ),
        (
            "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -",
            4,
            4_085_603,
        ),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 5, 674_624),
        (
            "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -",
            4,
            422_333,
        ),
        (
            "bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf -",
            4,
            326_672,
        ),
    ] {
        assert_eq!(
            perft::count_nodes(&parse_position(fen), depth),
            count,
            "{fen}"
        );
    }
}

#[test]
fn perft_matches_shakmaty_in_every_variant() {
    for variant in Variant::ALL {
        for fen in [
            "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -",
            "8/1p3k2/8/8/r7/8/1PK2B2/8 w - -",
        ] {
            let position = Position::from_fen(fen, variant).unwrap_or(Position::initial(variant));
            let depth = if position.occupied().count() > 10 {
                3
            } else {
                4
            };
            assert_eq!(
                perft::count_nodes(&position, depth),
                shakmaty::perft(&create_oracle(&position), depth),
                "{variant}: {fen}"
            );
        }
    }
}

#[test]
fn outcome_matches_known_games() {
    let opera = "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7 O-O-O Rd8 \
                 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8 Rd8#";
    let immortal = "e4 e5 f4 exf4 Bc4 Qh4+ Kf1 b5 Bxb5 Nf6 Nf3 Qh6 d3 Nh5 Nh4 Qg5 Nf5 c6 g4 Nf6 Rg1 cxb5 h4 Qg6 h5 Qg5 \
                    Qf3 Ng8 Bxf4 Qf6 Nc3 Bc5 Nd5 Qxb2 Bd6 Bxg1 e5 Qxa1+ Ke2 Na6 Nxg7+ Kd8 Qf6+ Nxf6 Be7#";
    let loyd = "e3 a5 Qh5 Ra6 Qxa5 h5 h4 Rah6 Qxc7 f6 Qxd7+ Kf7 Qxb7 Qd3 Qxb8 Qh7 Qxc8 Kg6 Qe6";
    let outcome = |variant, moves| play_moves(Position::initial(variant), moves).outcome();
    assert_eq!(
        outcome(Variant::Chess, opera),
        Some(Outcome::Checkmate(Color::White))
    );
    assert_eq!(
        outcome(Variant::Chess, immortal),
        Some(Outcome::Checkmate(Color::White))
    );
    assert_eq!(outcome(Variant::Chess, loyd), Some(Outcome::Stalemate));
    assert_eq!(outcome(Variant::Chess, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1"), None);
    assert_eq!(
        outcome(Variant::Chess, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8"),
        Some(Outcome::Repetition)
    );
    assert_eq!(
        outcome(Variant::ThreeCheck, opera.split_once(" Nxb8").unwrap().0),
        Some(Outcome::VariantWin(Color::White, Variant::ThreeCheck))
    );
}

#[test]
fn check_counter_dialects_parse_equally_and_affect_the_key() {
    let read = |tail| {
        Position::from_fen(
            &format!("4k3/8/8/8/8/8/8/4KB2 w - - {tail}"),
            Variant::ThreeCheck,
        )
        .unwrap()
    };
    assert_eq!(read("1+2 0 1"), read("0 1 +2+1"));
    assert_eq!(read("0 1"), read("3+3 0 1"));
    assert_ne!(read("1+2").key(), read("2+1").key());
    assert!(!read("3+3").is_insufficient_material());
}

#[test]
fn chess960_is_inferred_only_from_consistent_rights() {
    let is_960 = |fen| parse_position(fen).rules().chess960;
    assert!(is_960("1r4kr/8/8/8/8/8/8/1R4KR w KQkq -"));
    assert!(!is_960("r3k2r/8/8/8/8/8/8/R3K2R w HAha -"));
    assert!(!is_960("r3k2r/8/8/8/8/8/8/R4K1R w KQkq -"));
    assert_eq!(
        parse_position("r3k2r/8/8/8/8/8/8/R4K1R w KQkq e6").fen(),
        "r3k2r/8/8/8/8/8/8/R4K1R w kq - 0 1"
    );
}

#[test]
fn invalid_fens_and_moves_return_specific_errors() {
    let error = |fen| Position::from_fen(fen, Variant::Chess).unwrap_err();
    assert_eq!(
        error("7k/8/8/8/8/8/8/R7 w"),
        PositionError::KingCount(Color::White, 0)
    );
    assert_eq!(
        error("4k3/8/8/8/8/8/4R3/4K3 w"),
        PositionError::OpponentInCheck(Color::Black)
    );
    assert_eq!(error("4k3/9/8/8/8/8/8/4K3 w"), PositionError::RankLength(7));
    let position = parse_position("4k3/P7/8/8/4r3/8/4N3/R3K3 w - -");
    for (text, expected) in [
        ("e2c3", MoveError::KingInCheck),
        ("a7a8", MoveError::NoPromotion),
        ("O-O-O", MoveError::Castling),
        ("?", MoveError::Syntax),
    ] {
        assert_eq!(position.parse_move(text), Err(expected));
    }
}

#[test]
fn see_counts_x_ray_attackers() {
    for (fen, text, gain) in [
        ("4k3/8/2p5/3p4/8/8/8/3QK3 w - -", "Qxd5", -850),
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - -", "Rxd5", 100),
        ("3rk3/3r4/8/3p4/8/8/3R4/3RK3 w - -", "Rxd5", -400),
    ] {
        let position = parse_position(fen);
        let mv = position.parse_move(text).unwrap();
        assert!(
            position.see_ge(mv, gain) && !position.see_ge(mv, gain + 1),
            "{fen}"
        );
    }
}

/// The best gain from capturing on `square`, where a piece worth `value` stands, by recursion over the least valuable
/// attackers. Like SEE, it ignores pins and promotions by recapture.
fn compute_naive_exchange(
    position: &Position,
    side: Color,
    square: Square,
    occupied: Bitboard,
    value: i32,
) -> i32 {
    let attackers = position.attackers_to(square, occupied) & occupied & position.side(side);
    let Some((piece, from)) = position
        .iter_pieces_on(attackers)
        .min_by_key(|(piece, _)| piece.role())
    else {
        return 0;
    };
    if piece.is(Role::King) {
        let is_defended =
            (position.attackers_to(square, occupied) & occupied & position.side(!side)).any();
        return if is_defended { 0 } else { value };
    }
    let recapture = compute_naive_exchange(
        position,
        !side,
        square,
        occupied ^ from.bit(),
        piece.role().see_value(),
    );
    (value - recapture).max(0)
}

proptest! {
    #![proptest_config(crate::create_proptest_config(40))]

    #[test]
    fn see_matches_a_naive_exchange(seed: u64) {
        for (position, _) in generate_random_game(Rules::default(), seed).history() {
            for mv in position.legal_moves().into_iter().filter(|mv| mv.kind() != MoveKind::Castling) {
                let mut occupied = position.occupied() ^ mv.from().bit();
                if mv.kind() == MoveKind::EnPassant {
                    occupied ^= mv.en_passant_victim().bit();
                }
                let value = mv.promotion().unwrap_or(position.moved_piece(mv).role()).see_value();
                let gain = position.standard_material_gain(mv) - compute_naive_exchange(position, !position.turn(), mv.to(), occupied, value);
                prop_assert!(position.see_ge(mv, gain) && !position.see_ge(mv, gain + 1), "{mv} gains {gain} in {}", position.fen());
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::create_proptest_config(2000))]

    #[test]
    fn accepted_fens_generate_consistent_moves(
        fen in "[Kk1]7/((8|[1QRBNPqrbnp]{8})/){6}[Kk1][1Rr]{7} [wb] [-KQkqa-hA-H]{1,4} (-|[a-h][36]) ([0-4]\\+[0-4] )?[0-9]{1,12}",
        text in "\\PC{0,8}",
    ) {
        if let Ok(position) = Position::from_fen(&fen, Variant::ThreeCheck) {
            prop_assert_eq!(position.legal_moves().len(), position.count_legal_moves() as usize);
            prop_assert!(position.parse_move(&text).into_iter().all(|mv| position.is_legal(mv)));
        }
        prop_assert!(Position::from_fen(&text, Variant::Chess).is_err());
    }
}

#[test]
fn attack_maps_match_per_piece_attacks() {
    for position in generate_random_positions(12) {
        let attack_maps = position.compute_attack_maps(crate::simd::Scalar);
        assert_eq!(
            crate::simd::with_simd!(simd => position.compute_attack_maps(simd)),
            attack_maps
        );
        for (color, maps) in Color::ALL.into_iter().zip(attack_maps) {
            let attackers =
                |square| position.attackers_to(square, position.occupied()) & position.side(color);
            for square in Bitboard::FULL {
                let sets = [
                    maps.pawns,
                    maps.knights,
                    maps.bishops,
                    maps.rooks,
                    maps.queens,
                    maps.king,
                ];
                let by_role = Role::ALL.map(|role| (attackers(square) & position.role(role)).any());
                assert_eq!(
                    sets.map(|set| set.contains(square)),
                    by_role,
                    "{square} in {}",
                    position.fen()
                );
                let count = (attackers(square) & !position.role(Role::Knight)).count()
                    + u32::from(by_role[1]);
                assert_eq!(
                    [maps.any.contains(square), maps.twice.contains(square)],
                    [count >= 1, count >= 2]
                );
            }
        }
    }
}

#[test]
fn attack_origins_match_per_piece_attacks() {
    for position in generate_random_positions(4) {
        let us = position.turn();
        let targets = [
            position.side(!us),
            position.role(Role::Pawn),
            position.role(Role::King),
            Bitboard::EMPTY,
        ];
        let origins = crate::simd::with_simd!(simd => position.compute_attack_origins(simd, targets.map(|set| set.0)));
        for role in Role::ALL {
            for square in Bitboard::FULL {
                let attacked =
                    attacks::for_piece(Piece::new(us, role), square, position.occupied());
                assert_eq!(
                    origins[role.index()].map(|set| Bitboard(set).contains(square)),
                    targets.map(|set| (set & attacked).any()),
                    "{role:?} on {square} in {}",
                    position.fen()
                );
            }
        }
    }
}

#[test]
fn double_push_from_the_first_rank_allows_no_en_passant() {
    let start = Position::from_fen("4k3/8/8/8/8/1p6/8/P7 w", Variant::Horde).unwrap();
    assert_eq!(start.king(Color::White), None);
    assert_eq!(play_moves(start, "a1a3").position().en_passant(), None);
}

#[test]
#[should_panic]
fn moved_piece_panics_for_an_empty_source_square() {
    Position::initial(Variant::Chess).moved_piece(Move::new(
        Square::at(4, 3),
        Square::at(4, 4),
        MoveKind::Normal,
    ));
}

#[test]
fn stored_move_codes_and_variant_ids_are_stable() {
    let (from, to) = (Square::at(0, 6), Square::at(0, 7));
    let roles = [
        Role::King,
        Role::Knight,
        Role::Bishop,
        Role::Rook,
        Role::Queen,
    ];
    let promotions = roles.map(|role| Move::new_promotion(from, to, role));
    assert_eq!(promotions.map(|mv| mv.bits() >> 12), [3, 4, 5, 6, 7]);
    assert_eq!(promotions.map(Move::promotion), roles.map(Some));
    let kinds = [MoveKind::Normal, MoveKind::EnPassant, MoveKind::Castling];
    assert_eq!(
        kinds.map(|kind| Move::new(from, to, kind).bits() >> 12),
        [0, 8, 12]
    );
    assert_eq!(Variant::ALL.map(Variant::id), [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn insufficient_material_of_one_side_matches_shakmaty() {
    for position in generate_random_positions(240)
        .filter(|position| position.occupied().count() < 8 && position.outcome().is_none())
    {
        let oracle = create_oracle(&position);
        let expected = [shakmaty::Color::White, shakmaty::Color::Black]
            .map(|color| oracle.has_insufficient_material(color));
        assert_eq!(
            Color::ALL.map(|color| position.has_insufficient_material(color)),
            expected,
            "{}",
            position.fen()
        );
    }
}
