//! Decides whether a run succeeded, and records what that decision rests on.
//!
//! Start with `judge`, which weighs three kinds of evidence: how the tool calls went (`work`), what
//! the project's tests and build said after the last edit (`checks`), and what the agent's answer
//! says (`answer`). `basis` names the evidence that decided.

mod answer;
mod basis;
mod checks;
mod judge;
mod work;

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use basis::Basis;
pub use judge::judge;

use crate::base::{Error, Result, text};

/// Whether a run succeeded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Success,
    Failure,
    Unknown,
}

/// Who or what gave a run its outcome. A [`Basis`] says more exactly what the outcome rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutcomeSource {
    /// A person marked the run as a success or a failure.
    Mark,
    /// The imported run states its own outcome.
    Stated,
    /// A gate's review decided the outcome.
    Gate,
    /// The agent's host reported that the run was cut short.
    Host,
    /// The agent's answer holds a marker such as `[SUCCESS]`.
    Marker,
    /// The outcome was worked out from the run's tool calls and its answer.
    Inferred,
    /// The run has no outcome, because nothing shows whether it succeeded.
    None,
}

/// The way in which a run ended, as the agent's host reports it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The agent stopped by itself, which says nothing about whether it did well.
    Completed,
    TurnLimit,
    ApiError,
    Interrupted,
}

/// Words with which an agent reports its own outcome in its answer.
#[derive(Debug, Clone, Hash, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Markers {
    /// The words that report a success when any of them is in an agent's answer.
    pub success: Vec<String>,
    /// The words that report a failure when any of them is in an agent's answer.
    pub failure: Vec<String>,
}

impl Default for Markers {
    fn default() -> Self {
        Self { success: vec!["[SUCCESS]".into()], failure: vec!["[FAILURE]".into()] }
    }
}

impl Markers {
    /// Tells whether an agent's answer reports a failure, with a marker or by giving up.
    pub fn report_failure(&self, answer: &str) -> bool {
        self.find(answer) == Some(Outcome::Failure) || answer::gives_up(answer)
    }

    /// Returns the outcome that an agent's answer reports with a marker such as `[SUCCESS]`. If the
    /// answer has markers for both success and failure, the agent is quoting its instructions or
    /// changing its mind, so the last marker counts.
    fn find(&self, answer: &str) -> Option<Outcome> {
        let last = |markers: &[String]| {
            markers
                .iter()
                .filter(|marker| !marker.is_empty())
                .filter_map(|marker| answer.rfind(marker))
                .max()
        };
        match (last(&self.success), last(&self.failure)) {
            (None, None) => None,
            (success, failure) if success > failure => Some(Outcome::Success),
            _ => Some(Outcome::Failure),
        }
    }
}

impl OutcomeSource {
    /// Tells whether an outcome from this source rests on something other than the agent's own
    /// account. `basis` is the run's stored [`Basis`], if it has one.
    pub fn is_verified(self, basis: Option<&str>) -> bool {
        matches!(self, Self::Mark | Self::Stated | Self::Gate | Self::Host)
            || basis.and_then(Basis::from_word).is_some_and(Basis::is_check)
    }
}

impl FromStr for Outcome {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        match word.trim().to_lowercase().as_str() {
            "success" => Ok(Self::Success),
            "failure" => Ok(Self::Failure),
            "unknown" => Ok(Self::Unknown),
            _ => Err(Error::new(format!(
                "{} is not an outcome: use `success`, `failure` or `unknown`",
                text::code(word, 40)
            ))),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Unknown => "unknown",
        })
    }
}
