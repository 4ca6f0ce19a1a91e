//! Lists what agents changed after each occurrence of a failure, and whether the work then
//! succeeded. Changes that cannot be the cause of a success are left out.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use super::Failed;
use super::folders::{self, Folders};
use crate::base::trace::action::{self, Action, Effect, Style};
use crate::base::trace::failure::{CheckKind, check_kind};
use crate::base::trace::response::{self, Callee, Response};
use crate::base::trace::{retry, shell, wrappers};
use crate::base::{safeguard, text};
use crate::learning::topics::History;
use crate::learning::topics::failure::Class;
use crate::learning::topics::history::{PastCall, Status};

/// How many calls after a failure are searched for the agent's retry. Agents read files before they
/// retry, so this is more than the number of commands that a fix may have.
pub const WINDOW: usize = 12;
/// The most commands that may run between a failure and its retry for any one of them to be taken
/// as the fix.
const MAX_STEPS: usize = 4;
/// The options and arguments, such as `--verbose`, that only change what a command prints or how
/// long it waits, and so cannot be the fix for a failure.
const IDLE_OPTIONS: [&str; 12] = [
    "-v",
    "-vv",
    "-q",
    "-s",
    "--verbose",
    "--quiet",
    "--silent",
    "--debug",
    "--info",
    "--jq",
    "--stacktrace",
    "description",
];
/// The subcommands and options, such as `status` and `--help`, with which a command only prints
/// information, and so cannot be the fix for a failure.
const LOOKING: [&str; 8] =
    ["list", "ls", "show", "status", "info", "--list", "--help", "--version"];
/// The subcommands of git that can bring in something that a failed command lacked.
const FETCHING: [&str; 4] = ["git fetch", "git pull", "git submodule", "git lfs"];

/// One occurrence of a failure, with the next attempt at the same work.
pub struct Trial<'h> {
    pub failed: Failed<'h>,
    pub attempt: &'h Action,
    /// The commands that the agent ran between a failure and its retry, in separate calls or on the
    /// retry's own shell line.
    pub steps: Vec<Cow<'h, Action>>,
    /// What the agent did that may have cleared the failure.
    pub changes: BTreeSet<Response>,
    /// Whether the agent retried the failed call unchanged, having at most read files in between.
    pub is_unchanged: bool,
    pub worked: bool,
}

/// Pairs each failed call with the agent's retry, and with what the agent changed in between. Calls
/// without a retry whose result is known are left out.
pub fn all<'h>(
    failed: &[Failed<'h>],
    class: Class,
    history: &'h History,
    folders: &Folders<'_>,
) -> Vec<Trial<'h>> {
    let places: HashSet<_> = failed.iter().map(|it| it.place).collect();
    let trial = |&failed: &Failed<'h>| {
        let (run, at) = failed.place;
        let calls = &history.runs[run].calls;
        let attempt = next_attempt(&failed, calls)?;
        let worked = !places.contains(&(run, attempt)) && got_further(&calls[attempt])?;
        let between = &calls[at + 1..attempt];
        Some(Trial::new(failed, between, &calls[attempt], worked).narrowed(class, folders))
    };
    failed.iter().filter_map(trial).collect()
}

/// Finds the position of the call that tried a failed call's work again, if need be with another
/// command that runs the same kind of check.
fn next_attempt(failed: &Failed<'_>, calls: &[PastCall]) -> Option<usize> {
    let PastCall { action, output, turn, .. } = failed.call;
    let later = calls.iter().enumerate().skip(failed.place.1 + 1);
    let later = later.filter(|(_, it)| it.turn > *turn).take(WINDOW);
    let mut later = later.map(|(at, it)| (at, &*it.action));
    retry::among(action, output, later.clone()).or_else(|| {
        let kind = check_kind(&action.text).filter(|_| action.style == Style::Shell);
        let stands_in = |&(at, it): &(usize, &Action)| {
            let is_same_check = kind.is_some() && check_kind(&it.text) == kind;
            let is_same_work = it.is_retry_of(action) && failed.resolved_by == Some(at);
            (is_same_work && !retry::narrows(action, it))
                || (is_same_check && it.style == Style::Shell && !it.is_retry_of(action))
        };
        later.find(|it| !it.1.is_dry_run() && stands_in(it)).map(|(at, _)| at)
    })
}

/// Tells whether a retry that did not repeat the original error got past it. That holds if it
/// worked, or if it was a check, such as a test, that ran and found faults in the code. Otherwise
/// it returns `None`.
fn got_further(attempt: &PastCall) -> Option<bool> {
    let ran = attempt.has_failed() && check_kind(&attempt.action.text).is_some();
    (attempt.status == Status::Worked || ran).then_some(true)
}

