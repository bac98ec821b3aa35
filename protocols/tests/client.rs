//! Tests of the client against mock engines (shell scripts) and real ones.
#![cfg(unix)]

use std::{assert_matches, iter, ops::ControlFlow, process::Command, time::Duration};

use diglot_protocols::{
    Move, Score,
    client::{Engine, Error, Limit, Position, Protocol},
};

/// A mock engine that completes either handshake, and runs `on_go` when asked for a move.
fn start_mock(protocol: Protocol, on_go: &str) -> Engine {
    let script = format!(
        r#"sleep 600 >/dev/null & while read -r word rest; do case $word in
            uci) echo "id name $!"; echo "option name Hash type spin default 1 min 1 max 9"; echo uciok ;;
            protover) echo "feature myname=\"$!\" ping=1 setboard=1 memory=1 done=1" ;;
            isready) echo readyok ;; ping) echo "pong $rest" ;; quit) exit ;; go) {on_go} ;;
        esac; done"#
    );
    let mut command = Command::new("sh");
    command.args(["-c", &script]);
    Engine::start(command, protocol, Duration::from_secs(1)).unwrap()
}

fn assert_process_exits(process: &str) {
    let is_running = || {
        let state = Command::new("ps")
            .args(["-o", "stat=", "-p", process])
            .output()
            .unwrap()
            .stdout;
        !matches!(state.trim_ascii().first(), None | Some(b'Z'))
    };
    assert!((0..500).any(|_| !is_running()), "{process} is left behind");
}

#[test]
fn each_failure_has_its_error_and_kills_the_process() {
    let cases = [
        ("exit 3", "Died"),
        ("sleep 600", "Stalled"),
        ("yes chatter", "Stalled"),
        ("echo 'bestmove z9z9'; echo 'move z9z9'", "Nonsense"),
        ("yes | tr -d '\\n'", "Nonsense"),
    ];
    std::thread::scope(|scope| {
        for (protocol, (on_go, kind)) in [Protocol::Uci, Protocol::Cecp]
            .into_iter()
            .flat_map(|protocol| cases.map(|case| (protocol, case)))
        {
            scope.spawn(move || {
                let mut engine = start_mock(protocol, on_go);
                let error = engine
                    .play(
                        &Position::default(),
                        &Limit::Time(Duration::from_millis(10)),
                    )
                    .unwrap_err();
                assert!(
                    format!("{error:?}").starts_with(kind),
                    "{protocol:?}, {on_go}: {error}"
                );
                assert_process_exits(engine.name());
                assert_matches!(engine.new_game(), Err(Error::Died));
            });
        }
    });
    let start = |program| {
        Engine::start(
            Command::new(program),
            Protocol::Uci,
            Duration::from_millis(100),
        )
    };
    assert_matches!(
        [start("no such program"), start("cat")],
        [Err(Error::Start(_)), Err(Error::Stalled)]
    );
}

#[test]
fn both_protocols_return_the_same_answer() {
    let on_go = "echo 'info depth 3 score cp 9 pv e2e4'; echo '3 9 0 1 e2e4'; echo 'bestmove e2e4'; echo 'move e2e4'";
    for protocol in [Protocol::Uci, Protocol::Cecp] {
        let mut engine = start_mock(protocol, on_go);
        engine.set_option("hash", Some("2")).unwrap();
        for (name, value) in [("Hash", "0"), ("Style", "wild")] {
            assert_matches!(
                engine.set_option(name, Some(value)),
                Err(Error::Unsupported(_))
            );
        }
        let atomic = Position {
            variant: Some("atomic".into()),
            ..Position::default()
        };
        assert_matches!(
            engine.play(&atomic, &Limit::Depth(3)),
            Err(Error::Unsupported(_))
        );
        let answer = engine.play(&Position::default(), &Limit::Depth(3)).unwrap();
        assert_eq!(
            (answer.best, answer.info.unwrap().score),
            (Some(Move::new("e2e4")), Some(Score::Centipawns(9)))
        );
        let process = engine.name().to_owned();
        drop(engine);
        assert_process_exits(&process);
    }
}

#[test]
fn silent_cecp_engine_is_sent_more_lines() {
    let script = "for line in 1 2 3 4 5 6 7 8; do read -r word; done; echo 'feature myname=\"Late\" done=1'; cat";
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    let engine = Engine::start(command, Protocol::Cecp, Duration::from_secs(10)).unwrap();
    assert_eq!(engine.name(), "Late");
}

