//! Naming the runs that their host left generic: by a tag in the task, then by the alias rules.

use crate::base::trace::{AgentId, Header};
use crate::store::config::Library;

/// The agent that a run counts for.
pub fn agent_of(header: &Header, settings: &Library) -> AgentId {
    if header.origin.conversation {
        return header.agent.clone();
    }
    agent_for(&header.agent, header.task.as_deref(), settings)
}

/// The name of a sub-agent that its host calls `given`.
pub fn agent_for(given: &AgentId, task: Option<&str>, settings: &Library) -> AgentId {
    let is_generic = given.is_built_in() && !given.is_main();
    let agent =
        task.filter(|_| is_generic).and_then(AgentId::tagged_in).unwrap_or_else(|| given.clone());
    let alias = settings.aliases.iter().find(|alias| alias.matches(&agent, task));
    alias.map_or(agent, |alias| alias.agent.clone())
}
