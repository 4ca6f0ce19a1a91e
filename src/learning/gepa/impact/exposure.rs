//! Reads the adopted rules as their files have them now, and works out which runs had each.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;

use crate::base::Result;
use crate::base::git::Snapshot;
use crate::base::trace::RunId;
use crate::hosts;
use crate::knowledge::memory::{self, Note};
use crate::knowledge::skill::{self, Occasion, Rule, Suggestion, SuggestionState};
use crate::learning::gepa::copies;
use crate::learning::gepa::suggestions::Suggestions;
use crate::store::journal::{Journal, RunRecord, RunState};
use crate::store::project::Project;

/// An adopted rule that is still in its file.
pub struct Adopted<'s> {
    pub suggestion: &'s Suggestion,
    /// The rule's text, file and trigger, which a person may have edited since it was adopted.
    pub rule: Rule,
    /// When the rule reached the default branch, if it has.
    pub since: Option<Timestamp>,
    /// For each run, in order, whether it came after the rule's adoption and was given the rule. An
    /// entry is `None` if the rule is not for that run's agent, or if the run is outside the period
    /// that is measured.
    pub exposures: Vec<Option<Exposure>>,
}

/// Whether one run came after a rule's adoption, and whether its agent was given the rule.
#[derive(Debug, Clone, Copy)]
pub struct Exposure {
    /// Whether the rule was in force during the run.
    pub is_since: bool,
    /// Whether the run was given the rule, if its record or its host's files say so.
    pub was_given: Option<bool>,
}

impl Exposure {
    /// Tells whether a run's agent had an adopted rule. If that is not recorded, a run after the
    /// rule's adoption is assumed to have had it.
    pub fn had_rule(self) -> bool {
        self.was_given.unwrap_or(self.is_since)
    }
}

impl<'s> Adopted<'s> {
    /// Lists the adopted rules among `suggestions`. The work tree has the wording that agents get,
    /// unless its branch lacks the rule's adoption.
    pub fn all(
        project: &Project,
        on_file: &Suggestions<'_>,
        suggestions: impl Iterator<Item = &'s Suggestion>,
        runs: &[RunState],
    ) -> Result<Vec<Self>> {
        let suggestions: Vec<_> = suggestions.collect();
        if suggestions.is_empty() {
            return Ok(Vec::new());
        }
        let work_tree = project.files()?;
        let in_work_tree = skill::adopted_rules(project, &work_tree)?;
        let reviewed = skill::adopted_rules(project, on_file.reviewed_files())?;
        let notes = memory::notes(project, on_file.reviewed_files())?;
        let mut all = Vec::new();
        for suggestion in suggestions {
            let path = SuggestionState::Applied.path(&suggestion.id);
            let rules = if work_tree.exists(&path)? { &in_work_tree } else { &reviewed };
            let Some(rule) = rules.iter().find(|it| it.id == suggestion.id) else { continue };
            let since = match &on_file.base {
                Some(base) => project.repo.last_added_at(base.tip, &path)?,
                None => None,
            };
            let mut adopted = Self { suggestion, rule: rule.clone(), since, exposures: Vec::new() };
            adopted.exposures = adopted.exposures_of(project, &work_tree, &notes, runs)?;
            all.push(adopted);
        }
        Ok(all)
    }

    /// Leaves out the runs that came after the rule's adoption and before `start`. The runs before
    /// the adoption stay, since the rule is measured against them.
    pub fn limit_to(&mut self, start: Timestamp, runs: &[RunState]) {
        for (exposure, run) in self.exposures.iter_mut().zip(runs) {
            exposure.take_if(|it| it.is_since && run.record.started < Some(start));
        }
    }

    /// Tells whether the rule stands in an instruction file, which hosts load without penta.
    pub fn is_in_instructions(&self) -> bool {
        skill::is_instruction_file(&self.rule.target)
    }

    /// Tells whether an adopted rule is only delivered after its error has happened, and so cannot
    /// prevent that error.
    pub fn only_follows_error(&self) -> bool {
        self.has_error_trigger() && !self.is_in_instructions()
    }

    pub fn has_error_trigger(&self) -> bool {
        self.rule.trigger.as_ref().is_some_and(|it| it.occasion == Occasion::Error)
    }

    /// Works out, for each run, whether it came after a rule's adoption and was given the rule. A
    /// copy of the rule among `notes` counts as the rule. A run without a start time is judged by
    /// when it was archived.
    fn exposures_of(
        &self,
        project: &Project,
        files: &Snapshot<'_>,
        notes: &[Note],
        runs: &[RunState],
    ) -> Result<Vec<Option<Exposure>>> {
        let later = match self.since {
            Some(since) if runs.iter().any(|run| run.record.started.is_none()) => {
                archived_after(project, self.suggestion, since)?
            }
            _ => BTreeSet::new(),
        };
        let copies = copies::of(self.suggestion, notes);
        let mut loaded_by_reader = HashMap::new();
        let mut exposure = |run: &RunRecord| {
            let on_record = run.given.as_ref().and_then(|given| {
                let is_listed = given.rules.contains_key(self.rule.id.as_str())
                    || copies.iter().any(|note| given.notes.contains_key(&note.id));
                (is_listed || given.cut == 0).then_some(is_listed)
            });
            let is_listed = on_record == Some(true);
            if !is_listed && !self.rule.is_for(&run.agent) {
                return None;
            }
            let by_time = run.started.zip(self.since).map(|(started, since)| started >= since);
            let is_since = is_listed || by_time.unwrap_or_else(|| later.contains(&run.id));
            let was_given = on_record.or_else(|| {
                let reader = loaded_by_reader.entry((run.source.clone(), run.agent.clone()));
                reader.or_insert_with(|| self.is_loaded_for(run, files)).map(|it| it && is_since)
            });
            Some(Exposure { is_since, was_given })
        };
        Ok(runs.iter().map(|run| exposure(&run.record)).collect())
    }

    /// Tells whether a run's host loads the rule's file by itself. Returns `None` if the host is not
    /// known, or if the rule could also have come in another way.
    fn is_loaded_for(&self, run: &RunRecord, files: &Snapshot<'_>) -> Option<bool> {
        hosts::named(&run.source)?;
        let loaded = self.rule.is_in_any(files, &skill::loaded_by(files, &run.source, &run.agent));
        let has_no_other_way = self.rule.trigger.is_none() && self.is_in_instructions();
        (loaded || has_no_other_way).then_some(loaded)
    }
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
