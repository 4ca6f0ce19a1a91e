//! Gate 0: what kind of task this is. The allowlist is asked first, then the rules, then a model.
//! Whatever is unsure or goes wrong ends as GENERATE, the class that is reviewed.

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

/// The least confidence at which an answer counts.
const SURE: f64 = 0.6;

/// Ordered by precedence: a task of several parts has the greatest class among them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Class {
    /// Only asks for information or an explanation.
    Query,
    /// Routine, low-risk upkeep or checks.
    Maintenance,
    /// Changes something outside, without authoring an artefact.
    Action,
    /// Makes or changes an artefact.
    Generate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    Allowlist,
    Rules,
    Model,
    /// Nothing was sure, or something failed.
    Default,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Classification {
    pub class: Class,
    /// From 0 to 1. When the class is the default, that of the guess which was not enough.
    pub confidence: f64,
    pub by: Decider,
    pub reason: String,
    /// The allowlist entries that matched.
    pub entries: Vec<String>,
    pub fallbacks: Vec<Fallback>,
}

/// What the rules or a model make of a task.
#[derive(Debug, Clone, PartialEq)]
struct Guess {
    class: Class,
    confidence: f64,
    reason: String,
}

/// Cannot fail: a fault means GENERATE, and is a warning on the project.
pub fn classify(project: &Project, models: &Models, task: &str) -> Classification {
    let Some(allowlist) = project.or_warn(Allowlist::adopted(project)) else {
        return Classification::by_default(0.0, "the allowlist could not be read".into());
    };
    let mut found = without_a_model(&allowlist, task);
    if found.by == Decider::Default && models.has(Purpose::Classify) && !task.trim().is_empty() {
        found = ask::model(project, models, task);
    }
    // The reason quotes the task or a model, and is kept in the journal.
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
    fn settle(self, by: Decider) -> Classification {
        let Self { class, confidence, reason } = self;
        if confidence >= SURE {
            Classification { class, by, ..Classification::by_default(confidence, reason) }
        } else {
            Classification::by_default(confidence, format!("unsure: {reason}"))
        }
    }
}

impl Classification {
    fn by_default(confidence: f64, reason: String) -> Self {
        let (class, by) = (Class::Generate, Decider::Default);
        Self { class, confidence, by, reason, entries: Vec::new(), fallbacks: Vec::new() }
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
