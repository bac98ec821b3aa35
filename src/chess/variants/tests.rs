//! Tests of the rules that are particular to one variant.

use crate::chess::{testing::*, *};

#[test]
fn horde_mating_material_depends_on_possible_self_blocks() {
    for (fen, expected) in [
        ("4k3/8/8/8/8/8/8/1N4N1 w", true),
        ("4k3/8/8/8/8/8/8/1R4R1 w", false),
        ("4k3/8/8/8/8/8/8/B1B5 w", true),
        ("4k3/8/8/8/8/8/8/Q7 w", true),
        ("r3k3/8/8/8/8/8/8/1Q6 w", false),
        ("q3k3/8/8/8/8/8/8/1N6 w", true),
    ] {
        let position = Position::from_fen(fen, Variant::Horde).unwrap();
        assert_eq!(
            position.has_insufficient_material(Color::White),
            expected,
            "{fen}"
        );
    }
}

#[test]
fn adjacent_kings_are_rejected() {
    for variant in [
        Variant::Chess,
        Variant::ThreeCheck,
        Variant::Crazyhouse,
        Variant::RacingKings,
    ] {
        assert_eq!(
            Position::from_fen("4k3/4K3/8/8/8/8/8/8 w", variant),
            Err(PositionError::OpponentInCheck(Color::Black))
        );
    }
}

#[test]
fn variant_perft_matches_known_counts() {
    for (variant, fen, depth, count) in [
        (
            Variant::Crazyhouse,
            "2k5/8/8/8/8/8/8/4K3[QRBNPqrbnp] w - -",
            2,
            75_353,
        ),
        (
            Variant::Atomic,
            "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -",
            4,
            197_326,
        ),
        (
            Variant::Antichess,
            "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w - -",
            4,
            153_299,
        ),
        (
            Variant::Horde,
            "rnbqkbnr/pppppppp/8/1PP2PP1/PPPPPPPP/PPPPPPPP/PPPPPPPP/PPPPPPPP w kq -",
            4,
            23_310,
        ),
        (
            Variant::RacingKings,
            "8/8/8/8/8/8/krbnNBRK/qrbnNBRQ w - -",
            4,
            296_242,
        ),
    ] {
        let position = Position::from_fen(fen, variant).unwrap();
        assert_eq!(perft::count_nodes(&position, depth), count, "{variant}");
        assert!(variant == Variant::Crazyhouse || position == Position::initial(variant));
    }
}

#[test]
fn variant_outcomes_follow_lichess() {
    let (white_wins, black_wins, draw) = (Some("1-0"), Some("0-1"), Some("1/2-1/2"));
    for (variant, fen, moves, expected) in [
        (
            Variant::Crazyhouse,
            "6rk/6pp/8/8/8/8/8/K7[N] w",
            "N@f7",
            white_wins,
        ),
        (
            Variant::Crazyhouse,
            "7k/6pp/8/8/8/8/8/K7[Rn] w",
            "R@a8",
            None,
        ),
        (
            Variant::Crazyhouse,
            "7k/8/8/8/8/8/8/K7[] w - - 120 90",
            "Kb1",
            None,
        ),
        (
            Variant::Atomic,
            "3qk3/8/8/8/8/8/r7/3RK2r w",
            "Rxd8",
            white_wins,
        ),
        (Variant::Atomic, "8/8/8/8/8/2k5/8/K6R w", "Kb2", draw),
        (
            Variant::Antichess,
            "8/8/1p6/8/P7/8/8/8 w",
            "a5 bxa5",
            white_wins,
        ),
        (Variant::Antichess, "8/8/p7/8/P7/8/8/8 w", "a5", black_wins),
        (Variant::Horde, "r3k3/8/8/8/8/8/P7/8 b", "Rxa2", black_wins),
        (Variant::Horde, "4k3/8/8/p7/8/P7/8/8 b", "a4", draw),
        (Variant::RacingKings, "8/k6K/8/8/8/8/8/8 w", "Kh8", None),
        (Variant::RacingKings, "8/k6K/8/8/8/8/8/8 w", "Kh8 Ka8", draw),
        (
            Variant::RacingKings,
            "8/k6K/8/8/8/8/8/8 w",
            "Kh8 Ka6",
            white_wins,
        ),
        (
            Variant::RacingKings,
            "8/7K/k7/8/8/8/8/8 w",
            "Kh8",
            white_wins,
        ),
        (
            Variant::RacingKings,
            "8/k6K/8/8/8/8/8/8 b",
            "Ka8",
            black_wins,
        ),
    ] {
        let game = play_moves(Position::from_fen(fen, variant).unwrap(), moves);
        assert_eq!(
            game.outcome().map(|outcome| outcome.result().as_str()),
            expected,
            "{fen}: {moves}"
        );
    }
}

