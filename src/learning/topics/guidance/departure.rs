//! Tells whether following a line fails, and whether agents only get on by departing from it.

use std::collections::{BTreeMap, BTreeSet};

use super::attempts::{self, MIN_CONVERSATIONS, Position, Suspect};
use super::directive::Target;
use super::line;
use super::usage::Usage;
use crate::base::trace::action::Effect;
use crate::learning::topics::History;
use crate::learning::topics::history::{PastCall, Status};

/// How many calls after a failure are searched for the call with which the agent worked around it.
const NEXT_CALLS: usize = 6;

/// The evidence that a command from an instruction file fails, and that agents succeed by doing
/// something else.
pub struct Departure {
    /// How many calls did what the line of the instruction file says, and failed.
    pub failed: usize,
    /// How many calls have done what the line of the instruction file says, since doing so first
    /// failed.
    pub attempts: usize,
    /// If the instruction file tells agents to put a prefix before their commands, and that fails
    /// with one program, this is that program.
    pub prefixed: Option<String>,
    /// The command that most often worked in place of the one from the instruction file.
    pub instead: String,
}

/// A cache of the last turn in which a command from an instruction file worked, by run, command and
/// options. It saves searching a long run again for each of its failures.
type LastUses<'h> = BTreeMap<(usize, &'h str, BTreeSet<String>), Option<usize>>;

/// Checks whether a line of an instruction file causes the failures in `topic_calls`. Most of those
/// calls must follow the line, most calls that follow the line must fail in that way, and agents
/// must succeed by departing from it.
pub fn of(
    suspect: &Suspect<'_>,
    topic_calls: &BTreeSet<Position>,
    history: &History,
) -> Option<Departure> {
    let target = &suspect.directive.target;
    let is_at_fault =
        |at: &&Position| topic_calls.contains(at) && may_be_at_fault(target, at.call_in(history));
    let failures: Vec<_> = suspect.failures.iter().filter(is_at_fault).copied().collect();
    if 2 * failures.len() < topic_calls.len() {
        return None;
    }

    let mut departed = Vec::new();
    let mut commands = BTreeMap::<&str, usize>::new();
    let mut additions = BTreeSet::new();
    let mut unprefixed = BTreeSet::new();
    let mut last_uses = LastUses::new();
    for at in &failures {
        let Some((next, added)) = way_round(target, *at, history, &mut last_uses) else { continue };
        departed.push(*at);
        *commands.entry(&next.action.text).or_default() += 1;
        additions.extend(added);
        let program = next_word(target, at.call_in(history));
        unprefixed
            .extend(program.filter(|it| Target::Program(it.clone()).is_used_in(&Usage::of(next))));
    }
    let departing = attempts::conversations(&departed, history);
    let failing = attempts::conversations(&failures, history);
    // An agent often gives up, or turns to other work, so a third of the conversations is enough.
    if departing < MIN_CONVERSATIONS || 3 * departing < failing {
        return None;
    }
    // A line that also gives the option which agents had to add is right.
    if additions.iter().any(|option| suspect.directive.line.names(option)) {
        return None;
    }

    // A prefix may work with most programs, and still fail with one whenever it is put before it.
    let prefixed = unprefixed.first().filter(|_| unprefixed.len() == 1).cloned();
    let mut attempts = attempts::at(target, history);
    attempts.retain(|at| {
        let has_addition = !additions.is_disjoint(&options(target, at.call_in(history)));
        let is_alike = prefixed.is_none() || prefixed == next_word(target, at.call_in(history));
        Some(at) >= failures.first() && is_alike && !has_addition
    });
    let failed = attempts.iter().filter(|at| topic_calls.contains(at)).count();
    let still_fails = attempts.last().is_some_and(|at| at.call_in(history).has_failed());
    let instead = commands.into_iter().max_by_key(|(_, times)| *times)?.0.to_owned();
    // A set-up step gives one success for each failure or two, so a bare majority is too little.
    (still_fails && 3 * failed > 2 * attempts.len()).then_some(Departure {
        failed,
        attempts: attempts.len(),
        prefixed,
        instead,
    })
}

