//! Tests of the engine over standard input and output.

use std::io::Write;

use super::{TestDirectory, assert_contains_in_order};

#[test]
fn uci_script_runs_to_eof() {
    let script =
        "uci\nisready\nposition startpos moves f2f3 e7e5 g2g4\ngo depth 4\ngo perft 2\ngo infinite";
    let name = format!("id name Diglot {}", env!("CARGO_PKG_VERSION"));
    let out = TestDirectory::new().run_successfully("", script);
    assert_contains_in_order(
        &out,
        &[
            &name,
            "uciok",
            "readyok",
            "score mate 1",
            "bestmove d8h4",
            "d8h4: 0",
            "Nodes searched: 575",
            "bestmove d8h4",
        ],
    );
}

#[test]
fn cecp_game_ends_with_a_result_claim() {
    let script = "xboard\nprotover 2\nnew\nvariant 3check\nforce\nsetboard 4k3/8/8/8/8/8/8/4KB2 w - - 1+3\nbk\npost\nsd 2\ngo\nping 1\n";
    assert_contains_in_order(
        &TestDirectory::new().run_successfully("", script),
        &[
            "done=1",
            " No book moves\n\n",
            " 100001 ",
            "move f1b5\n1-0 {White gives the third check}\npong 1\n",
        ],
    );
}