#[test]
#[ignore = "needs Stockfish, GNU Chess and Fairy-Max on the PATH"]
fn real_engines_play_and_analyse() {
    let engines = [
        ("stockfish", None, Protocol::Uci),
        ("gnuchess", Some("--uci"), Protocol::Uci),
        ("gnuchess", Some("--xboard"), Protocol::Cecp),
        ("fairymax", None, Protocol::Cecp),
    ];
    let second = Duration::from_secs(1);
    for (program, argument, protocol) in engines {
        // Over CECP, GNU Chess can deadlock at startup despite the client's workaround. No other engine is retried.
        let tries = if argument == Some("--xboard") { 5 } else { 1 };
        let start = || {
            let mut command = Command::new(program);
            command.args(argument);
            Engine::start(command, protocol, 10 * second)
        };
        let mut engine = iter::repeat_with(start)
            .take(tries)
            .find(|started| match started {
                Ok(engine) => !engine.name().is_empty(),
                Err(error) => !matches!(error, Error::Stalled),
            })
            .unwrap_or(Err(Error::Stalled))
            .unwrap_or_else(|error| panic!("{program} over {protocol:?}: {error}"));
        let name = format!("{} over {protocol:?}", engine.name());
        assert!(name.contains(['S', 'G', 'F']), "{name}");
        if program != "gnuchess" {
            engine.set_option("Hash", Some("16")).unwrap();
        }
        let hanging_queen = Position {
            fen: Some("3r2k1/5ppp/8/8/3Q4/8/5PPP/6K1 b - - 0 1".into()),
            ..Position::default()
        };
        let mut game = Position {
            moves: vec![Move::new("a2a3")],
            ..Position::default()
        };
        let clock = Limit::Clock {
            white: 2 * second,
            black: 2 * second,
            increment: Duration::ZERO,
        };
        for limit in [Limit::Depth(4), Limit::Time(second / 10), clock] {
            assert_eq!(
                engine.play(&hanging_queen, &limit).unwrap().best,
                Some(Move::new("d8d4")),
                "{name}, {limit:?}"
            );
            game.moves.truncate(1);
            for _ in 0..3 {
                game.moves
                    .push(engine.play(&game, &limit).unwrap().best.unwrap());
            }
        }
        let until_deep = |info: &diglot_protocols::uci::Info| {
            if info.depth >= Some(5) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let info = engine
            .analyse(&game, None, until_deep)
            .unwrap()
            .info
            .unwrap();
        assert!(
            info.depth >= Some(4) && !info.pv.is_empty(),
            "{name}: {info:?}"
        );
        assert!(
            engine.play(&game, &Limit::Depth(2)).unwrap().best.is_some(),
            "{name}"
        );
    }
}

/// A mock engine with its own `case` arms. It stores each line in `$log`, separated by commas.
fn start_script(protocol: Protocol, arms: &str) -> Engine {
    let script = format!(
        r#"while read -r word rest; do log="$log,$word"; case $word in {arms}
        isready) echo readyok ;; ping) echo "pong $rest" ;; quit) exit ;; esac; done"#
    );
    let mut command = Command::new("sh");
    command.args(["-c", &script]);
    Engine::start(command, protocol, Duration::from_secs(1)).unwrap()
}

fn create_position(fen: &str) -> Position {
    Position {
        fen: Some(fen.into()),
        ..Position::default()
    }
}

fn play_start_position(engine: &mut Engine) -> Result<String, Error> {
    engine
        .play(&Position::default(), &Limit::Time(Duration::from_secs(1)))
        .map(|answer| answer.best.unwrap().to_string())
}

#[test]
fn best_of_several_cecp_lines_is_found_in_either_order() {
    for lines in [
        "echo '5 30 0 1 1.e4 e5 2.Nf3'; echo '5 -9 0 1 1.a3'",
        "echo '5 -9 0 1 1. a3'; echo '5 30 0 1 1. e4 1...e5 Nf3'",
    ] {
        let arms = format!(
            r#"protover) echo 'feature ping=1 option="MultiPV -spin 1 1 9" done=1' ;; go) echo '4 90 0 1 d4'; {lines}; echo 'move e2e4' ;;"#
        );
        let mut engine = start_script(Protocol::Cecp, &arms);
        engine.set_option("MultiPV", Some("2")).unwrap();
        let info = engine
            .play(&Position::default(), &Limit::Depth(5))
            .unwrap()
            .info
            .unwrap();
        assert_eq!(info.pv, ["e4", "e5", "Nf3"].map(Move::new));
    }
}

