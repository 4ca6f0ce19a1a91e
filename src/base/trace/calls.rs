//! Pairing each call with its reply.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use super::{ErrorKind, Step};

#[derive(Debug, Clone, Copy)]
pub struct Call<'a> {
    /// The call's position among the run's steps.
    pub step: usize,
    pub tool: &'a str,
    pub input: &'a Value,
    /// Calls with the same turn were issued together, so none is a response to another.
    pub turn: usize,
    pub reply: Reply<'a>,
    /// The reply's position among the run's steps.
    pub reply_step: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reply<'a> {
    /// None was recorded.
    Missing,
    Success,
    /// The tool's own error.
    Error(&'a str),
    /// Refused, interrupted or cancelled: the tool never gave its verdict.
    Stopped,
}

/// The calls of a run, in order. An error that answers no call counts as a call with no tool.
pub fn calls(steps: &[Step]) -> Vec<Call<'_>> {
    let mut calls: Vec<Call<'_>> = Vec::new();
    let mut waiting: HashMap<&str, VecDeque<usize>> = HashMap::new();
    let (mut turn, mut replied) = (0, true);
    for (step, content) in steps.iter().enumerate() {
        let (id, reply) = match content {
            Step::ToolCall { id, tool, input, parallel } => {
                turn += usize::from(replied && !parallel);
                replied = false;
                waiting.entry(id).or_default().push_back(calls.len());
                calls.push(Call {
                    step,
                    tool,
                    input,
                    turn,
                    reply: Reply::Missing,
                    reply_step: None,
                });
                continue;
            }
            Step::ToolResult { id, .. } => (id, Reply::Success),
            Step::Error { id, output, kind: ErrorKind::Tool } => (id, Reply::Error(output)),
            Step::Error { id, .. } => (id, Reply::Stopped),
            _ => continue,
        };
        replied = true;
        let latest = calls.len().checked_sub(1).filter(|&last| calls[last].reply == Reply::Missing);
        let by_id = waiting.get_mut(id.as_str()).and_then(VecDeque::pop_front);
        match by_id.or(latest.filter(|_| id.is_empty())) {
            Some(call) => (calls[call].reply, calls[call].reply_step) = (reply, Some(step)),
            None if reply == Reply::Success => {}
            None => calls.push(Call {
                step,
                tool: "",
                input: &Value::Null,
                turn,
                reply,
                reply_step: Some(step),
            }),
        }
    }
    calls
}
