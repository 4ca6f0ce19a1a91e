//! Recognizes a shell call that failed although its host reported success, as when the exit code
//! of `cargo test | tail` is that of `tail`.
//!
//! `command` works out where a shell line's output comes from, with the tables in `programs`.
//! [`line`] tells what one line of output reports, with the table in `patterns`. This file weighs
//! the two, so that a log which was only shown, or a passing test's own log, is no failure.

mod command;
pub mod line;
mod patterns;
mod programs;
mod quotation;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use regex::Regex;

use super::{Step, action};
use crate::base::per_thread::PerThread;
use crate::base::{hash, text};
use command::ShellLine;
use patterns::LineKind;
pub use programs::CheckKind;
pub use quotation::is_quotation;

/// How many tool calls without a result are remembered while a run's results are searched for
/// failures that the host did not report.
const MAX_WAITING: usize = 256;
/// The most lines that a command's output may have to be treated as a single message.
const SHORT_OUTPUT: usize = 5;
/// How many lines from the end of a program's output an error may be, and still be taken as what
/// stopped the program.
const LAST_LINES: usize = 15;

/// Tells which kind of check a shell line runs, such as a build or tests, if it runs one. Of
/// several, it returns the one that is the strongest evidence of working code.
pub fn check_kind(command: &str) -> Option<CheckKind> {
    ShellLine::read(command).checks.into_iter().max()
}

/// Marks the tool results whose output shows a failure although the host reported no error. It is
/// given a run's steps one at a time and in order.
#[derive(Default)]
pub struct Marker {
    /// The id of each tool call whose result has not been seen yet, with its shell line if it has
    /// one.
    waiting: VecDeque<(String, Option<String>)>,
}

impl Marker {
    /// Sets `failed` on a tool result whose output shows a failure. A result that already has
    /// `failed` set keeps it.
    pub fn mark(&mut self, step: &mut Step) {
        match step {
            Step::ToolCall { id, tool, input, input_hash, .. } => {
                // An imported file can put any text here, and redaction does not read this field.
                input_hash.take_if(|given| !hash::is_hash(given));
                if self.waiting.len() == MAX_WAITING {
                    self.waiting.pop_front();
                }
                self.waiting.push_back((id.clone(), action::shell_line(tool, input)));
            }
            Step::ToolResult { id, output, failed } => {
                if let Some(command) = self.take_command(id) {
                    *failed = *failed || shows_failure(&command, output);
                }
            }
            Step::Error { id, .. } => _ = self.take_command(id),
            _ => {}
        }
    }

    /// Returns the shell line of the call that a reply answers, and forgets that call. A reply
    /// without an id answers the latest call.
    fn take_command(&mut self, id: &str) -> Option<String> {
        let named = self.waiting.iter().position(|(waiting, _)| waiting == id);
        let latest = self.waiting.len().checked_sub(1).filter(|_| id.is_empty());
        self.waiting.remove(named.or(latest)?)?.1
    }
}

/// Tells whether the output of a shell line shows that one of its commands failed.
fn shows_failure(command: &str, output: &str) -> bool {
    if output.is_empty() {
        return false;
    }
    let shell = ShellLine::read(command);
    let output = text::visible(output);
    let is_from_a_program = |line: &&str| !line.trim().is_empty() && !shell.echoes(line);
    let lines: Vec<_> = output.lines().filter(is_from_a_program).collect();
    if could_not_start(command, &shell, &lines) {
        return true;
    }
    // A line that the call did not produce cannot be told from one that it did.
    if shell.programs_at_work == 0 || shell.shows_log {
        return false;
    }
    // An error that the line provokes or falls back from is expected, unlike a tool's verdict.
    let expects_errors =
        shell.tries_a_program || (shell.checks.is_empty() && command.contains("||"));
    reports_failure(&shell, &lines, expects_errors)
        || (!expects_errors && echoes_failing_status(command, &shell, &output))
}

