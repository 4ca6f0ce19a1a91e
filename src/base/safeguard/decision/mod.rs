//! The decisions that are a person's, such as landing a review branch, and how commands spell them.
//!
//! The hook's guard keeps agents from these commands, and no rule that advises one is suggested.

mod arguments;
mod commands;
mod git;
mod kinds;
mod python;

use crate::base::trace::shell;
pub use commands::Found;
pub use kinds::Decision;

/// Finds the first decision that a shell line makes.
pub fn in_shell(line: &str) -> Option<Found> {
    commands::find(&shell::split(line))
}

/// Finds the first decision among the commands that Python code writes out and runs.
pub fn in_python(code: &str) -> Option<Found> {
    commands::find(&python::commands(code))
}

/// Finds a decision in a sentence that names a command of penta without backticks.
pub fn in_prose(words: &str) -> Option<Found> {
    words.match_indices("penta").find_map(|(at, _)| in_shell(&words[at..]))
}
