use std::time::Duration;

use proptest::prelude::*;

use super::{
    console::Console,
    harness::{Harness, create_start_game},
    *,
};
use crate::{
    engine::{Request, options::OptionId},
    search::{Depth, Limits},
};

impl<F> Harness<F> {
    fn limits(&self) -> Limits {
        let Some((_, Request::Search(request))) = self.queue.back() else {
            panic!("no search was requested")
        };
        request.limits.clone()
    }
}

fn connect_client(opening: &str) -> Harness<Handshake> {
    let mut harness = Harness::new(Handshake::new(create_start_game()));
    harness.send(opening).run_until_idle();
    harness
}

fn connect_xboard() -> Harness<Handshake> {
    connect_client("xboard|protover 2|accepted debug|new")
}

#[test]
fn arena_detects_uci_and_resets_every_option() {
    let mut arena = connect_client("xboard");
    let declared = arena.send("uci").run_until_idle();
    assert_eq!(declared.last().unwrap(), "uciok");
    for (name, value) in declared
        .iter()
        .filter_map(|line| line.strip_prefix("option name ")?.split_once(" type "))
    {
        if let Some((_, default)) = value.split_once("default ") {
            arena.send(&format!(
                "setoption name {name} value {}",
                default.split(' ').next().unwrap()
            ));
        }
    }
    let lines = arena
        .send("setoption name SyzygyPath value |ucinewgame|isready|position startpos|go wtime 9 btime 9 winc 0 binc 0")
        .run_until_idle();
    assert!(
        matches!(&lines[..], [ready, info, best] if ready == "readyok" && info.starts_with("info depth") && best.starts_with("bestmove"))
    );
}

#[test]
fn arena_castling_and_winboard_shutdown_are_handled() {
    let chess960 =
        "position fen 1r4kr/8/8/8/8/8/8/1R4KR w KQkq - 0 1 moves O-O-O|go depth 1 searchmoves O-O";
    assert!(connect_client("uci").send(chess960).run_until_idle()[1].starts_with("bestmove g8h8"));
    assert!(
        connect_client("uci|setoption name Arena Castling value true")
            .send(chess960)
            .run_until_idle()[1]
            .starts_with("bestmove O-O ")
    );
    let mut winboard = connect_client("xboard|isready|new|random|level 40 40 0");
    assert!(
        winboard.send("go|?|force|quit").run_until_idle().is_empty()
            && winboard.session.should_quit
    );
}

#[test]
fn go_after_a_rejected_position_returns_no_move_in_order() {
    let lines = connect_client("uci")
        .send("go depth 1|position startpos moves e2e5|go depth 1")
        .run_until_idle();
    assert!(
        lines[0].contains("e2e5")
            && lines[2].starts_with("bestmove b1")
            && lines[4] == "bestmove (none)",
        "{lines:?}"
    );
    let mut harness = connect_client("uci");
    harness.send_input(Input::Overlong("position startpos moves".into()));
    assert_eq!(
        harness.send("go depth 1").run_until_idle().last().unwrap(),
        "bestmove (none)"
    );
}

#[test]
fn extensions_refuse_a_rejected_position() {
    let lines = connect_client("uci|position startpos moves e2e5")
        .send("d|eval|flip")
        .run_until_idle();
    assert!(
        lines.len() == 3 && lines.iter().all(|line| line.contains("was rejected")),
        "{lines:?}"
    );
}

#[test]
fn ping_waits_only_for_the_engine_move() {
    assert_eq!(
        connect_xboard().send("go|ping 1|ping 2").run_until_idle(),
        ["move b1a3", "pong 1", "pong 2"]
    );
    assert_eq!(
        connect_xboard()
            .send("go|ping 1|force|e2e5|ping 2")
            .run_until_idle(),
        [
            "pong 1",
            "Illegal move (no such piece can move to that square): e2e5",
            "pong 2"
        ]
    );
    assert_eq!(
        connect_xboard().send("analyze|ping 1").run_until_idle(),
        ["pong 1"]
    );
}

