//! Tests help, shell completions and how output looks on a terminal.

mod shell;
#[cfg(target_os = "linux")]
mod terminal;
