//! Tests of the pipeline from self-play to a network.

use std::io::{BufRead, BufReader, Read};

use super::{TestDirectory, assert_contains_in_order};

const PLAY: &str = "selfplay --nodes 20 --threads 1 --eval classical";

#[test]
fn selfplay_resumes_from_a_truncated_file_to_the_same_games() {
    let directory = TestDirectory::new();
    directory.run_successfully(&format!("{PLAY} --games 6 -o whole"), "");
    let whole = directory.read("whole");
    directory.write("cut", &whole[..whole.len() / 2]);
    directory.run_successfully(&format!("{PLAY} --games 6 -o cut"), "");
    assert_eq!(directory.read("cut"), whole);
    assert_contains_in_order(
        &directory.run_failing(&format!("{PLAY} --variant 3check -o whole")),
        &["whole", "games of chess"],
    );
}

#[test]
fn training_lowers_the_loss_and_resumes_to_the_same_network() {
    let directory = TestDirectory::new();
    directory.run_successfully(&format!("{PLAY} --games 150 --variant 3check -o games"), "");
    let train = "train games --variant 3check --width 32 --epochs 8 --rate 0.01 --threads 2 -o";
    let out = directory.run_successfully(&format!("{train} whole.nnue"), "");
    let losses: Vec<f64> = out
        .split(": loss ")
        .skip(1)
        .map(|rest| rest.split(',').next().unwrap().parse().unwrap())
        .collect();
    assert!(losses[7] < 0.8 * losses[0], "{out}");

    let mut child = directory
        .command(&format!("{train} resumed.nnue"))
        .spawn()
        .unwrap();
    assert!(
        BufReader::new(child.stdout.take().unwrap())
            .lines()
            .any(|line| line.unwrap().starts_with("epoch 1:"))
    );
    child.kill().and_then(|()| child.wait()).unwrap();
    directory.run_successfully(&format!("{train} resumed.nnue"), "");
    assert_eq!(directory.read("resumed.nnue"), directory.read("whole.nnue"));

    directory.run_successfully("train games --variant 3check --from whole.nnue --width 64 --epochs 1 --rate 0 -o wide.nnue", "");
    let count = |network| {
        directory
            .run_successfully(
                &format!("bench --depth 3 --variant 3check --eval {network}"),
                "",
            )
            .rsplit_once(" nodes")
            .unwrap()
            .0
            .to_owned()
    };
    assert_eq!(count("wide.nnue"), count("whole.nnue"));
}

#[test]
fn openbench_games_are_read_plain_or_compressed() {
    let game = "[Result \"0-1\"]\n\ne4 {book} e5 {+0.10/9} Qh5 {-0.30/9 0.1s, n=5} Nc6 {+0.35/8} Qxe5+ {-7.00/9} Nxe5 {+M9/20} 0-1\n";
    let mut packed = Vec::new();
    bzip2::read::BzEncoder::new(game.as_bytes(), Default::default())
        .read_to_end(&mut packed)
        .unwrap();
    let mut archive = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(packed.len() as u64);
    archive
        .append_data(&mut header, "1.pgn.bz2", &packed[..])
        .unwrap();
    let directory = TestDirectory::new();
    directory.write("plain", format!("\u{feff}{game}"));
    directory.write("packed", &packed);
    directory.write("archive", archive.into_inner().unwrap());
    assert_contains_in_order(
        &directory.run_successfully("export plain packed archive -o data", ""),
        &["9 positions"],
    );
    // Each position is from the mover's perspective: Black's score, which is positive, and a win.
    let first = directory.read("data")[..32].to_vec();
    assert!(
        i16::from_le_bytes([first[24], first[25]]) > 0 && first[26] == 2,
        "{first:?}"
    );
}

