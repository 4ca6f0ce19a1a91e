//! Parses the rows of Claude Code's transcripts that tell of the conversation, and ignores other
//! rows and fields.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::usage::Usage;
use crate::base::Result;
use crate::base::trace::lenient;
use crate::hosts::common::transcript::content::{self, Content, or_default};
use crate::hosts::common::transcript::input::Row;

/// One row of a transcript, by what it tells.
pub enum Line<'a> {
    Message(Box<Entry<'a>>),
    Progress(Box<Progress<'a>>),
    Queue(QueueOperation),
    /// The session itself runs as the agent with this name, as `claude --agent NAME` does.
    AgentSetting(String),
    Other,
}

/// A row that holds a message of the user's side or of the model.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry<'a> {
    #[serde(rename = "type")]
    pub role: Role,
    #[serde(default)]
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
    #[serde(default, deserialize_with = "or_default")]
    pub origin: MessageOrigin,
    /// What stopped the call whose result this row holds, if the call was not allowed to run.
    #[serde(default, deserialize_with = "lenient::text")]
    pub tool_denial_kind: String,
    #[serde(borrow)]
    pub tool_use_result: Option<&'a RawValue>,
    attachment: Option<Attachment>,
    /// Whether the row was copied from the transcript of the session that `session_id` names.
    #[serde(skip)]
    pub is_copy: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
    /// The message arrived while the agent was working, and was attached to the running turn.
    #[serde(rename = "attachment")]
    Queued,
}

#[derive(Default, Deserialize)]
pub struct Message {
    pub id: Option<String>,
    pub model: Option<String>,
    #[serde(default)]
    pub content: Content,
    pub usage: Option<Usage>,
}

/// Where a message on the user's side came from, which only newer versions of Claude Code write.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MessageOrigin {
    pub kind: String,
    /// This is set on the notification about a sub-agent that ran out of turns.
    pub turn_limit: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Attachment {
    #[serde(rename = "type", deserialize_with = "lenient::text")]
    kind: String,
    prompt: Content,
    #[serde(deserialize_with = "lenient::text")]
    command_mode: String,
    #[serde(deserialize_with = "or_default")]
    origin: MessageOrigin,
    #[serde(deserialize_with = "or_default")]
    is_meta: bool,
}

/// A row of a parent's transcript that repeats one message of a running sub-agent. Only some
/// versions of Claude Code write these.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress<'a> {
    pub session_id: Option<String>,
    #[serde(default, deserialize_with = "lenient::text")]
    pub cwd: String,
    /// The id of the call that started the sub-agent.
    #[serde(default, rename = "parentToolUseID", deserialize_with = "lenient::text")]
    pub call: String,
    #[serde(borrow)]
    pub data: ProgressData<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProgressData<'a> {
    pub agent_id: Option<String>,
    #[serde(default, deserialize_with = "lenient::text")]
    pub prompt: String,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

/// A row that records a change to the queue of messages that wait for the agent.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct QueueOperation {
    pub operation: String,
    pub content: Content,
}

/// The fields that decide how the rest of a row is parsed.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Kind {
    #[serde(rename = "type", deserialize_with = "lenient::text")]
    name: String,
    #[serde(deserialize_with = "lenient::text")]
    agent_setting: String,
    message: Option<IgnoredAny>,
}

impl<'a> Line<'a> {
    /// Parses a row. A row of an unknown type is [`Self::Other`], even if it has a `message`.
    pub fn parse(row: &'a Row) -> Result<Self> {
        let kind: Kind = row.parse()?;
        let has = |word: &str| row.text().contains(word);
        Ok(match kind.name.as_str() {
            "user" | "assistant" if kind.message.is_none() => {
                return Err(row.error("the row has no `message`"));
            }
            "user" | "assistant" => Self::Message(row.parse()?),
            "attachment" if has("\"queued_command\"") => Self::queued(row.parse()?),
            "progress" if has("\"agent_progress\"") || has("\"skill_progress\"") => {
                Self::Progress(row.parse()?)
            }
            "queue-operation" => Self::Queue(row.parse()?),
            "agent-setting" => Self::AgentSetting(kind.agent_setting),
            _ => Self::Other,
        })
    }

    /// Gives a `queued_command` attachment the fields of an ordinary message.
    fn queued(mut entry: Box<Entry<'a>>) -> Self {
        let Some(attachment) = entry.attachment.take().filter(|it| it.kind == "queued_command")
        else {
            return Self::Other;
        };
        let is_prompt = matches!(attachment.command_mode.as_str(), "" | "prompt");
        entry.is_meta = attachment.is_meta || !is_prompt;
        entry.origin = attachment.origin;
        entry.message.content = attachment.prompt;
        Self::Message(entry)
    }

    /// Gives a row that was copied from another session's transcript back to that session.
    pub fn copied_from(&mut self, session: &str) {
        match self {
            Self::Message(entry) => {
                entry.session_id = Some(session.to_owned());
                entry.is_copy = true;
            }
            Self::Progress(progress) => progress.session_id = Some(session.to_owned()),
            Self::Queue(_) | Self::AgentSetting(_) | Self::Other => {}
        }
    }
}

impl<'a> Progress<'a> {
    /// Returns the sub-agent's response or tool result that the row repeats, if it has one.
    pub fn step(&self) -> Option<Entry<'a>> {
        let entry: Entry<'a> = serde_json::from_str(self.data.message?.get()).ok()?;
        let is_result = |block: &content::Block| matches!(block, content::Block::ToolResult { .. });
        let is_step =
            entry.role == Role::Assistant || entry.message.content.0.iter().any(is_result);
        is_step.then_some(entry)
    }
}
