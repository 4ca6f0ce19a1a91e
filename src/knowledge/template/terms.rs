//! What a template, or whoever adds a task, can say about it beside its text.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::base::process::CommandLine;
use crate::base::trace::AgentId;
use crate::store::trust::Grant;

/// How a task is to be done. What is unset comes from its template, and then from the settings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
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
    /// So is a result with an error of `check` or `wiki lint` that is new, or that the task quotes.
    pub must_mend: Option<bool>,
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
            must_mend: self.must_mend.or(other.must_mend),
        }
    }

    /// A check can arrive with a sync, so it runs only where it has been trusted.
    pub fn grant(&self) -> Option<Grant> {
        let command = self.check.as_ref()?;
        Some(Grant { purpose: "check tasks with", target: command.to_string() })
    }
}
