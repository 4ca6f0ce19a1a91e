//! Finding a program that did not start in a command that exited with 0 all the same.
//!
//! `pytest | tail`, `! grep -q x file` and `test -z "$(gofmt -l .)"` all do so when their program is
//! missing. A command that has a fallback for that case means to.

use regex::Regex;

use super::{Cause, StartFault, messages, script};
use crate::base::process::{Finished, Job};

/// How many of a shell's complaints are looked into.
const MOST_COMPLAINTS: usize = 20;

pub(super) fn find(job: &Job<'_>, finished: &Finished) -> Option<StartFault> {
    // The command went on, so the shell's complaint need not be the last thing that it said.
    let complaints = finished.stderr.lines().filter(|line| line.ends_with("not found"));
    let earlier = complaints.take(MOST_COMPLAINTS).filter_map(|line| {
        let (code, stderr) = (finished.code, line.to_owned());
        messages::find(job, &Finished { code, timed_out: false, stdout: String::new(), stderr })
    });
    messages::find(job, finished).into_iter().chain(earlier).find(|it| was_needed(job, it))
}

fn was_needed(job: &Job<'_>, fault: &StartFault) -> bool {
    let line = job.command.to_string();
    let has_fallback = line.contains("||") || line.split_whitespace().any(|it| it == "if");
    match &fault.cause {
        Cause::Program { name, is_in_command } => {
            // A shell that make or npm has started names no script.
            let scripts = fault.script.as_deref().into_iter().chain(["Makefile", "package.json"]);
            let mut sources = scripts.filter_map(|it| script::source(job, it)).chain([line]);
            (*is_in_command && !has_fallback) || sources.any(|it| tests_output_of(&it, name))
        }
        Cause::File(path) => line.contains(path) && !has_fallback,
        Cause::Refused => !has_fallback,
        _ => false,
    }
}

/// Tells whether shell code decides on whether a program has printed anything, either directly or
/// through a variable.
fn tests_output_of(source: &str, program: &str) -> bool {
    let is_tested = |operand: &str| {
        let pattern = format!(r#"(?:\s-[zn]|\[|\btest)\s+\\?"?{operand}"#);
        Regex::new(&pattern).is_ok_and(|it| it.is_match(source))
    };
    // It ends before any `||`, which would be a fallback.
    let program = regex::escape(program);
    let substitution = format!(r"(?:\$+\(|`)\s*{program}\b(?:[^|)`]|\|[^|])*[)`]");
    let Ok(assignment) = Regex::new(&format!(r#"(\w+)=\\?"?{substitution}"#)) else { return false };
    is_tested(&substitution)
        || assignment.captures_iter(source).any(|it| is_tested(&format!(r"\$+\{{?{}\b", &it[1])))
}
