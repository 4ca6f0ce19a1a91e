//! Decides which agent a run belongs to when its host gave it a generic name: first by a tag in the
//! task, and then by the alias rules.

use crate::base::trace::{AgentId, Header};
use crate::hosts;
use crate::store::config::Library;

/// Returns the agent that a run is counted for, after tags and aliases are applied.
pub fn agent_of(header: &Header, settings: &Library) -> AgentId {
    if header.origin.conversation {
        return header.agent.clone();
    }
    agent_for(&header.agent, header.task.as_deref(), settings)
}

/// Returns penta's name for a sub-agent that its host calls `given`, after tags and aliases are
/// applied.
pub fn agent_for(given: &AgentId, task: Option<&str>, settings: &Library) -> AgentId {
    let is_generic = hosts::is_built_in_agent(given) && !given.is_main();
    let agent =
        task.filter(|_| is_generic).and_then(AgentId::tagged_in).unwrap_or_else(|| given.clone());
    let alias = settings.aliases.iter().find(|alias| alias.matches(&agent, task));
    alias.map_or(agent, |alias| alias.agent.clone())
}
