//! Parses the entries of pi's sessions that penta uses, and ignores other entries and fields.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::base::trace::{ErrorKind, Tokens, lenient};
use crate::hosts::common::transcript::content::{self, Content, or_default};

/// The id, parent and time of an entry in a pi session. These are parsed apart from the entry's
/// [`Body`], since flattening one into the other would copy every text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(default, deserialize_with = "lenient::label")]
    pub id: Option<String>,
    #[serde(default, deserialize_with = "lenient::label")]
    pub parent_id: Option<String>,
    #[serde(default, deserialize_with = "content::time")]
    pub timestamp: Option<Timestamp>,
    /// The folder that the session started in, which only its header has.
    #[serde(default, deserialize_with = "lenient::label")]
    pub cwd: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Body {
    Session {
        #[serde(default, deserialize_with = "lenient::amount")]
        rlm_depth: Option<u64>,
        #[serde(alias = "branchedFrom")]
        parent_session: Option<String>,
    },
    SessionInfo {
        name: Option<String>,
    },
    Message {
        message: Message,
    },
    CustomMessage {
        custom_type: String,
        #[serde(default)]
        content: Content,
        #[serde(default)]
        details: Value,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    pub role: String,
    pub content: Content,
    pub model: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub usage: Option<Usage>,
    pub stop_reason: Option<String>,
    #[serde(deserialize_with = "lenient::text")]
    pub tool_call_id: String,
    pub is_error: Option<bool>,
    pub details: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    #[serde(deserialize_with = "content::count")]
    input: u64,
    #[serde(deserialize_with = "content::count")]
    output: u64,
    #[serde(deserialize_with = "content::count")]
    cache_read: u64,
    #[serde(deserialize_with = "content::count")]
    cache_write: u64,
}

impl Usage {
    /// Returns the tokens by kind. pi counts the cached tokens apart from the input.
    pub fn tokens(&self) -> Tokens {
        let Self { input, output, cache_read, cache_write } = *self;
        Tokens { input, output, cache_read, cache_write, ..Tokens::default() }
    }
}

impl Message {
    /// Returns the kind of error if the message is the result of a call that failed.
    pub fn error(&self, output: &str) -> Option<ErrorKind> {
        const ABORTED: [&str; 4] = [
            "Command aborted",
            "Operation aborted",
            "Request was aborted",
            "Tool execution aborted",
        ];
        let last_line = output.trim_end().lines().next_back().unwrap_or_default();
        // The status comes first, since a Python cell that failed has `isError: false`.
        Some(match self.details["status"].as_str() {
            Some("aborted") => ErrorKind::Interrupt,
            Some("error") => ErrorKind::Tool,
            _ if self.is_error != Some(true) => return None,
            _ if content::starts_with_any(last_line, &ABORTED) => ErrorKind::Interrupt,
            _ if output.starts_with("Skipped due to queued user message") => ErrorKind::Cancelled,
            _ if content::starts_with_any(
                output,
                &["Tool execution was blocked", "Blocked by"],
            ) =>
            {
                ErrorKind::Refusal
            }
            _ => ErrorKind::Tool,
        })
    }
}
