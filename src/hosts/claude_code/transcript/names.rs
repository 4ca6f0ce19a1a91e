//! Works out which agent a Claude Code sub-agent is, from its type and its metadata file.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::base::trace::AgentId;

/// The prefixes of the ids of Claude Code's own helper agents.
const INTERNAL_AGENTS: [&str; 3] = ["acompact-", "aprompt_suggestion-", "aside_question-"];
/// The task of the helper agents that Claude Code starts to fill the prompt cache.
pub const WARMUP: &str = "Warmup";
/// Claude Code's built-in sub-agent types that stand for no particular role in a project. Their
/// runs are counted under the unnamed agent.
const GENERIC_TYPES: [&str; 4] = ["claude", "fork", "statusline-setup", "workflow-subagent"];

/// The content of `agent-<id>.meta.json`, which lies beside a sub-agent's transcript.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Sidecar {
    /// The sub-agent's type. For a member of a Claude Code agent team, this is its nickname
    /// instead.
    pub agent_type: Option<String>,
    /// The nickname that the parent gave the sub-agent, if any.
    pub name: Option<String>,
    /// The id of the parent's call that started the sub-agent.
    pub tool_use_id: Option<String>,
    /// The sub-agent type of a member of a Claude Code agent team, if the member has one.
    custom_agent_type: Option<String>,
    task_kind: Option<String>,
    is_built_in: Option<bool>,
}

impl Sidecar {
    pub fn path_beside(transcript: &Path) -> PathBuf {
        transcript.with_extension("meta.json")
    }

    /// Reads the metadata file of a sub-agent's transcript. A missing file gives empty metadata.
    pub fn beside(transcript: &Path) -> Self {
        let bytes = std::fs::read(Self::path_beside(transcript)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// Returns the agent that a sub-agent's metadata file names, if it names one.
    pub fn agent(&self) -> Option<AgentId> {
        if self.task_kind.as_deref() == Some("in_process_teammate") {
            let agent = self.custom_agent_type.as_deref().and_then(agent_of_type);
            return Some(agent.unwrap_or_else(AgentId::unnamed));
        }
        let name = self.agent_type.as_deref()?;
        // A project may define an agent of its own under the name of a built-in type.
        if self.is_built_in == Some(false) { name.parse().ok() } else { agent_of_type(name) }
    }
}

/// Returns penta's agent for a Claude Code sub-agent type, or `None` if the type is not a valid
/// agent name.
pub fn agent_of_type(name: &str) -> Option<AgentId> {
    if GENERIC_TYPES.contains(&name) { Some(AgentId::unnamed()) } else { name.parse().ok() }
}

/// Tells whether a sub-agent's id is that of one of Claude Code's own helpers, such as the
/// compaction agent.
pub fn is_hosts_helper(id: &str) -> bool {
    INTERNAL_AGENTS.iter().any(|start| id.starts_with(start))
}
