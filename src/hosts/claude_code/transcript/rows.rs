//! Parses the rows of Claude Code's transcripts that tell of the conversation, and ignores other
//! rows and fields.
//!
//! Parsing is most of the time that reading takes, so a row is parsed once, into an [`Entry`],
//! whatever its type. Only small and rare rows, and those that fail, are parsed again.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::usage::Usage;
use crate::base::Result;
use crate::base::trace::lenient;
use crate::hosts::common::transcript::content::{self, Content, or_default};
use crate::hosts::common::transcript::input::Row;
use crate::hosts::common::transcript::shape::{Shape, Text};

/// The type of the attachment that holds a message which arrived while the agent was working.
const QUEUED_MESSAGE: &str = "queued_command";
/// The types of `progress` row in a parent's transcript that repeat a sub-agent's message.
const SUB_AGENT_PROGRESS: [&str; 2] = ["agent_progress", "skill_progress"];

/// One parsed row of a Claude Code transcript, with a variant for each kind of information that a
/// row can hold.
pub enum Line<'a> {
    Message(Box<Entry<'a>>),
    Progress(Box<Progress<'a>>),
    Queue(QueueOperation),
    /// The session itself runs as the agent with this name, as `claude --agent NAME` does.
    AgentSetting(String),
    Other,
}

/// The fields of a row in a Claude Code transcript. Most of them belong to rows that hold a user's
/// or a model's message.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry<'a> {
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(default)]
    pub message: Message,
    #[serde(borrow)]
    pub uuid: Option<Text<'a>>,
    #[serde(borrow)]
    pub parent_uuid: Option<Text<'a>>,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    #[serde(borrow, default, deserialize_with = "content::borrowed_text")]
    pub cwd: Cow<'a, str>,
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
    #[serde(default, deserialize_with = "or_default")]
    pub forked_from: Fork,
    /// The session in which a copied response was requested.
    #[serde(default, deserialize_with = "or_default")]
    pub request_session_id: Option<String>,
    attachment: Option<Attachment>,
    /// The id of the call whose progress the row reports.
    #[serde(default, rename = "parentToolUseID", deserialize_with = "lenient::text")]
    call: String,
    #[serde(borrow)]
    data: Option<Shape<'a, IgnoredAny, ProgressData<'a>>>,
    /// Whether the row was copied from the transcript of the session that `session_id` names.
    #[serde(skip)]
    pub is_copy: bool,
}

/// The `type` of a row in a Claude Code transcript.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    User,
    Assistant,
    /// Something was attached to the running turn, such as a message that arrived while the agent
    /// was working.
    Attachment,
    Progress,
    QueueOperation,
    AgentSetting,
    #[serde(other)]
    Other,
}

/// The session that a row was copied from, which only some versions of Claude Code write.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fork {
    pub session_id: Option<String>,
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
    #[serde(borrow, default, deserialize_with = "content::borrowed_text")]
    pub cwd: Cow<'a, str>,
    /// The id of the call that started the sub-agent.
    #[serde(default, rename = "parentToolUseID", deserialize_with = "lenient::text")]
    pub call: String,
    #[serde(borrow)]
    pub data: ProgressData<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProgressData<'a> {
    #[serde(default, rename = "type", deserialize_with = "lenient::text")]
    kind: String,
    pub agent_id: Option<String>,
    /// The sub-agent's task, which every row about it repeats.
    #[serde(borrow)]
    prompt: Option<&'a RawValue>,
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

/// The fields of a transcript's row that decide how the rest of it is parsed, for a row that cannot
/// be read as an [`Entry`] alone.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a JSON object")]
struct Outline {
    #[serde(rename = "type", deserialize_with = "or_default")]
    kind: Option<Kind>,
    #[serde(deserialize_with = "lenient::text")]
    agent_setting: String,
    message: Option<IgnoredAny>,
}

impl<'a> Entry<'a> {
    /// Parses a row's fields, unless they do not have the shapes that a message's fields have.
    pub fn of(row: &'a Row) -> Option<Box<Self>> {
        row.parse().ok()
    }

    pub fn is_message(&self) -> bool {
        matches!(self.kind, Kind::User | Kind::Assistant)
    }