/// Tells whether the output shows that one of a shell line's commands could not start, for example
/// because of a missing program or an invalid option. The message has to name a part of the shell
/// line, so this test is safe even for a line that only shows files.
fn could_not_start(command: &str, shell: &ShellLine, lines: &[&str]) -> bool {
    static SHELL_ERROR: PerThread<Regex> =
        PerThread::new(|| text::pattern(patterns::SHELL_ERROR_WITH_SUBJECT));
    static BAD_USAGE: PerThread<Regex> = PerThread::new(|| text::pattern(patterns::BAD_USAGE));
    let is_short = lines.len() <= SHORT_OUTPUT;
    let is_refusal = |at: usize, line: &str| {
        let Some((speaker, message)) = text::head(line, 400).split_once(':') else { return false };
        let speaker = speaker.rsplit('/').next().unwrap_or(speaker);
        let is_whole_output = is_short && at == 0 && !command.contains("||");
        match speaker {
            "(eval)" | "zsh" | "bash" | "sh" | "dash" | "cd" => {
                let subject = SHELL_ERROR.captures(line).and_then(|it| it.get(1).or(it.get(2)));
                subject.is_some_and(|subject| shell.has_word(subject.as_str()))
            }
            "fatal" => is_whole_output && shell.has_program("git"),
            // An agent lists a path to learn whether it exists, so a missing one is an answer.
            "ls" | "which" | "stat" => shell.has_program(speaker) && BAD_USAGE.is_match(message),
            _ if shell.has_program(speaker) => {
                // The rest of a pipeline may still print a server's answer after its refusal.
                let is_answer = message.contains("(HTTP ") && !command.contains("||");
                BAD_USAGE.is_match(message)
                    || ((is_whole_output || is_answer) && line::is_os_error(message))
            }
            _ => false,
        }
    };
    lines.iter().enumerate().any(|(at, line)| is_refusal(at, line))
}

/// Tells whether the programs that a shell line ran report a failure in their output.
fn reports_failure(shell: &ShellLine, lines: &[&str], expects_errors: bool) -> bool {
    let kind_of = |line: &&str| {
        // A search over files numbers its lines as a filter does, so there the numbers stay on.
        let is_search_result = shell.shows_files && line::is_search_result(line);
        if is_search_result { LineKind::Other } else { line::read(line).0 }
    };
    let kinds: Vec<_> = lines.iter().map(kind_of).collect();
    let last_success = kinds.iter().rposition(|kind| *kind == LineKind::Success);
    let is_check = !shell.checks.is_empty();
    let runs_tests = shell.checks.contains(&CheckKind::Test);
    // One check's success says nothing about an earlier check on the same line.
    let success_covers_all =
        shell.programs_at_work == 1 || shell.checks.iter().all(|kind| *kind == CheckKind::Test);
    // Passing tests print errors too, so a plain error counts only if no test got as far as running.
    let may_be_test_log = kinds.contains(&LineKind::PassedTest)
        || (runs_tests && (shell.is_searched || (shell.loses_end && lines.len() > SHORT_OUTPUT)));

    kinds.iter().enumerate().any(|(at, kind)| {
        let success_follows = last_success.is_some_and(|success| success > at);
        match kind {
            // A script that was written for one call often prints lines from a log.
            _ if shell.has_inline_script && !is_check && *kind != LineKind::Exception => false,
            LineKind::Closing => !(success_follows && shell.programs_at_work == 1),
            LineKind::FailedTests | LineKind::Summary => true,
            LineKind::FailedTest | LineKind::TestCrash => is_check || !success_follows,
            LineKind::Diagnostic | LineKind::Error if expects_errors => false,
            LineKind::Diagnostic => !(success_follows && success_covers_all),
            LineKind::Assertion => !success_follows,
            LineKind::Cross => is_check && !success_follows,
            LineKind::Exception | LineKind::Error => {
                let is_at_an_end = at < SHORT_OUTPUT || at + LAST_LINES >= lines.len();
                let may_be_shown = shell.shows_files && !is_check && at > 0;
                (is_check || is_at_an_end) && !success_follows && !may_be_test_log && !may_be_shown
            }
            LineKind::PassedTest | LineKind::Noise | LineKind::Success | LineKind::Other => false,
        }
    })
}

/// Tells whether a line such as `make; echo "exit: $?"` printed a status other than 0. After
/// `grep`, that status only means that nothing matched.
fn echoes_failing_status(command: &str, shell: &ShellLine, output: &str) -> bool {
    static STATUS: PerThread<Regex> = PerThread::new(|| {
        text::pattern(
            r"(?im-u)^[-= a-z_]{0,24}(?:exit(?:[ _]?(?:code|status))?|\brc|status)[:= ]+[1-9][0-9]{0,2}[-= ]*$",
        )
    });
    let echoes_status = command.to_ascii_uppercase().contains("PIPESTATUS")
        || (command.contains("$?") && !shell.is_searched && !shell.shows_files);
    echoes_status && !shell.checks.is_empty() && STATUS.is_match(output)
}
