//! Reads the status line that Copilot CLI's shell tools put after a command's output, such as
//! `<shellId: 0 completed with exit code 2>`.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text;

/// The state of a shell command, as the status line in Copilot CLI's tool result gives it.
pub enum Status<'a> {
    Exited(i64),
    /// The command goes on in the shell that has this id.
    Running(&'a str),
}

/// Splits a shell tool's result into the command's output and its status, if it states one.
pub fn split(result: &str) -> (&str, Option<Status<'_>>) {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"^<.*with exit code (?<code>-?[0-9]+)>$",
            r"|^<command (?:started in .*)?with shellId: (?<shell>[^\s>]+)(?: is still running.*)?>$",
        ))
    });
    let (output, last_line) =
        result.trim_end().rsplit_once('\n').unwrap_or(("", result.trim_end()));
    let status = STATUS.captures(last_line).and_then(|found| match found.name("code") {
        Some(code) => code.as_str().parse().ok().map(Status::Exited),
        None => found.name("shell").map(|shell| Status::Running(shell.as_str())),
    });
    (if status.is_some() { output } else { result }, status)
}
