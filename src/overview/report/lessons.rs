//! Suggestions with what came of them, and the errors that they answer.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::Serialize;

use super::section::{Bounded, quoted};
use crate::base::Result;
use crate::base::trace::{AgentId, RunId};
use crate::knowledge::skill::{Shelf, SuggestionId};
use crate::learning::gepa::{self, Filed, Impact, Recurring};
use crate::store::journal::RunState;
use crate::store::project::Project;

/// An error recurs once this many tasks have met it.
const MIN_TASKS: usize = 2;
const EXAMPLES: usize = 3;

#[derive(Serialize)]
pub struct Lesson {
    #[serde(flatten)]
    pub filed: Filed,
    explanation: String,
    /// What applying it would do, while it is pending.
    diff: Option<String>,
    pub impact: Option<Impact>,
    /// The impact is that in the newest runs only.
    sampled: bool,
}

#[derive(Serialize)]
pub struct RecurringError {
    error: String,
    tasks: usize,
    /// The tasks whose newest run with it got over it.
    recovered: usize,
    last: Option<Timestamp>,
    agents: BTreeSet<AgentId>,
    examples: Vec<RunId>,
    suggestions: Vec<SuggestionId>,
}

/// The pending ones, best first, and then the decided ones, latest first.
pub fn all(project: &Project) -> Result<Vec<Lesson>> {
    let (pending, decided) = (gepa::pending(project)?, gepa::history(project)?);
    let has_rules = decided.iter().any(|it| it.status == Shelf::Applied);
    let impacts = has_rules.then(|| project.or_warn(gepa::impact_so_far(project)));
    let (mut impacts, sampled) = impacts.flatten().unwrap_or_default();
    let lesson = |mut filed: Filed| {
        let rule = &mut filed.suggestion;
        let impact = impacts.extract_if(.., |it| it.id == rule.id).next();
        rule.rule = quoted(project, &rule.rule);
        for reason in rule.rejected.iter_mut().flat_map(|it| &mut it.reason) {
            *reason = quoted(project, reason);
        }
        Lesson {
            impact: impact.map(|it| Impact { rule: rule.rule.clone(), ..it }),
            explanation: quoted(project, &filed.to_draft().explanation),
            diff: None,
            sampled,
            filed,
        }
    };
    Ok(pending.into_iter().chain(decided).map(lesson).collect())
}

impl Lesson {
    pub fn with_diff(self, project: &Project) -> Self {
        let show = || project.or_warn(gepa::show(project, self.filed.suggestion.id.as_str()));
        let shown = (self.filed.status == Shelf::Pending).then(show).flatten();
        Self { diff: shown.map(|it| quoted(project, &it.diff)), ..self }
    }
}

/// Those that most tasks met come first.
pub fn errors(project: &Project, runs: &[RunState], lessons: &[Lesson]) -> Bounded<RecurringError> {
    let agents: HashMap<_, _> = runs.iter().map(|it| (&it.record.id, &it.record.agent)).collect();
    let mut errors = Recurring::among(project, runs, MIN_TASKS);
    errors.sort_by_key(|it| Reverse(it.meetings.len()));
    Bounded::of(errors).map(|it| {
        let (meetings, rules) = (it.meetings.iter(), lessons.iter().map(|it| &it.filed.suggestion));
        RecurringError {
            tasks: meetings.len(),
            recovered: meetings.clone().filter(|it| it.recovered).count(),
            last: meetings.clone().filter_map(|it| it.started).max(),
            agents: meetings
                .clone()
                .filter_map(|it| agents.get(&it.run).copied())
                .cloned()
                .collect(),
            examples: meetings.take(EXAMPLES).map(|it| it.run.clone()).collect(),
            suggestions: rules
                .filter(|rule| it.is_subject_of(rule))
                .map(|it| it.id.clone())
                .collect(),
            error: it.error,
        }
    })
}
