use std::{assert_matches, io::Cursor};

use proptest::prelude::*;

use super::{pgn::*, *};
use crate::chess::{
    Position, Rules,
    testing::{generate_random_games, generate_random_positions},
};

const GAME: &str = r#"[Event "Café"]
[White "A \"B\""]
[Result "1-0"]

{Before.} 1. e4 e5 2. Nf3!? {Één} Nc6 (2... d6 $6 3. d4 (3. Bc4 {quiet}) exd4) 3. Bc4 -- 4. O-O 1-0
"#;

fn read_all(bytes: &[u8]) -> Vec<Result<AnnotatedGame, ParseError>> {
    let mut reader = Reader::new(
        LineReader::new(Cursor::new(bytes.to_vec())).unwrap(),
        Rules::default(),
    );
    std::iter::from_fn(|| reader.read().unwrap()).collect()
}

fn read_problems(bytes: &[u8]) -> Vec<Result<epd::Problem, ParseError>> {
    let mut lines = LineReader::new(Cursor::new(bytes.to_vec())).unwrap();
    std::iter::from_fn(|| epd::read(&mut lines, Rules::default()).unwrap()).collect()
}

/// Encodes `text` in the ways that other programs save it.
fn encode_variously(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let marked = format!("\u{feff}{text}");
    vec![
        marked.clone().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.chars().map(|character| character as u8).collect(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        format!("My best games (1. draft), see [here].\n1. Introduction\n\n{text}").into(),
        text.replace("\n\n", "\n").trim_end().into(),
    ]
}

#[test]
fn pgn_round_trip_keeps_tags_comments_and_variations() {
    let text = read_all(GAME.as_bytes())
        .remove(0)
        .unwrap()
        .to_string()
        .replace('\n', " ");
    assert!(
        text.contains(r#"[Event "Café"] [Site "?"]"#) && text.contains(r#"[White "A \"B\""]"#),
        "{text}"
    );
    let moves = "{ Before. } 1. e4 e5 2. Nf3 $5 { Één } 2... Nc6 ( 2... d6 $6 3. d4 ( 3. Bc4 { quiet } ) 3... exd4 ) 3. Bc4 -- 4. O-O 1-0";
    assert!(text.contains(moves), "{text}");
}

#[test]
fn pgn_encodings_and_typed_forms_parse_equally() {
    let clean = format!("{GAME}\n{GAME}");
    let typed = [
        ("O-O", "0-0"),
        ("--", "Z0"),
        ("1. e4 e5", "1.e2e4 e7-e5"),
        ("O-O 1-0", "e1g1"),
        ("3. Bc4 --", "3 ♗c4 3… --"),
    ];
    let forms = encode_variously(&clean)
        .into_iter()
        .chain(typed.map(|(from, to)| clean.replace(from, to).into()));
    for form in forms {
        assert_eq!(
            read_all(&form),
            read_all(clean.as_bytes()),
            "{}",
            String::from_utf8_lossy(&form)
        );
    }
    assert_eq!(
        read_all(b"1. e4 e5 *\n1. d4 1-0\ng1f3")
            .into_iter()
            .map(|game| game.unwrap().game.ply_count())
            .collect::<Vec<_>>(),
        [2, 1, 1]
    );
}

#[test]
fn malformed_game_reports_its_line_and_later_games_parse() {
    for (from, to) in [
        ("Nc6", "Nc5"),
        ("{quiet}", "{quiet"),
        ("exd4)", "exd4"),
        ("exd4)", "exd4))"),
        ("[Result", "[Variant \"shogi\"][Result"),
    ] {
        let games = read_all(format!("{GAME}{}{GAME}", GAME.replace(from, to)).as_bytes());
        assert!(
            matches!(
                games[..],
                [Ok(_), Err(ParseError { line: 10..=11, .. }), Ok(_)]
            ),
            "{to}: {games:?}"
        );
    }
}

fn read_one(text: &str) -> AnnotatedGame {
    let games = read_all(text.as_bytes());
    assert_eq!(games.len(), 1, "{games:?}");
    games.into_iter().next().unwrap().unwrap()
}

#[test]
fn escapes_empty_comments_and_prose_are_ignored() {
    let pgn_game = read_one("1. e4 {} e5 (1... c5 0-1)\n% 2. d4\n2. Nf3 *");
    assert_eq!((pgn_game.game.ply_count(), pgn_game.result), (3, None));
    assert!(pgn_game.annotations[0].comments.is_empty());
    assert_eq!(
        read_one("1. e4 1-0").result,
        Some(crate::chess::GameResult::Win(crate::chess::Color::White))
    );
    assert!(
        read_one("{About this file.}\n[Site \"s\"]\n1. e4 *")
            .leading_comments
            .is_empty()
    );
    assert_eq!(
        read_one("{ Never closed.\n[Event \"e\"]\n1. e4 *")
            .tags
            .len(),
        1
    );
}

#[test]
fn syntax_errors_and_limit_errors_are_distinct() {
    let found = read_error_messages("[Event \"e\"]\n[Site \"s]\n[\n1. e4 *");
    assert!(
        found[0].as_ref().unwrap().contains("malformed"),
        "{found:?}"
    );
    assert_eq!(
        read_one("1. e4 ; short\n*").annotations[0].comments,
        ["short"]
    );
    let text = format!("{}\n8/8/8/8/8/k7/8/K7 w - -", "x".repeat(17 << 20));
    let found = read_problems(text.as_bytes());
    assert_matches!(&found[..], [Err(error), Ok(_)] if error.reason.contains("16 MiB"));
}

fn read_error_messages(text: &str) -> Vec<Option<String>> {
    read_all(text.as_bytes())
        .into_iter()
        .map(|game| game.err().map(|error| error.reason))
        .collect()
}

#[test]
fn double_forfeit_is_not_parsed_as_castling() {
    for (moves, plies) in [
        ("1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5", 6),
        ("1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. 0-0", 7),
        ("", 0),
    ] {
        for after in ["", " {absent}"] {
            let game = format!("[Result \"0-0\"]\n\n{moves} 0-0{after}\n\n");
            for pgn_game in read_all(game.repeat(2).as_bytes())
                .into_iter()
                .map(Result::unwrap)
            {
                assert_eq!(
                    (
                        pgn_game.game.ply_count(),
                        pgn_game.result,
                        pgn_game.tag("Termination")
                    ),
                    (plies, None, Some("double forfeit"))
                );
            }
        }
    }
}

#[test]
fn annotation_symbols_parse_as_glyphs() {
    for (sign, glyphs) in [
        ("±", &[16][..]),
        (" ⩲", &[14]),
        ("+-", &[18]),
        (" D", &[201]),
        ("!?=", &[5, 10]),
        ("?? −+", &[4, 19]),
    ] {
        assert_eq!(
            read_one(&format!("1. e4{sign} e5 *")).annotations[0].glyphs,
            glyphs,
            "{sign}"
        );
    }
    for capture in ["exd6ep", "exd6 ep", "exd6e.p.", "exd6 e.p.", "exd6ep!"] {
        assert_eq!(
            read_one(&format!("1. e4 a6 2. e5 d5 3. {capture} a5 *"))
                .game
                .ply_count(),
            6,
            "{capture}"
        );
    }
}

#[test]
fn localized_piece_letters_need_the_language_option() {
    assert!(
        read_error_messages("1. e4 e5 2. Sf3")[0]
            .as_ref()
            .unwrap()
            .contains("another language's (da, de, no, pl, sv)")
    );
    let english =
        read_one("1. e4 d5 2. Ke2 Nf6 3. exd5 c6 4. dxc6 Qd7 5. cxb7 Kd8 6. bxa8=R Nc6 7. Rxa7")
            .game;
    for (language, moves) in [
        (
            "French",
            "1. e4 d5 2. Re2 Cf6 3. exd5 c6 4. dxc6 Dd7 5. cxb7 Rd8 6. bxa8=T Cc6 7. Txa7",
        ),
        (
            "ru",
            "1. e4 d5 2. Крe2 Кf6 3. exd5 c6 4. dxc6 Фd7 5. cxb7 Крd8 6. bxa8Л Кc6 7. Лxa7",
        ),
    ] {
        let mut reader = Reader::new(LineReader::new(moves.as_bytes()).unwrap(), Rules::default());
        reader.language = language.parse().unwrap();
        assert_eq!(reader.read().unwrap().unwrap().unwrap().game, english);
    }
}

#[test]
fn variant_tag_aliases_are_accepted() {
    for (tag, name) in [
        ("Classical", "chess"),
        ("Odds Chess", "chess"),
        ("Three check chess", "3check"),
        ("King of the Hill", "kingofthehill"),
        ("Fischerandom", "chess960"),
    ] {
        assert_eq!(
            read_one(&format!("[Variant \"{tag}\"] 1. e4 *"))
                .game
                .start()
                .rules()
                .to_string(),
            name
        );
    }
}

#[test]
fn mistyped_first_move_is_an_error() {
    for game in [
        "1. e9 e5 2. Nf3 Nc6 1-0",
        "1. ee e5 2. Nf3 1-0",
        "e9 e5 Nf3 Nc6 1-0",
    ] {
        assert!(
            matches!(
                read_error_messages(&format!("{game}\n\n1. d4 *"))[..],
                [Some(_), None]
            ),
            "{game}"
        );
    }
}

#[test]
fn exceeded_limit_fails_only_its_own_game() {
    let long = |length: usize| "x".repeat(length);
    for (game, cause) in [
        (
            format!("[Event \"{}\"]\n[Site \"s\"]\n\n1. e4 *", long(1 << 14)),
            "16 KiB",
        ),
        (
            format!("[Event \"e\"]\n\n1. e4 ;{}\n*", long(1 << 20)),
            "1 MiB",
        ),
        (
            format!("[Event \"e\"]\n\n1. e4 {{{}}} *", long(1 << 20)),
            "1 MiB",
        ),
        (
            format!("[Event \"e\"]\n\n1. e4 {} *", long(16 << 20)),
            "16 MiB",
        ),
        (
            format!("[Event \"e\"]\n\n1. e4 {} *", "(1. d4 ".repeat(1001)),
            "nested",
        ),
        (
            format!("{}1. e4 *", "[Site \"s\"]\n".repeat(1002)),
            "too long",
        ),
    ] {
        let found = read_error_messages(&format!("{game}\n{GAME}"));
        assert!(
            matches!(&found[..], [Some(reason), None] if reason.contains(cause)),
            "{cause}: {found:?}"
        );
    }
}

#[test]
fn writer_produces_export_format() {
    let comment = format!(
        "{}[%clk 0:01:00] {}",
        "[Event \"e\"] %word ".repeat(30),
        "é".repeat(200)
    );
    let pgn_game = read_one(&format!(
        "[ECO \"A00\"][Black \"b\"][event \"e\"] 1. e4 {{{comment}}} e5 1-0"
    ));
    let text = pgn_game.to_string();
    let names: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix('[')?.split(' ').next())
        .collect();
    assert_eq!(
        names,
        [
            "Event", "Site", "Date", "Round", "White", "Black", "Result", "ECO"
        ]
    );
    assert!(
        text.lines()
            .all(|line| line.len() <= 255 && !line.starts_with('%'))
            && text.contains("[%clk 0:01:00]")
    );
    assert_eq!(
        read_one(&text).annotations[0].comments[0].replace(' ', ""),
        comment.replace(' ', "")
    );
}

#[test]
fn epd_operations_tolerate_missing_semicolons() {
    let read = |operations: &str| {
        read_problems(format!("7k/8/8/6K1/8/8/8/R7 w - - {operations}").as_bytes()).remove(0)
    };
    let problem = read("hmvc 99; fmvn 80; bm Ra8 + dm 2 id \"a\u{1b}b am\" am Ra2;").unwrap();
    assert_eq!(
        problem.to_string(),
        "7k/8/8/6K1/8/8/8/R7 w - - bm Ra8+; am Ra2; dm 2; hmvc 99; fmvn 80; id \"a b am\";"
    );
    assert!(!read("c0 I am here;").unwrap().has_solution());
    assert_eq!(
        read("bm \u{1b}[2J;").unwrap_err().reason,
        " [2J: invalid move notation"
    );
    assert!(
        read("hmvc many;")
            .unwrap_err()
            .reason
            .contains("needs a number")
    );
}

#[test]
fn epd_round_trips_in_every_variant() {
    for position in generate_random_positions(12).step_by(9) {
        let best = position.legal_moves().into_iter().take(2).collect();
        let problem = epd::Problem {
            name: "a; b".into(),
            position,
            best_moves: best,
            avoid_moves: Vec::new(),
            mate: Some(-3),
        };
        assert_eq!(read_problems(problem.to_string().as_bytes()), [Ok(problem)]);
    }
}

#[test]
fn is_epd_detects_the_format_without_consuming_lines() {
    let board = "7k/8/8/6K1/8/8/8/R7 w - -";
    for (text, expected) in [
        (format!("# a\n{board}"), true),
        (format!("\n[FEN \"{board}\"]"), false),
        (format!("1. e4 {{\n{board}}}"), false),
    ] {
        let mut lines = LineReader::new(Cursor::new(text.clone())).unwrap();
        assert_eq!(is_epd(&mut lines).unwrap(), expected);
        assert_eq!(
            std::iter::from_fn(|| lines.read().unwrap())
                .map(|line| line.text)
                .collect::<Vec<_>>()
                .join("\n"),
            text
        );
        assert_eq!(lines.line_number, 2);
    }
}

#[test]
fn pgn_round_trips_in_every_variant() {
    let usual_start = Position::initial(Rules::from_name("3check960").unwrap()).into();
    for game in generate_random_games(20).chain([usual_start]) {
        let read = read_all(AnnotatedGame::from(game.clone()).to_string().as_bytes())
            .remove(0)
            .unwrap()
            .game;
        assert_eq!(read, game);
    }
}

#[test]
fn epd_encodings_parse_equally() {
    let text = "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8# a1a7; am Kd1; id \"é; one\";\n\n7k/8/5K2/8/8/8/8/R7 w - - 0 1 bm #2;\n";
    let summary = |bytes: &[u8]| {
        let problems = read_problems(bytes).into_iter().map(Result::unwrap);
        problems
            .map(|problem| {
                (
                    problem.name.starts_with("é; one"),
                    problem.best_moves.len(),
                    problem.avoid_moves.len(),
                    problem.mate,
                )
            })
            .collect::<Vec<_>>()
    };
    for form in encode_variously(text) {
        assert_eq!(summary(&form), [(true, 2, 1, None), (false, 0, 0, Some(2))]);
    }
    assert_matches!(
        read_problems(b"\n7k/8/8/8/8/8/8/R7 w - - bm Ra8;")[..],
        [Err(ParseError { line: 2, .. })]
    );
}

proptest! {
    #![proptest_config(crate::create_proptest_config(1000))]

    #[test]
    fn mutated_epd_round_trips_if_it_parses(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(b"\";#+- /19bmK\xff".to_vec())), 0..4),
    ) {
        let mut bytes = b"r3k3/8/8/3pP3/8/8/8/4K2R w Kq d6 bm O-O exd6; dm 3; hmvc 0; id \"x\";".to_vec();
        edits.into_iter().for_each(|(index, byte)| *index.get_mut(&mut bytes) = byte);
        for problem in read_problems(&bytes).into_iter().flatten() {
            let again = read_problems(problem.to_string().as_bytes()).remove(0).unwrap();
            prop_assert_eq!((again.position, again.best_moves), (problem.position, problem.best_moves));
        }
    }

    #[test]
    fn mutated_pgn_round_trips_if_it_parses(
        edits in prop::collection::vec((0..GAME.len(), prop::sample::select(b"[]{}()\";%$\\\n .-*e4\xff\0".to_vec())), 0..6),
        noise in prop::collection::vec(any::<u8>(), 0..40),
    ) {
        let mut bytes = [GAME.as_bytes(), &noise].concat();
        edits.into_iter().for_each(|(index, byte)| bytes[index] = byte);
        prop_assert!(read_problems(&bytes).iter().all(Result::is_err));
        for pgn_game in read_all(&bytes).into_iter().chain(read_all(&noise)).flatten() {
            let again = read_all(pgn_game.to_string().as_bytes());
            prop_assert!(matches!(&again[..], [Ok(again)] if again.game == pgn_game.game), "{}", pgn_game);
        }
    }
}

