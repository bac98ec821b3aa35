//! The bodies of the fuzz targets in `fuzz/`, which need private items. Each panics if an invariant is violated.

use std::{io::Cursor, path::Path};

use diglot_protocols::{cecp, uci};

use crate::{
    book::{Book, PolyglotBook},
    chess::{Position, Rules, Variant},
    engine::saved_analysis,
    eval::{nnue::Network, policy::Policy},
    frontend::{
        Handshake,
        harness::{Harness, create_start_game},
    },
    records::{LineReader, epd, pgn},
    storage, training,
};

fn create_line_reader(input: &[u8]) -> LineReader {
    LineReader::new(Cursor::new(input.to_vec())).expect("reading from memory cannot fail")
}

/// `input` is a FEN, and optionally a move on the next line.
pub fn fuzz_fen(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (fen, move_text) = text.split_once('\n').unwrap_or((&text, ""));
    for (variant, chess960) in Variant::ALL
        .into_iter()
        .flat_map(|variant| [(variant, false), (variant, true)])
    {
        let Ok(position) = Position::from_fen(fen, Rules { variant, chess960 }) else {
            continue;
        };
        assert_eq!(
            Position::from_fen(&position.fen(), position.rules()).as_ref(),
            Ok(&position)
        );
        let moves = position.legal_moves();
        assert_eq!(moves.len(), position.count_legal_moves() as usize);
        assert!(
            position
                .parse_move(move_text)
                .into_iter()
                .all(|mv| moves.contains(&mv))
        );
        for mv in moves {
            assert_eq!(position.parse_move(&position.san(mv)), Ok(mv));
            position.after(mv).outcome();
        }
        crate::eval::Evaluator::built_in(variant).evaluate(&position);
    }
}

/// Every game that parses must survive being written and read again.
pub fn fuzz_pgn(input: &[u8]) {
    let read_games = |bytes: &[u8]| {
        let mut reader = pgn::Reader::new(create_line_reader(bytes), Rules::default());
        Vec::from_iter(std::iter::from_fn(|| reader.read().ok()?))
    };
    for pgn_game in read_games(input).into_iter().flatten() {
        let text = pgn_game.to_string();
        let games = read_games(text.as_bytes());
        assert!(
            matches!(&games[..], [Ok(again)] if (&again.game, again.result) == (&pgn_game.game, pgn_game.result)),
            "{text}{games:?}"
        );
    }
}

/// Every problem that parses must survive being written and read again.
pub fn fuzz_epd(input: &[u8]) {
    let read_problems = |bytes: &[u8]| {
        let mut lines = create_line_reader(bytes);
        Vec::from_iter(std::iter::from_fn(|| {
            epd::read(&mut lines, Rules::default()).ok()?
        }))
    };
    let get_content = |problem: &epd::Problem| {
        (
            problem.position.clone(),
            problem.best_moves.clone(),
            problem.avoid_moves.clone(),
            problem.mate,
        )
    };
    for problem in read_problems(input).into_iter().flatten() {
        let problems = read_problems(problem.to_string().as_bytes());
        assert!(
            matches!(&problems[..], [Ok(again)] if get_content(again) == get_content(&problem)),
            "{problem}\n{problems:?}"
        );
    }
}

/// Sends `handshake`, the lines of `text`, and `probe`. An empty line lets the mock engine respond once.
fn run_session(handshake: &str, text: &str, probe: &str) -> Vec<String> {
    // These would open files, start threads or map memory.
    let acquires_resources = |line: &str| {
        let letters =
            String::from_iter(line.chars().filter(char::is_ascii_alphabetic)).to_ascii_lowercase();
        ["file", "path", "threads", "cores", "hash", "memory"]
            .iter()
            .any(|word| letters.contains(word))
    };
    let lines = [handshake]
        .into_iter()
        .chain(text.lines().filter(|line| !acquires_resources(line)))
        .chain([probe]);
    let steps = Vec::from_iter(lines.map(|line| (!line.is_empty()).then_some(line)));
    Harness::new(Handshake::new(create_start_game())).run(&steps)
}

/// Covers the engine's front end and the client's parser.
pub fn fuzz_uci(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for line in text.lines() {
        uci::Reply::parse(&uci::Reply::parse(line).to_string());
    }
    assert!(run_session("uci", &text, "isready").contains(&"readyok".to_owned()));
}

/// Covers the engine's front end and the client's parser.
pub fn fuzz_cecp(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for line in text.lines() {
        cecp::Reply::parse(&cecp::Reply::parse(line).to_string());
    }
    let lines = run_session("xboard", &text, ".|ping 9");
    assert!(lines.contains(&"pong 9".to_owned()) || text.to_lowercase().contains("uci"));
}

/// Patches a valid file and repairs its checksum, which random input would never pass. The first byte of `input`
/// selects the file, and each later group of four is an offset and a byte, or a truncation.
pub fn fuzz_binary(input: &[u8]) {
    const FILES: [&str; 12] = [
        "tests/samples/v1.nnue",
        "tests/samples/v2.nnue",
        "tests/samples/v3.nnue",
        "assets/chess.policy",
        "tests/samples/v1.games",
        "tests/samples/v2.games",
        "tests/samples/v1.analysis",
        "tests/samples/v2.analysis",
        "tests/samples/v1.checkpoint",
        "tests/samples/v2.checkpoint",
        "tests/samples/v3.checkpoint",
        "tests/samples/book.bin",
    ];
    let Some((&selector, patches)) = input.split_first() else {
        return;
    };
    let name = FILES[usize::from(selector) % FILES.len()];
    let mut bytes = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(name))
        .expect("the samples are in the repository");
    for &[low, high, scale, value] in patches.as_chunks().0 {
        let offset = (usize::from(u16::from_le_bytes([low, high])) << (scale % 6)) % bytes.len();
        if scale == u8::MAX {
            bytes.truncate(offset + 1)
        } else {
            bytes[offset] = value
        }
    }
    let extension = name.rsplit('.').next().unwrap_or_default();
    if !["games", "bin"].contains(&extension) {
        bytes.truncate(bytes.len().saturating_sub(size_of::<u32>()));
        bytes = storage::append_checksum(bytes);
    }
    let write_file = || {
        let file = tempfile::NamedTempFile::new().expect("a temporary file can be created");
        std::fs::write(&file, &bytes).expect("a temporary file can be written");
        file
    };
    let position = Position::initial(Variant::Chess);
    match extension {
        "nnue" => {
            if let Ok(network) = Network::from_bytes(&bytes) {
                let position = Position::initial(network.header.variant);
                let (model, score) = (
                    network.header.wdl_parameters.for_position(&position),
                    network.evaluate(&position),
                );
                std::hint::black_box((model.wdl(score), model.to_centipawns(score)));
            }
        }
        "policy" => drop(Policy::from_bytes(&bytes)),
        "games" => training::fuzz_games(&bytes),
        "analysis" => drop(saved_analysis::load(write_file().path(), Variant::Chess)),
        "checkpoint" => training::fuzz_checkpoint(write_file().path(), &bytes),
        _ => {
            let file = PolyglotBook::open(write_file().path()).ok();
            assert!(
                Book {
                    file: file.as_ref()
                }
                .moves(&position)
                .iter()
                .all(|&(mv, _)| position.is_legal(mv))
            );
        }
    }
}
