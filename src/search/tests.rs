//! Tests that expect a particular move or score use the classical evaluation, so that a new network cannot break them.

use std::time::Duration;

use super::*;
use crate::{
    chess::{Game, Position, Variant, testing::*},
    eval::{Evaluator, Score},
};

fn limit_depth(depth: u32) -> Limits {
    Limits {
        depth: Some(Depth::new(depth)),
        ..Limits::default()
    }
}

fn search_with(
    game: &Game,
    limits: &Limits,
    adjust: impl FnOnce(&mut Searcher, &mut Settings) + Send,
) -> Report {
    let search = || {
        let mut searcher = Searcher::new(2).unwrap();
        let mut settings = Evaluator::Classical.into();
        adjust(&mut searcher, &mut settings);
        searcher.search(game, limits, &settings)
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn_scoped(scope, search)
            .unwrap()
            .join()
            .unwrap()
    })
}

fn search(position: &Position, limits: &Limits) -> Report {
    search_with(&position.clone().into(), limits, |_, _| {})
}

fn play_line(position: &Position, line: &PvLine) -> Position {
    line.moves.iter().fold(position.clone(), |position, &mv| {
        assert!(position.is_legal(mv), "{mv} in {}", position.fen());
        position.after(mv)
    })
}

#[test]
fn tactical_search_finds_a_mating_sacrifice_at_lower_depth() {
    let game = parse_position("4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k -").into();
    let first_mating_depth = |tactical| {
        let report = |plies| {
            search_with(&game, &limit_depth(plies), |_, settings| {
                settings.tactical = tactical
            })
        };
        (1..=12)
            .find(|&plies| report(plies).score() == Score::mate_in(Ply(3)))
            .unwrap()
    };
    assert!(first_mating_depth(true) < first_mating_depth(false));
}

#[test]
fn search_finds_known_best_moves() {
    for (fen, best) in [
        ("4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k -", "Qb8+"),
        ("q3k3/8/8/1N6/8/8/7P/4K3 w - -", "Nc7+"),
        ("8/2q1P1k1/8/8/8/8/PP6/K7 w - -", "e8=N+"),
        ("8/ppp3k1/8/PPP5/8/8/8/7K w - -", "b6"),
    ] {
        let position = parse_position(fen);
        let limits = Limits {
            nodes: Some(600_000),
            ..limit_depth(24)
        };
        assert_eq!(
            position.san(search(&position, &limits).best_move().unwrap()),
            best,
            "{fen}"
        );
    }
}

#[test]
fn mate_search_solves_zugzwang_and_terminates_without_a_mate() {
    let morphy = parse_position("kbK5/pp6/1P6/8/8/8/8/R7 w - -");
    let report = search(
        &morphy,
        &Limits {
            mate: Some(2),
            ..Limits::default()
        },
    );
    assert_eq!(
        (
            morphy.san(report.best_move().unwrap()).as_str(),
            report.value(&report.lines[0])
        ),
        ("Ra6", Value::Mate(2))
    );
    assert!(
        search(
            &Position::initial(Variant::Chess),
            &Limits {
                mate: Some(2),
                ..Limits::default()
            }
        )
        .best_move()
        .is_some()
    );
}

#[test]
fn search_without_clock_proves_long_mates_for_both_sides() {
    let limits = Limits {
        nodes: Some(150_000),
        ..Limits::default()
    };
    let mut position = parse_position("4kr1b/7N/r2p2p1/1b2pp2/2B1n1Pp/q3P3/P2n1PKP/2Bn2R1 b - -");
    for sign in [1, -1] {
        let report = search(&position, &limits);
        assert!(
            matches!(report.value(&report.lines[0]), Value::Mate(moves) if moves.signum() == sign),
            "{report:?}"
        );
        assert!(play_line(&position, &report.lines[0]).is_lost());
        position = position.after(report.best_move().unwrap());
    }
}

