//! These tests need the Syzygy tables of up to four pieces in `$DIGLOT_SHARED/data/syzygy`.

use std::path::{Path, PathBuf};

use super::*;
use crate::chess::{Game, Variant, testing::parse_position};

fn open_tablebases() -> Tablebases {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    let directory = std::env::var_os("DIGLOT_SHARED").map_or_else(default, PathBuf::from);
    Tablebases::open(directory.join("data/syzygy").to_str().unwrap()).unwrap()
}

#[test]
#[ignore = "needs Syzygy tables"]
fn probes_return_known_results() {
    let tablebases = open_tablebases();
    for (fen, expected) in [
        ("4k3/8/4K3/4P3/8/8/8/8 b", Some(Wdl::Loss)),
        ("4k3/8/8/4K3/4P3/8/8/8 w", Some(Wdl::Win)),
        ("4k3/8/8/4K3/4P3/8/8/8 b", Some(Wdl::Draw)),
        ("k7/8/K7/P7/8/8/8/2B5 w", Some(Wdl::Draw)),
        ("k7/8/K7/P7/8/8/8/1B6 w", Some(Wdl::Win)),
        ("4k3/8/8/8/8/8/8/R3K3 w Q", None),
        ("4k3/8/8/8/8/8/PPP5/4K3 w", None),
    ] {
        assert_eq!(
            tablebases.probe_result(&parse_position(fen), true),
            expected,
            "{fen}"
        );
    }
    let three_check = Position::from_fen("4k3/8/4K3/4P3/8/8/8/8 b", Variant::ThreeCheck).unwrap();
    assert_eq!(tablebases.probe_result(&three_check, true), None);
    assert_eq!(tablebases.take_errors(), Vec::<String>::new());
}

#[test]
#[ignore = "needs Syzygy tables"]
fn root_ranking_respects_the_fifty_move_rule() {
    let tablebases = open_tablebases();
    let find_best_result = |halfmove_clock: u32, has_fifty_move_rule| {
        let game = Game::from(parse_position(&format!(
            "8/8/8/4k3/8/8/8/R3K3 w - - {halfmove_clock} 90"
        )));
        let ranks = tablebases
            .rank_root_moves(
                &game,
                &game.position().legal_moves(),
                has_fifty_move_rule,
                None,
            )
            .unwrap();
        ranks
            .into_iter()
            .max_by_key(|ranked| ranked.rank)
            .unwrap()
            .proof
            .unwrap()
            .0
    };
    assert_eq!(
        [
            find_best_result(0, true),
            find_best_result(90, true),
            find_best_result(90, false)
        ],
        [Wdl::Win, Wdl::Draw, Wdl::Win]
    );
}

#[test]
#[ignore = "needs Syzygy tables"]
fn best_ranked_moves_convert_a_late_win() {
    let tablebases = open_tablebases();
    let mut game = Game::from(parse_position("8/8/8/4k3/8/8/8/R3K3 w - - 70 90"));
    while game.outcome().is_none() {
        let moves = game.position().legal_moves();
        let ranks = tablebases
            .rank_root_moves(&game, &moves, true, None)
            .unwrap();
        game.play(
            moves
                .into_iter()
                .zip(ranks)
                .max_by_key(|(_, ranked)| ranked.rank)
                .unwrap()
                .0,
        );
    }
    assert!(game.position().is_lost());
}
