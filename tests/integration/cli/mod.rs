//! Help, completions and output on a terminal.

mod shell;
#[cfg(target_os = "linux")]
mod terminal;