    /// Tells whether a row that is no message holds a sub-agent's step or a queued prompt.
    pub fn holds_a_step(&self) -> bool {
        match (self.kind, &self.attachment, &self.data) {
            (Kind::Attachment, Some(attachment), _) => attachment.kind == QUEUED_MESSAGE,
            (Kind::Progress, _, Some(Shape::Object(data))) => {
                SUB_AGENT_PROGRESS.contains(&data.kind.as_str())
            }
            _ => false,
        }
    }
}

impl Message {
    /// Tells whether Claude Code wrote the message in the model's place, as it does to fill a gap
    /// with "No response requested."
    pub fn is_synthetic(&self) -> bool {
        self.model.as_deref() == Some("<synthetic>")
    }
}

impl<'a> Line<'a> {
    /// Classifies a row of a Claude Code transcript. `entry` holds the row's parsed fields, or is
    /// `None` if they could not be parsed as a message's fields.
    pub fn of(entry: Option<Box<Entry<'a>>>, row: &'a Row) -> Result<Self> {
        let Some(entry) = entry else { return Self::parse_by_kind(row) };
        let has_content = !entry.message.content.0.is_empty();
        Ok(match entry.kind {
            Kind::User | Kind::Assistant if has_content => Self::Message(entry),
            Kind::Attachment => Self::queued(entry),
            Kind::Progress if entry.holds_a_step() => Self::progress(*entry),
            Kind::Progress | Kind::Other => Self::Other,
            _ => Self::parse_by_kind(row)?,
        })
    }

    /// Parses a row's type first, and then only the fields that the type needs. So a row that penta
    /// does not use may give any key any shape.
    fn parse_by_kind(row: &'a Row) -> Result<Self> {
        let Outline { kind, agent_setting, message } = row.parse()?;
        let has = |word: &str| row.text().contains(&format!("\"{word}\""));
        Ok(match kind.unwrap_or(Kind::Other) {
            Kind::User | Kind::Assistant if message.is_none() => {
                return Err(row.error("the row has no `message`"));
            }
            Kind::User | Kind::Assistant => Self::Message(row.parse()?),
            Kind::Attachment if has(QUEUED_MESSAGE) => Self::queued(row.parse()?),
            Kind::Progress if SUB_AGENT_PROGRESS.into_iter().any(has) => {
                Self::Progress(row.parse()?)
            }
            Kind::QueueOperation => Self::Queue(row.parse()?),
            Kind::AgentSetting => Self::AgentSetting(agent_setting),
            Kind::Attachment | Kind::Progress | Kind::Other => Self::Other,
        })
    }

    /// Gives a `queued_command` attachment the fields of an ordinary message.
    fn queued(mut entry: Box<Entry<'a>>) -> Self {
        let Some(attachment) = entry.attachment.take().filter(|it| it.kind == QUEUED_MESSAGE)
        else {
            return Self::Other;
        };
        let is_prompt = matches!(attachment.command_mode.as_str(), "" | "prompt");
        entry.is_meta = attachment.is_meta || !is_prompt;
        entry.origin = attachment.origin;
        entry.message.content = attachment.prompt;
        Self::Message(entry)
    }

    fn progress(Entry { session_id, cwd, call, data, .. }: Entry<'a>) -> Self {
        let Some(Shape::Object(data)) = data else { return Self::Other };
        Self::Progress(Box::new(Progress { session_id, cwd, call, data }))
    }

    /// Attributes a row that was copied from another session's transcript to that other session.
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
    /// Returns the task of the sub-agent that the row reports on.
    pub fn prompt(&self) -> String {
        let prompt = self.data.prompt.and_then(|raw| serde_json::from_str(raw.get()).ok());
        prompt.map(lenient::to_text).unwrap_or_default()
    }

    /// Returns the sub-agent's response or tool result that the row repeats, if it has one.
    pub fn step(&self) -> Option<Entry<'a>> {
        let entry: Entry<'a> = serde_json::from_str(self.data.message?.get()).ok()?;
        let is_result = |block: &content::Block| matches!(block, content::Block::ToolResult { .. });
        let is_step = entry.kind == Kind::Assistant
            || entry.kind == Kind::User && entry.message.content.0.iter().any(is_result);
        is_step.then_some(entry)
    }
}
