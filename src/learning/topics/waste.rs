//! Works out which tool calls each topic wasted, and what they cost.

use std::collections::{BTreeMap, HashSet};

use super::history::PastRun;
use super::topic::Wasted;
use super::{History, Moment, Occurrence, Subject, Topic};
use crate::base::cost::CallCost;
use crate::base::trace::RunId;

/// Sets the wasted calls and the cost of a history's topics, which are given best first. `costs_of`
/// returns what each of a run's tool calls cost. A call that several topics share counts for only
/// one: the first recurring failure among them, or else the first topic.
pub fn count_waste<'c>(
    topics: &mut [Topic],
    history: &History,
    costs_of: impl Fn(&RunId) -> Option<&'c [CallCost]>,
) {
    let mut failures_first = Vec::from_iter(topics);
    failures_first.sort_by_key(|topic| !topic.is_failure());
    let mut counted = HashSet::new();
    for topic in failures_first {
        let mut by_run = BTreeMap::<_, Wasted>::new();
        for occurrence in &topic.occurrences {
            let run = &history.runs[occurrence.run];
            let costs = costs_of(&run.id).unwrap_or_default();
            let positions = wasted_positions(topic, occurrence).into_iter();
            let new = positions.filter(|&at| counted.insert((occurrence.run, at)));
            for at in new.filter_map(|at| among_tool_calls(at, run)) {
                let wasted = by_run.entry(occurrence.run).or_default();
                wasted.calls += 1;
                wasted.cost.add(costs.get(at).copied().unwrap_or(CallCost::UNKNOWN));
            }
        }
        topic.set_waste(by_run);
    }
}

/// Lists the positions of the calls that one occurrence of a topic wasted. For a failure, they start
/// at the failed call. For a command, they are the calls with which the agent searched for it.
fn wasted_positions(topic: &Topic, occurrence: &Occurrence) -> Vec<usize> {
    match (&topic.subject, occurrence.moment) {
        (Subject::Failure(_), Moment::Call(at)) => (at..at + occurrence.wasted_calls).collect(),
        _ => occurrence.searches.clone(),
    }
}

/// Converts a position in a run's list of calls to one that counts only real tool calls. That list
/// also has entries without a tool, for errors that belong to no call, and those give `None`.
fn among_tool_calls(at: usize, run: &PastRun) -> Option<usize> {
    let is_real = |at: &usize| run.calls.get(*at).is_some_and(|it| !it.action.tool.is_empty());
    is_real(&at).then(|| (0..at).filter(is_real).count())
}
