//! Groups the uses of each of a project's commands, and works out the form in which it is usually
//! run.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::invocation::Invocation;
use super::part::{self, Part, Role};
use super::purpose::Purpose;
use super::vocabulary;
use crate::base::trace::action::Effect;
use crate::base::word_list::has;
use crate::learning::topics::History;
use crate::learning::topics::history::Status;

/// The fewest conversations in which a command must have worked to count as one of the project's
/// build, test or similar commands.
const MIN_CONVERSATIONS: usize = 2;
/// The share of a command's uses that must have an option, a variable or an operand for it to count
/// as needed.
const NEEDED_SHARE: f64 = 0.6;
/// The share of a command's uses that must agree on the value of a needed option or operand. Values
/// that vary more, such as the files of the change at hand, are left out.
const AGREED_SHARE: f64 = 0.3;
/// How many different spellings of a project command are searched for in the instruction files, to
/// see whether it is documented.
const MAX_SPELLINGS: usize = 4;

/// One of a project's commands, with the calls in which it worked.
pub struct Usage<'i> {
    pub name: &'i str,
    pub folder: &'i str,
    pub purpose: Purpose,
    /// The command in its usual form, as a shell line that is run from the repository's root.
    pub line: String,
    /// The command as agents usually ran it, without its `cd`, followed by the other ways in which
    /// they spelled it.
    pub spellings: Vec<String>,
    /// The command as agents usually ran it, but without its options and operands. It is `None` if
    /// removing those would change what the command does.
    pub bare: Option<String>,
    /// Whether the command, as agents usually ran it, is what anyone who knows the ecosystem would
    /// try first, such as `cargo test`.
    pub is_default: bool,
    /// The successful uses of the command, oldest first, each with the position of its run.
    pub uses: Vec<(usize, &'i Invocation)>,
    pub conversations: BTreeSet<usize>,
}

/// Lists the commands that worked in several conversations, ordered by their folder. `invocations`
/// has a list for each run.
pub fn all<'i>(invocations: &'i [Vec<Invocation>], history: &History) -> Vec<Usage<'i>> {
    let worked = || {
        let all = invocations.iter().enumerate();
        all.flat_map(|(run, all)| all.iter().map(move |it| (run, it)))
            .filter(|(run, it)| history.runs[*run].calls[it.call].status == Status::Worked)
    };
    let stated: HashSet<_> = worked().map(|(_, it)| (&it.folder, &it.name)).collect();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (run, it) in worked() {
        let earlier = it.earlier_folder.as_ref().filter(|at| stated.contains(&(*at, &it.name)));
        let folder = earlier.unwrap_or(&it.folder).as_str();
        groups.entry((folder, it.purpose, it.name.as_str())).or_default().push((run, it));
    }
    let usage = |((folder, purpose, name), uses): ((_, Option<Purpose>, _), Vec<_>)| {
        let conversations = conversations_of(uses.iter().map(|&(run, _)| run), history);
        if conversations.len() < MIN_CONVERSATIONS {
            return None;
        }
        let is_check = || acts_as_check(&uses, invocations, history);
        let purpose =
            purpose.unwrap_or_else(|| if is_check() { Purpose::AllChecks } else { Purpose::Other });
        let forms = usual_forms(&uses, history);
        let usual = forms.first()?;
        // An option or a path may be all that turns a plain test command into another suite's.
        let picks_suite = matches!(purpose, Purpose::Integration | Purpose::EndToEnd)
            && Purpose::Test.narrowed_by(name) != purpose;
        let is_default = !picks_suite && is_default(name, usual);
        let line = part::line(folder, usual.iter().copied());
        let is_respelling = |form: &&Vec<&Part>| options(form).eq(options(usual));
        let spellings = forms.iter().filter(is_respelling).take(MAX_SPELLINGS);
        let spellings = spellings.map(|form| part::line("", form.iter().copied())).collect();
        let is_prepared =
            usual.iter().any(|it| matches!(it.role, Role::Activation | Role::Variable));
        let name_parts =
            usual.iter().copied().filter(|it| it.role == Role::Name || it.text == "-m");
        let bare = (!is_prepared && !picks_suite).then(|| part::line("", name_parts));
        Some(Usage {
            name,
            folder,
            purpose,
            line,
            spellings,
            bare,
            is_default,
            uses,
            conversations,
        })
    };
    groups.into_par_iter().filter_map(usage).collect()
}

/// Returns the project commands that are run in `folder`. `usages` must be sorted by folder.
pub fn in_folder<'u, 'i>(usages: &'u [Usage<'i>], folder: &str) -> &'u [Usage<'i>] {
    let from_folder = &usages[usages.partition_point(|it| it.folder < folder)..];
    &from_folder[..from_folder.partition_point(|it| it.folder == folder)]
}

