//! Defines one step of a run, and gives access to the texts in it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Lines, lenient};
use crate::base::{Context, Result};

/// One event in a run, such as a tool call or the final answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Step {
    /// The agent's reasoning, or a remark that it made on the way to its answer.
    Thinking {
        #[serde(default, deserialize_with = "lenient::text")]
        text: String,
    },
    ToolCall {
        #[serde(default, deserialize_with = "lenient::text")]
        id: String,
        tool: String,
        #[serde(default, skip_serializing_if = "Value::is_null")]
        input: Value,
        /// Whether the call was issued together with the call before it, and so without seeing that
        /// call's result.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        parallel: bool,
        /// The hash of the tool call's whole input, if `input` was shortened to keep the stored run
        /// small.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        input_hash: Option<String>,
    },
    ToolResult {
        #[serde(default, deserialize_with = "lenient::text")]
        id: String,
        #[serde(
            default,
            deserialize_with = "lenient::text",
            skip_serializing_if = "String::is_empty"
        )]
        output: String,
        /// Whether the output shows that the call failed, although the host reported no error.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        failed: bool,
    },
    Error {
        #[serde(default, deserialize_with = "lenient::text")]
        id: String,
        #[serde(
            default,
            deserialize_with = "lenient::text",
            skip_serializing_if = "String::is_empty"
        )]
        output: String,
        #[serde(default, skip_serializing_if = "ErrorKind::is_tool")]
        kind: ErrorKind,
    },
    /// A message in which a person or a gate corrects the agent.
    Correction {
        #[serde(default, deserialize_with = "lenient::text")]
        text: String,
    },
    /// A further request that the user made in the same conversation.
    Prompt {
        #[serde(default, deserialize_with = "lenient::text")]
        text: String,
    },
    /// Text that a host, a slash command or another tool put into the prompt, and no person typed.
    Context {
        #[serde(default, deserialize_with = "lenient::text")]
        text: String,
    },
    FinalAnswer {
        #[serde(default, deserialize_with = "lenient::text")]
        text: String,
    },
    /// A placeholder for the steps that were left out of a run's stored summary to keep it small.
    Cut { steps: usize },
    /// A step whose type comes from a later version of the run format.
    #[serde(other)]
    Unknown,
}

/// The reason why a tool call ended in an error.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// A person, or a hook on their behalf, did not allow the tool call.
    Refusal,
    Interrupt,
    /// The tool call was cancelled because a call issued together with it failed.
    Cancelled,
    /// The tool itself reported the error. Only this kind of error counts for outcomes and lessons.
    #[default]
    #[serde(other)]
    Tool,
}

impl ErrorKind {
    fn is_tool(&self) -> bool {
        *self == Self::Tool
    }
}

impl Step {
    /// Adds a step to the content that is hashed to give an id to a run that has none. Text that a
    /// host or tool injected into the prompt is left out, so that a run which is archived without
    /// that text keeps its id.
    pub(super) fn add_to_id(&self, content: &mut Lines) -> Result<()> {
        if matches!(self, Self::Context { .. }) { Ok(()) } else { content.push(self) }
    }

    /// Returns the step's free text. A tool call has none, since its content is its input.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Thinking { text }
            | Self::Correction { text }
            | Self::Prompt { text }
            | Self::Context { text }
            | Self::FinalAnswer { text }
            | Self::ToolResult { output: text, .. }
            | Self::Error { output: text, .. } => Some(text),
            Self::ToolCall { .. } | Self::Cut { .. } | Self::Unknown => None,
        }
    }

    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Thinking { text }
            | Self::Correction { text }
            | Self::Prompt { text }
            | Self::Context { text }
            | Self::FinalAnswer { text }
            | Self::ToolResult { output: text, .. }
            | Self::Error { output: text, .. } => Some(text),
            Self::ToolCall { .. } | Self::Cut { .. } | Self::Unknown => None,
        }
    }

    /// Estimates how many bytes of memory the step takes.
    pub fn memory_size(&self) -> usize {
        512 + match self {
            Self::ToolCall { input, .. } => json_size(input),
            _ => self.text().map_or(0, str::len),
        }
    }
}

/// Estimates how many bytes of memory a JSON value takes.
fn json_size(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(json_size).sum(),
            Value::Object(fields) => fields.iter().map(|(key, it)| key.len() + json_size(it)).sum(),
            _ => 0,
        }
}

/// Reads steps that were stored as JSON Lines.
pub fn steps_from_lines(text: &str) -> Result<Vec<Step>> {
    text.lines().map(|line| serde_json::from_str(line).could_not("read a stored step")).collect()
}

/// Lists every text in some steps, including the tools' names and the strings in their inputs.
pub fn texts(steps: Vec<Step>) -> Vec<String> {
    let mut texts = Vec::new();
    for mut step in steps {
        texts.extend(step.text_mut().map(std::mem::take));
        if let Step::ToolCall { tool, mut input, .. } = step {
            texts.push(tool);
            each_string(&mut input, &mut |text| texts.push(std::mem::take(text)));
        }
    }
    texts
}

/// Calls `visit` on every string value in `value`.
pub fn each_string(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|item| each_string(item, visit)),
        _ => {}
    }
}
