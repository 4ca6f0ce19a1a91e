//! Defines the options of a task, which come from its template or from the person who adds it.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::base::process::CommandLine;
use crate::base::trace::AgentId;
use crate::store::trust::Grant;

/// The options that say how a task is to be done. An unset option comes from the task's template,
/// and then from the settings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    /// The task's priority. Tasks with a higher number are done first.
    pub priority: Option<i32>,
    pub agent: Option<AgentId>,
    pub kernel: Option<String>,
    pub timeout_seconds: Option<NonZeroU32>,
    pub retries: Option<u32>,
    /// An optional command that checks the agent's work on a task. It runs in the worktree once the
    /// kernel is done, and if it fails, that attempt at the task fails.
    pub check: Option<CommandLine>,
    /// Whether an agent's attempt at a task fails if it gives an answer but changes no file.
    pub must_change: Option<bool>,
    /// Whether an agent's attempt at a task fails if its result has an error of `penta check` or
    /// `penta wiki lint` that is new, or that the task's text quotes.
    pub must_mend: Option<bool>,
}

impl Terms {
    /// Fills each unset option of a task from `other`.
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

    /// Returns the permission that a person must give before the task's `check` command runs. The
    /// command can arrive with a sync, so each clone has to trust it.
    pub fn grant(&self) -> Option<Grant> {
        let command = self.check.as_ref()?;
        Some(Grant { purpose: "check tasks with", target: command.to_string() })
    }
}
