//! Decides whether a run succeeded, and records what that decision rests on.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Action, Effect};
use super::{Reply, Run, Step, calls};
use crate::base::{Error, Result, text};

/// Whether a run succeeded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Success,
    Failure,
    Unknown,
}

/// The evidence that a run's outcome rests on. Where several kinds apply, the earliest in this list
/// wins.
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
    /// Nothing shows how the run went.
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
#[derive(Debug, Clone, Deserialize, JsonSchema)]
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
    /// Tells whether an agent's answer reports a failure with one of the markers.
    pub fn report_failure(&self, answer: &str) -> bool {
        self.find(answer) == Some(Outcome::Failure)
    }

    /// Returns the outcome that an agent's answer reports with a marker. If it holds both kinds,
    /// the agent is quoting its instructions or changing its mind, so the last marker counts.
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

/// A run's outcome as penta works it out, with the evidence that it rests on.
pub struct Judgement {
    pub outcome: Outcome,
    pub source: OutcomeSource,
    /// Whether the run has a tool call, an answer, and no error that it did not recover from. A
    /// clean success counts as a high-quality run.
    pub clean: bool,
}

/// Works out a run's outcome from what its source states, how it ended, the markers in its answer,
/// or else its tool calls.
pub fn judge(run: &Run, markers: &Markers) -> Judgement {
    let calls = calls(&run.steps);
    let actions: Vec<_> = calls.iter().map(|call| Action::of(call, false)).collect();
    let work = || calls.iter().zip(&actions);

    // The last answer stands unless the agent was asked for more, or went back to work.
    let answer = run.steps.iter().enumerate().rev().find_map(|(at, step)| match step {
        Step::FinalAnswer { text } => Some(Some((at, text))),
        Step::Prompt { .. } | Step::Correction { .. } => Some(None),
        _ => None,
    });
    let answer = answer.flatten().filter(|(at, text)| {
        !text.trim().is_empty()
            && work().all(|(call, action)| call.step < *at || action.effect == Effect::Reads)
    });

    let successes: Vec<_> = work().filter(|(call, _)| call.reply == Reply::Success).collect();
    let last_turns: HashMap<_, _> =
        successes.iter().map(|(call, action)| (action.attempt(), call.turn)).collect();

    // A search that finds nothing, or a file that is not there, is no failure of finished work.
    let unrecovered = |at: usize| {
        let failed = &calls[at];
        let action = &actions[at];
        let harmless = action.effect == Effect::Reads && !successes.is_empty() && answer.is_some();
        let retried = || last_turns.get(&action.attempt()).is_some_and(|&it| it > failed.turn);
        let replaced = || {
            let later =
                &successes[successes.partition_point(|(call, _)| call.turn <= failed.turn)..];
            later.iter().any(|(_, other)| failed.tool.is_empty() || other.is_substitute_for(action))
        };
        matches!(failed.reply, Reply::Error(_)) && !harmless && !retried() && !replaced()
    };
    let recovered_all = !(0..calls.len()).any(unrecovered);

    let (outcome, source) = match (run.header.outcome, run.header.origin.ending) {
        (Some(stated), _) => (stated, OutcomeSource::Stated),
        (_, Some(Ending::TurnLimit)) => (Outcome::Failure, OutcomeSource::Host),
        (_, Some(Ending::ApiError | Ending::Interrupted)) => {
            (Outcome::Unknown, OutcomeSource::Host)
        }
        _ => match answer.and_then(|(_, text)| markers.find(text)) {
            Some(marked) => (marked, OutcomeSource::Marker),
            // With no result on record, there is no telling whether the work had errors.
            None if !calls.is_empty() && calls.iter().all(|call| call.reply == Reply::Missing) => {
                (Outcome::Unknown, OutcomeSource::None)
            }
            None if answer.is_some() && recovered_all => {
                (Outcome::Success, OutcomeSource::Inferred)
            }
            None if calls.len().checked_sub(1).is_some_and(unrecovered) => {
                (Outcome::Failure, OutcomeSource::Inferred)
            }
            None => (Outcome::Unknown, OutcomeSource::None),
        },
    };
    Judgement { outcome, source, clean: !calls.is_empty() && answer.is_some() && recovered_all }
}

impl OutcomeSource {
    /// Tells whether the outcome rests on something other than the agent's own account.
    pub fn is_verified(self) -> bool {
        matches!(self, Self::Mark | Self::Stated | Self::Gate | Self::Host)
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::base::trace::{AgentId, ErrorKind, Header};

    /// Judges a run whose steps are written as `+command` (succeeds), `-command` (fails),
    /// `?command` (is refused), `.command` (has no reply) or `=answer`.
    fn judged(script: &[&str]) -> (Outcome, OutcomeSource, bool) {
        let mut steps = Vec::new();
        for (at, line) in script.iter().enumerate() {
            let ((sign, text), id, output) = (line.split_at(1), at.to_string(), "x".to_owned());
            if sign == "=" {
                steps.push(Step::FinalAnswer { text: text.into() });
                continue;
            }
            let input = json!({"command": text});
            steps.push(Step::ToolCall {
                id: id.clone(),
                tool: "Bash".into(),
                input,
                parallel: false,
                input_hash: None,
            });
            steps.extend(match sign {
                "+" => Some(Step::ToolResult { id, output, failed: false }),
                "-" => Some(Step::Error { id, output, kind: ErrorKind::Tool }),
                "?" => Some(Step::Error { id, output, kind: ErrorKind::Refusal }),
                _ => None,
            });
        }
        let run = Run { header: Header::new("run", AgentId::main()), steps };
        let Judgement { outcome, source, clean } = judge(&run, &Markers::default());
        (outcome, source, clean)
    }

    #[test]
    fn outcomes_follow_from_the_work() {
        use {Outcome::*, OutcomeSource::*};
        for (script, expected) in [
            (&["-make", "+make", "=done"][..], (Success, Inferred, true)),
            (&["-npm install", "+pnpm install", "=done"], (Success, Inferred, true)),
            (&["+make", "-cat log", "=done"], (Success, Inferred, true)),
            (&["+make", "=done", "-cat log"], (Success, Inferred, true)),
            (&["+make", "?git push", "=done"], (Success, Inferred, true)),
            (&["=hello"], (Success, Inferred, false)),
            (&["-make", "+ls", "=done"], (Unknown, None, false)),
            (&["+ls", "-make", "=sorry"], (Failure, Inferred, false)),
            (&["-cat notes", "=not there"], (Failure, Inferred, false)),
            (&["+ls", ".make"], (Unknown, None, false)),
            (&[".make", "=done"], (Unknown, None, true)),
            (&["+make", "=[SUCCESS] or rather [FAILURE]"], (Failure, Marker, true)),
        ] {
            assert_eq!(judged(script), expected, "{script:?}");
        }
    }
}
