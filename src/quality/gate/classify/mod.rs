//! Classifies a task, which is the gate's first step (Gate 0).
//!
//! The `allowlist` is tried first, then the `rules` with their `words`, and then a model through
//! `ask`. `line` reads shell lines for the first two. Any doubt or failure gives GENERATE, which is
//! the class that gets reviewed.

mod allowlist;
mod ask;
mod line;
mod rules;
#[cfg(test)]
mod tests;
mod words;

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::base::model::{Fallback, Models, Purpose};
use crate::store::project::Project;
pub use allowlist::{ALLOWLIST, Allowlist};
#[cfg(any(test, fuzzing))]
pub use line::plain_commands;

/// The lowest confidence at which a guess at a task's class is accepted.
const MIN_CONFIDENCE: f64 = 0.6;

/// The class of a task, in rising order of precedence. A task with several parts has the highest
/// class among them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Class {
    /// The task only asks for information or an explanation.
    Query,
    /// The task is routine, low-risk upkeep, or a check.
    Maintenance,
    /// The task changes something outside, without authoring an artefact.
    Action,
    /// The task makes or changes an artefact.
    Generate,
}

/// What decided a task's class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    Allowlist,
    Rules,
    Model,
    /// The class is GENERATE by default, because no guess was confident enough or something failed.
    Default,
}

/// A task's class, with what decided it and why.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Classification {
    pub class: Class,
    /// The confidence in the class, from 0 to 1. For the default class, it is the confidence of the
    /// guess that was too low.
    pub confidence: f64,
    pub by: Decider,
    pub reason: String,
    /// The allowlist entries that matched.
    pub entries: Vec<String>,
    pub fallbacks: Vec<Fallback>,
}

/// The class that the rules or a model propose for a task, before its confidence is checked.
#[derive(Debug, Clone, PartialEq)]
struct Guess {
    class: Class,
    confidence: f64,
    reason: String,
}

/// Classifies a task. This cannot fail: any fault gives GENERATE, and a warning on the project.
pub fn classify(project: &Project, models: &Models, task: &str) -> Classification {
    let Some(allowlist) = project.or_warn(Allowlist::adopted(project)) else {
        return Classification::by_default(0.0, "the allowlist could not be read".into());
    };
    let mut found = without_a_model(&allowlist, task);
    if found.by == Decider::Default && models.has(Purpose::Classify) && !task.trim().is_empty() {
        found = ask::model(project, models, task);
    }
    // The reason is redacted because it quotes the task or a model, and is kept in the journal.
    Classification { reason: project.redactor().text(&found.reason).to_string(), ..found }
}

fn without_a_model(allowlist: &Allowlist, task: &str) -> Classification {
    let Some(entries) = allowlist.entries_for(task) else {
        return rules::guess(task).settle(Decider::Rules);
    };
    let reason = "every command is on the allowlist".into();
    let listed = Guess { class: Class::Maintenance, confidence: 1.0, reason };
    Classification { entries, ..listed.settle(Decider::Allowlist) }
}

impl Guess {
    /// Accepts a guess that is confident enough, and otherwise falls back on GENERATE.
    fn settle(self, by: Decider) -> Classification {
        let Self { class, confidence, reason } = self;
        if confidence >= MIN_CONFIDENCE {
            Classification { class, by, ..Classification::by_default(confidence, reason) }
        } else {
            Classification::by_default(confidence, format!("unsure: {reason}"))
        }
    }
}

impl Classification {
    fn by_default(confidence: f64, reason: String) -> Self {
        Self {
            class: Class::Generate,
            confidence,
            by: Decider::Default,
            reason,
            entries: Vec::new(),
            fallbacks: Vec::new(),
        }
    }
}

impl Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Generate => "GENERATE",
            Self::Action => "ACTION",
            Self::Maintenance => "MAINTENANCE",
            Self::Query => "QUERY",
        })
    }
}
