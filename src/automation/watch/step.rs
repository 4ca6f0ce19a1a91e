//! What can happen to a finding.
//!
//! A key that holds free text needs an entry in `journal::step_text`.

use serde::{Deserialize, Serialize};

use super::version::Version;
use crate::base::git::Oid;
use crate::store::config::Severity;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Opened {
        #[serde(flatten)]
        sighting: Box<Sighting>,
        /// Absent if it shows in only some of the clones that are at one commit.
        version: Option<Version>,
    },
    Closed {
        version: Option<Version>,
    },
    Decided(Ruling),
    /// Clones that act without seeing each other write the same number, and mean the same action.
    Acted {
        number: usize,
        deed: Deed,
    },
    Settled {
        number: usize,
        outcome: Outcome,
    },
    Feedback(Feedback),
    /// A model's answer.
    Advised {
        worthwhile: bool,
    },
}

/// What a scanner saw. In a step, it is redacted and bounded.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sighting {
    pub scanner: String,
    /// Such as `wiki/broken-link`. The reward filter learns by it.
    pub rule: String,
    /// With the rule, its identity: so it holds no count, date or line number.
    pub subject: String,
    pub path: Option<String>,
    pub severity: Severity,
    pub title: String,
    pub detail: String,
    /// What a person can do about it.
    pub next: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ruling {
    pub decision: Decision,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Open a review branch.
    Act,
    /// Queue a task.
    Queue,
    Report,
    Drop,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Deed {
    Branch { branch: String, commit: Oid, title: String },
    Task { task: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Merged,
    /// A person dropped the branch, closed its pull request, or cancelled the task.
    Dropped,
    /// The task ended with an answer and no change.
    Answered,
    Failed,
    /// The finding went away first.
    Moot,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Feedback {
    pub verdict: Verdict,
    pub by: String,
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Useful,
    Noise,
}

impl Sighting {
    /// Gives a title to a finding whose text was withheld from the journal, or purged.
    pub fn explain_missing_text(&mut self) {
        if self.title.is_empty() {
            self.title = format!("A finding of {}, whose text is not in the journal", self.rule);
            (self.path, self.next) = (None, None);
        }
    }
}

impl Decision {
    pub fn because(self, reason: impl ToString) -> Ruling {
        Ruling { decision: self, reason: reason.to_string() }
    }
}

impl std::fmt::Display for Deed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Branch { branch, .. } => write!(f, "branch {branch}"),
            Self::Task { task } => write!(f, "task {task}"),
        }
    }
}

impl Outcome {
    /// Completes a sentence that starts with the branch or task.
    pub fn told(self) -> &'static str {
        match self {
            Self::Merged => "was merged",
            Self::Dropped => "was turned down",
            Self::Answered => "gave an answer and changed nothing",
            Self::Failed => "failed",
            Self::Moot => "was no longer needed",
        }
    }
}
