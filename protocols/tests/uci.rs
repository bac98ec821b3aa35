//! Tests of UCI messages from the specification and from real engines.

use diglot_protocols::{uci::*, *};

fn moves(text: &str) -> Vec<Move> {
    text.split(' ').map(Move::new).collect()
}

fn info(line: &str) -> Info {
    let Reply::Info(info) = Reply::parse(line) else {
        panic!("{line}")
    };
    *info
}

#[test]
fn commands_tolerate_whitespace_and_unknown_words() {
    assert_eq!(
        Command::parse("\u{feff}joho \t debug on\r\n"),
        Command::Debug(true)
    );
    let option = Command::SetOption {
        name: "Book  File".into(),
        value: Some("my  value.bin".into()),
    };
    assert_eq!(
        Command::parse("setoption name Book  File value my  value.bin\r"),
        option
    );
    assert_eq!(
        Command::parse("position startpos e2e4"),
        Command::Position {
            fen: None,
            moves: moves("e2e4")
        }
    );
    assert_eq!(
        Command::parse("position"),
        Command::Position {
            fen: Some(String::new()),
            moves: Vec::new()
        }
    );
    let now = Registration::Now {
        name: Some("A B".into()),
        code: Some("42".into()),
    };
    assert_eq!(
        Command::parse("register name A B code 42"),
        Command::Register(now)
    );
    assert_eq!(
        Command::parse("nothing here"),
        Command::Unknown("nothing here".into())
    );
}

#[test]
fn go_keeps_its_valid_fields() {
    let go = Go::parse(
        "searchmoves e2e4 x wtime -5 btime 10.7 depth many nodes 99999999999999999999999 ponder",
    );
    assert_eq!(
        (go.white_time, go.black_time, go.nodes, go.depth, go.ponder),
        (Some(-5), Some(10), Some(u64::MAX), None, true)
    );
    assert_eq!(
        (go.search_moves, go.ignored),
        (moves("e2e4 x"), vec!["depth".to_owned(), "many".to_owned()])
    );
}

#[test]
fn info_skips_malformed_fields() {
    let info = info(
        "info depth x ebf 1.5 score cp -7 upperbound wdl 1 2 pv e2e4 e7e5 currline 2 d2d4 sbhits 3 string a  pv b",
    );
    assert_eq!(
        (info.depth, info.score, info.bound, info.wdl),
        (None, Some(Score::Centipawns(-7)), Bound::Upper, None)
    );
    assert_eq!(
        (info.pv, info.current_line),
        (
            moves("e2e4 e7e5"),
            Some(CurrentLine {
                cpu: Some(2),
                moves: moves("d2d4")
            })
        )
    );
    assert_eq!(
        (info.shredderbase_hits, info.string.as_deref()),
        (Some(3), Some("a  pv b"))
    );
}

#[test]
fn malformed_replies_are_preserved() {
    for (text, best) in [
        ("(none)", BestMove::None),
        ("0000", BestMove::Null),
        ("resign now", BestMove::Malformed("resign now".into())),
    ] {
        assert_eq!(
            Reply::parse(&format!("bestmove {text}")),
            Reply::BestMove(best)
        );
    }
    assert_eq!(
        Reply::parse("registration pending"),
        Reply::Registration(Status::Unknown("pending".into()))
    );
    let kind = OptionKind::Unknown("slider default 1".into());
    assert_eq!(
        Reply::parse("option name A B type slider default 1"),
        Reply::Option {
            name: "A B".into(),
            kind
        }
    );
    let kind = OptionKind::Combo {
        default: "Very Risky".into(),
        choices: vec!["Solid".into(), "Very Risky".into()],
    };
    assert_eq!(
        Reply::parse("option name Style type combo default Very Risky var Solid var Very Risky"),
        Reply::Option {
            name: "Style".into(),
            kind
        }
    );
}

#[test]
fn scores_convert_to_whites_perspective() {
    assert_eq!(
        Score::Centipawns(35).for_white(Color::Black),
        WhiteScore::Centipawns(-35)
    );
    assert_eq!(
        Score::Mate(-3).for_white(Color::Black),
        WhiteScore::Mate {
            winner: Color::White,
            moves: 3
        }
    );
    assert_eq!(
        Score::Mate(0).for_white(Color::White).to_string(),
        "Black has mated"
    );
    assert_eq!(Bound::Lower.for_white(Color::Black), Bound::Upper);
}