#[test]
fn prover_is_promising_only_near_a_mate() {
    let settings = Evaluator::Classical.into();
    let is_promising = |fen| {
        let game: Game = parse_position(fen).into();
        let table = TranspositionTable::new(1).unwrap().into();
        let job = job::Job::new(
            &game,
            &Limits::default(),
            &settings,
            table,
            Control::default(),
        );
        let mut prover = worker::Prover::new(&job, game.position().turn(), MAX_PLY);
        prover.advance(crate::simd::Scalar, &job, 4000);
        prover.is_promising()
    };
    assert!(!is_promising(
        "r1bqkb1r/pppp1ppp/2n2n2/4p3/2B1P3/5N2/PPPP1PPP/RNBQK2R w KQkq -"
    ));
    assert!(is_promising(
        "4kr1b/7N/r2p2p1/1b2pp2/2B1n1Pp/q3P3/P2n1PKP/2Bn2R1 b - -"
    ));
}

#[test]
fn mate_is_reported_once_with_a_clock_and_at_every_depth_without() {
    let game = parse_position("6k1/5ppp/8/8/8/8/8/R3K3 w - -").into();
    let mates_reported = |clock| {
        let limits = Limits {
            clock,
            ..limit_depth(10)
        };
        let settings = Evaluator::Classical.into();
        let mut mates = 0;
        let mut count = |progress| {
            if let Progress::Lines(report) = progress {
                mates += usize::from(report.score() == Score::mate_in(Ply(1)));
            }
        };
        let mut searcher = Searcher::new(2).unwrap();
        let last = searcher.search_with_observer(
            &game,
            &limits,
            &settings,
            &Control::default(),
            &mut count,
        );
        assert_eq!(last.score(), Score::mate_in(Ply(1)));
        mates
    };
    let hour = Clock::new(Duration::from_secs(3600), Duration::ZERO);
    assert_eq!(mates_reported(Some(hour)), 1);
    assert_eq!(mates_reported(None), 9);
}

#[test]
fn prover_mates_match_exhaustive_search() {
    fn loses_within(position: &Position, plies: usize) -> bool {
        let wins = |next: Position| {
            next.legal_moves()
                .iter()
                .any(|&mv| loses_within(&next.after(mv), plies - 2))
        };
        let replies = position.legal_moves();
        position.is_lost()
            || (plies >= 2
                && !replies.is_empty()
                && replies.iter().all(|&mv| wins(position.after(mv))))
    }
    let mut longer_than_one_move = 0;
    for position in generate_random_positions(40)
        .step_by(7)
        .filter(Position::has_legal_move)
    {
        let settings = Evaluator::Classical.into();
        let table = TranspositionTable::new(1).unwrap().into();
        let job = job::Job::new(
            &position.clone().into(),
            &Limits::default(),
            &settings,
            table,
            Control::default(),
        );
        for attacker in [position.turn(), !position.turn()] {
            let Some(line) =
                worker::Prover::new(&job, attacker, 5).advance(crate::simd::Scalar, &job, 1000)
            else {
                continue;
            };
            let own_moves = usize::from(attacker == position.turn());
            let defended = line[..own_moves]
                .iter()
                .fold(position.clone(), |position, &mv| position.after(mv));
            assert!(
                loses_within(&defended, line.len() - own_moves),
                "{line:?} in {}",
                position.fen()
            );
            longer_than_one_move += usize::from(line.len() > 2);
        }
    }
    assert!(longer_than_one_move > 10);
}

#[test]
fn pvs_are_legal_and_mate_pvs_end_in_mate() {
    let mut mates = 0;
    for (index, position) in generate_random_positions(40).step_by(17).enumerate() {
        let limits = Limits {
            nodes: Some(1 + 997 * index as u64 % 6000),
            ..Limits::default()
        };
        let report = search_with(&position.clone().into(), &limits, |searcher, settings| {
            settings.multi_pv = 1 + index % 3;
            // These properties hold for any network, so they also cover its incremental updates.
            settings.evaluator = Evaluator::built_in(position.variant());
            searcher.set_threads(1 + index % 2).unwrap();
        });
        for line in &report.lines {
            let end = play_line(&position, line);
            if let Value::Mate(_) = report.value(line) {
                assert!(
                    !end.has_legal_move()
                        && end.outcome_without_moves().result().winner().is_some()
                        && line.moves.len() as i32 == Score::MATE - line.score.abs(),
                    "{line:?} in {}",
                    position.fen()
                );
                mates += 1;
            }
        }
    }
    assert!(mates > 10);
}

