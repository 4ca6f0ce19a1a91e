//! Puts a session of Gemini CLI together from either of its forms.
//!
//! Older versions write one JSON document that holds all the messages. Newer ones write JSON Lines:
//! a header, and then each message, again whenever it changes. A `$rewindTo` row takes messages back.
//! A `$set` or `$patch` row cuts the messages down to what the model still sees after a compaction.
//! That is ignored, since the run consists of all that happened.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::base::Result;
use crate::hosts::common::transcript::content;
use crate::hosts::common::transcript::input::Row;

/// A Gemini CLI session as its transcript records it, or only that transcript's header.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Recording {
    pub session_id: String,
    pub start_time: String,
    /// Whose session it is: `main` or `subagent`.
    pub kind: Option<String>,
    pub messages: Vec<Message>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    id: String,
    /// Who speaks: `user`, `gemini`, or the program with `info`, `warning` or `error`.
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(deserialize_with = "content::time")]
    pub timestamp: Option<Timestamp>,
    /// The content of a Gemini CLI message: a string, one part of the Gemini API, or a list of such
    /// parts.
    pub content: Value,
    /// What the person typed, if the model was sent something else.
    pub display_content: Value,
    pub thoughts: Vec<Thought>,
    pub tool_calls: Vec<ToolCall>,
    pub model: Option<String>,
    pub tokens: Option<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Thought {
    #[serde(deserialize_with = "content::or_default")]
    pub subject: String,
    #[serde(deserialize_with = "content::or_default")]
    pub description: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    pub args: Value,
    /// The tool call's result, as a list of Gemini API parts of which one is the
    /// `functionResponse`.
    pub result: Value,
    /// How the tool ended: `success`, even if its command failed, `error` or `cancelled`.
    pub status: String,
    /// The session of the sub-agent that the call has started.
    pub agent_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// The tokens of the prompt, including the `cached` ones.
    #[serde(deserialize_with = "content::count")]
    pub input: u64,
    #[serde(deserialize_with = "content::count")]
    pub cached: u64,
    /// The tokens that the model's built-in tools have added to the prompt.
    #[serde(deserialize_with = "content::count")]
    pub tool: u64,
    /// The tokens of the response, without its `thoughts`.
    #[serde(deserialize_with = "content::count")]
    pub output: u64,
    #[serde(deserialize_with = "content::count")]
    pub thoughts: u64,
}

impl Recording {
    /// Updates a Gemini CLI session with one row of its transcript. If the row starts a new
    /// session, the previous session is returned.
    pub fn apply(&mut self, row: &Row) -> Result<Option<Self>> {
        let probe = row.probe()?;
        if probe.has("projectHash") {
            let earlier = std::mem::replace(self, row.parse()?);
            return Ok(Some(earlier).filter(|it| !it.session_id.is_empty()));
        }
        if probe.has("$rewindTo") {
            let kept = self.position_of(probe.word("$rewindTo"));
            self.messages.truncate(kept.unwrap_or(self.messages.len()));
        } else if probe.has("id") {
            let message: Message = row.parse()?;
            match self.position_of(&message.id) {
                Some(position) => self.messages[position] = message,
                None => self.messages.push(message),
            }
        }
        Ok(None)
    }

    fn position_of(&self, id: &str) -> Option<usize> {
        self.messages.iter().rposition(|message| message.id == id)
    }
}

/// Returns the text in a message's content, without the model's thoughts.
pub fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().map(text_of).collect(),
        Value::String(text) => text.clone(),
        part if part["thought"] == true => String::new(),
        part => part["text"].as_str().unwrap_or_default().to_owned(),
    }
}
