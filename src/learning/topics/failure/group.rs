//! Gathers the failed calls of a history by their cause.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Class;
use super::cause::{self, Cause};
use super::cost::{self, Change, Sequel};
use crate::learning::topics::history::PastRun;
use crate::learning::topics::{History, tally};

/// How many conversations must share a name in an error, such as a missing module's, for that error
/// to be grouped apart from similar ones.
const OWN_TOPIC: usize = 3;

/// One occurrence of a cause of failure: the failed call, its cause, and what the agent did next.
#[derive(Debug, Clone)]
pub struct Case {
    pub run: usize,
    pub call: usize,
    pub conversation: usize,
    pub cause: Cause,
    pub sequel: Sequel,
}

/// The failed calls that have the same cause, oldest first. There is at least one.
pub struct Group {
    pub key: String,
    pub class: Class,
    pub cases: Vec<Case>,
    /// How many other missing things, such as modules, were merged into this group of failures
    /// because the same calls reported them.
    pub companions: usize,
}

/// Groups the failed calls of past runs by their cause.
pub fn all(history: &History) -> Vec<Group> {
    let runs = history.runs.par_iter().enumerate();
    let cases: Vec<Case> = runs.flat_map_iter(|(at, run)| cases_of(at, run)).collect();
    let name = |case: &Case| format!("{}; {}", case.cause.key, case.cause.variant);
    let named = cases.iter().filter(|it| !it.cause.variant.is_empty());
    let shared: BTreeMap<_, _> = ranked(named.map(|it| (name(it), it))).into_iter().collect();
    let mut groups = BTreeMap::<String, Vec<Case>>::new();
    for case in cases {
        let own = Some(name(&case)).filter(|it| shared.get(it).is_some_and(|&n| n >= OWN_TOPIC));
        groups.entry(own.unwrap_or_else(|| case.cause.key.clone())).or_default().push(case);
    }
    let group = |(key, cases): (_, Vec<Case>)| Group {
        key,
        class: cases[0].cause.class,
        cases,
        companions: 0,
    };
    groups.into_iter().map(group).collect()
}

fn cases_of(position: usize, run: &PastRun) -> Vec<Case> {
    let causes =
        run.calls.iter().map(|it| if it.has_failed() { cause::of(it) } else { Vec::new() });
    let causes: Vec<_> = causes.collect();
    let case = |call: usize, cause: &Cause| Case {
        run: position,
        call,
        conversation: run.conversation,
        sequel: cost::sequel(&run.calls, &causes, call, cause),
        cause: cause.clone(),
    };
    let each =
        causes.iter().enumerate().flat_map(|(call, all)| all.iter().map(move |it| (call, it)));
    each.map(|(call, cause)| case(call, cause)).collect()
}

impl Group {
    /// Counts the conversations that have a failed call with this group's cause.
    pub fn conversations(&self) -> usize {
        self.conversations_with(|_| true)
    }

    /// Counts the conversations in which `is_wanted` accepts one of this group's failed calls.
    pub fn conversations_with(&self, is_wanted: impl Fn(&Case) -> bool) -> usize {
        let wanted = self.cases.iter().filter(|case| is_wanted(case));
        wanted.map(|case| case.conversation).collect::<BTreeSet<_>>().len()
    }

    /// Returns the kind of change, such as editing files, with which agents most often got past
    /// this group's failure.
    pub fn usual_change(&self) -> Change {
        let resolved = self.cases.iter().filter(|it| it.sequel.resolved_by.is_some());
        let changes = ranked(resolved.map(|it| (&it.sequel.change, it)));
        changes.first().map_or(Change::Unresolved, |(change, _)| (*change).clone())
    }
}

/// Ranks values, each taken from a failed call, by the number of conversations that have them, the
/// commonest first.
pub fn ranked<'a, T: Ord>(values: impl Iterator<Item = (T, &'a Case)>) -> Vec<(T, usize)> {
    tally::by_conversation(values.map(|(value, case)| (case.conversation, value)))
}

/// Lists the linter rules that a group of failed calls broke, each with its number of
/// conversations, the commonest first.
pub fn rules(group: &Group) -> Vec<(&str, usize)> {
    let each = group.cases.iter().flat_map(|case| {
        let findings = match &case.cause.detail {
            cause::Detail::Lint { findings, .. } => findings.as_slice(),
            _ => &[],
        };
        findings.iter().map(move |(rule, _)| (rule.as_str(), case))
    });
    ranked(each.filter(|(rule, _)| !rule.is_empty()))
}