#[test]
fn silent_search_is_reported_as_incomplete() {
    let mut engine = start_script(
        Protocol::Uci,
        "uci) echo uciok ;; stop) echo 'bestmove e2e4' ;;",
    );
    let result = engine.play(&Position::default(), &Limit::Depth(30));
    assert_matches!(result, Err(Error::Incomplete(answer)) if answer.best == Some(Move::new("e2e4")));
    let chess = Position {
        variant: Some("chess".into()),
        ..Position::default()
    };
    assert_matches!(
        engine.play(&chess, &Limit::Time(Duration::from_millis(1))),
        Ok(_)
    );
}

#[test]
fn edit_mode_refuses_the_rights_that_it_cannot_express() {
    let mut engine = start_script(
        Protocol::Cecp,
        "protover) echo 'feature ping=1 done=1' ;; go) echo 'move e1e2' ;;",
    );
    for (fen, is_supported) in [
        ("4k3/8/8/8/8/8/8/4K2R w K -", true),
        ("4k3/8/8/8/8/8/8/4K2R w - -", false),
        ("4k3/8/8/3p4/8/8/8/4K3 w - d6", true),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", false),
    ] {
        let result = engine.play(&create_position(fen), &Limit::Depth(1));
        assert!(
            if is_supported {
                result.is_ok()
            } else {
                matches!(result, Err(Error::Unsupported(_)))
            },
            "{fen}"
        );
    }
}

#[test]
fn error_reply_to_a_move_is_a_refusal() {
    let arms = "protover) echo 'feature ping=1 done=1' ;; e2e5) echo 'Error (bad move): e2e5' ;; go) echo 'move e2e4' ;;";
    let position = Position {
        moves: vec![Move::new("e2e5")],
        ..Position::default()
    };
    assert_matches!(
        start_script(Protocol::Cecp, arms).play(&position, &Limit::Depth(1)),
        Err(Error::Refused(_))
    );
}

#[test]
fn depth_limit_does_not_outlive_its_search() {
    let arms = r#"protover) echo 'feature done=1' ;; sd) depth=$rest ;; go) [ "$depth" = 2 ] && echo 'move a2a3' || echo 'move e2e4' ;;"#;
    let mut engine = start_script(Protocol::Cecp, arms);
    assert_eq!(
        engine
            .play(&Position::default(), &Limit::Depth(2))
            .unwrap()
            .best,
        Some(Move::new("a2a3"))
    );
    assert_eq!(play_start_position(&mut engine).unwrap(), "e2e4");
}

#[test]
fn analysis_overrides_options_only_while_it_runs() {
    let arms = r#"uci) echo 'option name UCI_AnalyseMode type check default false'; echo uciok ;;
        setoption) mode=${rest##* } ;; go) [ "$mode" = true ] && echo 'bestmove d2d4' || echo 'bestmove e2e4' ;;"#;
    let mut engine = start_script(Protocol::Uci, arms);
    let answer = engine.analyse(&Position::default(), Some(&Limit::Depth(1)), |_| {
        ControlFlow::Continue(())
    });
    assert_eq!(answer.unwrap().best, Some(Move::new("d2d4")));
    assert_eq!(play_start_position(&mut engine).unwrap(), "e2e4");
}

#[test]
fn engine_without_done_or_reuse_gets_a_process_and_its_options_for_each_game() {
    let arms = r#"protover) echo 'feature reuse=0 egt="syzygy"' ;; egtpath) path=$rest ;;
        go) case $path$log in *new*new*) exit ;; 'syzygy /tables'*) echo 'move e2e4' ;; esac ;;"#;
    let mut engine = start_script(Protocol::Cecp, arms);
    engine.set_option("SyzygyPath", Some("/tables")).unwrap();
    for _ in 0..2 {
        assert_eq!(play_start_position(&mut engine).unwrap(), "e2e4");
    }
}