#[test]
fn training_resumes_in_mid_epoch() {
    let directory = TestDirectory::new();
    directory.run_successfully(
        &format!("{PLAY} --games 1500 -o games")
            .replace("--nodes 20 --threads 1", "--nodes 1 --threads 2"),
        "",
    );
    let train = "train games --width 32 --epochs 1 --window 30000 --spread 2 --threads 2 -o";
    directory.run_successfully(&format!("{train} whole.nnue"), "");
    let mut child = directory
        .command(&format!("{train} resumed.nnue"))
        .spawn()
        .unwrap();
    while !directory.0.path().join("resumed.nnue.checkpoint").exists()
        && child.try_wait().unwrap().is_none()
    {
        std::thread::yield_now();
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    directory.run_successfully(&format!("{train} resumed.nnue"), "");
    assert_eq!(directory.read("resumed.nnue"), directory.read("whole.nnue"));
}

#[test]
fn concurrent_selfplay_runs_lose_no_game() {
    for _ in 0..10 {
        let directory = TestDirectory::new();
        let commands = [1, 2].map(|seed| format!("{PLAY} --games 1 --seed {seed} -o games"));
        let runs = commands
            .each_ref()
            .map(|command| directory.command(command).spawn().unwrap())
            .map(|child| child.wait_with_output().unwrap());
        for (command, run) in commands.iter().zip(runs) {
            let before = directory.read("games");
            directory.run_successfully(command, "");
            assert_eq!(directory.read("games") == before, run.status.success());
            assert!(
                run.status.success()
                    || String::from_utf8_lossy(&run.stderr).contains("another run"),
                "{run:?}"
            );
        }
    }
}

#[test]
fn network_is_written_with_stdout_closed_and_can_be_calibrated() {
    let directory = TestDirectory::new();
    directory.run_successfully(&format!("{PLAY} --games 20 -o games"), "");
    let mut child = directory
        .command("train games --width 32 --epochs 1 -o raw.nnue")
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());

    assert_contains_in_order(
        &directory.run_successfully("calibrate raw.nnue games -o fitted.nnue", ""),
        &["even chance to win", "predicted"],
    );
    let raw = directory.read("raw.nnue");
    let fitted = directory.read("fitted.nnue");
    let scale = 32..48;
    let weights = 48..raw.len() - 4;
    assert!(raw[scale.clone()] != fitted[scale] && raw[weights.clone()] == fitted[weights]);

    directory.write("notes", "1. e4 *");
    let games = directory.read("games");
    let export = directory.run_successfully("export games -o data", "");
    assert_eq!(
        directory.run_successfully("export games -o data", ""),
        export
    );
    for command in [
        "calibrate raw.nnue games -o games",
        "calibrate raw.nnue games -o raw.nnue",
        "calibrate raw.nnue games -o notes",
        "blend raw.nnue fitted.nnue -o raw.nnue",
        "blend raw.nnue fitted.nnue -o games",
        "blend raw.nnue raw.nnue --since fitted.nnue -o fitted.nnue",
        "train games --from raw.nnue -o raw.nnue",
        "train games -o data",
        "train-policy games -o games",
        "train-policy games -o raw.nnue",
        "export games -o raw.nnue",
        "book build notes -o games",
    ] {
        assert_contains_in_order(&directory.run_failing(command), &["would be overwritten"]);
    }
    directory.run_failing("--log games");
    assert_eq!(
        (
            directory.read("games"),
            directory.read("raw.nnue"),
            directory.read("notes")
        ),
        (games, raw, b"1. e4 *".into())
    );
}

fn parse_policy_losses(out: &str) -> Vec<f64> {
    out.lines()
        .filter_map(|line| line.split_once("loss ")?.1.parse().ok())
        .collect()
}

#[test]
fn policy_training_lowers_the_loss() {
    let directory = TestDirectory::new();
    directory.run_successfully(&format!("{PLAY} --games 8 -o games"), "");
    let out = directory.run_successfully("train-policy games --epochs 9 -o policy", "");
    let losses = parse_policy_losses(&out);
    assert!(losses[8] < 0.9 * losses[0], "{out}");
    assert!(directory.read("policy").starts_with(b"DIGLOTPO"));
    assert_contains_in_order(
        &directory.run_failing("train-policy games --variant 3check -o policy"),
        &["games of chess"],
    );
}