fn summarize_games(text: &str) -> Vec<String> {
    let summarize = |game: Result<AnnotatedGame, ParseError>| match game {
        Ok(game) => format!(
            "{} {}",
            game.tag("White").unwrap_or("?"),
            game.game.ply_count()
        ),
        Err(_) => "error".to_owned(),
    };
    read_all(text.as_bytes())
        .into_iter()
        .map(summarize)
        .collect()
}

#[test]
fn adjacent_games_are_never_merged() {
    let forfeit = "[White \"A\"]\n[Black \"B\"]\n[Result \"1-0\"]\n";
    for (text, expected) in [
        (
            format!("{forfeit}\n[White \"C\"]\n\n1. e4 *"),
            &["A 0", "C 1"][..],
        ),
        (format!("{forfeit}[White \"C\"]\n1. e4 *"), &["A 0", "C 1"]),
        (format!("{forfeit}\n{forfeit}\n1. e4 *"), &["A 0", "A 1"]),
        (format!("{forfeit}[Result \"1-0\"]\n\n1. e4 1-0"), &["A 1"]),
        ("1. e4 e5 2. Nf3 Nc6\n\n1. d4 d5".into(), &["? 4", "? 2"]),
        (
            "1.e4 e5 2.Nf3\n1.d4 d5\n1 c4\n\n1. e4".into(),
            &["? 3", "? 2", "? 1", "? 1"],
        ),
        ("1. e4 e5 2. Nf3 Nc6 1. d4 d5".into(), &["error"]),
        ("1. e4 e5 2. Nf9\n\n1. d4 d5".into(), &["error", "? 2"]),
        (
            "1. e4 e5 2. Nf3 (2. f4\n\n1. d4 d5".into(),
            &["error", "? 2"],
        ),
        ("1. e4 (\n1. d4)\n\n1... e5\n\n2. Nf3".into(), &["? 3"]),
        ("1. e4\n1. e5".into(), &["? 2"]),
        (
            "1. e4 {unclosed e5\n\n1. d4 {good} d5 *".into(),
            &["error", "? 2"],
        ),
        (
            format!("1. e4 {{unclosed\n\n{forfeit}\n1. d4 {{good}} d5 *"),
            &["error", "A 2"],
        ),
        (
            format!("{forfeit}\n{{unclosed\n\n[White \"C\"]\n\n1. d4 d5 *"),
            &["error", "C 2"],
        ),
        (
            "1. e4 {compare\n\n1. d4 d5\n[Event \"x\"]\n} e5 *".into(),
            &["? 2"],
        ),
    ] {
        assert_eq!(summarize_games(&text), expected, "{text}");
    }
    let games = read_all(format!("{forfeit}\n[Site \"S\"]\n[White \"C\"]\n\n1. e4 *").as_bytes());
    assert_eq!(
        Vec::from_iter(games.iter().flatten().map(|game| game.tag("Site"))),
        [None, Some("S")]
    );
}

