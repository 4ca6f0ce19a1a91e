//! The second stage: the lessons that hold up, and the leads that are not there yet.

mod advice;
mod errors;
mod futility;
mod habit;
mod habits;
mod recovery;
mod remedy;
mod standing;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use advice::{Advice, LeftOut, Lesson, Remedy};
pub use habit::{Habit, Relation};
pub use standing::Numbering;

use super::material::Sample;
use crate::store::config::Gepa;

/// What can stop a pattern, in the order in which it is tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hurdle {
    Runs,
    Tasks,
    /// It works too seldom, or its effect is too small.
    Size,
    /// It is no better than the alternatives, like for like.
    Comparison,
    Chance,
    Confirmation,
    Safety,
}

/// How many patterns of one sort were looked at, and what stopped those that were stopped.
#[derive(Debug, Default, Serialize)]
pub struct Sieve {
    pub seen: usize,
    pub stopped: BTreeMap<Hurdle, usize>,
}

#[derive(Default)]
pub struct Findings {
    pub lessons: Vec<Lesson>,
    /// Recoveries that only lack more runs.
    pub leads: Vec<(Lesson, Hurdle)>,
    /// Cures that worked by getting round a safeguard, for errors that have no other lesson.
    pub left_out: Vec<LeftOut>,
    /// Errors after which the work was tried again.
    pub errors: Sieve,
    /// Those that were met on enough tasks.
    pub recurring: usize,
    /// Uses of tools, alone or in order, against success and cost.
    pub habits: Sieve,
    /// The kinds of task that had enough runs, alone or pooled with others.
    pub kinds: BTreeSet<String>,
}

pub fn extract(samples: &[Sample], settings: &Gepa) -> Findings {
    let by_kind = by_kind(samples);
    let mut findings = Findings::default();
    let groups = errors::group(samples, &by_kind, settings);
    let cured = recovery::find(&groups, settings, &mut findings);
    futility::find(&groups, &cured, samples, settings, &mut findings);
    for (kind, samples) in by_kind.iter().filter(|(_, samples)| samples.len() >= settings.min_runs)
    {
        findings.kinds.insert((*kind).to_owned());
        habits::find(samples, settings, &mut findings);
    }
    findings.ranked()
}

/// Only the recovery lessons, best first.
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
    /// With the best lessons and leads first.
    fn ranked(mut self) -> Self {
        let order = |a: &Lesson, b: &Lesson| b.evidence.score.total_cmp(&a.evidence.score);
        self.lessons.sort_by(order);
        self.leads.sort_by(|a, b| order(&a.0, &b.0));
        self
    }
}

impl Sieve {
    fn add(&mut self, stopped: Option<Hurdle>) {
        self.seen += 1;
        stopped.into_iter().for_each(|hurdle| *self.stopped.entry(hurdle).or_default() += 1);
    }
}
