//! Defines the settings for what an agent needs to reach each stage.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The stage thresholds that apply to one agent.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Thresholds {
    pub candidate_successes: u64,
    pub permanent_successes: u64,
    pub permanent_rate: f64,
    pub evolved_high_quality: u64,
    pub evolved_adopted: u64,
    /// Whether outcomes count that only the agent itself has reported.
    pub count_unverified: bool,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            candidate_successes: 3,
            permanent_successes: 10,
            permanent_rate: 0.8,
            evolved_high_quality: 20,
            evolved_adopted: 5,
            count_unverified: true,
        }
    }
}

/// What an agent needs to reach each stage. An agent's own thresholds override the project's.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Stages {
    candidate: Candidate,
    permanent: Permanent,
    evolved: Evolved,
    /// Whether unverified outcomes count. If not, only those that a person, the source, a gate,
    /// the host, or the project's tests or build confirm do.
    count_unverified: Option<bool>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
struct Candidate {
    /// How many successful runs make an agent a candidate.
    successes: Option<u64>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
struct Permanent {
    /// How many successful runs an agent needs to become permanent.
    successes: Option<u64>,
    /// The success rate, from 0 to 1, that an agent needs to become permanent.
    rate: Option<Share>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
struct Evolved {
    /// How many high-quality runs an agent needs to become evolved.
    high_quality: Option<u64>,
    /// How many adopted suggestions an agent needs to become evolved.
    adopted: Option<u64>,
}

/// A number from 0 to 1.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
struct Share(f64);

impl TryFrom<f64> for Share {
    type Error = String;

    fn try_from(rate: f64) -> Result<Self, String> {
        if !(0.0..=1.0).contains(&rate) {
            return Err(format!("the rate {rate} is not between 0 and 1; write 80% as 0.8"));
        }
        Ok(Self(rate))
    }
}

pub(super) fn share<'de, D: serde::Deserializer<'de>>(number: D) -> Result<f64, D::Error> {
    Share::deserialize(number).map(|share| share.0)
}

impl Stages {
    pub(super) fn over(&self, base: Thresholds) -> Thresholds {
        Thresholds {
            candidate_successes: self.candidate.successes.unwrap_or(base.candidate_successes),
            permanent_successes: self.permanent.successes.unwrap_or(base.permanent_successes),
            permanent_rate: self.permanent.rate.map_or(base.permanent_rate, |rate| rate.0),
            evolved_high_quality: self.evolved.high_quality.unwrap_or(base.evolved_high_quality),
            evolved_adopted: self.evolved.adopted.unwrap_or(base.evolved_adopted),
            count_unverified: self.count_unverified.unwrap_or(base.count_unverified),
        }
    }
}
