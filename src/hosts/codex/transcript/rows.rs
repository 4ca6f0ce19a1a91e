//! Defines the payloads of the rows of Codex's rollouts that penta uses, and ignores other fields.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::base::trace::{AgentId, Tokens, lenient};
use crate::hosts::common::transcript::content::{self, Content, arguments, or_default};

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Meta {
    /// The id of the Codex thread (a conversation or a sub-agent's session) that this header
    /// describes.
    pub id: Option<String>,
    /// The id of the top-level Codex conversation that the session belongs to, which only newer
    /// versions of Codex write.
    session_id: Option<String>,
    pub forked_from_id: Option<String>,
    #[serde(deserialize_with = "lenient::text")]
    pub cwd: String,
    /// The number of the first transcript row that a forked sub-agent did not inherit from its
    /// parent, if Codex has recorded it.
    #[serde(deserialize_with = "lenient::amount")]
    pub subagent_history_start_ordinal: Option<u64>,
    #[serde(deserialize_with = "or_default")]
    pub history_base: Option<HistoryBase>,
    parent_thread_id: Option<String>,
    agent_role: Option<String>,
    source: Value,
}

/// A reference to the earlier Codex transcript file whose rows come before this file's own.
#[derive(Clone, Deserialize)]
pub struct HistoryBase {
    /// The id at the end of the name of the earlier Codex transcript file.
    pub thread_id: String,
    pub end_ordinal_exclusive: u64,
}

/// Codex's labels for the blocks of a message, which tell who wrote each block.
#[derive(Default, Deserialize)]
pub struct Labels {
    pub content_item_kinds: Vec<String>,
}

#[derive(Deserialize)]
pub struct Context {
    pub model: Option<String>,
}

/// Something that was sent to the model, or that the model returned.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Item {
    Message {
        role: String,
        #[serde(default)]
        content: Content,
        #[serde(default, deserialize_with = "or_default")]
        #[serde(rename = "internal_chat_message_metadata_passthrough")]
        labels: Labels,
    },
    AgentMessage {
        #[serde(default, deserialize_with = "lenient::text")]
        author: String,
        #[serde(default, deserialize_with = "lenient::text")]
        recipient: String,
        #[serde(default)]
        content: Content,
    },
    Reasoning {
        #[serde(default)]
        summary: Content,
        #[serde(default)]
        content: Content,
    },
    FunctionCall(Call),
    CustomToolCall(Call),
    LocalShellCall(Call),
    WebSearchCall(Call),
    #[serde(alias = "custom_tool_call_output")]
    FunctionCallOutput {
        #[serde(default, deserialize_with = "lenient::text")]
        call_id: String,
        #[serde(default)]
        output: Content,
    },
    #[serde(other)]
    Other,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Call {
    #[serde(deserialize_with = "lenient::text")]
    pub call_id: String,
    pub name: String,
    #[serde(alias = "arguments", alias = "action", deserialize_with = "arguments")]
    pub input: Value,
}

