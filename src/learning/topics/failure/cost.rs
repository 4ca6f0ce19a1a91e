//! Follows a run from a failed call to the call with which the same work went on.

use std::collections::BTreeSet;

use super::cause::Cause;
use crate::base::trace::action::Effect;
use crate::base::trace::wrappers;
use crate::hosts;
use crate::learning::topics::history::{CALLS_AFTER_FAILURE, PastCall, Status};

/// What followed a failed tool call: which later call got past the failure, what had changed, and
/// how many calls were lost.
#[derive(Debug, Clone)]
pub struct Sequel {
    /// The position of the later tool call that got past the failure, if there is one.
    pub resolved_by: Option<usize>,
    /// The number of tool calls from a failure until the agent got past it or met it again. If the
    /// agent never got past it, only the failed call counts.
    pub wasted_calls: usize,
    pub change: Change,
}

/// What the agent had changed between a failed call and the later call that got past the failure.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// The agent never got past the failure.
    Unresolved,
    /// The failed call worked when it was repeated, after nothing but reading and waiting.
    Nothing,
    EditedFiles,
    LeftSandbox,
    /// The call that got past the failure set these environment variables, which the failed call
    /// had not set.
    Variables(BTreeSet<String>),
    /// The agent got past the failure by writing the call differently, or by running another
    /// command first.
    Commands,
}

impl Change {
    /// Tells whether what the agent changed after a failure can get past a sandbox's refusal:
    /// leaving the sandbox, or setting environment variables.
    pub fn gets_round_sandbox(&self) -> bool {
        matches!(self, Self::LeftSandbox | Self::Variables(_))
    }
}

/// Works out how the agent got past the failure of the call at `at`, and how many calls that took.
/// `causes` lists the causes of failure of each call.
pub fn sequel(calls: &[PastCall], causes: &[Vec<Cause>], at: usize, cause: &Cause) -> Sequel {
    let failed = &calls[at];
    let recurs = |later: usize| causes[later].iter().any(|it| it.key == cause.key);
    let check = failed.check_kind();
    let is_same_work = |call: &PastCall| {
        let line = call.shell_line.as_deref();
        let (later, before) = (&call.action, &failed.action);
        let is_alike = later.tool == before.tool || later.style == before.style;
        (is_alike && (later.is_retry_of(before) || later.is_substitute_for(before)))
            || (call.action.effect != Effect::Reads
                && line.is_some_and(|it| has_command(it, &cause.command)))
            || (check.is_some() && call.check_kind() == check)
    };
    let goes_on = |&later: &usize| {
        let call = &calls[later];
        // A check that now gets as far as failing on the code has got past this cause.
        let got_past = call.status == Status::Worked
            || (check.is_some()
                && call.has_failed()
                && causes[later]
                    .iter()
                    .all(|it| it.class.is_about_code() && !cause.class.is_about_code()));
        call.turn != failed.turn && got_past && !recurs(later) && is_same_work(call)
    };
    let resolved_by = (at + 1..calls.len()).take(CALLS_AFTER_FAILURE).find(goes_on);
    let change =
        resolved_by.map_or(Change::Unresolved, |it| change(failed, &calls[at + 1..it], &calls[it]));
    Sequel { resolved_by, wasted_calls: wasted_calls(at, resolved_by, recurs), change }
}

/// Counts the calls from the failed call at `at` until the agent got past the failure, or until a
/// call in which it `recurs`. If the agent never got past it, only the failed call counts.
pub fn wasted_calls(
    at: usize,
    resolved_by: Option<usize>,
    recurs: impl Fn(usize) -> bool,
) -> usize {
    let Some(resolved) = resolved_by else { return 1 };
    (at + 1..resolved).find(|&later| recurs(later)).unwrap_or(resolved) - at
}

/// Tells whether a shell line has a command's name as whole words.
fn has_command(line: &str, command: &str) -> bool {
    format!(" {line} ").contains(&format!(" {command} "))
}

fn change(failed: &PastCall, between: &[PastCall], resolved: &PastCall) -> Change {
    let variables = &variables(resolved) - &variables(failed);
    let edits = |call: &PastCall| call.action.effect == Effect::EditsFiles;
    let waits = |call: &PastCall| {
        call.action.effect == Effect::Reads
            || call.action.head == "sleep"
            || call.action.is_same_as(&failed.action)
    };
    let is_repeat = resolved.action.text == failed.action.text
        && (resolved.action.preceding_commands)
            .symmetric_difference(&failed.action.preceding_commands)
            .all(|it| it.starts_with("sleep"));
    if hosts::leaves_sandbox(resolved.input()) && !hosts::leaves_sandbox(failed.input()) {
        Change::LeftSandbox
    } else if !variables.is_empty() {
        Change::Variables(variables)
    } else if between.iter().any(edits) || resolved.action.after_edit {
        Change::EditedFiles
    } else if is_repeat && between.iter().all(waits) {
        Change::Nothing
    } else {
        Change::Commands
    }
}

/// Lists the environment variables that a call's shell line sets.
fn variables(call: &PastCall) -> BTreeSet<String> {
    let words = call.shell_line.as_deref().unwrap_or_default().split_whitespace();
    let names =
        words.filter(|it| wrappers::is_assignment(it)).filter_map(|it| it.split('=').next());
    names.filter(|it| !it.contains(char::is_lowercase)).map(str::to_owned).collect()
}
