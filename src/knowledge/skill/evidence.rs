//! What the runs say for a suggestion.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::stats::{Effect, Interval, rounded};
use crate::base::trace::RunId;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// The error, with what varies masked. Empty for a lesson that is not about one.
    pub error: String,
    /// Other errors that the rule covers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<String>,
    /// The command or tool to which the rule applies.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// The command or option that it advises, or advises against.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub action: String,
    /// Times the response was tried, and times the failed work then succeeded. With a `measure`,
    /// runs with the habit, and those of them that succeeded.
    pub tried: usize,
    pub worked: usize,
    /// Distinct tasks that support it.
    pub tasks: usize,
    /// The same for every other response to this error, or for runs without the habit.
    pub others_tried: usize,
    pub others_worked: usize,
    /// Of the response's rate, counted by task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
    /// What a habit goes with. The effect on a cost is the logarithm of a ratio.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<Measure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// The p-value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chance: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out: Option<HeldOut>,
    /// A person took it up before it had passed the thresholds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub early: bool,
    /// The response may work by overriding a safeguard.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forceful: bool,
    /// The error's own text asked for the response, and anyone may have written that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dictated: bool,
    /// What suggestions are ranked by.
    pub score: f64,
    pub supporting: Vec<RunId>,
    pub contrary: Vec<RunId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Success,
    Calls,
    Tokens,
    Duration,
}

/// The rate or the effect on tasks that were not used to find it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct HeldOut {
    pub tasks: usize,
    pub value: f64,
}

impl Evidence {
    pub fn errors(&self) -> impl Iterator<Item = &String> {
        [&self.error].into_iter().chain(&self.variants).filter(|error| !error.is_empty())
    }

    pub fn rounded(self) -> Self {
        Self {
            interval: self
                .interval
                .map(|it| Interval { low: rounded(it.low), high: rounded(it.high) }),
            effect: self.effect.map(Effect::rounded),
            // YAML 1.1 does not read `1e-9` as a number, and nobody needs a smaller chance than this.
            chance: self.chance.map(|it| rounded(it.max(1e-4))),
            score: rounded(self.score),
            ..self
        }
    }
}

impl HeldOut {
    pub fn new(tasks: usize, value: f64) -> Option<Self> {
        (tasks > 0).then(|| Self { tasks, value: rounded(value) })
    }
}
