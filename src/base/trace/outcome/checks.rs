//! Finds what the project's own tests and build said about a run's work after its last edit.

use serde_json::Value;

use super::Basis;
use super::work::{Attempt, Work};
use crate::base::text;
use crate::base::trace::action::{self, Action, Effect};
use crate::base::trace::failure::{CheckKind, check_kind};
use crate::base::trace::{Reply, shell};

/// The git subcommands that put other content into the work tree.
const TREE_CHANGES: [&str; 11] = [
    "am",
    "apply",
    "checkout",
    "cherry-pick",
    "merge",
    "pull",
    "rebase",
    "reset",
    "restore",
    "revert",
    "stash",
];
/// The calls with which a script that is given on the command line writes a file.
const SCRIPT_WRITES: [&str; 4] = [".write(", ".write_text(", ".writelines(", "writeFileSync("];
/// The endings of the names of files that hold prose, whose edits repair no test or build.
const PROSE_FILES: [&str; 3] = [".md", ".rst", ".adoc"];
/// The options with which a test runner only lists or compiles its tests.
const RUNS_NOTHING: [&str; 5] = ["--list", "-list", "--listTests", "--no-run", "--version"];
/// The phrases by which a short output shows that a test or build command could not start, which
/// tells nothing about the agent's work.
const DID_NOT_RUN: [&str; 6] = [
    "command not found",
    ": not found",
    "missing script",
    "no rule to make target",
    "command timed out",
    "is not recognized as",
];
/// The phrases with which a host starts a tool call's result when the command has not ended yet.
const STILL_RUNNING: [&str; 3] =
    ["process running with", "running in background", "moved to the background"];
/// The most bytes of output that a check which could not start is expected to print.
const SHORT_OUTPUT: usize = 600;

/// Whether the project's tests or build passed after a run's last edit.
#[derive(Clone, Copy)]
pub struct Verdict {
    pub passed: bool,
    /// Whether the result after a run's last edit comes from tests, and not only from a build.
    pub is_test: bool,
    /// The position, among the run's steps, of the tool call whose test or build result decides
    /// whether the work passed.
    pub step: usize,
}

impl Verdict {
    pub fn basis(self) -> Basis {
        match (self.is_test, self.passed) {
            (true, true) => Basis::TestsPassed,
            (true, false) => Basis::TestsFailed,
            (false, true) => Basis::BuildPassed,
            (false, false) => Basis::BuildFailed,
        }
    }
}

/// The way in which a call changes the files that tests and builds work on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Code,
    Prose,
    /// Git put other content into the work tree, which is not the agent's own work.
    Tree,
}

/// The results of the tests and builds that an agent has run since the project's files last
/// changed.
#[derive(Default)]
struct Results<'w> {
    passed: Option<Verdict>,
    failed: Option<(Verdict, &'w Action)>,
    /// Whether tests or a build failed, and the agent then saw only a part of them pass, so that
    /// the overall result is unclear.
    is_mixed: bool,
}

/// Returns what the tests or the build said after the run's last edit. A run that edited nothing
/// has no verdict, since the checks that it ran say nothing about its own work.
pub fn after_last_edit(work: &Work<'_>) -> Option<Verdict> {
    let (mut has_edited, mut has_edited_code) = (false, false);
    let mut results = Results::default();
    for (attempt, events) in since_last_edit_of_code(work) {
        for event in events {
            match event {
                Event::Change(change) => {
                    has_edited |= change != Change::Tree;
                    has_edited_code |= change == Change::Code;
                    let failed = results.failed.filter(|_| change == Change::Prose);
                    results = Results { failed, ..Results::default() };
                }
                Event::Check { is_test, passed } if has_edited_code || (has_edited && passed) => {
                    let verdict = Verdict { passed, is_test, step: attempt.call.step };
                    results.add(verdict, attempt.action());
                }
                Event::Check { .. } => {}
                // What the call did is not known, so it may have repaired what failed.
                Event::Other => results.is_mixed |= results.failed.take().is_some(),
            }
        }
    }
    let passed = results.passed.filter(|_| !results.is_mixed);
    results.failed.map(|(verdict, _)| verdict).or(passed)
}

