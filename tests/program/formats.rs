//! Tests of the sample of each format version, which every later release must open, and of corrupted copies.

use fastrand::Rng;

use super::{TestDirectory, assert_contains_in_order};

/// A checkpoint is tied to its settings, so they are explicit rather than defaults.
const RESUME: &str = "train v1.games --layout 1 --width 32 --epochs 2 --result-weight 0.1 --lookahead 0.7 --threads 1 -o v1";

fn create_directory_with_samples() -> TestDirectory {
    let directory = TestDirectory::new();
    for sample in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples"))
        .unwrap()
        .flatten()
    {
        directory.write(
            sample.file_name().to_str().unwrap(),
            std::fs::read(sample.path()).unwrap(),
        );
    }
    directory
}

/// The expected values are those of the build that wrote each sample.
fn assert_evaluates(directory: &TestDirectory, network: &str, expected: [&str; 3]) {
    let commands = format!(
        "set EvalFile {network}\neval\n\
         fen r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R b KQkq - 0 1\neval\n\
         fen 8/5k2/8/8/3P4/8/1K6/8 w - - 0 1\neval"
    );
    let out = directory.run_successfully("--debug", commands);
    let found: Vec<&str> = out
        .split("Network: ")
        .skip(1)
        .map(|rest| &rest[..5])
        .collect();
    assert_eq!(found, expected, "{network}");
}

/// Scores are displayed on the scale of the active network, which changes when the built-in one is recalibrated.
fn assert_contains_analysis(directory: &TestDirectory, analysis: &str, entry: &str) {
    let commands = format!("set EvalFile v1.nnue\nload-analysis {analysis}\ntable\npgn");
    assert_contains_in_order(
        &directory.run_successfully("--debug", commands),
        &[&format!("depth 8, {entry}"), "1. e4 e5 *"],
    );
}

#[test]
fn version_1_samples_load() {
    let directory = create_directory_with_samples();
    assert_contains_in_order(
        &directory.run_successfully("selfplay --games 3 -o v1.games", ""),
        &["3 games", "250 positions"],
    );
    directory.run_successfully("export v1.games -o positions", "");
    assert_eq!(crc32fast::hash(&directory.read("positions")), 0x67d6_6620);
    assert_evaluates(&directory, "v1.nnue", ["-0.03", "+0.08", "+0.08"]);
    assert_contains_analysis(&directory, "v1.analysis", "move Nc3, score exactly +0.11");
    assert_contains_in_order(
        &directory.run_successfully(RESUME, ""),
        &["after 1 epochs", "epoch 2: loss 0.0605"],
    );
}

#[test]
fn later_version_samples_load() {
    let directory = create_directory_with_samples();
    for (name, epochs, values) in [
        ("v2", 40, ["+0.10", "-0.16", "+0.09"]),
        ("v3", 30, ["+0.23", "-0.09", "-0.64"]),
    ] {
        let resume = RESUME
            .replace("--epochs 2", "--epochs 40 --rate 0.01")
            .replace("-o v1", &format!("-o {name}"));
        assert_contains_in_order(
            &directory.run_successfully(&resume, ""),
            &[&format!("after {epochs} epochs")],
        );
        assert_evaluates(&directory, name, values);
        assert_evaluates(&directory, &format!("{name}.nnue"), values);
    }
    assert_contains_analysis(&directory, "v2.analysis", "move Nf3, score exactly +0.11");
    assert_contains_in_order(
        &directory.run_successfully("train v2.games --width 32 --epochs 1 -o new.nnue", ""),
        &["307 positions to learn from"],
    );
}

#[test]
fn version_1_games_survive_appending_takeback_games() {
    let directory = create_directory_with_samples();
    let old = directory.read("v1.games");
    let play = "selfplay --games 4 --nodes 20 --takebacks 2 -o v1.games";
    assert_contains_in_order(&directory.run_successfully(play, ""), &["4 games"]);
    let new = directory.read("v1.games");
    assert_eq!(new[..16], directory.read("v2.games")[..16]);
    assert!(new.len() > old.len() && new[16..].starts_with(&old[16..]));
}