#[test]
fn kbnk_is_converted_at_depth_two() {
    let mut game: Game = parse_position("1n2kb2/8/8/8/8/8/8/4K3 b").into();
    let mut plies = 0;
    while game.outcome().is_none() {
        let report = search_with(&game, &limit_depth(2), |_, _| {});
        game.play(report.lines[0].moves[0]);
        plies += 1;
    }
    assert!(game.position().in_check() && !game.position().has_legal_move());
    assert!(plies < 2 * 33);
}

#[test]
fn third_check_scores_as_mate() {
    let position = Position::from_fen(
        "rnbqkbnr/pppp1ppp/8/4p3/2B1P3/8/PPPP1PPP/RNBQK1NR w KQkq - 1+3",
        Variant::ThreeCheck,
    )
    .unwrap();
    let report = search(&position, &limit_depth(3));
    assert_eq!(
        (
            position.san(report.best_move().unwrap()).as_str(),
            report.value(&report.lines[0])
        ),
        ("Bxf7#", Value::Mate(1))
    );
}

#[test]
fn losing_side_repeats_and_the_draw_includes_contempt() {
    let game = play_moves(
        parse_position("1q4k1/8/8/8/8/8/8/6NK b - -"),
        "Kf8 Nf3 Kg8 Ng1 Kf8 Nf3 Kg8",
    );
    let report = search_with(&game, &limit_depth(6), |_, settings| {
        settings.contempt = Score(30)
    });
    assert_eq!(
        (
            game.position().san(report.best_move().unwrap()).as_str(),
            report.score()
        ),
        ("Ng1", Score(-30))
    );
}

#[test]
fn thread_vote_prefers_deeper_results() {
    let start = Position::initial(Variant::Chess);
    let winner = |lines: &[(&str, i32, i32)]| {
        let line = |&(mv, depth, score): &(&str, i32, i32)| PvLine {
            depth: Depth(depth),
            selective_depth: 0,
            score: Score(score),
            bound: Bound::Exact,
            moves: vec![start.parse_move(mv).unwrap()],
        };
        threads::select_best_thread(&lines.iter().map(line).collect::<Vec<_>>())
    };
    assert_eq!(winner(&[("e4", 10, 50), ("d4", 10, 40), ("d4", 10, 41)]), 2);
    assert_eq!(
        winner(&[("e4", 10, 300), ("d4", 11, 0), ("e4", 12, -200)]),
        1
    );
    assert_eq!(winner(&[("e4", 10, 300), ("d4", 13, 20)]), 1);
    assert_eq!(
        winner(&[("e4", 20, 900), ("d4", 5, Score::mate_in(Ply(9)).0)]),
        1
    );
}

#[test]
fn move_picker_yields_each_move_once_in_stage_order() {
    use ordering::{History, HistoryContext, MovePicker};
    let history: Box<History> = bytemuck::zeroed_box();
    let pick = |position: &Position, tt_move, killer| {
        let variant_params = variants::VariantSearchParams::for_variant(position.variant());
        let mut list = crate::chess::MoveList::new();
        let mut picker = MovePicker::<crate::chess::StandardMovement>::new(
            &variant_params,
            position,
            &mut list,
            None,
            tt_move,
        );
        picker.killers = [killer, None];
        let context = HistoryContext {
            threats: position.compute_threats(),
            ..HistoryContext::default()
        };
        let picked = std::iter::from_fn(|| picker.next(crate::simd::Scalar, &history, &context));
        picked
            .filter(|&mv| position.is_legal_assuming_pseudo_legal(mv))
            .collect::<Vec<_>>()
    };
    for position in generate_random_positions(6).filter(Position::has_legal_move) {
        let mut legal = position.legal_moves();
        let mut picked = pick(
            &position,
            legal.last().copied(),
            legal.get(legal.len() / 2).copied(),
        );
        legal.sort_by_key(|mv| mv.bits());
        picked.sort_by_key(|mv| mv.bits());
        assert_eq!(picked, legal, "{}", position.fen());
    }
    let position = parse_position("4k3/8/2p5/3p3r/n7/8/8/3QK3 w - -");
    let command = |killer: &str| {
        let parse = |name| position.parse_move(name).ok();
        let picked = pick(&position, parse("Kf2"), parse(killer));
        Vec::from_iter(picked.into_iter().map(|mv| position.san(mv)))
    };
    let names = command("Qd3");
    let find_index = |names: &[String]| names.iter().position(|name| name == "Qd3");
    assert_eq!(names[..3], ["Kf2", "Qxh5+", "Qxa4"]);
    assert!(
        find_index(&names) < find_index(&command("Kf2")),
        "a killer moves up"
    );
    assert_eq!(names.last().unwrap(), "Qxd5");
}

