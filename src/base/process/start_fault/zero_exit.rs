//! Finds a program that did not start in a command that nevertheless exited with 0.
//!
//! `pytest | tail`, `! grep -q x file` and `test -z "$(gofmt -l .)"` all exit with 0 when their
//! program is missing. A command that has a fallback for a missing program is not reported.

use regex::Regex;

use super::{Cause, StartFault, messages, script};
use crate::base::process::{Finished, Job};

/// The most "not found" lines in a command's stderr that are examined.
const MAX_NOT_FOUND_LINES: usize = 20;

pub(super) fn find(job: &Job<'_>, finished: &Finished) -> Option<StartFault> {
    // The command carried on, so the shell's error need not be the last line of its output.
    let not_found_lines = finished.stderr.lines().filter(|line| line.ends_with("not found"));
    let earlier = not_found_lines.take(MAX_NOT_FOUND_LINES).filter_map(|line| {
        let only_this_line = Finished {
            code: finished.code,
            timed_out: false,
            stdout: String::new(),
            stderr: line.to_owned(),
        };
        messages::find(job, &only_this_line)
    });
    messages::find(job, finished).into_iter().chain(earlier).find(|it| was_needed(job, it))
}

/// Returns whether the result of a command that exited with 0 depends on a program or file that its
/// output reports as missing.
fn was_needed(job: &Job<'_>, fault: &StartFault) -> bool {
    let line = job.command.to_string();
    let has_fallback = line.contains("||") || line.split_whitespace().any(|it| it == "if");
    match &fault.cause {
        Cause::Program { name, is_in_command } => {
            // The error of a shell that make or npm started does not name a script.
            let scripts = fault.script.as_deref().into_iter().chain(["Makefile", "package.json"]);
            let mut sources = scripts.filter_map(|it| script::source(job, it)).chain([line]);
            (*is_in_command && !has_fallback) || sources.any(|it| tests_output_of(&it, name))
        }
        Cause::File(path) => line.contains(path) && !has_fallback,
        Cause::Refused => !has_fallback,
        _ => false,
    }
}

/// Returns whether shell code tests if `program` printed anything, either directly or through a
/// variable.
fn tests_output_of(source: &str, program: &str) -> bool {
    let is_tested = |operand: &str| {
        let pattern = format!(r#"(?:\s-[zn]|\[|\btest)\s+\\?"?{operand}"#);
        Regex::new(&pattern).is_ok_and(|it| it.is_match(source))
    };
    // The substitution must not contain `||`, which would be a fallback.
    let program = regex::escape(program);
    let substitution = format!(r"(?:\$+\(|`)\s*{program}\b(?:[^|)`]|\|[^|])*[)`]");
    let Ok(assignment) = Regex::new(&format!(r#"(\w+)=\\?"?{substitution}"#)) else { return false };
    is_tested(&substitution)
        || assignment.captures_iter(source).any(|it| is_tested(&format!(r"\$+\{{?{}\b", &it[1])))
}
