//! The program `diglot`.

fn main() -> std::process::ExitCode {
    diglot::main()
}
