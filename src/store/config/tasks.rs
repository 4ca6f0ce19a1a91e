//! Defines the default settings for queued tasks.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::trace::AgentId;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tasks {
    /// The agent that takes a task when no agent has relevant experience.
    pub agent: AgentId,
    /// The time limit for a task's kernel. Its check command then gets the same time again.
    pub timeout_seconds: NonZeroU32,
    /// How many times a failed task is tried again.
    pub retries: u32,
    /// The wait before a task's first retry. It doubles with each retry.
    pub retry_seconds: u32,
    /// How long a task's worker may go without renewing its claim before another clone may take the
    /// task over.
    pub lease_seconds: NonZeroU32,
}

impl Default for Tasks {
    fn default() -> Self {
        Self {
            agent: AgentId::unnamed(),
            timeout_seconds: const { NonZeroU32::new(1800).unwrap() },
            retries: 2,
            retry_seconds: 60,
            lease_seconds: const { NonZeroU32::new(300).unwrap() },
        }
    }
}