#[test]
fn unfinished_games_are_trained_on_without_a_result() {
    let directory = create_directory_with_samples();
    // A game can end before it is broken off, and these must not change with each network.
    let play = "selfplay --eval classical --seed 3 --games 3 --nodes 20 --takebacks 2 --middlegames 100 -o short.games";
    // The second run counts them from the file.
    for _ in 0..2 {
        assert_contains_in_order(
            &directory.run_successfully(play, ""),
            &["(+0 =0 -0 for White, 3 broken off)"],
        );
    }
    assert_contains_in_order(
        &directory.run_successfully("train short.games --width 32 --epochs 1 -o new.nnue", ""),
        &["wrote new.nnue"],
    );
    assert_contains_in_order(
        &directory.run_successfully("export short.games -o short.bullet", ""),
        &[": 0 positions"],
    );
}

/// Changes, truncates or extends a file. With `reseals`, the trailing checksum is recomputed, so that the parser reads
/// the contents.
fn corrupt_bytes(mut bytes: Vec<u8>, rng: &mut Rng, reseals: bool) -> Vec<u8> {
    let reach = if rng.bool() {
        bytes.len().min(100)
    } else {
        bytes.len()
    };
    match rng.u8(..4) {
        0 => bytes.truncate(rng.usize(..reach)),
        1 => bytes.insert(rng.usize(..reach), rng.u8(..)),
        _ => bytes[rng.usize(..reach)] ^= rng.u8(1..),
    }
    if let Some((body, checksum)) = bytes.split_last_chunk_mut().filter(|_| reseals) {
        *checksum = crc32fast::hash(body).to_le_bytes();
    }
    bytes
}

#[test]
fn corrupt_files_are_reported_without_a_crash() {
    let directory = create_directory_with_samples();
    let mut rng = Rng::with_seed(1);
    for round in 0..16 {
        let reseals = round % 2 == 1;
        for (sample, command) in [
            ("v1.nnue", "set EvalFile bad"),
            ("v2.nnue", "set EvalFile bad"),
            ("v3.nnue", "set EvalFile bad"),
            ("v1.analysis", "load-analysis bad"),
            ("v2.analysis", "load-analysis bad"),
            ("book.bin", "set BookFile bad\nbook"),
        ] {
            directory.write(
                "bad",
                corrupt_bytes(directory.read(sample), &mut rng, reseals),
            );
            let out =
                directory.run_successfully("--debug --hash 1", format!("{command}\ngo depth 4"));
            assert_contains_in_order(
                &out,
                &[
                    if reseals || sample == "book.bin" {
                        ""
                    } else {
                        "Error"
                    },
                    "Best move",
                ],
            );
        }
    }
}

#[test]
fn corrupt_games_and_checkpoints_are_reported_with_their_location() {
    let directory = create_directory_with_samples();
    for name in ["v1.checkpoint", "v1.games"] {
        let mut bytes = directory.read(name);
        *bytes.iter_mut().nth_back(9).unwrap() ^= 1;
        directory.write(name, &bytes);
    }
    let before = directory.read("v1.checkpoint");
    assert_contains_in_order(
        &directory.run_failing(RESUME),
        &[
            "v1.games",
            "corrupt bytes, the first at byte",
            "v1.checkpoint",
            "checksum",
        ],
    );
    assert_eq!(directory.read("v1.checkpoint"), before);
}

#[cfg(unix)]
#[test]
fn file_size_limit_is_reported_and_keeps_the_old_file() {
    let directory = TestDirectory::new();
    directory.write("kept", "DIGLOTAN");
    let script = r#"ulimit -f 10; printf 'go depth 11\nsave-analysis kept\ngo depth 2' | "$0" --debug --hash 1"#;
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .args(["-c", script, env!("CARGO_BIN_EXE_diglot")])
        .current_dir(&directory.0)
        .output()
        .unwrap();
    assert_contains_in_order(
        &String::from_utf8_lossy(&output.stdout),
        &["cannot save the analysis", "Best move"],
    );
    assert_eq!(
        (
            directory.read("kept"),
            directory.0.path().read_dir().unwrap().count()
        ),
        (b"DIGLOTAN".into(), 1)
    );
}
