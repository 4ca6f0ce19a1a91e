//! Reads an agent's recent runs, which are used to build its profile and to route tasks to it.

use crate::base::Result;
use crate::base::trace::AgentId;
use crate::store::cache::{Cache, Filter, Tenants};
use crate::store::journal::RunState;

/// How many of an agent's newest runs are read. The limit keeps the cost the same as the archive
/// grows.
const RECENT_RUNS: usize = 500;

/// Lists an agent's most recent runs, newest first.
pub fn recent(cache: &Cache<'_>, agent: &AgentId, tenants: Tenants) -> Result<Vec<RunState>> {
    let agent = Some(agent.clone());
    cache.runs(&Filter { agent, tenants, limit: Some(RECENT_RUNS), ..Filter::default() })
}
