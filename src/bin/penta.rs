//! The `penta` program.

fn main() -> std::process::ExitCode {
    penta_harness::main()
}
