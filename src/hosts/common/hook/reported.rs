//! Defines what a host's hooks have reported about one run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::hash;
use crate::base::trace::{self, AgentId, Call, Ending, Given, Step, action};

/// What hooks have reported about one run. Where the run's transcript disagrees, the transcript
/// wins.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reported {
    /// The name of the format of the run's transcript.
    pub source: String,
    /// The id that the run has in its transcript, if the hooks have told it.
    pub id: Option<String>,
    /// The id of the conversation that a sub-agent works for, if the hooks have told it.
    pub conversation_id: Option<String>,
    /// The sub-agent that does the run, or `None` for a main conversation.
    pub agent: Option<AgentId>,
    pub task: Option<String>,
    pub answer: Option<String>,
    pub ending: Option<Ending>,
    /// The skill rules and notes that a hook gave to the run, or `None` if no hook has recorded
    /// that.
    pub given: Option<Given>,
    /// The tool call with which each triggered rule was first given to the agent, by the rule's id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub triggered: BTreeMap<String, CallKey>,
    pub user: Option<String>,
    pub started: Option<Timestamp>,
    pub transcript: Option<PathBuf>,
    /// A copy to read in place of the transcript, which the host has deleted or rewritten.
    #[serde(skip)]
    pub backup: Option<PathBuf>,
    /// The file of logged hook payloads, for a host whose transcript is missing or lacks the
    /// results of tool calls.
    pub log: Option<PathBuf>,
    /// Whether the run has ended for good, so that it is archived even if no transcript is found.
    pub is_over: bool,
}

/// What is needed to find a tool call again in its run's transcript.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CallKey {
    /// The host's id of the call. Some hosts' transcripts have another id, or none.
    pub id: Option<String>,
    /// A hash of the call's shell line, if it has one.
    pub line_hash: Option<String>,
}

impl CallKey {
    pub fn new(id: Option<&str>, shell_line: Option<&str>) -> Self {
        Self { id: id.map(str::to_owned), line_hash: shell_line.map(|it| hash::of(&[it.trim()])) }
    }

    /// Finds the call's position among a run's calls: by its id, or else as the first call of the
    /// same shell line.
    pub fn position_in(&self, steps: &[Step]) -> Option<usize> {
        let calls = trace::calls(steps);
        let has_the_id = |call: &Call<'_>| matches!(&steps[call.step], Step::ToolCall { id, .. } if Some(id) == self.id.as_ref());
        let has_the_line =
            |call: &Call<'_>| Some(action::input_hash(call.tool, call.input)) == self.line_hash;
        calls.iter().position(has_the_id).or_else(|| calls.iter().position(has_the_line))
    }
}

impl Reported {
    /// Merges in what a later event reports about the same run.
    pub fn update(&mut self, later: Self) {
        let earlier = std::mem::take(self);
        // Some events know only that the run is a sub-agent's, and must not replace a known name.
        let named = later.agent.clone().filter(|agent| *agent != AgentId::unnamed());
        *self = Self {
            id: earlier.id.or(later.id),
            conversation_id: earlier.conversation_id.or(later.conversation_id),
            agent: named.or(earlier.agent).or(later.agent),
            task: earlier.task.or(later.task),
            answer: later.answer.or(earlier.answer),
            given: earlier.given.or(later.given),
            started: earlier.started.or(later.started),
            transcript: later.transcript.or(earlier.transcript),
            ..later
        };
    }
}
