//! What can happen to a gate. The steps in the journal are all that a gate is.
//!
//! A key that holds free text needs an entry in `journal::step_text`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Classification;
use super::content::UnreadKind;
use super::finding::Finding;
use super::fingerprint::Fingerprint;
use crate::base::model::Fallback;
use crate::base::trace::RunId;

/// The fault of a review whose deliverable does not fit in a prompt.
pub const TOO_LARGE: &str = "the deliverable is over 400 KiB; gate it in parts";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Opened(Box<Opening>),
    Reviewed(Review),
    /// Ends a round that did not pass. The next one is of `content`.
    Repaired {
        round: usize,
        content: String,
        /// The hash of the gate's files as an author's repair left them on disk.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        on_disk: Option<String>,
        /// Operations in it that only a person can allow.
        sensitive: Vec<String>,
        fault: Option<String>,
        fallbacks: Vec<Fallback>,
    },
    /// The repairs in `content` are on a branch, or have no place on one.
    Delivered {
        content: String,
        branch: Option<String>,
    },
    /// From here it waits for a person. Work with many files takes several of these steps.
    Held {
        /// Later gates recognise its work by these.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        fingerprints: Vec<Fingerprint>,
        /// The fingerprints of the parts that need approval.
        #[serde(rename = "needing_approval", default, skip_serializing_if = "Vec::is_empty")]
        sensitive: Vec<Fingerprint>,
    },
    Decided(Decision),
    Closed {
        verdict: Verdict,
        reason: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    /// Its opening words.
    pub task: String,
    /// The hash of the deliverable, which itself stays on the machine that made it.
    pub content: String,
    pub files: Vec<String>,
    /// The files of its change that are not text, which no reviewer reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// Why a person has to look at what no reviewer can read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<UnreadKind>,
    /// The hash of `files` as they were on disk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_disk: Option<String>,
    /// The hash of the roles, settings and models that its verdict rests on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<String>,
    pub classification: Classification,
    pub plan: Plan,
    /// The operations in it that only a person can allow.
    pub sensitive: Vec<String>,
    /// The commit that the roles were read from, the roles that review it, and those that cannot.
    pub policy: Option<String>,
    pub roles: Vec<String>,
    pub idle_roles: Vec<String>,
    /// Those of its roles that are commands. They have to pass even if the review is skipped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    pub solver: Solver,
    /// The run whose outcome the verdict is.
    pub run: Option<RunId>,
    /// It goes no further than a review branch, so a person reads it even if no reviewer could.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_review: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "gate", rename_all = "snake_case")]
pub enum Plan {
    Review,
    /// With `look_back`, one round follows, and changes no verdict.
    Skip {
        reason: String,
        look_back: Option<LookBack>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LookBack {
    Sample,
    Asynchronous,
}

/// Who repairs what does not pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Solver {
    Nobody,
    Model,
    /// The agent that made it, when its host sends it back.
    Author,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    pub round: usize,
    pub role: String,
    pub findings: Vec<Finding>,
    /// Findings that neither quote the deliverable nor name a requirement.
    pub dropped: usize,
    /// Why there is no review. It is never the same as finding nothing.
    pub fault: Option<String>,
    pub model: Option<String>,
    /// For a command, the stamp of the work tree that it ran in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
    /// The stamp of the work tree when the command ended, if only files that git ignores had changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree_after: Option<String>,
    pub fallbacks: Vec<Fallback>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    pub approved: bool,
    pub by: String,
    pub reason: Option<String>,
    /// It holds for this content and no other.
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    Fail,
    /// It could not be reviewed.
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