impl<'h> Trial<'h> {
    fn new(failed: Failed<'h>, between: &'h [PastCall], retry: &'h PastCall, worked: bool) -> Self {
        let (before, attempt) = (&*failed.call.action, &*retry.action);
        let done = || {
            let is_between = |it: &&PastCall| it.turn > failed.call.turn && it.turn < retry.turn;
            between.iter().filter(is_between).filter(|it| it.status == Status::Worked)
        };
        let is_edit = |it: &Action| it.effect == Effect::EditsFiles || it.after_edit;
        let is_edited = done().any(|it| is_edit(&it.action)) || attempt.after_edit;
        let called: Vec<_> = done().map(|it| &*it.action).filter(|it| may_prepare(it)).collect();
        let mut changes = BTreeSet::from_iter(response::all(before, &called, attempt));
        let is_unchanged = changes.remove(&Response::Repeat) && !is_edited;

        // A command is the same step whether it had a call of its own or stood on the retry's line.
        let mut steps: Vec<_> = called.into_iter().map(Cow::Borrowed).collect();
        changes.retain(|change| match change {
            Response::After(command) if !changes_the_shell(command) => {
                steps.push(Cow::Owned(Action::shell(&attempt.tool, command)));
                false
            }
            Response::Step(_) => false,
            _ => true,
        });
        steps.retain(|it| may_prepare(it) && (!it.is_retry_of(before) || it.script().is_some()));
        // Once files were edited, the edit's effect cannot be told from that of a step.
        if !is_edited && steps.len() <= MAX_STEPS && attempt.is_retry_of(before) {
            changes.extend(steps.iter().map(|it| Response::Step(Callee::of(it))));
        }
        if attempt.is_retry_of(before) {
            changes.extend(changed_settings(failed.call, retry));
        }
        let inputs = done().map(|it| it.input());
        if !changes.is_empty()
            && safeguard::in_response(failed.call.input(), inputs, retry.input()).is_some()
        {
            changes.clear();
        }
        Self { failed, attempt, steps, changes, is_unchanged, worked }
    }

    /// Keeps only those changes between a failure and its retry that could have fixed it, and
    /// removes what is specific to one machine, such as absolute paths.
    fn narrowed(mut self, class: Class, folders: &Folders<'_>) -> Self {
        let PastCall { action: before, output, .. } = self.failed.call;
        let is_blamed = |word: &str| output.contains(word) && word.contains(char::is_alphabetic);
        let is_not_installed = ["not found", "not recognized"].iter().any(|it| output.contains(it));
        let general = |change: Response| match change {
            Response::Without(ref it) | Response::Swap(ref it, _) if !is_blamed(it) => None,
            Response::With(ref it) if IDLE_OPTIONS.contains(&&**it) => None,
            Response::InFolder(folder) => {
                let old = before.folder.as_deref().and_then(|it| folders.in_project(it));
                let new = folders.in_project(&folder).filter(|it| Some(it) != old.as_ref())?;
                Some(Response::InFolder(new.into()))
            }
            Response::Variable(assignment) => {
                let (name, value) = assignment.split_once('=')?;
                let is_folder = folders::is_temporary(value)
                    || (class == Class::Sandbox && value.contains('/') && name != "PATH");
                Some(Response::Variable(match installation(value) {
                    _ if is_folder => name.into(),
                    Some(folder) => format!("{name}=PATH/TO/{folder}").into(),
                    None => assignment,
                }))
            }
            // One way to look at a file stands in for another only if the first is not installed.
            Response::Instead(_) if before.effect == Effect::Reads && !is_not_installed => None,
            Response::Instead(callee) => match response::swap(before, self.attempt) {
                Some((from, to)) if before.text.starts_with(from) && is_blamed(from) => {
                    Some(Response::Swap(from.into(), to.into()))
                }
                _ => Some(Response::Instead(callee)),
            },
            other => Some(other),
        };
        self.changes = std::mem::take(&mut self.changes).into_iter().filter_map(general).collect();
        self
    }
}

/// Lists the variables that a retry's line exports, and the options that the error names and to
/// which the retry gives another value.
fn changed_settings(failed: &PastCall, retry: &PastCall) -> Vec<Response> {
    let words = |call: &PastCall| {
        let commands = shell::split(call.shell_line.as_deref().unwrap_or_default());
        Vec::from_iter(commands.into_iter().flat_map(|it| it.words))
    };
    let (old, new) = (words(failed), words(retry));
    let changed = |pair: &[String]| {
        let [name, value] = pair else { return None };
        if old.contains(value) || value.starts_with('-') {
            return None;
        }
        if name == "export" && wrappers::is_assignment(value) {
            return Some(Response::Variable(value.as_str().into()));
        }
        let bare = name.strip_prefix('-')?.trim_start_matches('-');
        let is_blamed = bare.len() > 2 && old.contains(name) && failed.output.contains(bare);
        is_blamed.then(|| Response::With(format!("{name} {}", text::shell_word(value)).into()))
    };
    new.windows(2).filter_map(changed).collect()
}

/// Returns the folder of an absolute path that names a version, such as `jdk-17`. The rest of the
/// path differs between machines.
fn installation(path: &str) -> Option<&str> {
    let has_version = |name: &&str| name.contains(|c: char| c.is_ascii_digit());
    let is_one_path = folders::is_absolute(path) && !path.contains('$');
    // The first folders can hold a user's name.
    path.split(['/', '\\']).skip(3).filter(has_version).last().filter(|_| is_one_path)
}

/// Tells whether a command may provide something that a failed command needs, as an install does.
/// Reading files, testing, waiting and most git commands do not.
fn may_prepare(step: &Action) -> bool {
    let is_bookkeeping =
        step.head.split(' ').next() == Some("git") && !FETCHING.contains(&&*step.head);
    step.style == Style::Shell
        && step.effect == Effect::Other
        && !step.is_idle()
        && !step.is_dry_run()
        && !is_bookkeeping
        && !step.text.split(' ').any(|word| LOOKING.contains(&word) || word.starts_with("list-"))
        && !action::only_reads(&step.head)
        && !["sleep", "cd", "export", "set", "true", "curl"].contains(&&*step.head)
        && !matches!(check_kind(&step.text), Some(CheckKind::Test | CheckKind::Lint))
}

/// Tells whether a command sets up the shell that it runs in, so that it has to stay on the line of
/// the command that needs it.
fn changes_the_shell(command: &str) -> bool {
    command.starts_with("source ")
        || command.starts_with(". ")
        || command.split(' ').nth(1).is_some_and(|it| it == "use" || it == "activate")
}