#[test]
fn comments_after_the_result_are_kept() {
    for next in [
        "",
        "\n\n[Site \"s\"]\n1. d4 *",
        "\n\nRound two\n1. d4 *",
        "\n\n{Next.} 1. d4 *",
    ] {
        for separator in [" ", "\n"] {
            let games =
                read_all(format!("1. e4 1-0{separator}{{White won on time}}{next}").as_bytes());
            assert_eq!(
                games[0].as_ref().unwrap().annotations[0].comments,
                ["White won on time"],
                "{next}"
            );
            assert_eq!(games.len(), 1 + usize::from(!next.is_empty()));
            assert_eq!(
                games
                    .last()
                    .unwrap()
                    .as_ref()
                    .unwrap()
                    .leading_comments
                    .len(),
                usize::from(next.contains("Next"))
            );
        }
    }
}

#[test]
fn every_spelling_of_a_null_move_is_accepted() {
    for null_move in ["--", "Z0", "0000", "@@@@", "<>", "null", "pass", "Pass"] {
        assert_eq!(
            read_one(&format!("1. {null_move} e5 [#] 2.{null_move} *"))
                .game
                .format_moves(),
            "0000 e7e5 0000"
        );
    }
}

#[test]
fn only_pgn_and_empty_files_count_as_pgn() {
    let directory = tempfile::tempdir().unwrap();
    for (name, text, expected) in [
        ("games", GAME, true),
        ("games", "\n", true),
        ("games.PGN", "My games\n1. e4 e5 *", true),
        ("games.pgn", "7k/8/8/6K1/8/8/8/R7 w - - bm Ra8;", false),
        ("games.pgn", "<!DOCTYPE html>", false),
        ("Cargo.toml", "[package]\nname = \"x\"", false),
        ("config", "[remote \"origin\"]", false),
        ("notes.txt", "1. buy a4 paper", false),
    ] {
        let path = directory.path().join(name);
        std::fs::write(&path, text).unwrap();
        assert_eq!(is_pgn_file(&path).unwrap(), expected, "{name}: {text}");
    }
}