/// Lists a run's tool calls from its last edit of code onwards, each with the edits and checks that
/// it made. Test and build results from before that edit are out of date.
fn since_last_edit_of_code<'w, 'a>(work: &'w Work<'a>) -> Vec<(&'w Attempt<'a>, Vec<Event>)> {
    let mut calls = Vec::new();
    for attempt in work.attempts.iter().rev().filter(|it| it.call.reply != Reply::Stopped) {
        let events = events(attempt);
        let edits_code = events.iter().any(|event| matches!(event, Event::Change(Change::Code)));
        calls.push((attempt, events));
        if edits_code {
            break;
        }
    }
    calls.reverse();
    calls
}

/// Tells whether a call runs tests, a build, a linter or another check of the project.
pub fn is_check(attempt: &Attempt<'_>) -> bool {
    let kind = attempt.shell_line().and_then(|line| check_kind(&line));
    kind.is_some_and(|kind| kind >= CheckKind::Lint)
}

/// Tells whether a call edits one of the project's files.
pub fn is_edit(attempt: &Attempt<'_>) -> bool {
    let edits = |event: &Event| matches!(event, Event::Change(Change::Code | Change::Prose));
    events(attempt).iter().any(edits)
}

impl<'w> Results<'w> {
    fn add(&mut self, verdict: Verdict, action: &'w Action) {
        if !verdict.passed {
            (self.failed, self.is_mixed) = (Some((verdict, action)), false);
            return;
        }
        let same_kind = self.failed.take_if(|(failed, _)| failed.is_test == verdict.is_test);
        match same_kind {
            Some((_, failed)) => self.is_mixed = is_narrower(action, failed),
            None if verdict.is_test && action.operands.is_empty() => self.is_mixed = false,
            None => {}
        }
        if verdict.is_test || self.passed.is_none_or(|earlier| !earlier.is_test) {
            self.passed = Some(verdict);
        }
    }
}

/// Tells whether a test or build command repeats a failed one with other operands, such as other
/// files, and so may leave out what failed.
fn is_narrower(check: &Action, failed: &Action) -> bool {
    check.head == failed.head && check.operands.iter().any(|it| !failed.operands.contains(it))
}

/// Something that a tool call did which helps to tell whether a run's work passes its tests, such
/// as an edit or a test run.
enum Event {
    Change(Change),
    Check {
        is_test: bool,
        passed: bool,
    },
    /// The call succeeded at something that is no edit and no check, and may have changed anything.
    Other,
}

/// Lists the edits, test runs and other effects of a tool call, in order. One shell line can edit,
/// test and edit again.
fn events(attempt: &Attempt<'_>) -> Vec<Event> {
    if attempt.action().effect == Effect::Reads || attempt.only_plans() {
        return Vec::new();
    }
    let Some(line) = attempt.shell_line() else {
        let edits = attempt.action().effect == Effect::EditsFiles;
        let event = match attempt.failure() {
            Some(_) => None,
            None if edits => change_by_tool(attempt.call.input).map(Event::Change),
            None => Some(Event::Other),
        };
        return event.into_iter().collect();
    };
    let passed = check_result(attempt, &line);
    let commands = shell::split(&line);
    let commands = commands.iter().filter(|command| !command.piped || command.words[0] == "tee");
    let mut events = Vec::new();
    for command in commands {
        let text = command.words.join(" ");
        let is_test = match check_kind(&text) {
            Some(CheckKind::Test) => Some(true),
            Some(CheckKind::Build) => Some(false),
            _ => None,
        };
        events.extend(match is_test {
            Some(is_test) => passed.map(|passed| Event::Check { is_test, passed }),
            None => change_by_command(command, &line).map(Event::Change),
        });
    }
    let only_records =
        matches!(attempt.action().head.split(' ').next(), Some("git" | "gh" | "glab"));
    let is_other = attempt.succeeded() && !only_records && !attempt.is_harmless();
    if events.is_empty()
        && is_other
        && attempt.action().effect == Effect::Other
        && !is_check(attempt)
    {
        events.push(Event::Other);
    }
    events
}

