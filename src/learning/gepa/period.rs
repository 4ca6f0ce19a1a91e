//! Narrows what `penta gepa` shows to the time since a date.
//!
//! Topics are always found, judged and ranked in the whole history, so their ids and their strength
//! do not depend on the date. Only their counts and quotations are narrowed.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::stats::{Stats, stats};
use super::suggestions::history;
use crate::base::Result;
use crate::knowledge::skill::SuggestionState;
use crate::learning::topics::{History, Topic};
use crate::store::project::Project;

/// Returns a topic with only its occurrences since a time, or `None` if it has none. Without a
/// time, it returns the whole topic.
pub fn topic(whole: &Topic, history: &History, since: Option<Timestamp>) -> Option<Topic> {
    let whole = whole.clone();
    if since.is_none() {
        return Some(whole);
    }
    let mut recent = whole.occurrences.clone();
    recent.retain(|it| history.runs[it.run].started >= since);
    let Topic { sessions, examples, occurrences, .. } =
        Topic::new(whole.id.clone(), &whole.title, whole.subject.clone(), recent, 0.0, history);
    let mut wasted = whole.wasted_by_run.clone();
    wasted.retain(|&run, _| history.runs[run].started >= since);
    let mut topic = Topic { sessions, examples, occurrences, ..whole };
    topic.set_waste(wasted);
    (sessions > 0).then_some(topic)
}

/// Counts the conversations that have a run since a time. Without a time, it counts them all.
pub fn conversations(history: &History, since: Option<Timestamp>) -> usize {
    let recent = history.runs.iter().filter(|run| run.started >= since);
    recent.map(|run| run.conversation).collect::<BTreeSet<_>>().len()
}

/// Counts suggestions without those that were decided before a time. Whether mining is due is still
/// judged by all runs.
pub fn stats_since(project: &Project, since: Option<Timestamp>) -> Result<Stats> {
    let mut stats = stats(project)?;
    let Some(since) = since else { return Ok(stats) };
    for filed in history(project)?.iter().filter(|it| it.decided.is_some_and(|at| at < since)) {
        let of_its_kind = stats.kinds.get_mut(&filed.suggestion.kind);
        for counts in of_its_kind.into_iter().chain([&mut stats.total]) {
            let count = match filed.status {
                SuggestionState::Applied => &mut counts.applied,
                _ => &mut counts.rejected,
            };
            *count = count.saturating_sub(1);
        }
    }
    stats.kinds.retain(|_, counts| counts.pending + counts.applied + counts.rejected > 0);
    let decided = stats.total.applied + stats.total.rejected;
    stats.acceptance = (decided > 0).then(|| stats.total.applied as f64 / decided as f64);
    Ok(stats)
}
