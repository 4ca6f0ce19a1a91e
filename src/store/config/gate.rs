//! When deliverables are reviewed, and how long a review or an approval may take.

use std::time::Duration;

use jiff::SignedDuration;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gate {
    /// On lets hosts' stop hooks gate sub-agents, and send them back.
    pub hooks: bool,
    /// Only the default branch's value counts.
    pub mode: GateMode,
    /// For one review or repair.
    timeout_seconds: u32,
    /// After this, a sensitive operation that nobody approved is denied. Null waits for ever.
    approval_seconds: Option<u32>,
    /// On reviews unattended tasks too.
    pub review_unattended: bool,
    /// The share of exemptions that are reviewed all the same.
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
    /// Deliverables go out once their commands pass, and models only look back on them.
    Async,
}

impl Gate {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.into())
    }

    pub fn patience(&self) -> Option<SignedDuration> {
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
