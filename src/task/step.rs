//! What can happen to a task.

use std::num::NonZeroU32;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Verdict;
use crate::git::Oid;
use crate::process::CommandLine;
use crate::trace::{AgentId, RunId, Tenant};
use crate::trust::Grant;

/// One file of the journal.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// How many steps its writer knew of, which orders them whatever the clocks say.
    pub number: usize,
    pub at: Timestamp,
    pub by: String,
    #[serde(flatten)]
    pub step: Step,
    /// The task's text, an answer, or why an attempt failed. It is the file's body.
    #[serde(skip)]
    pub text: String,
    /// Only the clone that wrote it has the text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub text_withheld: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum Step {
    Added(Box<Opening>),
    Changed(Change),
    Claimed {
        clone: String,
        until: Timestamp,
    },
    /// The worker could not run it, which is no fault of the task's.
    Released,
    /// With no time for a retry, it is the last attempt.
    Failed {
        run: Option<RunId>,
        retry_at: Option<Timestamp>,
    },
    /// The result stays in that clone until its gate, and the remote, let it out.
    Held {
        clone: String,
        result: Box<Product>,
    },
    Delivered {
        result: Box<Product>,
    },
    Cancelled,
    Retried,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Opening {
    pub title: String,
    pub template: Option<String>,
    pub user: Option<Tenant>,
    /// The ids of the tasks that have to be done first.
    pub after: Vec<String>,
    pub not_before: Option<Timestamp>,
    #[serde(flatten)]
    pub terms: Terms,
}

/// How a task is to be done. What is unset comes from its template, and then from the settings.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Terms {
    /// Higher goes first.
    pub priority: Option<i32>,
    pub agent: Option<AgentId>,
    pub kernel: Option<String>,
    pub timeout_seconds: Option<NonZeroU32>,
    pub retries: Option<u32>,
    /// Run in the worktree once the kernel is done. If it fails, the attempt has.
    pub check: Option<CommandLine>,
    /// An answer with no change to any file is a failed attempt.
    pub must_change: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub priority: Option<i32>,
    pub agent: Option<AgentId>,
    pub kernel: Option<String>,
    pub after: Option<Vec<String>>,
}

/// What an attempt made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Product {
    pub agent: AgentId,
    pub run: RunId,
    /// The commit that the kernel was given.
    pub start: Oid,
    /// Absent if no file changed.
    pub commit: Option<Oid>,
    pub gate: String,
    pub verdict: Verdict,
}

impl Terms {
    pub fn or(self, other: Self) -> Self {
        Self {
            priority: self.priority.or(other.priority),
            agent: self.agent.or(other.agent),
            kernel: self.kernel.or(other.kernel),
            timeout_seconds: self.timeout_seconds.or(other.timeout_seconds),
            retries: self.retries.or(other.retries),
            check: self.check.or(other.check),
            must_change: self.must_change.or(other.must_change),
        }
    }

    /// A check can arrive with a sync, so it runs only where it has been trusted.
    pub fn grant(&self) -> Option<Grant> {
        let command = self.check.as_ref()?;
        Some(Grant { purpose: "check tasks with", target: command.to_string() })
    }
}