#[test]
fn policy_training_continues_from_its_parent() {
    let directory = TestDirectory::new();
    directory.run_successfully(&format!("{PLAY} --games 8 -o games"), "");
    let train = |arguments| {
        parse_policy_losses(
            &directory.run_successfully(&format!("train-policy games {arguments}"), ""),
        )
    };
    let unchanged = train("--from built-in --rate 0 -o same");
    assert!(directory.read("same") == include_bytes!("../../assets/chess.policy"));
    train("--from same --epochs 3 -o child");
    assert!(train("--from child --rate 0 -o copy")[0] < unchanged[0]);

    for (arguments, cause) in [
        ("--from child -o child", "would be overwritten"),
        ("--from games -o other", "cannot read games"),
        ("--rate 2 -o other", "from 0 to 1"),
    ] {
        assert_contains_in_order(
            &directory.run_failing(&format!("train-policy games {arguments}")),
            &[cause],
        );
    }
}

#[test]
fn blend_lies_between_a_network_and_its_parent() {
    let directory = TestDirectory::new();
    directory.run_successfully(&format!("{PLAY} --games 5 -o games"), "");
    let train = "train games --width 32 --epochs 1 --rate 0.02";
    directory.run_successfully(&format!("{train} -o old"), "");
    directory.run_successfully(&format!("{train} --from old -o new"), "");
    directory.run_successfully("blend old new -o half", "");
    directory.run_successfully("blend old new --share 1 -o whole", "");
    assert!(directory.read("whole") == directory.read("new"));
    assert!(![directory.read("old"), directory.read("new")].contains(&directory.read("half")));
    directory.run_successfully("blend half new --since half --share 1 -o onward", "");
    directory.run_successfully("blend half new --since new -o unmoved", "");
    assert!(
        directory.read("onward") == directory.read("new")
            && directory.read("unmoved") == directory.read("half")
    );

    directory.run_successfully(&format!("{train} --seed 2 -o stranger"), "");
    assert_contains_in_order(
        &directory.run_failing("blend old stranger -o bad"),
        &["cosine similarity"],
    );
    assert_contains_in_order(
        &directory.run_failing("blend built-in new -o bad"),
        &["width"],
    );
}

#[cfg(unix)]
#[test]
fn round_finds_its_match_runner_and_keeps_the_winner() {
    use std::os::unix::fs::PermissionsExt;
    let directory = TestDirectory::new();
    let round = || {
        let mut command = directory.command(
            "round my_rounds --variant chess960 --games 3 --nodes 1 --pairs 101 --threads 1",
        );
        command.env("PATH", directory.0.path()).output().unwrap()
    };
    assert_contains_in_order(
        &String::from_utf8_lossy(&round().stderr),
        &["no match runner", "fastchess", "cutechess-cli"],
    );
    assert!(!directory.0.path().join("my rounds").exists());

    let referee = r#"#!/bin/sh
        echo "$@" >arguments
        for last; do :; done
        [ "$1" = -version ] || while [ $((pair += 1)) -le 100 ]; do
            printf '[White "new"]\n\n1-0\n\n[White "old"]\n\n1/2-1/2\n\n' >>"${last#file=}"
        done"#;
    directory.write("fastchess", referee);
    std::fs::set_permissions(
        directory.0.path().join("fastchess"),
        std::fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    assert_contains_in_order(
        &String::from_utf8_lossy(&round().stdout),
        &["round 1: +100 =100 -0; the new network is best"],
    );
    assert_contains_in_order(
        &String::from_utf8_lossy(&directory.read("arguments")),
        &["-variant fischerandom"],
    );
    assert_eq!(
        directory.read("my rounds/best.nnue"),
        directory.read("my rounds/round1.nnue")
    );
}
