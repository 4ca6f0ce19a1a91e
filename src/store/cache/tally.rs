//! Adds up the outcomes and tool calls of runs.

use std::collections::BTreeMap;
use std::iter::Sum;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::database::json_rows;
use crate::base::trace::{AgentId, Outcome};
use crate::base::{Result, text};
use crate::store::journal::RunRecord;

/// The counts of outcomes and tool calls over a set of runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub runs: u64,
    pub successes: u64,
    pub failures: u64,
    pub unknown: u64,
    /// The number of successful runs that have a tool call, an answer and no unrecovered error.
    pub high_quality: u64,
    pub unverified_successes: u64,
    pub unverified_failures: u64,
    pub unverified_high_quality: u64,
    pub tool_calls: u64,
    pub tool_errors: u64,
    /// The number of calls that failed by their output, although the host reported no error.
    pub hidden_failures: u64,
}

impl Tally {
    pub fn of(run: &RunRecord) -> Self {
        let is = |outcome| u64::from(run.outcome == outcome);
        let unverified = u64::from(run.is_unverified());
        let high_quality = is(Outcome::Success) * u64::from(run.clean);
        Self {
            runs: 1,
            successes: is(Outcome::Success),
            failures: is(Outcome::Failure),
            unknown: is(Outcome::Unknown),
            high_quality,
            unverified_successes: unverified * is(Outcome::Success),
            unverified_failures: unverified * is(Outcome::Failure),
            unverified_high_quality: unverified * high_quality,
            tool_calls: run.tool_calls.into(),
            tool_errors: run.tool_errors.into(),
            hidden_failures: run.hidden_failures.into(),
        }
    }

    /// Returns the number of runs whose outcome is known to be a success or a failure.
    pub fn decided(&self) -> u64 {
        self.successes + self.failures
    }

    /// Returns the success rate among runs with a known outcome, or `None` if there are no such
    /// runs.
    pub fn rate(&self) -> Option<f64> {
        (self.decided() > 0).then(|| self.successes as f64 / self.decided() as f64)
    }

    /// Formats the success rate, always with its sample size and the number of unverified runs.
    pub fn rate_in_words(&self) -> Option<String> {
        let rate = format!("{} of {}", text::percent(self.rate()?), text::number(self.decided()));
        Some(match self.unverified() {
            0 => rate,
            unverified => format!("{rate} ({} unverified)", text::number(unverified)),
        })
    }

    pub fn unverified(&self) -> u64 {
        self.unverified_successes + self.unverified_failures
    }

    /// Returns the totals of the same runs with every unverified outcome counted as unknown.
    pub fn verified_only(self) -> Self {
        Self {
            successes: self.successes - self.unverified_successes,
            failures: self.failures - self.unverified_failures,
            unknown: self.unknown + self.unverified(),
            high_quality: self.high_quality - self.unverified_high_quality,
            unverified_successes: 0,
            unverified_failures: 0,
            unverified_high_quality: 0,
            ..self
        }
    }

    pub(super) fn combine(self, other: Self, with: fn(u64, u64) -> u64) -> Self {
        Self {
            runs: with(self.runs, other.runs),
            successes: with(self.successes, other.successes),
            failures: with(self.failures, other.failures),
            unknown: with(self.unknown, other.unknown),
            high_quality: with(self.high_quality, other.high_quality),
            unverified_successes: with(self.unverified_successes, other.unverified_successes),
            unverified_failures: with(self.unverified_failures, other.unverified_failures),
            unverified_high_quality: with(
                self.unverified_high_quality,
                other.unverified_high_quality,
            ),
            tool_calls: with(self.tool_calls, other.tool_calls),
            tool_errors: with(self.tool_errors, other.tool_errors),
            hidden_failures: with(self.hidden_failures, other.hidden_failures),
        }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, next| sum.combine(next, u64::saturating_add))
    }
}

pub(super) fn read_all(db: &Connection) -> Result<BTreeMap<AgentId, Tally>> {
    Ok(json_rows(db, "SELECT tallies FROM summary", [])?.pop().unwrap_or_default())
}
