//! Reads a Claude Code sub-agent's name and how it ended from its parent's transcript and its
//! metadata file, since its own transcript may not say.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::rows::Entry;
use crate::base::trace::Ending;
use crate::hosts::common::transcript::content::Block;
use crate::hosts::common::transcript::input::Input;

/// The new name and the old name of the tool that starts a sub-agent.
const SPAWNING_TOOLS: [&str; 2] = ["Agent", "Task"];

/// The calls with which a parent agent started its sub-agents.
#[derive(Default)]
pub struct Delegations(Vec<Delegation>);

/// One call that started a sub-agent, with what the call's result says about the sub-agent.
pub struct Delegation {
    call: String,
    prompt: String,
    child: Option<String>,
    pub agent: Option<String>,
    pub ending: Option<Ending>,
}

/// The content of `agent-<id>.meta.json`, which lies beside a sub-agent's transcript.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sidecar {
    pub agent_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    agent_id: Option<String>,
    status: Option<String>,
    turn_limit: Option<IgnoredAny>,
}

impl Delegations {
    /// Reads the calls that started sub-agents from a parent's transcript. Errors are ignored here,
    /// and reported when that transcript is imported itself.
    pub fn read(parent: &Path) -> Self {
        let mut found = Self::default();
        let Ok(mut input) = Input::open(parent) else { return found };
        while let Ok(Some(row)) = input.next_row() {
            let matters =
                ["\"Agent\"", "\"Task\"", "agentId"].iter().any(|word| row.text().contains(word));
            if matters && let Ok(Some(entry)) = Entry::parse(&row) {
                found.note(&entry);
            }
        }
        found
    }

    /// Records a row's calls that start sub-agents, and the results of such calls.
    pub fn note(&mut self, entry: &Entry<'_>) {
        for block in &entry.message.content.0 {
            match block {
                Block::ToolUse { id, name, input } if SPAWNING_TOOLS.contains(&name.as_str()) => {
                    let text =
                        |key| input.get(key).and_then(|value| value.as_str()).map(str::to_owned);
                    let prompt = text("prompt").unwrap_or_default();
                    let agent = text("subagent_type");
                    self.0.push(Delegation {
                        call: id.clone(),
                        prompt,
                        child: None,
                        agent,
                        ending: None,
                    });
                }
                Block::ToolResult { tool_use_id, .. } => {
                    if let Some(delegation) = self.0.iter_mut().rfind(|it| it.call == *tool_use_id)
                        && let Some(Ok(report)) = entry
                            .tool_use_result
                            .map(|raw| serde_json::from_str::<Report>(raw.get()))
                    {
                        // Claude Code also reports a sub-agent that ran out of turns as completed.
                        let completed = (report.status.as_deref() == Some("completed"))
                            .then_some(Ending::Completed);
                        delegation.ending =
                            report.turn_limit.map(|_| Ending::TurnLimit).or(completed);
                        delegation.child = report.agent_id;
                    }
                }
                _ => {}
            }
        }
    }

    /// Finds the call that started a sub-agent: by the sub-agent's id, or else by its task, to
    /// which a hook may have added text.
    pub fn of(&self, child: &str, task: &str) -> Option<&Delegation> {
        let by_task = |it: &&Delegation| {
            it.child.is_none() && !it.prompt.trim().is_empty() && task.contains(it.prompt.trim())
        };
        let by_id = self.0.iter().rfind(|it| it.child.as_deref() == Some(child));
        by_id.or_else(|| self.0.iter().filter(by_task).max_by_key(|it| it.prompt.len()))
    }
}

impl Sidecar {
    pub fn beside(transcript: &Path) -> Self {
        let bytes = std::fs::read(transcript.with_extension("meta.json")).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}