#[test]
fn search_is_deterministic_after_clear() {
    let start = Game::from(Position::initial(Variant::Chess));
    let first_run = search_with(&start, &limit_depth(8), |_, _| {});
    let second_run = search_with(&start, &limit_depth(8), |searcher, settings| {
        searcher.search(
            &play_moves(start.position().clone(), "d4"),
            &limit_depth(7),
            settings,
        );
        searcher.clear();
    });
    assert_eq!(
        (second_run.nodes, second_run.lines),
        (first_run.nodes, first_run.lines)
    );
}

#[test]
fn aborted_search_reports_mate_only_with_a_full_pv() {
    let position = parse_position("7k/8/5K2/8/8/8/8/4BB2 w - -");
    let mut reports = (1..200).map(|step| {
        search(
            &position,
            &Limits {
                nodes: Some(200 * step),
                ..limit_depth(20)
            },
        )
    });
    let first_win = reports.find(|report| report.score().is_win()).unwrap();
    assert!(
        play_line(&position, &first_win.lines[0]).is_lost(),
        "{first_win:?}"
    );
}

#[test]
fn low_skill_misses_a_fork_that_high_skill_finds() {
    let fork = parse_position("q3k3/8/8/1N6/8/8/7P/4K3 w - -");
    let finds = |elo| {
        let found = |&seed: &u64| {
            let report = search_with(&fork.clone().into(), &limit_depth(6), |_, settings| {
                settings.skill = Some(Skill::new(elo, seed))
            });
            fork.san(report.best_move().unwrap()) == "Nc7+"
        };
        (0..100).filter(found).count()
    };
    let weak = finds(Skill::MIN_ELO);
    let strong = finds(Skill::MAX_ELO);
    assert!(weak < 85 && strong == 100, "{weak} and {strong}");
}

#[test]
fn hard_limit_is_at_most_four_fifths_of_the_clock() {
    for remaining in [0, 1, 50, 2000, 3_600_000, u64::MAX].map(Duration::from_millis) {
        for (increment, moves_to_go) in [
            (0, None),
            (60_000, None),
            (0, Some(1)),
            (u64::MAX, Some(40)),
        ] {
            let clock = Some(Clock {
                remaining,
                increment: Duration::from_millis(increment),
                moves_to_go,
            });
            let time_limits = TimeLimits::new(
                &Limits {
                    clock,
                    ..Limits::default()
                },
                60,
                Duration::from_millis(10),
                true,
            );
            assert!(
                time_limits.soft <= time_limits.hard
                    && time_limits.hard.unwrap() <= remaining / 5 * 4
            );
        }
    }
}

#[test]
fn long_game_keeps_a_time_reserve() {
    for (start, increment, moves, reserve) in [
        (2000, 20, 300, 150),
        (600, 0, 150, 39),
        (60_000, 0, 200, 39),
    ] {
        let mut clock = Clock::new(
            Duration::from_millis(start),
            Duration::from_millis(increment),
        );
        for _ in 0..moves {
            let limits = Limits {
                clock: Some(clock),
                ..Limits::default()
            };
            let time_limits = TimeLimits::new(&limits, 60, Duration::from_millis(10), true);
            clock.remaining = clock.remaining - time_limits.soft.unwrap() * 3 / 2 + clock.increment;
        }
        assert!(
            clock.remaining > Duration::from_millis(reserve),
            "{clock:?}"
        );
    }
}