/// Tells whether a call's failure can be due to `target`, a command or name from an instruction
/// file: it is the call's first or only command, or the output names it.
fn may_be_at_fault(target: &Target, call: &PastCall) -> bool {
    let is_named = |word: &&str| line::find_name(&call.output, word).is_some();
    match target {
        Target::Command(words) if !words[0].starts_with('-') => {
            let commands = Usage::of(call).commands;
            let mut others = commands.iter().filter(|it| it[0] != "cd" && !target.is_run_by(it));
            let opens_line = commands.first().is_some_and(|it| target.is_run_by(it));
            opens_line || others.next().is_none() || target.words().iter().any(is_named)
        }
        Target::Command(_) | Target::Option(..) => target.words().last().is_some_and(is_named),
        Target::Name(_) => true,
        Target::Program(_) | Target::Path(_) => false,
    }
}

/// Finds the call with which an agent worked around a failed command from an instruction file
/// without editing a file, and the options that it added. Returns `None` if the command worked as
/// written later in the run, as it does after a set-up step.
fn way_round<'h>(
    target: &Target,
    at: Position,
    history: &'h History,
    last_uses: &mut LastUses<'h>,
) -> Option<(&'h PastCall, BTreeSet<String>)> {
    let failed = at.call_in(history);
    let later = &history.runs[at.run].calls[at.call + 1..];
    let had = options(target, failed);
    let added = |call: &PastCall| &options(target, call) - &had;
    let follows = |call: &PastCall| target.is_used_in(&Usage::of(call));
    let worked = |call: &&PastCall| call.status == Status::Worked && call.turn != failed.turn;

    let mut next = later.iter().take(NEXT_CALLS);
    let is_edit = |call: &&PastCall| call.action.effect == Effect::EditsFiles;
    let next = next.find(|call| is_edit(call) || (worked(call) && does_same_work(call, failed)))?;
    let mut works_as_written = || {
        let is_use = |call: &&PastCall| {
            let may_follow =
                call.status == Status::Worked && call.action.head == failed.action.head;
            may_follow && follows(call) && added(call).is_empty()
        };
        let last_turn = last_uses.entry((at.run, &failed.action.head, had.clone()));
        *last_turn.or_insert_with(|| later.iter().rfind(is_use).map(|it| it.turn))
            > Some(failed.turn)
    };
    // Added options only correct the line if the failed call had no arguments of the agent's own.
    let is_as_written = || {
        let is_whole = |it: &Vec<String>| it.len() <= target.words().len() + 1;
        let has_subcommand = failed.action.head.split(' ').count() > target.words().len();
        let commands = Usage::of(failed).commands;
        !has_subcommand && commands.iter().any(|it| target.is_run_by(it) && is_whole(it))
    };
    let departs = !follows(next) || (!added(next).is_empty() && is_as_written());
    (!is_edit(&next) && departs && !works_as_written()).then(|| (next, added(next)))
}

/// Tells whether a call may do the work of a failed one: it has the same effect and shares a word
/// with it, or it is a shell command after a failed skill or tool.
fn does_same_work(call: &PastCall, failed: &PastCall) -> bool {
    if failed.shell_line.is_none() {
        return call.shell_line.is_some() || call.action.tool == failed.action.tool;
    }
    let (before, after) = (Usage::of(failed), Usage::of(call));
    let parts = |usage: &Usage<'_>| {
        let parts = usage.words().flat_map(|word| word.split([':', '/']));
        parts.filter(|part| part.len() > 2).map(str::to_owned).collect::<BTreeSet<_>>()
    };
    let only_looks = call.action.effect == Effect::Reads && failed.action.effect != Effect::Reads;
    call.shell_line.is_some() && !only_looks && !parts(&before).is_disjoint(&parts(&after))
}

/// Returns the word that follows `target`, a command from an instruction file, on a call's shell
/// line.
fn next_word(target: &Target, call: &PastCall) -> Option<String> {
    Usage::of(call).commands.iter().find_map(|it| target.rest_of(it)?.first().cloned())
}

/// Lists the options that a call passes to `target`, a command from an instruction file.
fn options(target: &Target, call: &PastCall) -> BTreeSet<String> {
    let words = Usage::of(call).commands.into_iter().filter(|it| target.is_run_by(it)).flatten();
    let options = words.filter(|word| word.starts_with('-'));
    options.map(|option| option.split('=').next().unwrap_or_default().to_owned()).collect()
}
