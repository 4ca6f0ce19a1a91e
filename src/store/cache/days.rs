//! Counts the outcomes of all runs by day and agent, for charts.

use jiff::Timestamp;
use rusqlite::{Connection, named_params};
use serde::{Deserialize, Serialize};

use super::Tenants;
use super::database::json_rows;
use crate::base::Result;
use crate::base::trace::{AgentId, Outcome, OutcomeSource};

/// The outcomes of one agent's runs that started on one day.
#[derive(Debug, Serialize)]
pub struct Day {
    /// The day as a number of days since 1970 in UTC, or `None` for runs that have no start time.
    pub day: Option<i64>,
    pub agent: AgentId,
    pub successes: usize,
    pub failures: usize,
    pub unknown: usize,
    /// How many of the successes and failures are unverified.
    pub unverified: usize,
}

/// The number of runs that share a day, an agent, an outcome, and the evidence for that outcome.
#[derive(Deserialize)]
struct Group {
    day: Option<i64>,
    agent: AgentId,
    outcome: Outcome,
    source: OutcomeSource,
    basis: Option<String>,
    runs: usize,
}

/// Counts the outcomes of each agent on each day, oldest day first.
pub(super) fn read(
    db: &Connection,
    tenants: &Tenants,
    since: Option<Timestamp>,
) -> Result<Vec<Day>> {
    let sql = "SELECT json_array(started / 86400000, agent, outcome, source, basis, count(*))
        FROM (SELECT started, agent, outcome, state ->> '$.record.outcome_source' AS source,
                state ->> '$.record.outcome_basis' AS basis
            FROM runs WHERE (:all OR (:shared AND tenant IS NULL) OR tenant = :tenant)
                AND (:since IS NULL OR started >= :since))
        GROUP BY started / 86400000, agent, outcome, source, basis
        ORDER BY started / 86400000, agent";
    let (all, shared, tenant) = tenants.parts();
    let since = since.map(Timestamp::as_millisecond);
    let values =
        named_params! { ":all": all, ":shared": shared, ":tenant": tenant, ":since": since };
    let groups: Vec<Group> = json_rows(db, sql, values)?;
    let days = groups.chunk_by(|a, b| a.day == b.day && a.agent == b.agent).map(|groups| {
        let sum = |is_counted: &dyn Fn(Outcome, bool) -> bool| {
            let is_verified = |it: &Group| it.source.is_verified(it.basis.as_deref());
            groups
                .iter()
                .filter(|it| is_counted(it.outcome, is_verified(it)))
                .map(|it| it.runs)
                .sum()
        };
        Day {
            day: groups[0].day,
            agent: groups[0].agent.clone(),
            successes: sum(&|outcome, _| outcome == Outcome::Success),
            failures: sum(&|outcome, _| outcome == Outcome::Failure),
            unknown: sum(&|outcome, _| outcome == Outcome::Unknown),
            unverified: sum(&|outcome, verified| outcome != Outcome::Unknown && !verified),
        }
    });
    Ok(days.collect())
}
