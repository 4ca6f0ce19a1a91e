//! Defines the evidence from runs that a mined suggestion carries.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::stats::{Effect, Interval, rounded};
use crate::base::trace::RunId;

/// The counts from runs that support a mined suggestion.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    /// The error that the rule is for, with its varying parts masked. It is empty for a lesson that
    /// is not about an error.
    pub error: String,
    /// The other errors that the rule covers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<String>,
    /// The command or tool to which the rule applies.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// The command or option that the rule advises, or advises against.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub action: String,
    /// How many times the advised response was tried. With a `measure`, how many runs had the
    /// habit.
    pub tried: usize,
    /// How many times the failed work succeeded after the advised response. With a `measure`, how
    /// many runs with the habit succeeded.
    pub worked: usize,
    /// How many distinct tasks support the rule.
    pub tasks: usize,
    /// How many times any other response to the error was tried, or how many runs lacked the habit.
    pub others_tried: usize,
    /// How many of the other responses, or of the runs without the habit, succeeded.
    pub others_worked: usize,
    /// The confidence interval of the advised response's success rate, counted by task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<Interval>,
    /// For a lesson about a habit, the measure that the habit affects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<Measure>,
    /// How much the habit changes the measure. The effect on a cost is the logarithm of a ratio.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// The p-value: how likely a difference this large would be by chance alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chance: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out: Option<HeldOut>,
    /// Whether a person made the lesson a suggestion before it had passed the thresholds.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub early: bool,
    /// Whether the advised response may work by overriding a safeguard.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forceful: bool,
    /// Whether the error's own text asked for the advised response. Anyone may have written that
    /// text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dictated: bool,
    /// The score by which suggestions are ranked, highest first.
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

/// A lesson's success rate or effect on the tasks that were not used to find it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct HeldOut {
    pub tasks: usize,
    pub value: f64,
}

impl Evidence {
    /// Lists every error that the rule covers.
    pub fn errors(&self) -> impl Iterator<Item = &String> {
        [&self.error].into_iter().chain(&self.variants).filter(|error| !error.is_empty())
    }

    pub fn rounded(self) -> Self {
        Self {
            interval: self
                .interval
                .map(|it| Interval { low: rounded(it.low), high: rounded(it.high) }),
            effect: self.effect.map(Effect::rounded),
            // YAML 1.1 does not read `1e-9` as a number, and nobody needs a smaller chance than
            // this.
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
