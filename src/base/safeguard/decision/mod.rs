//! Recognizes the commands that make a decision which only a person may make, such as landing a
//! review branch.
//!
//! The hook's guard stops agents from running these commands, and penta suggests no rule that
//! advises one. `kinds` lists the decisions, `commands` searches shell commands for them, `git`
//! knows the git commands that land a review branch, `python` extracts commands from Python code,
//! and `arguments` parses options for the others.

mod arguments;
mod commands;
mod git;
mod kinds;
mod python;

use crate::base::trace::shell;
pub use commands::Found;
pub use kinds::Decision;

/// Finds the first command in a shell line that makes a decision reserved for a person.
pub fn in_shell(line: &str) -> Option<Found> {
    // A POSIX shell takes a backslash for an escape, but PowerShell has it in a program's path.
    let with_slashes = || line.to_lowercase().contains(r"\penta").then(|| line.replace('\\', "/"));
    commands::find(&shell::split(line)).or_else(|| commands::find(&shell::split(&with_slashes()?)))
}

/// Finds the first decision reserved for a person among the shell commands that Python code runs,
/// as far as the code spells them out.
pub fn in_python(code: &str) -> Option<Found> {
    commands::find(&python::commands(code))
}

/// Finds a decision reserved for a person in a sentence that names a penta command without
/// backticks.
pub fn in_prose(words: &str) -> Option<Found> {
    words.match_indices("penta").find_map(|(at, _)| in_shell(&words[at..]))
}
