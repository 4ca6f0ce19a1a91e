//! Adds up the tokens of each agent's runs, by model and by kind.

use std::collections::BTreeMap;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::database::json_rows;
use crate::base::Result;
use crate::base::trace::{AgentId, usage};
use crate::hosts;
use crate::store::journal::RunRecord;

/// The tokens that a set of runs has used.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TokenTotals {
    pub agents: BTreeMap<AgentId, usage::Totals>,
}

impl TokenTotals {
    /// Returns the tokens of one run.
    pub fn of_run(run: &RunRecord) -> usage::Totals {
        let mut tokens = Self::default();
        tokens.combine(run, u64::saturating_add);
        tokens.agents.into_values().next().unwrap_or_default()
    }

    /// Adds a run's tokens to the totals or takes them away, depending on the function `with`.
    pub fn combine(&mut self, run: &RunRecord, with: fn(u64, u64) -> u64) {
        let totals = self.agents.entry(run.agent.clone()).or_default();
        totals.combine(&run.usage, run.tokens, with);
        // The first release recorded only a total and a model for each of a host's runs.
        if let (Some(model), Some(total)) = (&run.model, run.tokens)
            && run.reader == 0
            && run.usage.is_empty()
            && hosts::named(&run.source).is_some()
        {
            totals.combine_estimable(model, total, with);
        }
        if totals.is_empty() {
            self.agents.remove(&run.agent);
        }
    }

    /// Adds up the tokens of all agents.
    pub fn all(&self) -> usage::Totals {
        self.agents.values().sum()
    }
}

pub(super) fn read(db: &Connection) -> Result<TokenTotals> {
    Ok(json_rows(db, "SELECT tokens FROM summary", [])?.pop().unwrap_or_default())
}
