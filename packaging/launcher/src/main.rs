//! Runs the `penta` that is in the same folder. Packages ship this as `penta-harness`, in place of
//! a second copy of the whole program.

use std::process::{Command, ExitCode};
use std::{env, io};

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: could not run the `penta` that belongs beside `penta-harness`: {error}");
        eprintln!("hint: install the package again");
        ExitCode::from(127)
    })
}

fn run() -> io::Result<ExitCode> {
    let this = env::current_exe()?;
    // Package managers put a symbolic link on the PATH, and macOS reports the link's own path.
    #[cfg(unix)]
    let this = this.canonicalize()?;
    let mut penta = Command::new(this.with_file_name(format!("penta{}", env::consts::EXE_SUFFIX)));
    hand_over(penta.args(env::args_os().skip(1)))
}

#[cfg(unix)]
fn hand_over(penta: &mut Command) -> io::Result<ExitCode> {
    use std::os::unix::process::CommandExt;
    // `penta completions` writes its script for the name that it was called by.
    Err(penta.arg0("penta-harness").exec())
}

#[cfg(not(unix))]
fn hand_over(penta: &mut Command) -> io::Result<ExitCode> {
    std::process::exit(penta.status()?.code().unwrap_or(1))
}
