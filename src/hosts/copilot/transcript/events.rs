//! Defines the parts of Copilot CLI's events that penta reads. Its package describes them all, in
//! `schemas/session-events.schema.json`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::Result;
use crate::base::trace::Tokens;
use crate::hosts::common::transcript::content;
use crate::hosts::common::transcript::input::Row;

/// The fields that every Copilot CLI event has: its type, and the agent that it belongs to.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    #[serde(rename = "type")]
    pub kind: String,
    pub id: Option<String>,
    #[serde(default, deserialize_with = "content::time")]
    pub timestamp: Option<Timestamp>,
    /// The sub-agent in which the event happened.
    pub agent_id: Option<String>,
    #[serde(default)]
    pub data: Origin,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    /// The call that started the sub-agent in which the event happened.
    pub parent_tool_call_id: Option<String>,
}

/// Parses an event's `data`, whose shape depends on the event's type.
pub fn data<T: DeserializeOwned>(row: &Row) -> Result<T> {
    #[derive(Deserialize)]
    struct Event<T> {
        data: T,
    }
    row.parse::<Event<T>>().map(|event| event.data)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionStart {
    pub session_id: String,
    pub selected_model: Option<String>,
    #[serde(default, deserialize_with = "content::or_default")]
    pub context: WorkingFolder,
}

#[derive(Default, Deserialize)]
pub struct WorkingFolder {
    pub cwd: String,
}

/// A `user.message` or a `system.notification`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Prompt {
    pub content: String,
    /// Who wrote the message if no person did, such as `skill-NAME` or `agent-ID`.
    pub source: Option<String>,
    /// How the message arrived. It is `steering` if the agent was at work.
    pub delivery: Option<String>,
    pub is_autopilot_continuation: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Response {
    pub content: Option<String>,
    pub reasoning_text: Option<String>,
    pub model: Option<String>,
    pub tool_requests: Vec<ToolRequest>,
}

/// A call in a response, or a `tool.execution_start`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolRequest {
    pub tool_call_id: String,
    #[serde(alias = "toolName")]
    pub name: String,
    #[serde(default, deserialize_with = "content::arguments")]
    pub arguments: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolCompletion {
    pub tool_call_id: String,
    /// Whether the tool itself worked. This is true even if the shell command that the tool ran has
    /// failed.
    pub success: bool,
    pub result: Option<ToolResult>,
    pub error: Option<ToolFailure>,
    pub shell_execution: Option<ShellExecution>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolResult {
    pub content: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolFailure {
    pub message: String,
    pub code: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShellExecution {
    pub exit_code: Option<i64>,
}

/// The start or the end of a sub-agent.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SubAgent {
    pub tool_call_id: String,
    /// The sub-agent's type, and not the nickname that its parent gave it.
    pub agent_name: Option<String>,
    pub cancelled: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelChange {
    pub new_model: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Shutdown {
    pub model_metrics: BTreeMap<String, ModelTotals>,
}

/// A `session.usage_record`, or one model's entry in a `session.shutdown`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ModelTotals {
    pub usage: Usage,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub model: Option<String>,
    /// The tokens of the prompt, including those that were read from the cache or written to it.
    #[serde(deserialize_with = "content::count")]
    input_tokens: u64,
    #[serde(deserialize_with = "content::count")]
    output_tokens: u64,
    #[serde(deserialize_with = "content::count")]
    cache_read_tokens: u64,
    #[serde(deserialize_with = "content::count")]
    cache_write_tokens: u64,
}

impl Usage {
    pub fn tokens(&self) -> Tokens {
        let cached = self.cache_read_tokens.saturating_add(self.cache_write_tokens);
        Tokens {
            input: self.input_tokens.saturating_sub(cached),
            output: self.output_tokens,
            cache_read: self.cache_read_tokens,
            cache_write: self.cache_write_tokens,
            ..Tokens::default()
        }
    }
}
