//! Classifies the task behind a deliverable as GENERATE, ACTION, MAINTENANCE or QUERY. This is Gate
//! 0, the first stage in deciding whether the deliverable is reviewed.
//!
//! The `allowlist` is tried first, then the `rules` with their `words`, and then a model through
//! `ask`. `line` reads shell lines for the first two. Any doubt or failure gives GENERATE, which is
//! the class that gets reviewed.
//!
//! The rules know words and not intent. A feature request that is worded as an order, such as "Send
//! a receipt after checkout", reads as an action. The rules' confidences are fixed grades, and not
//! probabilities.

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
    /// The task acts on the outside world, as by deploying, sending or deleting, without writing
    /// anything such as code or a document.
    Action,
    /// The task makes or changes an artefact, such as code, configuration or a document.
    Generate,
}

/// What decided a task's class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    Allowlist,
    Rules,
    Model,
    /// The task got the default class GENERATE, whose work is reviewed, because no guess at its
    /// class was confident enough or something failed.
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
    /// The entries of the gate's allowlist that cover the task's commands. It is empty unless the
    /// allowlist decided the class.
    pub entries: Vec<String>,
    pub fallbacks: Vec<Fallback>,
}

/// The class that the word lists or a model propose for a task, before its confidence is checked.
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
    /// Takes a guess as the task's class if its confidence is high enough, and otherwise gives the
    /// task the class GENERATE, which gets reviewed.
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
