//! Parses the rows of Claude Code's transcripts that hold the conversation, and ignores other rows
//! and fields.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::base::Result;
use crate::base::trace::lenient;
use crate::hosts::common::transcript::content::{self, Content};
use crate::hosts::common::transcript::input::Row;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry<'a> {
    #[serde(rename = "type")]
    pub role: Role,
    pub message: Message,
    pub uuid: Option<String>,
    pub parent_uuid: Option<String>,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    #[serde(default, deserialize_with = "lenient::text")]
    pub cwd: String,
    /// The sub-agent's name, which only newer versions of Claude Code write.
    pub attribution_agent: Option<String>,
    #[serde(default, deserialize_with = "content::time")]
    pub timestamp: Option<Timestamp>,
    #[serde(default)]
    pub is_sidechain: bool,
    /// Whether Claude Code wrote the message itself: a preloaded skill, a reminder or a hook's
    /// feedback.
    #[serde(default)]
    pub is_meta: bool,
    #[serde(default)]
    pub is_compact_summary: bool,
    #[serde(default)]
    pub is_api_error_message: bool,
    #[serde(borrow)]
    pub tool_use_result: Option<&'a RawValue>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

#[derive(Deserialize)]
pub struct Message {
    pub id: Option<String>,
    pub model: Option<String>,
    #[serde(default)]
    pub content: Content,
    pub usage: Option<Usage>,
}

#[derive(Deserialize)]
pub struct Usage {
    #[serde(default, deserialize_with = "lenient::amount")]
    input_tokens: Option<u64>,
    #[serde(default, deserialize_with = "lenient::amount")]
    cache_creation_input_tokens: Option<u64>,
    #[serde(default, deserialize_with = "lenient::amount")]
    cache_read_input_tokens: Option<u64>,
    #[serde(default, deserialize_with = "lenient::amount")]
    output_tokens: Option<u64>,
}

impl<'a> Entry<'a> {
    /// Parses a row of the user or the assistant. Returns `None` for a row of any other type, even
    /// if that row has a `message`.
    pub fn parse(row: &'a Row) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Kind {
            #[serde(default, rename = "type", deserialize_with = "lenient::text")]
            name: String,
        }
        let is_conversation = matches!(row.parse::<Kind>()?.name.as_str(), "user" | "assistant");
        if is_conversation { row.parse().map(Some) } else { Ok(None) }
    }
}

impl Usage {
    pub fn total(&self) -> u64 {
        let parts = [
            self.input_tokens,
            self.cache_creation_input_tokens,
            self.cache_read_input_tokens,
            self.output_tokens,
        ];
        parts.into_iter().flatten().fold(0, u64::saturating_add)
    }
}
