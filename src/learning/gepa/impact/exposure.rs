//! Works out which runs were given an adopted rule.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::base::Result;
use crate::base::trace::RunId;
use crate::knowledge::memory::Note;
use crate::knowledge::skill::{Suggestion, SuggestionState};
use crate::learning::gepa::copies;
use crate::store::journal::{Journal, RunState};
use crate::store::project::Project;
use crate::store::review::Base;

/// Whether each run was given a rule. An entry is `None` if the rule is not for that run's agent.
pub type Exposure = Vec<Option<bool>>;

/// Works out, for each run, whether the run was given `rule`.
///
/// The run's record of what it was given decides, and a copy of the rule among `notes` counts as
/// the rule. Without that record, the run's start time decides. Without a start time, a run had the
/// rule if it was archived after the rule was adopted.
pub fn exposure(
    project: &Project,
    base: Option<&Base>,
    rule: &Suggestion,
    notes: &[Note],
    runs: &[RunState],
) -> Result<Exposure> {
    let path = SuggestionState::Applied.path(&rule.id);
    let adopted = match base {
        Some(base) => project.repo.last_added_at(base.tip, &path)?,
        None => None,
    };
    let is_undated = |run: &RunState| run.record.given.is_none() && run.record.started.is_none();
    let later = match adopted {
        Some(adopted) if runs.iter().any(is_undated) => archived_after(project, rule, adopted)?,
        _ => BTreeSet::new(),
    };
    let copies = copies::of(rule, notes);
    let got = |RunState { record: run, .. }: &RunState| {
        let was_given = run.given.as_ref().map(|given| {
            given.rules.contains_key(rule.id.as_str())
                || copies.iter().any(|note| given.notes.contains_key(&note.id))
        });
        if !rule.is_for(&run.agent) && was_given != Some(true) {
            return None;
        }
        let by_time = run.started.zip(adopted).map(|(started, adopted)| started >= adopted);
        Some(was_given.or(by_time).unwrap_or_else(|| later.contains(&run.id)))
    };
    Ok(runs.iter().map(got).collect())
}

/// Lists the runs that were archived after a rule was adopted. Commit times have only whole
/// seconds, so runs that the journal held when the rule was applied are left out too.
fn archived_after(
    project: &Project,
    rule: &Suggestion,
    adopted: Timestamp,
) -> Result<BTreeSet<RunId>> {
    let repo = &project.repo;
    let journal = Journal::open(repo)?;
    let by_time = match journal.tip {
        Some(tip) => repo.last_before(tip, adopted)?,
        None => None,
    };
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
