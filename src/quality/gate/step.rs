//! Defines a gate's steps: the events, such as a review, a repair or a person's decision, that the
//! journal records for it. A gate is stored only as these steps.
//!
//! A new key that holds free text must be added to the lists in `journal::step_text`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Classification;
use super::content::UnreadKind;
use super::finding::Finding;
use super::fingerprint::Fingerprint;
use crate::base::model::Fallback;
use crate::base::trace::RunId;

/// The fault that is recorded for a review whose deliverable does not fit in a prompt.
pub const TOO_LARGE: &str = "the deliverable is over 400 KiB; gate it in parts";

/// One thing that happened to a gate, as it is stored in the journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Opened(Box<Opening>),
    Reviewed(Review),
    /// A model or the work's author tried to repair the deliverable after a failing round. The next
    /// round reviews the version with the hash `content`.
    Repaired {
        round: usize,
        content: String,
        /// The hash of the gate's files on disk after the agent that wrote them repaired them. It
        /// is absent for a model's repair.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        on_disk: Option<String>,
        /// The operations in the repaired deliverable that only a person can allow.
        sensitive: Vec<String>,
        fault: Option<String>,
        fallbacks: Vec<Fallback>,
    },
    /// The repaired deliverable with the hash `content` was put on a review branch. `branch` is
    /// absent if no branch could be made, as for a deliverable that is only an answer.
    Delivered {
        content: String,
        branch: Option<String>,
    },
    /// The gate began to wait for a person. Work with many files takes several of these steps.
    Held {
        /// The fingerprints by which later gates recognise the held work.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        fingerprints: Vec<Fingerprint>,
        /// The fingerprints of the parts of the held work that need approval.
        #[serde(rename = "needing_approval", default, skip_serializing_if = "Vec::is_empty")]
        sensitive: Vec<Fingerprint>,
    },
    Decided(Decision),
    Closed {
        verdict: Verdict,
        reason: String,
    },
}

/// A gate's first step, which says what was submitted and how it is to be reviewed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    /// The start of the text of the task that the deliverable was made for.
    pub task: String,
    /// The hash of the deliverable. The deliverable itself stays on the machine that submitted it.
    pub content: String,
    pub files: Vec<String>,
    /// The changed files that no reviewer can read, such as binary or very large files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// The kind of content that no reviewer can read, if the deliverable needs a person for that
    /// reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<UnreadKind>,
    /// The hash of the submitted files as they were on disk when the gate opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_disk: Option<String>,
    /// The hash of the roles, settings and models that the gate's verdict rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<String>,
    pub classification: Classification,
    pub plan: Plan,
    /// The operations in the deliverable that only a person can allow.
    pub sensitive: Vec<String>,
    /// The commit that the gate's reviewer roles were read from. It is absent if there was no
    /// default branch.
    pub policy: Option<String>,
    /// The names of the roles that review the deliverable.
    pub roles: Vec<String>,
    /// The names of the roles that would review the deliverable if a model were set up.
    pub idle_roles: Vec<String>,
    /// The names of the gate's roles that run a command. They have to pass even if the review is
    /// skipped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// The commands that were given with `--check`. This copy is only shown, and never run.
    #[serde(rename = "check", default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    /// The hash of the commands that were given with `--check`, if any were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks_hash: Option<String>,
    pub solver: Solver,
    /// The run that made the deliverable, if the submission names one. The gate's verdict sets that
    /// run's outcome.
    pub run: Option<RunId>,
    /// Whether the work goes only to a review branch, where a person reads it even if no reviewer
    /// could.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_review: bool,
}

/// The decision on whether a deliverable is reviewed before it is released.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "gate", rename_all = "snake_case")]
pub enum Plan {
    Review,
    /// The deliverable is released without a review. With `look_back`, one round of review follows,
    /// which does not change the verdict.
    Skip {
        reason: String,
        look_back: Option<LookBack>,
    },
}

/// Why work that skipped review is reviewed afterwards: it was sampled, or the gate is
/// asynchronous.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LookBack {
    Sample,
    Asynchronous,
}

/// Who repairs a deliverable that does not pass a round of review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Solver {
    Nobody,
    Model,
    /// The agent that made the deliverable repairs it, when its host sends it back to work.
    Author,
}

/// One role's review of a deliverable in one round.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    pub round: usize,
    pub role: String,
    pub findings: Vec<Finding>,
    /// How many findings were discarded because they neither quote the deliverable nor name a
    /// requirement.
    pub dropped: usize,
    /// Why the role could not review, if it could not. Such a fault never counts as a review that
    /// found nothing.
    pub fault: Option<String>,
    pub model: Option<String>,
    /// A hash of the state of the work tree that the role's command ran in. It is absent for a
    /// model's review, and for a deliverable that is a commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
    /// A hash of the work tree's state when a reviewer role's command ended. It is set only if
    /// files changed while the command ran, and all of those files are git-ignored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree_after: Option<String>,
    pub fallbacks: Vec<Fallback>,
}

/// A person's approval or denial of the work that a gate holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub approved: bool,
    pub by: String,
    pub reason: Option<String>,
    /// The hash of the version of the deliverable that was decided on. The decision applies to no
    /// other version.
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Fail,
    /// The deliverable could not be reviewed.
    Degraded,
    Skipped,
    Waiting,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Degraded => "degraded",
            Self::Skipped => "skipped",
            Self::Waiting => "waiting",
        })
    }
}
