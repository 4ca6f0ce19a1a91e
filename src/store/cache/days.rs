//! Outcomes by day, over every run, for a chart.

use rusqlite::{Connection, named_params};
use serde::Serialize;

use super::Tenants;
use super::database::json_rows;
use crate::base::Result;
use crate::base::trace::{AgentId, Outcome, OutcomeSource};

/// One agent's runs that started on one day.
#[derive(Debug, Serialize)]
pub struct Day {
    /// Days since 1970, in UTC. Absent for runs with no time.
    pub day: Option<i64>,
    pub agent: AgentId,
    pub successes: usize,
    pub failures: usize,
    pub unknown: usize,
    /// Of the successes and failures.
    pub unverified: usize,
}

impl Day {
    pub fn runs(&self) -> usize {
        self.successes + self.failures + self.unknown
    }
}

/// Oldest first.
pub(super) fn read(db: &Connection, tenants: &Tenants) -> Result<Vec<Day>> {
    let sql = "SELECT json_array(started / 86400000, agent, outcome, source, count(*))
        FROM (SELECT started, agent, outcome, state ->> '$.record.outcome_source' AS source
            FROM runs WHERE :all OR (:shared AND tenant IS NULL) OR tenant = :tenant)
        GROUP BY started / 86400000, agent, outcome, source ORDER BY started / 86400000, agent";
    let (all, shared, tenant) = tenants.parts();
    let values = named_params! { ":all": all, ":shared": shared, ":tenant": tenant };
    let groups: Vec<(Option<i64>, AgentId, Outcome, OutcomeSource, usize)> =
        json_rows(db, sql, values)?;
    let days = groups.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1)).map(|groups| {
        let sum = |is_counted: &dyn Fn(Outcome, OutcomeSource) -> bool| {
            groups.iter().filter(|it| is_counted(it.2, it.3)).map(|it| it.4).sum()
        };
        Day {
            day: groups[0].0,
            agent: groups[0].1.clone(),
            successes: sum(&|outcome, _| outcome == Outcome::Success),
            failures: sum(&|outcome, _| outcome == Outcome::Failure),
            unknown: sum(&|outcome, _| outcome == Outcome::Unknown),
            unverified: sum(&|outcome, by| outcome != Outcome::Unknown && !by.is_verified()),
        }
    });
    Ok(days.collect())
}
