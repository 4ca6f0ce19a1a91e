//! Decides which agent a sub-agent's run is counted for. An `[agent: NAME]` tag in the task
//! replaces the name of a host's built-in agent, and then `library.aliases` may rename any agent.

use super::rereading;
use crate::base::Result;
use crate::base::trace::{AgentId, Header, Incoming, RunId};
use crate::hosts;
use crate::store::config::Library;

/// Gives a run that has just been read the id, the reader's version and the agent that it has in the
/// archive.
pub fn identify(run: &mut Incoming, settings: &Library) -> Result<RunId> {
    let id = run.id()?;
    let header = &mut run.header;
    if rereading::is_from_transcript(header) {
        header.origin.reader = rereading::READER;
    }
    header.origin.id = Some(id.clone());
    header.agent = agent_of(header, settings);
    Ok(id)
}

/// Returns the agent that a run is counted for, after any `[agent: NAME]` tag in its task and the
/// aliases in the settings are applied. A main conversation is renamed only if it ran as a named
/// agent, and then not by what the person typed.
pub fn agent_of(header: &Header, settings: &Library) -> AgentId {
    let is_conversation = header.origin.conversation;
    if is_conversation && header.agent.is_main() {
        return header.agent.clone();
    }
    agent_for(&header.agent, header.task.as_deref().filter(|_| !is_conversation), settings)
}

/// Returns penta's name for a sub-agent that its host calls `given`, after any `[agent: NAME]` tag
/// in its task and the aliases in the settings are applied.
pub fn agent_for(given: &AgentId, task: Option<&str>, settings: &Library) -> AgentId {
    let is_generic = hosts::is_built_in_agent(given) && !given.is_main();
    let agent =
        task.filter(|_| is_generic).and_then(AgentId::tagged_in).unwrap_or_else(|| given.clone());
    let alias = settings.aliases.iter().find(|alias| alias.matches(&agent, task));
    alias.map_or(agent, |alias| alias.agent.clone())
}