#[test]
fn empty_trailing_argument_is_ignored() {
    for arguments in ["", "--hash 1"] {
        let output = TestDirectory::new()
            .command(arguments)
            .arg("")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn missing_tablebase_directory_opens_no_xboard_dialog() {
    let run = |features: &str| {
        TestDirectory::new().run_successfully(
            "",
            format!("xboard\n{features}egtpath syzygy missing\nping 1\n"),
        )
    };
    let in_xboard = run("accepted debug\n");
    assert_contains_in_order(&in_xboard, &["# cannot set SyzygyPath", "pong 1"]);
    assert!(!in_xboard.contains("telluser"), "{in_xboard}");
    assert_contains_in_order(&run(""), &["tellusererror cannot set SyzygyPath", "pong 1"]);
}

#[test]
fn invalid_input_is_reported_and_play_continues() {
    let directory = TestDirectory::new();
    directory.write("junk", "junk");
    let options = [
        "Hash value lots",
        "EvalFile value junk",
        "BookFile value junk",
        "SyzygyPath value missing",
        "Log File value .",
    ];
    let script = options
        .map(|option| format!("setoption name {option}\n"))
        .concat();
    let out = directory.run_successfully(
        "",
        [
            script.as_bytes(),
            b"\xff\0\n",
            &vec![b'x'; 3 << 20],
            b"\ngo depth 2\n",
        ]
        .concat(),
    );
    for cause in [
        "an integer",
        "not a Diglot network",
        "not a Polyglot book",
        "directory missing",
        "cannot set Log File",
        "was rejected",
    ] {
        assert_contains_in_order(&out, &["info string", cause, "bestmove"]);
    }
}

#[test]
fn flags_set_options_and_the_log_replays() {
    let directory = TestDirectory::new();
    let flags = "--variant 3check --hash 3 --fen 4k3/8/8/8/8/8/8/4KB2_w_-_-_1+3";
    assert_contains_in_order(
        &directory.run_successfully(&format!("{flags} --log game.log"), "uci\ngo depth 1\n"),
        &[
            "Hash type spin default 3 ",
            "default 3check",
            "bestmove f1b5",
        ],
    );
    let log = String::from_utf8(directory.read("game.log")).unwrap();
    assert_contains_in_order(&log, &["Z < uci\n", "Z > bestmove f1b5\n"]);
    let input: String = log
        .lines()
        .filter_map(|line| line.split_once(" < "))
        .map(|(_, line)| format!("{line}\n"))
        .collect();
    assert_contains_in_order(
        &directory.run_successfully(flags, input),
        &["bestmove f1b5"],
    );
    assert_contains_in_order(&directory.run_failing("--hash 0"), &["Hash takes"]);
    assert_contains_in_order(
        &directory.run_failing("--book missing.bin"),
        &["missing.bin"],
    );
}

#[test]
fn quit_and_closed_stdout_stop_a_search_while_stdin_is_open() {
    for closes_output in [false, true] {
        let mut child = TestDirectory::new()
            .command("")
            .current_dir(".")
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        let _output = child.stdout.take().filter(|_| !closes_output);
        writeln!(
            input,
            "go depth 99{}",
            if closes_output { "" } else { "\nquit" }
        )
        .unwrap();
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn saved_analysis_resumes() {
    let directory = TestDirectory::new();
    let nodes = |out: &str| -> u64 {
        out.rsplit(" nodes ")
            .next()
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse()
            .unwrap()
    };
    let file = "setoption name Analysis File value kept\n";
    let first = directory.run_successfully(
        "--hash 2",
        format!("{file}position startpos moves e2e4\ngo depth 11\nsetoption name Save Analysis\n"),
    );
    let second = directory.run_successfully(
        "",
        format!("{file}setoption name Load Analysis\nucinewgame\nposition startpos moves e2e4\ngo depth 9\n"),
    );
    assert!(nodes(&second) * 4 < nodes(&first), "{first}{second}");
    assert_contains_in_order(
        &directory.run_successfully("--debug", "load-analysis kept\npgn"),
        &["1. e4 *"],
    );
    assert_contains_in_order(
        &directory.run_successfully("--debug --variant 3check", "load-analysis kept"),
        &["Error", "is for chess"],
    );
}

#[test]
fn loaded_analysis_starts_at_its_depth_and_its_file_is_small() {
    let directory = TestDirectory::new();
    directory.run_successfully("--debug", "go depth 9\nsave-analysis kept");
    assert!(directory.read("kept").len() < 1 << 20);
    let out = directory.run_successfully(
        "",
        "setoption name Analysis File value kept\nsetoption name Load Analysis\ngo depth 10\n",
    );
    assert!(
        out.contains("info depth 9 ") && !out.contains("info depth 8 "),
        "{out}"
    );
}

#[test]
fn stockfish_extensions_are_supported() {
    let script = "position startpos moves e2e4 f7f6 d1h5\nd\neval\nflip\nd\nposition startpos\neval\nbench 1 1 2\nbench 0\nquit";
    let out = TestDirectory::new().run_successfully("", script);
    assert_contains_in_order(
        &out,
        &[
            "| r | n |",
            "Checkers: h5",
            "Fen: rnb1kbnr/pppp1ppp/8/4p3/7q/5P2/PPPPP1PP/RNBQKBNR w",
            "usage",
        ],
    );
    assert_contains_in_order(
        &out,
        &[
            "none (in check)",
            "Final evaluation       +0.",
            "Nodes searched  : ",
        ],
    );
}

#[test]
fn nodestime_makes_a_clock_deterministic() {
    let script = "setoption name nodestime value 10\ngo wtime 9000 btime 9000\n";
    let nodes = || {
        TestDirectory::new()
            .run_successfully("", script)
            .rsplit(" nodes ")
            .next()
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    assert!(nodes() == nodes() && nodes() < 45_000);
}

#[test]
fn unbounded_mate_search_times_out_after_eof() {
    assert_contains_in_order(
        &TestDirectory::new().run_successfully("", "go mate 12\n"),
        &["bestmove"],
    );
}

#[test]
fn quit_works_when_the_client_stops_reading() {
    let mut child = TestDirectory::new()
        .command("")
        .current_dir(".")
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    write!(input, "go infinite\n{}quit\n", "uci\n".repeat(200)).unwrap();
    assert!(child.wait().unwrap().success());
}

fn find_last_field(output: &str, name: &str) -> i64 {
    output
        .rsplit(&format!(" {name} "))
        .next()
        .unwrap()
        .split_whitespace()
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

/// Saves a search of depth 14 after 1. e4, and returns the commands that load it.
fn save_deep_analysis(directory: &TestDirectory) -> &'static str {
    directory.run_successfully(
        "--debug --hash 2",
        "play both\ne4\ngo depth 14\nsave-analysis kept",
    );
    "setoption name Analysis File value kept\nsetoption name Load Analysis\n"
}

#[test]
fn loaded_analysis_is_the_first_result_of_every_search() {
    let directory = TestDirectory::new();
    let load = save_deep_analysis(&directory);
    let output = directory.run_successfully(
        "",
        format!("{load}go nodes 100\ngo depth 3\ngo nodes 100\n"),
    );
    assert!(
        output
            .lines()
            .filter(|line| line.starts_with("info depth"))
            .all(|line| find_last_field(line, "depth") == 14),
        "{output}"
    );
    let best_move = output
        .rsplit("bestmove ")
        .next()
        .unwrap()
        .split_whitespace()
        .next()
        .unwrap();

    let output = directory.run_successfully(
        "",
        format!("{load}position startpos moves e2e4 {best_move}\ngo nodes 100\n"),
    );
    assert!(find_last_field(&output, "depth") > 5, "{output}");

    let output = directory.run_successfully(
        "",
        format!("{load}setoption name MultiPV value 3\ngo nodes 3000\n"),
    );
    let lines = Vec::from_iter(output.lines().rev().skip(1).take(3));
    assert_eq!(
        Vec::from_iter(lines.iter().map(|line| find_last_field(line, "multipv"))),
        [3, 2, 1]
    );
    assert_eq!(find_last_field(lines[2], "depth"), 14);

    let output = directory.run_successfully(
        "",
        format!("{load}position fen 7k/8/8/8/8/8/r7/K5r1 w - -\nisready\ngo depth 1\n"),
    );
    assert!(output.contains("bestmove a1a2"), "{output}");
}

#[test]
fn saved_analysis_is_replaced_only_by_one_that_has_its_search() {
    let directory = TestDirectory::new();
    save_deep_analysis(&directory);
    let original = directory.read("kept");
    for script in [
        "",
        "play both\ne4\ngo depth 5\n",
        "load-analysis kept\nset Clear Hash\n",
    ] {
        let output = directory.run_successfully("--debug", format!("{script}save-analysis kept"));
        assert!(
            output.contains("that the current table lacks") && directory.read("kept") == original,
            "{output}"
        );
    }
    for script in [
        "load-analysis kept\nreview\nsave-analysis kept",
        "play both\ne4\ngo depth 17\nsave-analysis kept",
        "save-analysis --force kept",
    ] {
        assert_contains_in_order(
            &directory.run_successfully("--debug --hash 3", script),
            &["Saved the analysis"],
        );
    }
}

#[test]
fn known_draws_score_zero_and_the_same_endings_win_otherwise() {
    let directory = TestDirectory::new();
    let search =
        |fen| directory.run_successfully("", format!("position fen {fen}\ngo nodes 100000\n"));
    for fen in [
        "7k/8/8/7P/7P/8/4B3/6K1 w - - 0 1",
        "4k3/8/8/8/8/8/8/1N2K1N1 w - - 0 1",
        "4K3/8/8/6n1/3b4/2k5/8/8 b - - 60 90",
        "4K3/8/8/6n1/3b4/2k5/8/8 w - - 60 90",
    ] {
        assert_eq!(find_last_field(&search(fen), "cp"), 0, "{fen}");
    }
    assert!(find_last_field(&search("4K3/8/8/6n1/3b4/2k5/8/8 b - - 0 90"), "cp") > 200);
}

#[test]
fn limited_level_reports_a_full_strength_search() {
    let limit = "setoption name UCI_LimitStrength value true\nsetoption name UCI_Elo value";
    let output = TestDirectory::new().run_successfully(
        "",
        format!("{limit} 3190\n{limit} 400\ngo movetime 60000\n"),
    );
    assert!(
        !output.contains("info string") && find_last_field(&output, "depth") > 6,
        "{output}"
    );
}

#[test]
fn nodestime_subtracts_the_move_overhead() {
    let count_nodes = |overhead| {
        let script = format!(
            "setoption name nodestime value 10\nsetoption name Move Overhead value {overhead}\ngo movetime 1000\n"
        );
        find_last_field(&TestDirectory::new().run_successfully("", script), "nodes")
    };
    assert_eq!([0, 100].map(count_nodes), [10_000, 9_000]);
}

#[test]
fn first_move_time_caps_only_the_first_move() {
    let count_nodes = |moves| {
        let options = "setoption name nodestime value 10\nsetoption name Move Overhead value 0\nsetoption name First Move Time value 100";
        let script = format!("{options}\nposition startpos moves {moves}\ngo movetime 500\n");
        find_last_field(&TestDirectory::new().run_successfully("", script), "nodes")
    };
    assert_eq!(["e2e4", "e2e4 e7e5"].map(count_nodes), [1000, 5000]);
}
