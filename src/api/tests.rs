use std::{assert_matches, path::Path, time::Duration};

use crate::*;

fn create_start_board() -> Board {
    Board::new(Variant::Chess)
}

#[test]
fn search_is_deterministic_after_new_game() {
    let mut engine = Engine::new(1).unwrap();
    let first = engine
        .search(&create_start_board(), Limit::Nodes(5000))
        .unwrap();
    engine.new_game();
    assert_eq!(
        engine
            .search(&create_start_board(), Limit::Nodes(5000))
            .unwrap(),
        first
    );
}

#[test]
fn ponder_waits_for_its_hit_and_any_call_stops_a_search() {
    let mut engine = Engine::new(1).unwrap();
    let mut ponder = engine
        .start(
            &create_start_board(),
            &Query::play().limit(Limit::Depth(2)).ponder(),
        )
        .unwrap();
    assert_eq!(ponder.next().unwrap().depth, 1);
    assert!(ponder.poll().is_none() && !ponder.is_finished());
    ponder.ponder_hit();
    assert_eq!(ponder.wait().unwrap().depth, 2);

    let unbounded = engine
        .start(&create_start_board(), &Query::analysis())
        .unwrap();
    engine.set_threads(2).unwrap();
    assert!(unbounded.wait().unwrap().chosen_move().is_some());
}

#[test]
fn node_limit_applies_to_all_threads_together() {
    let mut engine = Engine::new(1).unwrap();
    engine.set_threads(16).unwrap();
    // The first limit leaves no nodes for the helpers, and the last starts the proof-number search.
    for limit in [500, 5000, 400_001] {
        let nodes = engine
            .search(&create_start_board(), Limit::Nodes(limit))
            .unwrap()
            .nodes;
        assert!(nodes <= limit, "{nodes} of {limit}");
    }
}

#[test]
fn errors_have_the_expected_kinds() {
    let mut engine = Engine::new(1).unwrap();
    let missing = Path::new("missing");
    let illegal_move = Board::from_fen("4k3/8/8/8/8/8/8/4K2R w K", Variant::Chess, false)
        .unwrap()
        .parse_move("O-O")
        .unwrap();
    assert_eq!(
        (illegal_move.to_string(), illegal_move.to().to_string()),
        ("e1g1".to_owned(), "g1".to_owned())
    );
    for (error, kind) in [
        (
            Board::from_fen("8", Variant::Chess, false).unwrap_err(),
            ErrorKind::Position,
        ),
        (
            create_start_board().play("hello").unwrap_err(),
            ErrorKind::MoveSyntax,
        ),
        (
            create_start_board().push(illegal_move).unwrap_err(),
            ErrorKind::IllegalMove,
        ),
        (
            engine
                .start(&create_start_board(), &Query::play().only([illegal_move]))
                .unwrap_err(),
            ErrorKind::IllegalMove,
        ),
        (
            engine.set_level(Some(9)).unwrap_err(),
            ErrorKind::OutOfRange,
        ),
        (engine.set_book(Some(missing)).unwrap_err(), ErrorKind::File),
        (
            engine.set_network(Some(missing)).unwrap_err(),
            ErrorKind::File,
        ),
        (
            engine.set_tablebases(&[missing]).unwrap_err(),
            ErrorKind::File,
        ),
        (Engine::new(usize::MAX).unwrap_err(), ErrorKind::Resources),
    ] {
        assert_eq!(error.kind(), kind, "{error}");
    }
    assert!(
        engine
            .search(
                &create_start_board(),
                Limit::Clock(Clock::new(Duration::ZERO, Duration::ZERO))
            )
            .unwrap()
            .chosen_move()
            .is_some()
    );
}

#[test]
fn limited_level_reports_a_full_strength_score() {
    let mut engine = Engine::new(1).unwrap();
    engine.set_level(Some(400)).unwrap();
    let board =
        Board::from_fen("6k1/5ppp/8/8/8/8/1q3PPP/2R3K1 b - -", Variant::Chess, false).unwrap();
    let query = Query::play()
        .limit(Limit::Depth(1))
        .only([board.parse_move("Qa2").unwrap()]);
    assert_matches!(
        engine.start(&board, &query).unwrap().wait().unwrap().value,
        Value::Mate(..0)
    );
}

#[test]
fn limited_levels_win_their_elementary_mates() {
    for (rating, fen) in [
        (650, "8/8/8/4k3/8/8/8/1Q1K4 w"),
        (1150, "8/8/8/4k3/8/8/8/R3K3 w"),
    ] {
        let mut players = [Some(rating), None].map(|level| {
            let mut engine = Engine::new(1).unwrap();
            engine.set_level(level).unwrap();
            engine
        });
        let mut board = Board::from_fen(fen, Variant::Chess, false).unwrap();
        while board.outcome().is_none() {
            let found = players[board.history().len() % 2]
                .search(&board, Limit::Nodes(3000))
                .unwrap();
            board.push(found.chosen_move().unwrap()).unwrap();
        }
        assert_eq!(
            board.outcome(),
            Some(Outcome::Checkmate(Color::White)),
            "{}",
            board.pgn()
        );
    }
}