#[test]
fn atomic_mate_is_left_to_the_loser_in_an_xboard_match() {
    let script =
        "computer|variant atomic|force|setboard 7k/8/8/8/8/8/8/K5Q1 w - - 0 1|usermove g1g7";
    assert_eq!(
        connect_xboard().send(script).send("go").run_until_idle(),
        ["1-0 {White mates}"]
    );
    let script = "computer|variant atomic|force|setboard 7k/8/8/8/8/8/8/K5Q1 w - - 0 1|exclude all|include g1g7|go";
    let output = connect_xboard().send(script).run_until_idle();
    assert_eq!(output, ["move g1g7"]);
}

#[test]
fn disputed_material_draws_are_played_on() {
    for (variant, fen, mv) in [
        ("antichess", "8/8/8/7b/8/8/8/B7 w - - 0 1", "a1b2"),
        ("atomic", "7k/8/8/8/8/8/8/KR6 w - - 0 1", "b1b2"),
    ] {
        let script = format!("new|variant {variant}|setboard {fen}|usermove {mv}");
        let output = connect_client("xboard").send(&script).run_until_idle();
        assert!(
            matches!(&output[..], [line] if line.starts_with("move ")),
            "{variant}: {output:?}"
        );
    }
}

#[test]
fn cutechess_side_switch_is_accepted_in_every_variant() {
    for variant in crate::chess::Variant::ALL {
        let script = format!("new|variant {variant}|force|b2b3|ping 1");
        assert_eq!(
            connect_client("xboard").send(&script).run_until_idle(),
            ["pong 1"],
            "{variant}"
        );
    }
}

#[test]
fn ponder_continues_after_a_hit_and_is_discarded_after_a_miss() {
    let mut harness = connect_xboard();
    assert_eq!(
        harness.send("hard|go").run_until_idle(),
        ["move b1a3", "Hint: b8a6"]
    );
    assert_eq!(harness.send("b8a6").queue.len(), 1);
    assert!(harness.run_until_idle()[0].starts_with("move "));
    assert_eq!(harness.send("e7e5").queue.len(), 2);
    assert_eq!(
        harness
            .run_until_idle()
            .iter()
            .filter(|line| line.starts_with("move "))
            .count(),
        1
    );
}

#[test]
fn cecp_clocks_convert_to_limits() {
    let limits = |lines| connect_xboard().send(lines).limits();
    let clock = limits("level 40 5 0|force|e2e4|e7e5|time 1234|go")
        .clock
        .unwrap();
    assert_eq!(
        (clock.remaining.as_millis(), clock.moves_to_go),
        (12_340, Some(39))
    );
    assert_eq!(
        limits("st 0|time 20|go").move_time,
        Some(Duration::from_millis(200))
    );
    assert_eq!(limits("st 10|level 0 1 0|go").move_time, None);
    assert_eq!(
        limits("st 1|nps 2000|time 100|sd 4|go"),
        Limits {
            nodes: Some(2000),
            depth: Some(Depth(4)),
            ..Limits::default()
        }
    );
}

#[test]
fn pause_stops_the_search_and_the_clock() {
    let mut harness = connect_xboard();
    harness.send("level 0 1 0|go").now += Duration::from_secs(10);
    assert!(harness.send("pause").run_until_idle().is_empty());
    harness.now += Duration::from_secs(1000);
    assert_eq!(
        harness.send("resume").limits().clock.unwrap().remaining,
        Duration::from_secs(50)
    );
    assert_eq!(harness.run_until_idle(), ["move b1a3"]);
}

#[test]
fn repetition_is_claimed_after_a_move_but_go_plays_on() {
    let shuffle = "force|g1f3|g8f6|f3g1|f6g8|g1f3|g8f6|f3g1";
    assert_eq!(
        connect_xboard()
            .send(shuffle)
            .send("playother|f6g8")
            .run_until_idle(),
        ["1/2-1/2 {Draw by repetition}"]
    );
    assert_eq!(
        connect_xboard()
            .send(shuffle)
            .send("f6g8|go")
            .run_until_idle(),
        ["move b1a3"]
    );
}

#[test]
fn draw_completed_by_our_move_is_offered_before_it() {
    let lines = connect_xboard()
        .send("force|setboard 8/8/8/4k3/8/8/4K3/R7 w - - 99 80|go")
        .run_until_idle();
    assert_eq!(lines, ["offer draw", "move a1b1"]);
}

#[test]
fn memory_covers_the_tt_and_all_threads() {
    let table = |lines| connect_xboard().send(lines).session.options.table_mebibytes;
    assert_eq!(
        ["memory 68", "memory 68|cores 3", "memory 1"].map(table),
        [40, 32, 1]
    );
}

