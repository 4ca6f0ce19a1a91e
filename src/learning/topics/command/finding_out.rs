//! Measures what it took an agent to find a command out: the build files and task lists that it
//! read, and the other commands that it tried in vain.

use super::invocation::Invocation;
use super::part::{Part, Role};
use super::purpose::{Purpose, file_name};
use super::roots;
use super::vocabulary;
use crate::base::trace::action::Effect;
use crate::base::trace::failure::line::{self, LineKind};
use crate::base::word_list::has;
use crate::learning::topics::history::{PastCall, PastRun};

/// How many calls before an agent's first use of a project command are searched for its efforts to
/// find that command. What it read earlier, it most likely read for its task.
const WINDOW: usize = 8;
/// The shortest name of a script or its folder that is looked for in earlier calls, as a sign that
/// the agent was searching for the script. Shorter names, such as `bin` and `test`, are in many
/// paths.
const MIN_NAME: usize = 5;

/// The positions of the tool calls that an agent spent in one run on discovering the right command
/// to build, test or lint the project.
pub struct FindingOut {
    /// The calls in which the agent looked for the right command by reading a build file, a CI
    /// workflow, a task list or a program's help.
    pub lookups: Vec<usize>,
    /// The calls in which the agent tried a wrong command for the same purpose, before it found the
    /// one that worked.
    pub wrong_tries: Vec<usize>,
}

/// Finds the calls that an agent spent on discovering a project command before `worked`, its first
/// successful use in a run. `all` lists the run's uses of any project command. A failed command for
/// which `is_main` holds does not count as a wrong guess.
pub fn before(
    worked: &Invocation,
    run: &PastRun,
    all: &[Invocation],
    is_main: impl Fn(&Invocation) -> bool,
) -> FindingOut {
    // The command was known when it was first run, even if the code then failed its check.
    let known = all.iter().find(|it| is_same_form(it, worked)).unwrap_or(worked).call;
    let start = known.saturating_sub(WINDOW);
    let is_edit = |call: &PastCall| call.action.effect == Effect::EditsFiles;

    // An agent that changes a build file has read it for that reason.
    let mut nearby = run.calls[start..].iter().take(3 * WINDOW);
    let changes_build = nearby.any(|call| is_edit(call) && names_build_file(call));
    let is_lookup = |&at: &usize| {
        let call = &run.calls[at];
        let reads = call.action.effect == Effect::Reads && !changes_build;
        call.turn < run.calls[known].turn
            && ((reads && names_build_file(call)) || asks_for_tasks(call, worked))
    };

    // A failure that an edit followed was the code's fault, and not the command's.
    let last_edit = run.calls[start..known].iter().rposition(is_edit);
    let since = last_edit.map_or(start, |at| start + at);
    let is_wrong_try = |it: &&Invocation| {
        let call = &run.calls[it.call];
        call.has_failed()
            && call.turn < run.calls[known].turn
            && it.purpose.map(family) == worked.purpose.map(family)
            && !is_main(it)
            && !ran_its_check(call)
            && !all.iter().any(|later| later.call > known && is_retried(it, later, run))
    };
    let first_from = |call: usize| all.partition_point(|it| it.call < call);
    let tries = &all[first_from(since)..first_from(known)];
    let mut wrong_tries: Vec<_> = tries.iter().filter(is_wrong_try).map(|it| it.call).collect();
    wrong_tries.dedup();
    FindingOut { lookups: (start..known).filter(is_lookup).collect(), wrong_tries }
}

/// Maps unit, integration and end-to-end tests to the one purpose `Test`, since an agent's wrong
/// guess at a test command often lacks the words that tell them apart.
fn family(purpose: Purpose) -> Purpose {
    if purpose.runs_tests() { Purpose::Test } else { purpose }
}

/// Tells whether two uses are of one command, in one folder, with the same options and variables.
fn is_same_form(a: &Invocation, b: &Invocation) -> bool {
    (&a.name, &a.folder) == (&b.name, &b.folder) && options(a).eq(options(b))
}

fn options(invocation: &Invocation) -> impl Iterator<Item = &Part> {
    invocation.parts.iter().filter(|part| part.role != Role::Incidental && !part.slot.is_empty())
}

/// Tells whether a failed call got as far as running tests, which shows that its command was right.
fn ran_its_check(call: &PastCall) -> bool {
    call.output.lines().any(|it| line::read(it).0 == LineKind::PassedTest)
}

/// Tells whether a command that failed worked unchanged in a later call, which shows that the
/// command itself was right.
fn is_retried(failed: &Invocation, later: &Invocation, run: &PastRun) -> bool {
    let may_be_elsewhere = later.earlier_folder.as_ref().is_some_and(|it| *it != failed.folder);
    is_same_form(failed, later) && !may_be_elsewhere && !run.calls[later.call].has_failed()
}

fn names_build_file(call: &PastCall) -> bool {
    let is_build_file = |path: &str| {
        let name = file_name(path).trim_matches(['"', '\'', ';']).to_lowercase();
        has(vocabulary::BUILD_FILES, &name)
            || vocabulary::BUILD_PATHS.split(' ').any(|part| path.contains(part))
    };
    match &call.shell_line {
        Some(line) => roots::with_slashes(line).split_whitespace().any(is_build_file),
        None => roots::paths_in(call).any(|path| is_build_file(&path)),
    }
}

/// Tells whether a call lists a runner's tasks, asks for the help or the place of a command's
/// program, or looks for a command's script.
fn asks_for_tasks(call: &PastCall, command: &Invocation) -> bool {
    let words = || call.shell_line.iter().flat_map(|line| line.split_whitespace());
    let program = command.name.split(' ').next().unwrap_or_default();
    let asks = words().any(|word| has(vocabulary::ASKING, word));
    let lists = words().any(|word| has(vocabulary::LISTING, word));
    let is_about_it = words().any(|word| file_name(word) == program);
    let is_about_git = words().any(|word| has("git gh", word));
    if (asks && is_about_it) || (lists && !is_about_git && call.action.effect != Effect::EditsFiles)
    {
        return true;
    }
    // A script's folders and name are separated by dots if it is run as a module.
    let script = command.name.split(' ').find(|word| word.contains(['/', '.']));
    let mut pieces = script.into_iter().flat_map(|it| it.split(['/', '.']));
    call.action.effect == Effect::Reads
        && pieces.any(|it| it.len() >= MIN_NAME && call.action.text.contains(it))
}