/// Returns the conversations that some runs belong to.
pub fn conversations_of(runs: impl Iterator<Item = usize>, history: &History) -> BTreeSet<usize> {
    runs.map(|run| history.runs[run].conversation).collect()
}

/// Tells whether a task whose name says nothing is used as a check: in several conversations it
/// failed, files were edited, and it then worked.
fn acts_as_check(
    uses: &[(usize, &Invocation)],
    invocations: &[Vec<Invocation>],
    history: &History,
) -> bool {
    let follows_a_fix = |&&(run, worked): &&(usize, &Invocation)| {
        let calls = &history.runs[run].calls;
        let earlier =
            &invocations[run][..invocations[run].partition_point(|it| it.call < worked.call)];
        let last = earlier.iter().rfind(|it| it.name == worked.name);
        last.filter(|it| calls[it.call].has_failed()).is_some_and(|failed| {
            calls[failed.call..worked.call].iter().any(|it| it.action.effect == Effect::EditsFiles)
        })
    };
    let runs = uses.iter().filter(follows_a_fix).map(|&(run, _)| run);
    conversations_of(runs, history).len() >= MIN_CONVERSATIONS
}

/// Reduces each use of a command to the parts that most uses have, and lists the results, commonest
/// first. Each conversation has the same weight, however often it ran the command.
fn usual_forms<'i>(uses: &[(usize, &'i Invocation)], history: &History) -> Vec<Vec<&'i Part>> {
    let mut counts = HashMap::<usize, usize>::new();
    for &(run, _) in uses {
        *counts.entry(history.runs[run].conversation).or_default() += 1;
    }
    let weight = |run: usize| 1.0 / (counts[&history.runs[run].conversation] * counts.len()) as f64;
    let (mut by_text, mut by_slot) = (HashMap::<&str, f64>::new(), HashMap::<&str, f64>::new());
    for &(run, it) in uses {
        let optional = || it.parts.iter().filter(|part| part.role != Role::Name);
        for text in optional().map(|part| part.text.as_str()).collect::<BTreeSet<_>>() {
            *by_text.entry(text).or_default() += weight(run);
        }
        for slot in optional().map(|part| part.slot.as_str()).collect::<BTreeSet<_>>() {
            *by_slot.entry(slot).or_default() += weight(run);
        }
    }
    // With few conversations, a share can be reached by one of them alone.
    let agreed = AGREED_SHARE.max(1.0 / counts.len() as f64 + 0.01);
    let is_needed = |part: &&Part| match part.role {
        Role::Name => true,
        Role::Incidental => false,
        _ if by_slot[part.slot.as_str()] < NEEDED_SHARE => false,
        // A file is needed only if it is always the same one, as a solution file is.
        Role::Argument if part.names_a_file() => {
            by_text[part.text.as_str()] >= NEEDED_SHARE.max(agreed)
        }
        Role::Argument => by_text[part.text.as_str()] >= agreed,
        Role::Activation | Role::Variable | Role::Setting => true,
    };
    let mut forms = BTreeMap::<String, (f64, Vec<&Part>)>::new();
    for &(run, it) in uses {
        let parts: Vec<_> = it.parts.iter().filter(is_needed).collect();
        forms.entry(part::line("", parts.iter().copied())).or_insert((0.0, parts)).0 += weight(run);
    }
    // A use that lacks a common operand was run on something narrower, so fuller forms are favoured.
    let merit = |(share, parts): &(f64, Vec<&Part>)| {
        share * parts.iter().filter(|part| part.role != Role::Name).fold(1.0, |it, _| it * 3.0)
    };
    let mut forms: Vec<_> = forms.into_values().collect();
    forms.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    forms.into_iter().map(|(_, parts)| parts).collect()
}

/// Lists the options and variables among the pieces of a command, leaving out its name and its
/// operands.
fn options<'p>(form: &[&'p Part]) -> impl Iterator<Item = &'p Part> {
    form.iter().copied().filter(|part| !part.slot.is_empty())
}

fn is_default(name: &str, parts: &[&Part]) -> bool {
    let is_usual = |part: &&Part| {
        let is_operand = part.role == Role::Argument && part.slot.is_empty();
        let is_module_flag = part.text == "-m";
        (part.role == Role::Name && !part.text.starts_with(':'))
            || is_operand
            || is_module_flag
            || has(vocabulary::USUAL_ARGUMENTS, &part.text)
    };
    vocabulary::DEFAULT_COMMANDS.split(", ").any(|it| it == name) && parts.iter().all(is_usual)
}