#[test]
fn limited_level_resigns_when_lost_and_offers_a_draw_once() {
    for (score, expected) in [(-2000, "resign"), (0, "offer draw")] {
        let mut harness = connect_client(
            "xboard|protover 2|new|option SkillLevel=0|force|setboard k7/8/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 30",
        );
        harness.score = score;
        let lines: Vec<_> = ["a", "b", "c", "d", "e", "f", "g", "h"]
            .iter()
            .flat_map(|file| {
                harness
                    .send(&format!("force|{file}2{file}3|go"))
                    .run_until_idle()
            })
            .filter(|line| !line.starts_with(['m', 'I']))
            .collect();
        assert!(
            lines.first().is_some_and(|line| line == expected) && (score < 0 || lines.len() == 1),
            "{lines:?}"
        );
    }
}

#[test]
fn resigning_and_accepting_draws_need_their_options() {
    for (options, expected) in [
        ("", vec![]),
        (
            "option ResignScore=300|option AcceptDraws=1",
            vec!["offer draw", "resign"],
        ),
    ] {
        let mut harness = connect_xboard();
        harness.score = -2000;
        let lines = [options, "h2h4", "draw", "h4h5", "h5h6"]
            .map(|lines| harness.send(lines).run_until_idle())
            .concat();
        assert_eq!(
            lines
                .iter()
                .filter(|line| !line.starts_with("move "))
                .collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn maxim_opens_a_dialog_only_for_a_person_at_xboard() {
    let after = |mut harness: Harness<Handshake>, lines: &str| {
        harness
            .send(lines)
            .send("result 1-0 {Black resigns}")
            .run_until_idle()
            .concat()
    };
    assert!(after(connect_xboard(), "ics -").starts_with("telluser "));
    assert!(
        after(connect_xboard(), "computer").starts_with("# ")
            && after(connect_xboard(), "ics freechess.org").starts_with("# ")
    );
    assert_eq!(
        after(connect_xboard(), "option Maxims=0")
            + &after(connect_client("xboard|protover 2|rejected debug"), "new"),
        ""
    );
}

#[test]
fn echoed_input_cannot_forge_a_reply() {
    assert_eq!(
        connect_xboard().send("offer draw").run_until_idle(),
        ["Error (unknown command): ?"]
    );
    let lines = connect_client("uci")
        .send("setoption name Hash value 1\rbestmove a1a1\u{85}")
        .run_until_idle();
    assert!(
        matches!(&lines[..], [line] if line.starts_with("info string") && !line.contains(char::is_control))
    );
}

#[test]
fn console_plays_undoes_and_runs_protocol_lines() {
    let mut harness = Harness::new(Console::new(create_start_game(), None, None));
    assert!(
        harness
            .send("nf3")
            .run_until_idle()
            .contains(&"Diglot plays 1... Na6".to_owned())
    );
    assert_eq!(
        harness.send("undo|fen").run_until_idle().last().unwrap(),
        &create_start_game().position().fen()
    );
    assert!(harness.send("e5").run_until_idle()[0].starts_with("Error: e5 is illegal"));
    assert!(
        harness
            .send("position startpos moves d2d4|uci go depth 3")
            .run_until_idle()[1]
            .contains("3P4/8/PPP1PPPP/RNBQKBNR b KQkq - 0 1; Play; depth 3")
    );
    assert!(
        harness
            .send("play both|new|f3|e5|g4|Qh4")
            .run_until_idle()
            .iter()
            .any(|line| line.starts_with("0-1: Black mates"))
    );
}

#[test]
#[cfg(not(feature = "tune"))]
fn docs_list_every_option() {
    use crate::engine::options::{OptionKind, Options};
    let row = |id: OptionId| {
        let spec = id.spec();
        let name = |name: Option<String>| name.map_or("–".to_owned(), |name| format!("`{name}`"));
        let default = Options::default().format(id);
        let value = match spec.kind {
            OptionKind::Spin { min, max } => format!("{default} ({min} to {max})"),
            OptionKind::Button => "button".to_owned(),
            _ if default.is_empty() => "empty".to_owned(),
            _ => default,
        };
        format!(
            "| {} | {} | {value} | {} |\n",
            name(uci::option_name(id).map(str::to_owned)),
            name(cecp::option_name(id)),
            spec.help
        )
    };
    let table: String = OptionId::all().map(row).collect();
    assert!(
        include_str!("../../docs/protocols.md").contains(&format!("|---|\n{table}\n")),
        "docs/protocols.md needs:\n{table}"
    );
}

fn generate_steps(lines: &'static str) -> impl Strategy<Value = Vec<Option<&'static str>>> {
    prop::collection::vec(
        prop::option::weighted(
            0.75,
            prop::sample::select(lines.split(',').collect::<Vec<_>>()),
        ),
        0..50,
    )
}

const UCI_LINES: &str = "isready,ucinewgame,position startpos moves e2e4,position fen 8/8,position fen 7k/5Q2/6K1/8/8/8/8/8 b,go,go depth 3,\
    go infinite,go ponder wtime 5,go ponder infinite,stop,ponderhit,setoption name Hash value 2,setoption name UCI_Variant value 3check,debug on,uci,d,eval,flip,bench";
const CECP_LINES: &str = "new,force,go,playother,white,black,?,ping 1,hard,easy,post,analyze,exit,.,undo,remove,hint,bk,pause,resume,draw,e2e4,\
    e7e5,b8a6,b1a3,@@@@,exclude all,include b1c3,edit,#,Ke1,c,setboard x,setboard 7k/5Q2/6K1/8/8/8/8/8 b,variant 3check,variant x,result *,\
    st 1,time -5,level 1 0 0,nps 1,memory 9,option MultiPV=2";
const CONSOLE_LINES: &str = "e4,Nf3,undo,new,new 960,go,go depth 2,go ponder,move,play black,play both,fen 7k/5Q2/6K1/8/8/8/8/8 b,perft 1,stats,\
    book,resign,draw,clock 1,uci go infinite,uci go depth 1,cecp go,analyze,hard,cecp e2e4,cecp undo,hint,position startpos moves d2d4,edit,.,pgn,\
    redo,undo 3,back,next 2,goto 1...,goto end,review,go lines 2,clock off,new 960 7,uci eval,uci flip";

proptest! {
    #![proptest_config(crate::create_proptest_config(1500))]

    #[test]
    fn uci_responds_once_to_each_go_and_isready(steps in generate_steps(UCI_LINES)) {
        let lines = connect_client("uci").run(&steps);
        for (request, answer) in [("go", "bestmove"), ("isready", "readyok")] {
            let asked = steps.iter().flatten().filter(|line| line.starts_with(request)).count();
            prop_assert_eq!(lines.iter().filter(|line| line.starts_with(answer)).count(), asked);
        }
    }

    #[test]
    fn cecp_responds_to_each_ping_and_then_moves_once(steps in generate_steps(CECP_LINES)) {
        let ending = [Some("exit|new|force|ping 2|go|ping 3")];
        let lines = connect_xboard().run(&[&steps[..], &ending].concat());
        prop_assert_eq!(lines.iter().filter(|line| *line == "pong 1").count(), steps.iter().filter(|&&step| step == Some("ping 1")).count());
        let last = lines.iter().skip_while(|line| *line != "pong 2").filter(|line| line.starts_with(['m', 'p'])).collect::<Vec<_>>();
        prop_assert_eq!(last, ["pong 2", "move b1a3", "pong 3"]);
    }

    #[test]
    fn console_executes_its_last_line(steps in generate_steps(CONSOLE_LINES)) {
        let lines = Harness::new(Console::new(create_start_game(), None, None)).run(&[&steps[..], &[Some(".|level 3")]].concat());
        prop_assert!(lines.iter().any(|line| line.contains("rating of about 900")));
    }

    #[test]
    fn front_ends_respond_after_arbitrary_input(line in "\\PC{0,30}", word in prop::sample::select([UCI_LINES, CECP_LINES].join(",").split([',', ' ']).map(str::to_owned).collect::<Vec<_>>())) {
        let line = format!("{word} {}", line.replace('|', ""));
        prop_assert!(connect_client("uci").run(&[Some(&line), Some("isready")]).contains(&"readyok".to_owned()));
        prop_assert!(word == "uci" || connect_xboard().run(&[Some(&line), Some("ping 9")]).contains(&"pong 9".to_owned()));
    }
}