/// Something that Codex told its user interface. Most events repeat an [`Item`].
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    ItemCompleted {
        item: Completed,
    },
    /// The end of a command, in versions of Codex without [`Event::ItemCompleted`].
    ExecCommandEnd(Execution),
    #[serde(alias = "turn_started")]
    TaskStarted {
        #[serde(default, deserialize_with = "lenient::text")]
        turn_id: String,
    },
    TokenCount {
        #[serde(default, deserialize_with = "or_default")]
        info: Option<TokenCount>,
    },
    #[serde(alias = "turn_complete")]
    TaskComplete {
        #[serde(default)]
        error: Value,
    },
    ThreadSettingsApplied {
        #[serde(default)]
        thread_settings: Value,
    },
    TurnAborted {},
    Error {},
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
pub enum Completed {
    CommandExecution(Execution),
    #[serde(alias = "FileChange")]
    McpToolCall(Execution),
    SubAgentActivity {
        /// The id of the call that started the sub-agent, if this item reports the start.
        #[serde(default, deserialize_with = "lenient::text")]
        id: String,
        #[serde(default, deserialize_with = "lenient::text")]
        agent_thread_id: String,
        agent_path: Option<String>,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Execution {
    #[serde(alias = "call_id")]
    pub id: String,
    pub command: Value,
    #[serde(deserialize_with = "lenient::text")]
    pub source: String,
    #[serde(deserialize_with = "lenient::text")]
    pub status: String,
    pub exit_code: Option<i64>,
    #[serde(deserialize_with = "lenient::text")]
    pub aggregated_output: String,
}

#[derive(Deserialize)]
pub struct TokenCount {
    pub total_token_usage: Usage,
    pub last_token_usage: Usage,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct UsageRecord {
    pub response_id: String,
    pub model: Option<String>,
    pub usage: Usage,
}

/// The tokens of a request, or of a thread so far. The input includes the cached tokens, and the
/// output includes the reasoning.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    #[serde(deserialize_with = "content::count")]
    input_tokens: u64,
    #[serde(deserialize_with = "content::count")]
    cached_input_tokens: u64,
    #[serde(deserialize_with = "content::count")]
    cache_write_input_tokens: u64,
    #[serde(deserialize_with = "content::count")]
    output_tokens: u64,
    #[serde(deserialize_with = "content::count")]
    pub total_tokens: u64,
}

impl Usage {
    /// Returns the tokens by kind. A total that is not broken down counts as input.
    pub fn tokens(&self) -> Tokens {
        Tokens::from_whole_input(
            self.input_tokens.max(self.total_tokens.saturating_sub(self.output_tokens)),
            self.output_tokens,
            self.cached_input_tokens,
            self.cache_write_input_tokens,
        )
    }
}

/// Returns when an id was made, if it is a UUID of version 7, as the ids of threads and turns are.
pub fn time_in_id(id: &str) -> Option<Timestamp> {
    let (high, rest) = id.split_at_checked(8)?;
    let (low, version) = rest.strip_prefix('-')?.split_at_checked(4)?;
    let milliseconds = i64::from_str_radix(&format!("{high}{low}"), 16).ok()?;
    Timestamp::from_millisecond(milliseconds).ok().filter(|_| version.starts_with("-7"))
}

impl Meta {
    pub fn created(&self) -> Option<Timestamp> {
        time_in_id(self.id.as_deref()?)
    }

    /// Returns what a forked Codex session's header tells about the session that it was forked
    /// from.
    pub fn of_parent(&self) -> Self {
        Self { id: self.forked_from_id.clone(), cwd: self.cwd.clone(), ..Self::default() }
    }

    /// Returns the agent of a Codex session, or `None` for a main conversation. A sub-agent is
    /// named by its role, since its nickname is random.
    pub fn agent(&self) -> Option<AgentId> {
        let kind = &self.source["subagent"];
        let role = self.agent_role.as_deref().or(kind["thread_spawn"]["agent_role"].as_str());
        let role = role.or(kind.as_str()).and_then(|role| role.parse().ok());
        (self.parent_thread_id.is_some() || !kind.is_null())
            .then(|| role.unwrap_or_else(AgentId::unnamed))
    }

    /// Returns the id of the Codex session that this session works for or was forked from: the
    /// top-level session if the header names it, and otherwise the direct parent.
    pub fn conversation(&self) -> Option<&str> {
        let spawned_by = self.source["subagent"]["thread_spawn"]["parent_thread_id"].as_str();
        let named = [
            self.session_id.as_deref(),
            self.parent_thread_id.as_deref(),
            spawned_by,
            self.forked_from_id.as_deref(),
        ];
        named.into_iter().flatten().find(|id| Some(*id) != self.id.as_deref())
    }

    /// Tells whether the thread is one of Codex's own helpers, such as the compaction agent.
    pub fn is_internal(&self) -> bool {
        let kind = &self.source["subagent"];
        kind == "compact" || kind == "memory_consolidation" || kind["other"] == "guardian"
    }
}
