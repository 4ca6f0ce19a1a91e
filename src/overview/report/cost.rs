//! Prepares the cost that `penta library stats` shows for the review desk, by agent and by model.

use serde::Serialize;

use super::section::Bounded;
use crate::archive::Stats;
use crate::base::cost::{self, Cost};
use crate::store::cache::Tally;

/// The cost of all runs. Amounts are already formatted, so that they read as in the terminal.
#[derive(Serialize)]
pub struct Costs {
    total: String,
    tokens: u64,
    prices_date: &'static str,
    /// A note for the reader on which part of the runs' cost is estimated or left out, if any is.
    caveat: Option<String>,
    agents: Bounded<Row>,
    models: Bounded<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    tokens: u64,
    /// The formatted cost, which is empty if there are no tokens.
    cost: String,
    #[serde(skip)]
    usd: f64,
    /// The counts of runs, calls and errors in an agent's row of the cost table. It is `None` in a
    /// model's row.
    #[serde(flatten)]
    tally: Option<Tally>,
}

impl Costs {
    pub fn of(Stats { agents, models, spending, estimate, .. }: &Stats) -> Self {
        let agents = agents.iter().map(|(agent, it)| {
            Row::new(agent.as_str(), it.spending.tokens.total, &it.spending.cost, Some(it.tally))
        });
        let models = models.iter().map(|(model, it)| Row::new(model, it.total, &it.cost, None));
        let rest = Row::new(cost::NOT_BROKEN_DOWN, spending.tokens.not_broken_down, estimate, None);
        Self {
            total: spending.cost.brief(),
            tokens: spending.tokens.total,
            prices_date: cost::date_of_prices(),
            caveat: spending.cost.caveat(),
            agents: costliest_first(agents.collect()),
            models: costliest_first(models.chain([rest]).filter(|it| it.tokens > 0).collect()),
        }
    }
}

impl Row {
    fn new(name: &str, tokens: u64, cost: &Cost, tally: Option<Tally>) -> Self {
        let brief = if tokens > 0 { cost.brief() } else { String::new() };
        Self { name: name.to_owned(), tokens, cost: brief, usd: cost.cost_usd, tally }
    }
}

fn costliest_first(mut rows: Vec<Row>) -> Bounded<Row> {
    rows.sort_by(|a, b| b.usd.total_cmp(&a.usd).then(b.tokens.cmp(&a.tokens)));
    Bounded::of(rows)
}