/// Tells whether the tests, builds or other checks on a shell line passed. Returns `None` if the
/// tool call's result does not show it.
fn check_result(attempt: &Attempt<'_>, line: &str) -> Option<bool> {
    let (input, action) = (attempt.call.input, attempt.action());
    let is_on = |name: &str| input.get(name).and_then(Value::as_bool) == Some(true);
    let runs_nothing = action.flags.iter().any(|flag| RUNS_NOTHING.contains(&flag.as_str()));
    if runs_nothing || action.is_dry_run() {
        return None;
    }
    let start = text::head(attempt.output, SHORT_OUTPUT).to_lowercase();
    let Some(output) = attempt.failure() else {
        let is_detached = is_on("run_in_background")
            || is_on("background")
            || STILL_RUNNING.iter().any(|it| start.contains(it));
        let is_unseen = is_detached || line.trim_end().ends_with('&') || line.contains("|| true");
        return (attempt.succeeded() && !is_unseen).then_some(true);
    };
    let did_not_run =
        output.len() <= SHORT_OUTPUT && DID_NOT_RUN.iter().any(|it| start.contains(it));
    // The exit code is that of the line's last command, and `grep` fails when it finds nothing.
    let is_from_another_command = matches!(attempt.call.reply, Reply::Error(_))
        && (check_kind(&action.text).is_none() || (line.contains("grep ") && is_silent(output)));
    (!did_not_run && !is_from_another_command).then_some(false)
}

/// Tells whether an error's output holds nothing but the exit code.
fn is_silent(output: &str) -> bool {
    output.lines().all(|line| line.trim().is_empty() || line.to_lowercase().contains("exit code"))
}

/// Tells how a call to an editing tool changes the project, if it does.
fn change_by_tool(input: &Value) -> Option<Change> {
    let path = ["file_path", "path", "filePath"].iter().find_map(|key| input.get(key)?.as_str());
    path.map_or(Some(Change::Code), change_of_file)
}

/// Tells how writing to a file changes the project, if it does.
fn change_of_file(path: &str) -> Option<Change> {
    match path {
        _ if is_scratch(path) => None,
        _ if PROSE_FILES.iter().any(|it| path.ends_with(it)) => Some(Change::Prose),
        _ => Some(Change::Code),
    }
}

/// Tells how one command of a shell `line` changes the project, if it does.
fn change_by_command(command: &shell::Command, line: &str) -> Option<Change> {
    let words: Vec<_> = command.words.iter().map(String::as_str).collect();
    let script_writes = |script: &str| SCRIPT_WRITES.iter().any(|it| script.contains(it));
    let edits = match words[..] {
        ["git", "checkout", "-b" | "-B", _] | ["git", "stash", "list" | "show", ..] => false,
        ["git", subcommand, ..] => {
            return TREE_CHANGES.contains(&subcommand).then_some(Change::Tree);
        }
        ["sed" | "perl", ..] => words.iter().any(|it| it.starts_with("-i") || *it == "-pi"),
        ["patch" | "apply_patch", ..] => true,
        ["cat" | "echo" | "printf", ..] if command.writes => {
            return redirection_target(line).map_or(Some(Change::Code), change_of_file);
        }
        // On a line that runs a check, `tee` only saves the check's output.
        ["tee", .., path] => !is_scratch(path) && check_kind(line).is_none(),
        [program, ..] if action::is_interpreter(program) => {
            command.input.as_deref().into_iter().chain(words.iter().copied()).any(script_writes)
        }
        _ => false,
    };
    edits.then_some(Change::Code)
}

/// Returns the first file that a shell line redirects output into.
fn redirection_target(line: &str) -> Option<&str> {
    let words = line.split('>').skip(1).filter_map(|rest| rest.split_whitespace().next());
    let mut targets = words.map(|word| word.trim_matches(['"', '\'', ';']));
    targets.find(|target| !target.starts_with('&') && !target.starts_with("/dev/"))
}

/// Tells whether a file lies directly in the system's temporary folder, and so in no project.
fn is_scratch(path: &str) -> bool {
    path.strip_prefix("/tmp/").is_some_and(|name| !name.contains('/'))
}