#[test]
fn tt_replaces_the_shallowest_or_oldest_entry() {
    let table = TranspositionTable::new(1).unwrap();
    let entry = |depth: i32| Entry {
        mv: None,
        score: Score(-depth),
        depth: Depth(depth),
        bound: Bound::Lower,
        was_pv: false,
    };
    (1..=5)
        .zip([9, 3, 8, 7, 1])
        .for_each(|(key, depth)| table.store(key, entry(depth)));
    assert_eq!(
        [1, 2, 5].map(|key| table.probe(key)),
        [Some(entry(9)), None, Some(entry(1))]
    );
    table.store(1, entry(1));
    assert_eq!(table.probe(1), Some(entry(9)));
    table.new_search();
    table.store(1, entry(1));
    assert_eq!(table.probe(1), Some(entry(1)));
}

#[test]
fn every_variant_plays_legal_games_without_a_network() {
    for variant in Variant::ALL {
        let mut game = Game::from(Position::initial(variant));
        while game.outcome().is_none() && game.ply_count() < 60 {
            let report = search_with(&game, &limit_depth(4), |_, _| {});
            play_line(game.position(), &report.lines[0]);
            game.play(report.best_move().unwrap());
        }
        assert!(game.ply_count() > 10);
    }
}

#[test]
fn search_scores_the_outcomes_of_non_standard_movement() {
    for (variant, fen, expected_move, plies) in [
        (Variant::Antichess, "8/8/1p6/8/P7/8/8/8 w", "a4a5", 2),
        (Variant::Crazyhouse, "6rk/6pp/8/8/8/8/8/K7[N] w", "N@f7", 1),
        (Variant::Atomic, "3qk3/8/8/8/8/8/r7/3RK2r w", "d1d8", 1),
        (Variant::RacingKings, "1r6/k6K/8/8/8/8/8/8 b", "a7a8", 1),
        (Variant::Horde, "r3k3/8/8/8/8/8/P7/8 b", "a8a2", 1),
    ] {
        let report = search(&Position::from_fen(fen, variant).unwrap(), &limit_depth(4));
        assert_eq!(report.best_move().unwrap().to_string(), expected_move);
        assert_eq!(report.score(), Score::mate_in(Ply(plies)));
    }
}

#[test]
fn decisive_scores_round_trip_through_the_tt() {
    let table = TranspositionTable::new(1).unwrap();
    let round_trip = |score: Score, store_ply, probe_ply, halfmove_clock| {
        table.clear();
        let score = score.to_tt_score(Ply(store_ply));
        table.store(
            1,
            Entry {
                mv: None,
                score,
                depth: Depth(5),
                bound: Bound::Exact,
                was_pv: false,
            },
        );
        table
            .probe(1)
            .unwrap()
            .score
            .to_root_score(Ply(probe_ply), halfmove_clock)
    };
    let score_functions: [fn(usize) -> Score; 4] = [
        |plies| Score::mate_in(Ply(plies)),
        |plies| Score::mated_in(Ply(plies)),
        |plies| Score::tablebase_win_in(plies as i32),
        |plies| -Score::tablebase_win_in(plies as i32),
    ];
    for score_in in score_functions {
        for (distance, store_ply, probe_ply) in [(0, 0, 0), (1, 7, 7), (9, 3, 20), (60, 40, 1)] {
            let actual = round_trip(score_in(store_ply + distance), store_ply, probe_ply, 40);
            assert_eq!(actual, score_in(probe_ply + distance));
        }
        assert_eq!(
            round_trip(score_in(21), 0, 0, 80),
            Score::UNKNOWN,
            "the fifty-move rule comes first"
        );
        assert_eq!(
            round_trip(score_in(21), 0, MAX_PLY - 20, 0),
            Score::UNKNOWN,
            "the ply limit comes first"
        );
    }
    assert_eq!(round_trip(Score(-250), 3, 30, 99), Score(-250));
}
