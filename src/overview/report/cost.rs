//! Prepares what the runs have cost for the review desk: by day, by agent and by model.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::section::Bounded;
use crate::base::Result;
use crate::base::cost::{self, Spending};
use crate::base::trace::AgentId;
use crate::store::cache::{Cache, Tally, TokenTotals};
use crate::store::journal::{RunRecord, RunState};
use crate::store::project::Project;

const SECONDS_IN_A_DAY: i64 = 24 * 60 * 60;

/// The cost of all runs. Amounts are already formatted, so that they read as in the terminal.
#[derive(Serialize)]
pub struct Costs {
    total: String,
    tokens: u64,
    prices_date: &'static str,
    /// A note for the reader on which part of the runs' cost is estimated or left out, if any is.
    caveat: Option<String>,
    days: Vec<DayCost>,
    agents: Bounded<Row>,
    models: Bounded<Row>,
}

/// What one agent's runs that started on one day have cost.
#[derive(Serialize)]
struct DayCost {
    /// The number of days since 1970 in UTC, or `None` for runs that have no date.
    day: Option<i64>,
    agent: AgentId,
    usd: f64,
    tokens: u64,
}

#[derive(Serialize)]
struct Row {
    name: String,
    tokens: u64,
    cost: String,
    /// The counts of runs, calls and errors in an agent's row of the cost table. It is `None` in a
    /// model's row.
    #[serde(flatten)]
    tally: Option<Tally>,
}

/// Adds up the cost of the archived runs for the review desk, or only of the runs `since` a time.
/// The caller passes the same selection of runs as `runs`.
pub fn read(project: &Project, since: Option<Timestamp>, runs: &[RunState]) -> Result<Costs> {
    let cache = Cache::open(project)?.since(since);
    let (tokens, prices) = (cache.tokens()?, &project.config.prices);
    let all = tokens.all();
    let total = prices.spending(&all);
    let of_agent = |(agent, tally): (AgentId, Tally)| {
        let spending = tokens.agents.get(&agent).map(|it| prices.spending(it));
        (agent.to_string(), spending.unwrap_or_default(), Some(tally))
    };
    let of_model = |(model, spending)| (model, spending, None);
    Ok(Costs {
        total: total.cost.brief(),
        tokens: total.tokens.total,
        prices_date: cost::date_of_prices(),
        caveat: total.cost.caveat(),
        days: by_day(project, runs),
        agents: costliest_first(cache.tallies()?.into_iter().map(of_agent).collect()),
        models: costliest_first(prices.by_model(&all).into_iter().map(of_model).collect()),
    })
}

/// Formats what one run has cost. The text is empty if the run has no recorded tokens.
pub fn of_run(project: &Project, run: &RunRecord) -> String {
    let mut tokens = TokenTotals::default();
    tokens.combine(run, u64::saturating_add);
    project.config.prices.spending(&tokens.all()).brief()
}

/// Adds up each agent's cost on each day, oldest day first.
fn by_day(project: &Project, runs: &[RunState]) -> Vec<DayCost> {
    let mut days = BTreeMap::<_, TokenTotals>::new();
    for RunState { record, .. } in runs {
        let day = record.started.map(|it| it.as_second().div_euclid(SECONDS_IN_A_DAY));
        days.entry(day).or_default().combine(record, u64::saturating_add);
    }
    let mut costs = Vec::new();
    for (day, tokens) in days {
        for (agent, totals) in tokens.agents {
            let Spending { tokens, cost } = project.config.prices.spending(&totals);
            costs.push(DayCost { day, agent, usd: cost.cost_usd, tokens: tokens.total });
        }
    }
    costs
}

fn costliest_first(mut all: Vec<(String, Spending, Option<Tally>)>) -> Bounded<Row> {
    all.sort_by(|(_, a, _), (_, b, _)| b.compare(a));
    Bounded::of(all).map(|(name, spending, tally)| Row {
        name,
        tokens: spending.tokens.total,
        cost: spending.brief(),
        tally,
    })
}
