//! Adds up the tokens of runs, by model and by kind.

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::database::json_rows;
use crate::base::Result;
use crate::base::trace::{Usage, usage};
use crate::store::journal::RunRecord;

/// The most that one count of one run adds to the totals. No real run comes near it, and a total
/// that had overflowed would stay wrong after the run with the false count was forgotten.
const MAX_COUNT: u64 = 1_000_000_000_000;

/// The tokens that a set of runs has used.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TokenTotals {
    pub models: Usage,
    /// The tokens whose model and kind are not known, because a run's record has only a total.
    pub not_broken_down: u64,
}

impl TokenTotals {
    /// Adds a run's tokens to the totals or takes them away, depending on the function `with`.
    pub(super) fn combine(&mut self, run: &RunRecord, with: fn(u64, u64) -> u64) {
        let with = |total: u64, count: u64| with(total, count.min(MAX_COUNT));
        for (model, &tokens) in &run.usage {
            let total = self.models.entry(model.clone()).or_default();
            *total = total.combine(tokens, with);
            if total.total() == 0 {
                self.models.remove(model);
            }
        }
        let rest = run.tokens.unwrap_or(0).saturating_sub(usage::sum(&run.usage).total());
        self.not_broken_down = with(self.not_broken_down, rest);
    }
}

pub(super) fn read(db: &Connection) -> Result<TokenTotals> {
    Ok(json_rows(db, "SELECT tokens FROM summary", [])?.pop().unwrap_or_default())
}
