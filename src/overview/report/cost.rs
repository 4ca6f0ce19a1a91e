//! Prepares what the runs have cost for the review desk, by agent and by model.

use jiff::Timestamp;
use serde::Serialize;

use super::section::Bounded;
use crate::base::Result;
use crate::base::cost::{self, Spending};
use crate::store::cache::Cache;
use crate::store::project::Project;

/// The cost of all runs. Amounts are already formatted, so that they read as in the terminal.
#[derive(Serialize)]
pub struct Costs {
    total: String,
    prices_date: &'static str,
    /// What the cost estimates or leaves out, if anything.
    caveat: Option<String>,
    agents: Bounded<Row>,
    models: Bounded<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    tokens: u64,
    cost: String,
}

/// Adds up the cost of all runs, or of those `since` a time.
pub fn read(project: &Project, since: Option<Timestamp>) -> Result<Costs> {
    let (tokens, prices) = (Cache::open(project)?.since(since).tokens()?, &project.config.prices);
    let all = tokens.all();
    let total = prices.spending(&all).cost;
    let agents = tokens.agents.iter().map(|(agent, it)| (agent.to_string(), prices.spending(it)));
    Ok(Costs {
        total: total.brief(),
        prices_date: cost::date_of_prices(),
        caveat: total.caveat(),
        agents: costliest_first(agents.collect()),
        models: costliest_first(prices.by_model(&all).into_iter().collect()),
    })
}

fn costliest_first(mut all: Vec<(String, Spending)>) -> Bounded<Row> {
    all.sort_by(|(_, a), (_, b)| b.compare(a));
    Bounded::of(all).map(|(name, it)| Row { name, tokens: it.tokens.total, cost: it.cost.brief() })
}
