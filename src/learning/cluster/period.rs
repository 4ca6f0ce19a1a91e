//! Narrows the counts of agents' runs to the time since a date.
//!
//! An agent's earned stage, its progress and whether it is due are worked out from all its runs
//! first, and stay as they are. Narrowed agents are only for showing.

use jiff::Timestamp;

use super::Agent;
use crate::base::Result;
use crate::store::cache::Cache;
use crate::store::project::Project;

/// Replaces each agent's counts by those of its runs since a time. Without a time, nothing changes.
pub fn narrow(project: &Project, agents: &mut [Agent], since: Option<Timestamp>) -> Result<()> {
    if since.is_none() {
        return Ok(());
    }
    let tallies = Cache::open(project)?.since(since).tallies()?;
    for agent in agents {
        agent.tally = tallies.get(&agent.id).copied().unwrap_or_default();
        agent.rate = agent.tally.rate();
        agent.unverified = agent.tally.unverified();
    }
    Ok(())
}
