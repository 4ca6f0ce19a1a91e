//! What holds for a task that does not say otherwise.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::trace::AgentId;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tasks {
    /// Takes a task that no agent knows anything of.
    pub agent: AgentId,
    /// For the kernel, and again for the check command.
    pub timeout_seconds: NonZeroU32,
    /// Further attempts after one that failed.
    pub retries: u32,
    /// Before the first retry. It doubles each time.
    pub retry_seconds: u32,
    /// Without a sign of life, after which another clone may take a task over.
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