#[test]
fn crazyhouse_reads_every_pocket_form_and_pockets_a_promoted_piece_as_a_pawn() {
    for fen in [
        "r2Q~k3/8/8/8/8/8/8/4K3[nB] b",
        "r2Q~k3/8/8/8/8/8/8/4K3/Bn b",
    ] {
        let game = play_moves(
            Position::from_fen(fen, Variant::Crazyhouse).unwrap(),
            "Rxd8 b@a1",
        );
        assert_eq!(game.position().fen(), "3rk3/8/8/8/8/8/8/B3K3[np] b - - 1 2");
        assert_eq!(
            game.position()
                .san(game.position().parse_move("@e2").unwrap()),
            "P@e2"
        );
    }
}

#[test]
fn crazyhouse_repetition_spans_captures() {
    let start = Position::from_fen("4k3/8/2n5/8/8/2N5/8/4K3[Pp] w", Variant::Crazyhouse).unwrap();
    let cycle = "P@e5 Nxe5 Nb1 P@c3 Nxc3 Nc6 ";
    assert_eq!(
        play_moves(start, &cycle.repeat(2)).outcome(),
        Some(Outcome::Repetition)
    );
}

#[test]
fn illegal_variant_moves_name_their_cause() {
    for (variant, fen, text, expected) in [
        (
            Variant::Crazyhouse,
            "4k3/8/8/8/8/8/8/4K3[Pn] w",
            "N@f3",
            MoveError::NotInPocket(Role::Knight),
        ),
        (
            Variant::Crazyhouse,
            "4k3/8/8/8/8/8/8/4K3[P] w",
            "K@f3",
            MoveError::NotInPocket(Role::King),
        ),
        (
            Variant::Crazyhouse,
            "4k3/8/8/8/8/8/8/4K3[P] w",
            "P@a8",
            MoveError::DropSquare,
        ),
        (
            Variant::Crazyhouse,
            "4k3/8/8/8/8/8/8/r3K3[N] w",
            "N@f3",
            MoveError::KingInCheck,
        ),
        (
            Variant::Antichess,
            "8/8/1p6/P7/8/8/8/8 w",
            "a6",
            MoveError::CaptureIsDue,
        ),
        (
            Variant::Antichess,
            "8/8/1p6/P7/8/8/8/8 w",
            "a5a6",
            MoveError::CaptureIsDue,
        ),
        (
            Variant::RacingKings,
            "8/8/8/8/8/k7/8/6RK w",
            "g1g3",
            MoveError::Forbidden,
        ),
    ] {
        assert_eq!(
            Position::from_fen(fen, variant).unwrap().parse_move(text),
            Err(expected),
            "{text}"
        );
    }
}

#[test]
fn invalid_variant_fens_name_their_cause() {
    for (variant, fen, expected) in [
        (
            Variant::Chess,
            "4k3/8/8/8/8/8/8/4K3[P] w",
            "only crazyhouse",
        ),
        (
            Variant::Crazyhouse,
            "4k3/8/8/8/8/8/8/4K3[K] w",
            "not a pocket",
        ),
        (
            Variant::Crazyhouse,
            &format!("4k3/8/8/8/8/8/8/4K3[{}] w", "Q".repeat(300)),
            "more than 64",
        ),
        (
            Variant::Atomic,
            "8/8/8/8/8/8/8/4K3 w",
            "Black needs one king",
        ),
        (Variant::Antichess, "8/8/8/8/8/8/8/4K3 w", "needs a piece"),
        (Variant::Horde, "4k3/8/8/8/8/8/8/4K3 w", "exactly one king"),
        (Variant::RacingKings, "8/8/8/8/8/8/kP6/7K w", "no pawns"),
        (Variant::RacingKings, "8/8/8/8/8/8/k7/r6K w", "in check"),
    ] {
        let message = Position::from_fen(fen, variant).unwrap_err().to_string();
        assert!(message.contains(expected), "{fen}: {message}");
    }
}
