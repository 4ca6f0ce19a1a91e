//! Pairs each tool call of a run with its reply.

use std::collections::{HashMap, VecDeque};

use foldhash::fast::RandomState;
use serde_json::Value;

use super::{ErrorKind, Step};

/// A tool call of a run, together with its reply.
#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    /// The call's position among the run's steps.
    pub step: usize,
    pub tool: &'a str,
    pub input: &'a Value,
    /// The hash of the tool call's whole input, if `input` was shortened to keep the stored run
    /// small.
    pub input_hash: Option<&'a str>,
    /// The number of the agent's turn. Calls with the same turn were issued together, so none of
    /// them is a reaction to another.
    pub turn: usize,
    pub reply: Reply<'a>,
    /// The reply's position among the run's steps, or `None` if no reply was recorded.
    pub reply_step: Option<usize>,
}

/// The way in which a tool call was answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reply<'a> {
    /// No reply to the call was recorded.
    Missing,
    Success,
    /// The tool reported an error, with this output.
    Error(&'a str),
    /// The host reported no error, but this output shows that the call failed.
    HiddenFailure(&'a str),
    /// The call was refused, interrupted or cancelled, so the tool never gave a result.
    Stopped,
}

impl<'a> Call<'a> {
    /// Makes a tool call that has no reply and belongs to no run.
    pub fn unanswered(tool: &'a str, input: &'a Value) -> Self {
        let reply = Reply::Missing;
        Self { step: 0, tool, input, input_hash: None, turn: 0, reply, reply_step: None }
    }
}

impl<'a> Reply<'a> {
    /// Returns the output of a call that failed, whether or not its host reported an error.
    pub fn failure(self) -> Option<&'a str> {
        match self {
            Self::Error(output) | Self::HiddenFailure(output) => Some(output),
            Self::Missing | Self::Success | Self::Stopped => None,
        }
    }
}

/// Lists the tool calls of a run in order, each with its reply. An error that answers no call
/// counts as a call with an empty tool name.
pub fn calls(steps: &[Step]) -> Vec<Call<'_>> {
    let mut calls: Vec<Call<'_>> = Vec::new();
    let mut waiting: HashMap<&str, VecDeque<usize>, RandomState> = HashMap::default();
    let mut turn = 0;
    let mut replied = true;
    for (step, content) in steps.iter().enumerate() {
        let (id, reply) = match content {
            Step::ToolCall { id, tool, input, parallel, input_hash } => {
                turn += usize::from(replied && !parallel);
                replied = false;
                waiting.entry(id).or_default().push_back(calls.len());
                calls.push(Call {
                    step,
                    tool,
                    input,
                    input_hash: input_hash.as_deref(),
                    turn,
                    reply: Reply::Missing,
                    reply_step: None,
                });
                continue;
            }
            Step::ToolResult { id, output, failed: true } => (id, Reply::HiddenFailure(output)),
            Step::ToolResult { id, .. } => (id, Reply::Success),
            Step::Error { id, output, kind: ErrorKind::Tool } => (id, Reply::Error(output)),
            Step::Error { id, .. } => (id, Reply::Stopped),
            _ => continue,
        };
        replied = true;
        let latest = calls.len().checked_sub(1).filter(|&last| calls[last].reply == Reply::Missing);
        let by_id = waiting.get_mut(id.as_str()).and_then(VecDeque::pop_front);
        match by_id.or(latest.filter(|_| id.is_empty())) {
            Some(call) => {
                calls[call].reply = reply;
                calls[call].reply_step = Some(step);
            }
            None if reply == Reply::Success => {}
            None => calls.push(Call {
                step,
                tool: "",
                input: &Value::Null,
                input_hash: None,
                turn,
                reply,
                reply_step: Some(step),
            }),
        }
    }
    calls
}
