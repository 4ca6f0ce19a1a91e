//! Defines a tool call as a hook reports it, for the rules that arrive with a call.

use serde_json::Value;

use crate::base::trace::AgentId;
use crate::hosts::common::transcript::tool_output::leading_object;

/// The code that an agent runs in a tool call.
#[derive(Clone, Copy)]
pub enum Script<'a> {
    Shell(&'a str),
    Python(&'a str),
}

/// A tool call that is about to run, or that has just ended.
pub struct ToolCall<'p> {
    /// The id of the run that makes the call, as that run's events have it.
    pub run: String,
    /// The agent that makes the call, if the payload names it.
    pub agent: Option<AgentId>,
    /// The host's id of the call.
    pub id: Option<&'p str>,
    /// The call's shell line or Python cell, or `None` for a call of another tool.
    pub script: Option<Script<'p>>,
    /// What the call printed, or `None` if the call has yet to run.
    pub output: Option<String>,
}

impl<'a> Script<'a> {
    pub fn text(self) -> &'a str {
        match self {
            Self::Shell(text) | Self::Python(text) => text,
        }
    }
}

impl<'p> ToolCall<'p> {
    /// Returns the tool call if it runs a shell command or a Python cell, or has failed, and
    /// otherwise `None`. The output of other successful calls, such as a file's content, can only
    /// quote errors.
    pub fn if_script_or(self, has_failed: bool) -> Option<Self> {
        (self.script.is_some() || has_failed).then_some(self)
    }

    pub fn shell_line(&self) -> Option<&'p str> {
        match self.script? {
            Script::Shell(line) => Some(line),
            Script::Python(_) => None,
        }
    }
}

/// Joins all the strings in a JSON value, each on a line of its own.
pub fn text_in(value: &Value) -> String {
    let join = |parts: Vec<String>| parts.join("\n");
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => join(items.iter().map(text_in).collect()),
        Value::Object(fields) => join(fields.values().map(text_in).collect()),
        _ => String::new(),
    }
}

/// Returns the text of a tool's result that a host may have encoded as JSON inside a string.
pub fn text_in_encoded(result: &Value) -> String {
    let object = result.as_str().and_then(leading_object);
    object.map_or_else(|| text_in(result), |fields| text_in(&Value::Object(fields)))
}
