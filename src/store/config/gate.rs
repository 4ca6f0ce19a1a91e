//! Defines the settings for when deliverables are reviewed, and how long a review or an approval
//! may take.

use std::time::Duration;

use jiff::SignedDuration;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gate {
    /// Whether hosts' stop hooks gate sub-agents' work, and send them back to correct it.
    pub hooks: bool,
    /// Whether deliverables wait for their review. Only the default branch's value counts.
    pub mode: GateMode,
    /// The time limit for one review or repair.
    timeout_seconds: u32,
    /// How long a sensitive operation waits for approval before it is denied. Null waits for ever.
    approval_seconds: Option<u32>,
    /// Whether unattended tasks are reviewed too.
    pub review_unattended: bool,
    /// The share of exempt deliverables that are reviewed anyway.
    #[serde(deserialize_with = "super::stages::share")]
    pub sample: f64,
    /// Regular expressions for further operations that only a person can allow.
    #[serde(deserialize_with = "super::patterns")]
    #[schemars(with = "Option<Vec<String>>")]
    pub sensitive: Vec<Regex>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GateMode {
    /// Deliverables wait for their review.
    #[default]
    Sync,
    /// Deliverables are released once their check commands pass, and models review them afterwards.
    Async,
}

impl Gate {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.into())
    }

    /// Returns how long a sensitive operation waits for approval, or `None` if there is no limit.
    pub fn approval_timeout(&self) -> Option<SignedDuration> {
        self.approval_seconds.map(|seconds| SignedDuration::from_secs(seconds.into()))
    }
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            hooks: false,
            mode: GateMode::Sync,
            timeout_seconds: 600,
            approval_seconds: Some(24 * 3600),
            review_unattended: false,
            sample: 0.1,
            sensitive: Vec::new(),
        }
    }
}
