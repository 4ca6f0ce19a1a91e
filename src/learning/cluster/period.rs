//! Narrows the counts of agents' runs to the time since a date.
//!
//! An agent's earned stage, its progress and whether it is due are worked out from all its runs
//! first, and stay as they are. Narrowed agents are only for showing.

use super::Agent;
use crate::store::cache::Totals;

/// Replaces each agent's counts by those that it has in `totals`.
pub fn narrow(agents: &mut [Agent], totals: &Totals) {
    for agent in agents {
        agent.tally = totals.tallies.get(&agent.id).copied().unwrap_or_default();
        agent.rate = agent.tally.rate();
        agent.unverified = agent.tally.unverified();
    }
}
