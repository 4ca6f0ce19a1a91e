//! Adds up the outcomes and the tokens of a selection of runs.

use std::collections::BTreeMap;

use super::tally::Tally;
use super::tokens::TokenTotals;
use crate::base::trace::AgentId;
use crate::store::journal::RunRecord;

/// The outcomes, calls and tokens of each agent's runs.
#[derive(Debug, Default)]
pub struct Totals {
    pub tallies: BTreeMap<AgentId, Tally>,
    pub tokens: TokenTotals,
}

impl Totals {
    pub fn of<'r>(runs: impl IntoIterator<Item = &'r RunRecord>) -> Self {
        let mut totals = Self::default();
        runs.into_iter().for_each(|run| totals.combine(run, u64::saturating_add));
        totals
    }

    /// Adds a run to the totals or takes it away, depending on the function `with`.
    pub fn combine(&mut self, run: &RunRecord, with: fn(u64, u64) -> u64) {
        let tally = self.tallies.entry(run.agent.clone()).or_default();
        *tally = tally.combine(Tally::of(run), with);
        self.tokens.combine(run, with);
    }
}
