//! Black-box tests of the `diglot` binary.

mod engine;
mod formats;
mod layers;
mod shell;
mod training;

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

use tempfile::TempDir;

/// A temporary working directory for the program.
struct TestDirectory(TempDir);

struct RunOutput {
    succeeded: bool,
    stdout: String,
    stderr: String,
}

impl TestDirectory {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Arguments are separated by spaces, and `_` stands for a space inside one.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(assert_cmd::cargo::cargo_bin!("diglot"));
        command
            .args(
                arguments
                    .split_whitespace()
                    .map(|argument| argument.replace('_', " ")),
            )
            .current_dir(&self.0)
            .env_remove("RUST_LOG");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str, input: impl AsRef<[u8]>) -> RunOutput {
        let output = assert_cmd::Command::from_std(self.command(arguments))
            .write_stdin(input.as_ref())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        assert!(
            matches!(output.status.code(), Some(0..=2)),
            "{arguments}: {output:?}"
        );
        RunOutput {
            succeeded: output.status.success(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// The stdout of a run that must succeed with an empty stderr.
    fn run_successfully(&self, arguments: &str, input: impl AsRef<[u8]>) -> String {
        let run = self.run(arguments, input);
        assert!(
            run.succeeded && run.stderr.is_empty(),
            "{arguments}: {}",
            run.stderr
        );
        run.stdout
    }

    /// The stderr of a run that must fail.
    fn run_failing(&self, arguments: &str) -> String {
        let run = self.run(arguments, "");
        assert!(!run.succeeded, "{arguments}");
        run.stderr
    }
}

fn read_project_file(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

#[track_caller]
fn assert_contains_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("{part:?} is missing, or out of order, in:\n{text}"))
            .1;
    }
}
