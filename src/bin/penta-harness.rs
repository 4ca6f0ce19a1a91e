//! `penta` under the name of its crate, for machines where another `penta` is installed.

fn main() -> std::process::ExitCode {
    penta_harness::main()
}
