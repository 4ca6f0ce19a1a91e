//! Chooses the steps that the digest of a long run keeps. Failures and the calls around them are
//! what lessons are mined from, so the stretches without a failure are cut first.

use std::collections::HashMap;
use std::ops::Range;

use crate::base::Result;
use crate::base::trace::{self, Call, ErrorKind, Step, calls};

/// How many tool calls before a failure, and how many after it, are kept when a long run is
/// shortened for the journal. The search for an error's fix looks no further.
const CALLS_BEFORE: usize = 2;
const CALLS_AFTER: usize = 6;
/// How often one tool call may fail with the same output before its further failures get a low
/// priority, when a long run is shortened for the journal.
const MAX_ALIKE: usize = 20;
/// The most steps that are kept or cut as one group when a long run is shortened for the journal.
/// The limit lets even a huge batch of parallel calls be cut.
const MAX_GROUP: usize = 64;
/// The most bytes in the line that marks where steps were left out of a shortened run.
const CUT_SIZE: usize = 40;

/// Why a group of steps is worth keeping when a long run is shortened for the journal, from the
/// strongest reason to the weakest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    /// The group of steps is the first or the last in its run.
    End,
    Failure,
    /// The group of steps is this many tool calls away from a failed call.
    NearFailure(usize),
    /// The group of steps holds a prompt, a correction, or a tool call that was refused,
    /// interrupted or cancelled.
    Person,
    RepeatedFailure,
    /// The group of steps has no special reason to be kept, and is this many groups away from the
    /// run's start or end, whichever is nearer.
    Quiet(usize),
}

/// The size limits, in bytes, for the shortened steps of a long run that the journal keeps.
pub struct Limits {
    /// The size in bytes up to which ordinary steps are added to a shortened run in the journal.
    pub usual: usize,
    /// The larger size in bytes up to which important steps, such as failures and the calls around
    /// them, are added to a shortened run in the journal.
    pub for_failures: usize,
}

/// Writes the steps that are most worth keeping as JSON Lines, with a [`Step::Cut`] for each
/// stretch that is left out. `shorter` is applied to the steps that are far from any failure.
pub fn render(
    steps: &[Step],
    limits: &Limits,
    shorter: impl Fn(&Step) -> Option<Step>,
) -> Result<String> {
    let calls = calls(steps);
    let groups = groups(steps.len(), &calls);
    let by_step = priorities(steps, &calls);
    let priority_of = |at: usize| match at.min(groups.len() - 1 - at) {
        0 => Priority::End,
        from_end => {
            let reasons = by_step[groups[at].clone()].iter().flatten();
            reasons.min().copied().unwrap_or(Priority::Quiet(from_end))
        }
    };
    let mut order: Vec<_> = (0..groups.len()).map(|at| (priority_of(at), at)).collect();
    order.sort();

    let mut kept = vec![None; groups.len()];
    let mut size = CUT_SIZE;
    for (priority, at) in order {
        let group = &steps[groups[at].clone()];
        let (lines, limit) = if priority <= Priority::Person {
            (trace::to_lines(group)?, limits.for_failures)
        } else {
            (trace::to_lines(group.iter().filter_map(&shorter))?, limits.usual)
        };
        // A group next to one that is already kept needs no cut of its own.
        let is_kept = |other: usize| kept.get(other).is_some_and(Option::is_some);
        let has_neighbour = is_kept(at + 1) || at.checked_sub(1).is_some_and(is_kept);
        let cost = lines.len() + if has_neighbour { 0 } else { CUT_SIZE };
        if size + cost <= limit {
            size += cost;
            kept[at] = Some(lines);
        } else if matches!(priority, Priority::Quiet(_)) {
            break;
        }
    }

    let mut digest = String::new();
    let mut left_out = 0;
    for (group, lines) in groups.into_iter().zip(kept) {
        match lines {
            Some(lines) => digest += &(cut(std::mem::take(&mut left_out))? + &lines),
            None => left_out += steps[group].iter().map(steps_in).sum::<usize>(),
        }
    }
    Ok(digest + &cut(left_out)?)
}

/// Writes the line that stands for some steps that were left out, or nothing if there were none.
fn cut(steps: usize) -> Result<String> {
    trace::to_lines((steps > 0).then_some(Step::Cut { steps }))
}

/// Counts how many of a run's original steps one step of its shortened form stands for. That is 1,
/// except for a marker of steps that were left out.
pub fn steps_in(step: &Step) -> usize {
    if let Step::Cut { steps } = step { *steps } else { 1 }
}

/// Splits a run's steps into groups that are kept or cut whole, so that no cut comes between a
/// call and its reply.
fn groups(step_count: usize, calls: &[Call<'_>]) -> Vec<Range<usize>> {
    let replies: HashMap<_, _> =
        calls.iter().filter_map(|call| Some((call.step, call.reply_step?))).collect();
    let mut groups = Vec::new();
    let (mut start, mut last_reply) = (0, 0);
    for at in 0..step_count {
        last_reply = replies.get(&at).map_or(last_reply, |&reply| reply.max(last_reply));
        if last_reply <= at || at + 1 - start == MAX_GROUP {
            groups.push(start..at + 1);
            (start, last_reply) = (at + 1, 0);
        }
    }
    groups
}

/// Returns the strongest reason to keep each step, or `None` for a step with no reason.
fn priorities(steps: &[Step], calls: &[Call<'_>]) -> Vec<Option<Priority>> {
    let is_from_person = |step: &Step| match step {
        Step::Error { kind, .. } => *kind != ErrorKind::Tool,
        _ => matches!(step, Step::Prompt { .. } | Step::Correction { .. }),
    };
    let mut by_step: Vec<_> =
        steps.iter().map(|step| is_from_person(step).then_some(Priority::Person)).collect();
    let mut raise = |call: &Call<'_>, priority: Priority| {
        for step in [call.step].into_iter().chain(call.reply_step) {
            by_step[step] = Some(by_step[step].map_or(priority, |known| known.min(priority)));
        }
    };
    let mut times_seen = HashMap::new();
    for (at, call) in calls.iter().enumerate() {
        let Some(output) = call.reply.failure() else { continue };
        let key = (call.input.to_string(), call.input_hash, output);
        let times = times_seen.entry(key).or_insert(0);
        *times += 1;
        if *times > MAX_ALIKE {
            raise(call, Priority::RepeatedFailure);
            continue;
        }
        raise(call, Priority::Failure);
        let around = calls.iter().enumerate().take(at + CALLS_AFTER + 1);
        for (near, other) in around.skip(at.saturating_sub(CALLS_BEFORE)) {
            raise(other, Priority::NearFailure(near.abs_diff(at)));
        }
    }
    by_step
}
