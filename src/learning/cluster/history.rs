//! The runs that an agent is described and chosen by.

use crate::base::Result;
use crate::base::trace::AgentId;
use crate::store::cache::{Cache, Filter, Tenants};
use crate::store::journal::RunState;

/// Only the newest are read, so the cost stays the same as the archive grows.
const RECENT_RUNS: usize = 500;

pub fn recent(cache: &Cache<'_>, agent: &AgentId, tenants: Tenants) -> Result<Vec<RunState>> {
    let agent = Some(agent.clone());
    cache.runs(&Filter { agent, tenants, limit: Some(RECENT_RUNS), ..Filter::default() })
}
