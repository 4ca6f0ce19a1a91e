//! Defines the part of pi's RPC protocol that penta relies on. Other records and fields are
//! ignored.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    GetState,
    Prompt { message: String },
    ExtensionUiResponse { id: String, cancelled: bool },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Record {
    Response(Response),
    AgentStart,
    /// The agent has stopped, though a retry, a compaction or a sub-agent's report may start it
    /// again.
    AgentEnd,
    AutoRetryStart,
    AutoRetryEnd,
    MessageEnd {
        message: Message,
    },
    RlmChildUpdate {
        child: Child,
    },
    ExtensionUiRequest {
        id: String,
        method: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Response {
    GetState {
        data: Option<State>,
        error: Option<String>,
    },
    Prompt {
        success: bool,
        error: Option<String>,
    },
    /// The host could not parse a command.
    Parse {
        error: Option<String>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    is_streaming: bool,
    is_compacting: bool,
    /// How many messages are queued, as pi reports it.
    #[serde(default)]
    pending_message_count: u64,
    /// The queued and the active work, as PrimeAgent reports it.
    #[serde(default)]
    session_actions: Actions,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Actions {
    queued_count: u64,
    active: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    Assistant(Reply),
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    content: Vec<Block>,
    pub stop_reason: StopReason,
    pub error_message: Option<String>,
}

#[derive(Deserialize)]
struct Block {
    text: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Error,
    Aborted,
    Length,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub struct Child {
    pub id: String,
    status: Status,
    activity: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Queued,
    Running,
    Done,
    Error,
    Cancelled,
}

impl State {
    pub fn is_idle(&self) -> bool {
        let Actions { queued_count, active } = self.session_actions;
        let has_queue = self.pending_message_count > 0 || queued_count > 0 || active.is_some();
        !self.is_streaming && !self.is_compacting && !has_queue
    }
}

impl Reply {
    pub fn text(&self) -> Option<String> {
        let texts: Vec<_> = self.content.iter().filter_map(|block| block.text.as_deref()).collect();
        Some(texts.join("\n\n").trim().to_owned()).filter(|text| !text.is_empty())
    }
}

impl Child {
    pub fn is_at_work(&self) -> bool {
        match self.status {
            Status::Queued | Status::Running => true,
            // A sub-agent's status stays `done` while it answers a later message.
            Status::Done => self.activity.is_some(),
            Status::Error | Status::Cancelled => false,
        }
    }
}
