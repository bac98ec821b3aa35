//! Tests of CECP messages from the specification and from real engines.

use std::time::Duration;

use diglot_protocols::{cecp::*, *};

#[test]
fn time_commands_parse_client_formats() {
    let level = |moves, base, millis| {
        Command::Level(Level {
            moves,
            base: Duration::from_secs(base),
            increment: Duration::from_millis(millis),
        })
    };
    assert_eq!(Command::parse("level 40 5 0"), level(40, 300, 0));
    assert_eq!(Command::parse("level 0 2:30+5 0.1"), level(0, 150, 100));
    assert_eq!(
        Command::parse("st 0.05"),
        Command::MoveTime(Duration::from_millis(50))
    );
    assert_eq!(
        Command::parse("level 40"),
        Command::Malformed("level 40".into())
    );
}

#[test]
fn edit_mode_parses_its_own_commands() {
    assert_eq!(Command::parse("."), Command::Status);
    assert_eq!(
        Command::parse_in_edit_mode("."),
        Command::EditStep(EditStep::Finish)
    );
    assert_eq!(
        Command::parse_in_edit_mode("Pa4"),
        Command::EditStep(EditStep::Place('P', Square { file: 0, rank: 3 }))
    );
    assert_eq!(Command::parse_in_edit_mode("quit"), Command::Quit);
}

#[test]
fn feature_parser_skips_malformed_pairs() {
    let Reply::Features(features) = Reply::parse(
        r#"feature oops myname="A 1" option="S -combo a b /// *c" option="x -spin 1" done=1"#,
    ) else {
        panic!()
    };
    let combo = Control::Combo {
        choices: vec!["a b".into(), "c".into()],
        current: 1,
    };
    let text = |name: &str, text: &str| Feature::Text(name.into(), text.into());
    assert_eq!(
        features,
        [
            text("myname", "A 1"),
            Feature::Option("S".into(), combo),
            text("option", "x -spin 1"),
            Feature::Number("done".into(), 1)
        ]
    );
}

#[test]
fn thinking_lines_parse_optional_fields() {
    let Reply::Thinking(line) = Reply::parse(" 12. -100003 150 9000 20 6000 7\t e4 e5?") else {
        panic!()
    };
    assert_eq!(
        (line.depth, line.score, line.bound, line.pv.as_str()),
        (12, Score::Mate(-3), Bound::Upper, "e4 e5")
    );
    assert_eq!(
        line.details,
        Some(Details {
            selective_depth: 20,
            nodes_per_second: 6000,
            tablebase_hits: 7
        })
    );
}

#[test]
fn result_claims_and_errors_parse() {
    assert_eq!(
        Reply::parse("Invalid move: e2e5"),
        Reply::parse("Illegal move: e2e5")
    );
    assert_eq!(Reply::parse("3. ... e7e5"), Reply::Move(Move::new("e7e5")));
    assert_eq!(
        Reply::parse("Illegal move: e2e5"),
        Reply::IllegalMove {
            text: "e2e5".into(),
            reason: None
        }
    );
    assert_eq!(
        Reply::parse("Error (ambiguous move): Nf3"),
        Reply::Error {
            kind: "ambiguous move".into(),
            command: "Nf3".into()
        }
    );
    assert_eq!(
        Reply::parse("0-1 {Black mates}"),
        Reply::Result(Outcome {
            result: GameResult::BlackWins,
            reason: Some("Black mates".into())
        })
    );
}
