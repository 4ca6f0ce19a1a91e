//! Prepares suggestions with their impact, and recurring errors, for the review desk.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::Serialize;

use super::section::{Bounded, sanitized};
use crate::base::Result;
use crate::base::trace::{AgentId, RunId};
use crate::knowledge::skill::{SuggestionId, SuggestionState};
use crate::learning::gepa::{self, Impact, Recurring, SuggestionFile};
use crate::store::journal::RunState;
use crate::store::project::Project;

/// How many different tasks must have met an error for the review desk to list it as recurring.
const MIN_TASKS: usize = 2;
/// How many example runs the review desk links to for each recurring error.
const EXAMPLES: usize = 3;

/// A suggestion with its evidence, diff and impact, as the review desk shows it.
#[derive(Serialize)]
pub struct Lesson {
    #[serde(flatten)]
    filed: SuggestionFile,
    explanation: String,
    /// The change that applying the suggestion would make. Only a pending suggestion has a diff.
    diff: Option<String>,
    impact: Option<Impact>,
    /// Whether the impact was measured on only the newest runs, because the archive is large.
    sampled: bool,
}

#[derive(Serialize)]
pub struct RecurringError {
    error: String,
    tasks: usize,
    /// How many tasks recovered from the error in their newest run that met it.
    recovered: usize,
    last: Option<Timestamp>,
    agents: BTreeSet<AgentId>,
    examples: Vec<RunId>,
    suggestions: Vec<SuggestionId>,
}

/// Lists the pending suggestions, best first, and then the decided suggestions, latest first.
pub fn all(project: &Project) -> Result<Vec<Lesson>> {
    let pending = gepa::pending(project)?;
    let decided = gepa::history(project)?;
    let has_rules = decided.iter().any(|it| it.status == SuggestionState::Applied);
    let measured = if has_rules { project.or_warn(gepa::impact_so_far(project)) } else { None };
    let (mut impacts, sampled) = measured.unwrap_or_default();
    let lesson = |mut filed: SuggestionFile| {
        let rule = &mut filed.suggestion;
        let mut impact = impacts.extract_if(.., |it| it.id == rule.id).next();
        if let Some(impact) = &mut impact {
            impact.rule = sanitized(project, &impact.rule);
            for comment in impact.next.iter_mut().flat_map(|it| &mut it.comment) {
                *comment = sanitized(project, comment);
            }
        }
        rule.rule = sanitized(project, &rule.rule);
        for reason in rule.rejected.iter_mut().flat_map(|it| &mut it.reason) {
            *reason = sanitized(project, reason);
        }
        Lesson {
            impact,
            explanation: sanitized(project, &filed.to_draft().explanation),
            diff: None,
            sampled,
            filed,
        }
    };
    Ok(pending.into_iter().chain(decided).map(lesson).collect())
}

impl Lesson {
    /// Adds to a pending suggestion the diff that applying it would make.
    pub fn with_diff(self, project: &Project) -> Self {
        if self.filed.status != SuggestionState::Pending {
            return self;
        }
        let shown = project.or_warn(gepa::details(project, self.filed.suggestion.id.as_str()));
        Self { diff: shown.map(|it| sanitized(project, &it.diff)), ..self }
    }
}

/// Lists the errors that recur in the given runs, starting with the error that most tasks met.
pub fn errors(project: &Project, runs: &[RunState], lessons: &[Lesson]) -> Bounded<RecurringError> {
    let agents: HashMap<_, _> = runs.iter().map(|it| (&it.record.id, &it.record.agent)).collect();
    let mut errors = Recurring::among(project, runs, MIN_TASKS);
    errors.sort_by_key(|it| Reverse(it.occurrences.len()));
    Bounded::of(errors).map(|it| {
        let occurrences = it.occurrences.iter();
        let rules = lessons.iter().map(|it| &it.filed.suggestion);
        RecurringError {
            tasks: occurrences.len(),
            recovered: occurrences.clone().filter(|it| it.recovered).count(),
            last: occurrences.clone().filter_map(|it| it.started).max(),
            agents: occurrences
                .clone()
                .filter_map(|it| agents.get(&it.run).copied())
                .cloned()
                .collect(),
            examples: occurrences.take(EXAMPLES).map(|it| it.run.clone()).collect(),
            suggestions: rules
                .filter(|rule| it.is_subject_of(rule))
                .map(|it| it.id.clone())
                .collect(),
            error: it.error,
        }
    })
}
