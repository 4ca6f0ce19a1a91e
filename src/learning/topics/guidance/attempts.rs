//! Finds the calls in a history that did what a line of an instruction file says.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;

use super::directive::{self, Directive, Target};
use super::line::Line;
use super::usage::{self, Usage};
use crate::learning::topics::history::{PastCall, Status};
use crate::learning::topics::{History, Moment, Topic};

/// The fewest conversations in which calls must have failed while following a line of an
/// instruction file, for that line to be suspected of being wrong.
pub const MIN_CONVERSATIONS: usize = 2;

/// The position of a tool call among all past runs. Positions are ordered by time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub run: usize,
    pub call: usize,
}

impl Position {
    pub fn call_in(self, history: &History) -> &PastCall {
        &history.runs[self.run].calls[self.call]
    }
}

/// A command, path or name that an instruction file tells agents to use, with the calls that used
/// it and failed, oldest first.
pub struct Suspect<'g> {
    pub directive: Directive<'g>,
    pub failures: Vec<Position>,
}

/// Lists the commands, paths and names that instruction files tell agents to use, and with which
/// calls failed in several conversations. If several lines give the same one, the first line
/// counts.
pub fn suspects<'g>(lines: &'g [Line], history: &History) -> Vec<Suspect<'g>> {
    let mut directives: Vec<_> = lines.par_iter().flat_map_iter(directive::in_line).collect();
    let mut seen = BTreeSet::new();
    directives.retain(|it| seen.insert(it.target.clone()));
    if directives.is_empty() {
        return Vec::new();
    }
    let mut by_key = HashMap::<&str, Vec<usize>>::new();
    for (at, directive) in directives.iter().enumerate() {
        by_key.entry(key(&directive.target)).or_default().push(at);
    }
    let followed = search(history, |call| {
        let usage = call.has_failed().then(|| Usage::of(call))?;
        let found = usage.words().filter_map(|word| by_key.get(usage::key(word))).flatten();
        let is_followed = |at: &usize| directives[*at].target.is_used_in(&usage);
        Some(found.copied().filter(is_followed).collect::<BTreeSet<_>>())
    });
    let mut failures = BTreeMap::<usize, Vec<Position>>::new();
    for (position, directives) in followed {
        directives.into_iter().for_each(|at| failures.entry(at).or_default().push(position));
    }
    let suspect = |(at, directive)| Some(Suspect { directive, failures: failures.remove(&at)? });
    let suspects = directives.into_iter().enumerate().filter_map(suspect);
    suspects.filter(|it| conversations(&it.failures, history) >= MIN_CONVERSATIONS).collect()
}

/// Lists every tool call that has a result and used `target`, which is a command, path or name from
/// an instruction file. The oldest call comes first.
pub fn at(target: &Target, history: &History) -> Vec<Position> {
    let key = key(target);
    let found = search(history, |call| {
        let may_use = call.status != Status::NoResult && usage::mentions(call, key);
        (may_use && target.is_used_in(&Usage::of(call))).then_some(())
    });
    found.into_iter().map(|(position, ())| position).collect()
}

/// Lists the calls in which a topic came up.
pub fn of_topic(topic: &Topic) -> BTreeSet<Position> {
    let calls = topic.occurrences.iter().filter_map(|it| match it.moment {
        Moment::Call(call) => Some(Position { run: it.run, call }),
        Moment::Message(_) => None,
    });
    calls.collect()
}

/// Counts the conversations that some calls belong to.
pub fn conversations(calls: &[Position], history: &History) -> usize {
    calls.iter().map(|it| history.runs[it.run].conversation).collect::<BTreeSet<_>>().len()
}

/// Returns the text by which to search for calls that may use a command, path or name from an
/// instruction file. It comes from the last word, which is the most specific.
fn key(target: &Target) -> &str {
    usage::key(target.words().last().copied().unwrap_or_default())
}

/// Applies `find` to every call, and lists its results in the order of the calls.
fn search<T: Send>(
    history: &History,
    find: impl Fn(&PastCall) -> Option<T> + Sync,
) -> Vec<(Position, T)> {
    let find = &find;
    let found = history.runs.par_iter().enumerate().flat_map_iter(|(run, past)| {
        let calls = past.calls.iter().enumerate();
        calls.filter_map(move |(call, it)| Some((Position { run, call }, find(it)?)))
    });
    found.collect()
}
