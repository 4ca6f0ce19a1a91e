//! Defines the steps of a watcher's finding: the events, such as being opened, acted on or closed,
//! that the journal records for it.
//!
//! A new key that holds free text must be added to the lists in `journal::step_text`.

use serde::{Deserialize, Serialize};

use super::version::ScannedCommit;
use crate::base::git::Oid;
use crate::store::config::Severity;

/// One thing that happened to a finding, as it is stored in the journal.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    /// A scanner saw the finding for the first time, saw it come back, or saw its severity change.
    Opened {
        #[serde(flatten)]
        details: Box<FindingDetails>,
        /// The commit at which the finding was seen. It is absent if only some of the clones at
        /// that commit see the finding.
        version: Option<ScannedCommit>,
    },
    /// A scanner no longer saw the finding at this commit.
    Closed {
        version: Option<ScannedCommit>,
    },
    /// The watcher decided whether to act on the finding, only report it, or hide it.
    Decided(Assessment),
    /// A branch was opened or a task was queued for the finding. Clones that act without seeing
    /// each other write the same `number`, and only the first of their steps counts.
    Acted {
        number: usize,
        #[serde(rename = "deed")]
        kind: ActionKind,
    },
    /// The finding's review branch or task with this `number`, counting from 0, has ended with the
    /// given outcome.
    Settled {
        number: usize,
        outcome: Outcome,
    },
    Feedback(Feedback),
    /// A model said whether the finding is worth a task.
    Advised {
        worthwhile: bool,
    },
}

/// What a scanner reports about a finding. Its texts are redacted and shortened before they are
/// stored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FindingDetails {
    pub scanner: String,
    /// The scanner rule that produced the finding, such as `wiki/broken-link`. The watcher scores
    /// each such rule by the feedback on its findings.
    pub rule: String,
    /// What the finding is about. The subject and the rule make the finding's id, so the subject
    /// must hold no count, date or line number.
    pub subject: String,
    pub path: Option<String>,
    pub severity: Severity,
    pub title: String,
    pub detail: String,
    /// A command or other advice with which a person can deal with the finding, if its scanner
    /// gives any.
    pub next: Option<String>,
}

/// The watcher's decision to act on, report or hide a finding, with the reason for it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Assessment {
    pub decision: Decision,
    pub reason: String,
}

/// What the watcher can do about a finding: open a review branch, queue a task, only report it, or
/// hide it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// Fix the finding on a review branch.
    Act,
    /// Queue a task that asks an agent to fix the finding.
    Queue,
    Report,
    Drop,
}

/// The review branch or the task that was created for a finding.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ActionKind {
    Branch { branch: String, commit: Oid, title: String },
    Task { task: String },
}

/// How the branch or the task for a finding ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Merged,
    /// A person dropped the branch, closed its pull request, or cancelled the task.
    Dropped,
    /// The task ended with an answer and no change.
    Answered,
    Failed,
    /// The branch or task was no longer needed: its finding went away first, or was marked as noise
    /// while the task was still in the queue.
    Moot,
}

/// A person's verdict on whether a finding was useful.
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

impl FindingDetails {
    /// Gives a title to a finding whose text was withheld from the journal, or purged.
    pub fn explain_missing_text(&mut self) {
        if self.title.is_empty() {
            self.title = format!("A finding of {}, whose text is not in the journal", self.rule);
            self.path = None;
            self.next = None;
        }
    }
}

impl Decision {
    pub fn because(self, reason: impl ToString) -> Assessment {
        Assessment { decision: self, reason: reason.to_string() }
    }
}

impl std::fmt::Display for ActionKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Branch { branch, .. } => write!(f, "branch {branch}"),
            Self::Task { task } => write!(f, "task {task}"),
        }
    }
}

impl Outcome {
    /// Describes the outcome in words that follow the name of a branch or task, such as "was
    /// merged".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Merged => "was merged",
            Self::Dropped => "was turned down",
            Self::Answered => "gave an answer and changed nothing",
            Self::Failed => "failed",
            Self::Moot => "was no longer needed",
        }
    }
}
