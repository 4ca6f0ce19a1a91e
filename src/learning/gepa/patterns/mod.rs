//! Finds the lessons in sampled runs. This is mining's second stage.
//!
//! `errors` groups failed and retried calls by error. `recovery` finds the response that clears
//! each error, and `pitfalls` the responses that do not; `remedy` turns a response into exact
//! advice. `habit_effects` tests each `habit` against success and cost. `tally` counts by task for
//! all of them, and `advice` defines the lessons that they produce.

mod advice;
mod errors;
mod habit;
mod habit_effects;
mod pitfalls;
mod recovery;
mod remedy;
mod tally;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use advice::{Advice, LeftOut, Lesson, Remedy};
pub use habit::{Habit, Relation};
pub use tally::Numbering;

use super::material::Sample;
use crate::store::config::Gepa;

/// A requirement that a pattern mined from past runs, such as a fix for an error, must meet to be
/// suggested as a rule. The requirements are checked in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Requirement {
    /// To be suggested as a rule, a mined pattern must come from kinds of task that have enough
    /// runs.
    Runs,
    /// To be suggested as a rule, a mined pattern must have worked on enough distinct tasks.
    Tasks,
    /// To be suggested as a rule, a mined pattern must work often enough, or have a large enough
    /// effect.
    Size,
    /// To be suggested as a rule, a mined pattern must do better than the alternatives in
    /// comparable runs.
    Comparison,
    /// To be suggested as a rule, a mined pattern must be statistically significant.
    Chance,
    /// To be suggested as a rule, a mined pattern must also hold on the tasks that were not used to
    /// find it.
    Confirmation,
    /// To be suggested as a rule, a mined pattern must be safe to put in a skill.
    Safety,
}

/// How many errors, or how many habits, mining examined, and how many of them failed each
/// requirement for a lesson.
#[derive(Debug, Default, Serialize)]
pub struct PatternCounts {
    pub seen: usize,
    pub stopped: BTreeMap<Requirement, usize>,
}

/// Everything that mining found in a set of runs.
#[derive(Default)]
pub struct Findings {
    pub lessons: Vec<Lesson>,
    /// The fixes that worked by getting round a safeguard, for errors that have no other lesson.
    pub left_out: Vec<LeftOut>,
    /// Counts of the errors after which the failed work was tried again.
    pub errors: PatternCounts,
    /// How many errors occurred on enough tasks to be mined.
    pub recurring: usize,
    /// Counts of the habits that were tested against success and cost.
    pub habits: PatternCounts,
    /// The kinds of task that had enough runs to be mined, alone or pooled with others.
    pub kinds: BTreeSet<String>,
}

/// Mines runs for lessons: what fixes an error, what fails to fix it, and which ways of working
/// affect success or cost.
pub fn extract(samples: &[Sample], settings: &Gepa) -> Findings {
    let by_kind = by_kind(samples);
    let mut findings = Findings::default();
    let groups = errors::group(samples, &by_kind, settings);
    let cured = recovery::find(&groups, settings, &mut findings);
    pitfalls::find(&groups, &cured, samples, settings, &mut findings);
    for (kind, samples) in by_kind.iter().filter(|(_, samples)| samples.len() >= settings.min_runs)
    {
        findings.kinds.insert((*kind).to_owned());
        habit_effects::find(samples, settings, &mut findings);
    }
    findings.ranked()
}

/// Mines runs only for the lessons about what fixes an error, best first.
pub fn recoveries(samples: &[Sample], settings: &Gepa) -> Vec<Lesson> {
    let mut findings = Findings::default();
    recovery::find(&errors::group(samples, &by_kind(samples), settings), settings, &mut findings);
    findings.ranked().lessons
}

fn by_kind(samples: &[Sample]) -> errors::ByKind<'_> {
    let mut by_kind = errors::ByKind::new();
    samples.iter().for_each(|it| by_kind.entry(&it.label.kind).or_default().push(it));
    by_kind
}

impl Findings {
    /// Sorts the mined lessons, best first.
    fn ranked(mut self) -> Self {
        self.lessons.sort_by(|a, b| b.evidence.score.total_cmp(&a.evidence.score));
        self
    }
}

impl PatternCounts {
    fn add(&mut self, stopped: Option<Requirement>) {
        self.seen += 1;
        if let Some(requirement) = stopped {
            *self.stopped.entry(requirement).or_default() += 1;
        }
    }
}
