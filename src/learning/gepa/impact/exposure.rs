//! Which runs got a rule.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::base::Result;
use crate::base::trace::RunId;
use crate::knowledge::memory::Note;
use crate::knowledge::skill::{Shelf, Suggestion};
use crate::learning::gepa::copies;
use crate::store::journal::{Journal, RunState};
use crate::store::project::Project;
use crate::store::review::Base;

/// For each run, whether it got a rule; `None` if the rule is not for it.
pub type Exposure = Vec<Option<bool>>;

/// The record of what a run was given decides, where a copy among `notes` counts as the rule.
/// Without a record, the time at which it started does, or else whether it was archived after the
/// rule was adopted.
pub fn exposure(
    project: &Project,
    base: Option<&Base>,
    rule: &Suggestion,
    notes: &[Note],
    runs: &[RunState],
) -> Result<Exposure> {
    let path = Shelf::Applied.path(&rule.id);
    let adopted = base.map(|base| project.repo.arrival(base.tip, &path)).transpose()?.flatten();
    let is_undated = |run: &RunState| run.record.given.is_none() && run.record.started.is_none();
    let later =
        adopted.filter(|_| runs.iter().any(is_undated)).map(|at| archived_after(project, rule, at));
    let later = later.transpose()?.unwrap_or_default();
    let copies = copies::of(rule, notes);
    let got = |RunState { record: run, .. }: &RunState| {
        let was_given = run.given.as_ref().map(|given| {
            given.rules.contains_key(rule.id.as_str())
                || copies.iter().any(|note| given.notes.contains_key(&note.id))
        });
        let is_for_it = rule.is_for(&run.agent);
        let by_time = run.started.zip(adopted).map(|(started, adopted)| started >= adopted);
        Some(was_given.or(by_time).unwrap_or_else(|| later.contains(&run.id)))
            .filter(|_| is_for_it || was_given == Some(true))
    };
    Ok(runs.iter().map(got).collect())
}

/// Commits have only whole seconds, so the journal's tip when the rule was applied counts too.
fn archived_after(
    project: &Project,
    rule: &Suggestion,
    adopted: Timestamp,
) -> Result<BTreeSet<RunId>> {
    let (repo, journal) = (&project.repo, Journal::open(&project.repo)?);
    let by_time = journal.tip.map(|tip| repo.last_before(tip, adopted)).transpose()?.flatten();
    let by_tip =
        rule.journal.as_ref().and_then(|tip| tip.parse().ok()).filter(|&tip| repo.has_commit(tip));
    let mut later = BTreeSet::from_iter(journal.runs_not_in(&Journal::at(repo, None)?)?);
    for then in [by_time, by_tip] {
        for run in Journal::at(repo, then)?.runs_not_in(&Journal::at(repo, None)?)? {
            later.remove(&run);
        }
    }
    Ok(later)
}
