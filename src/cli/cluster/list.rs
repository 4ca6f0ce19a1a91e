//! Defines the arguments and the output of `penta cluster list`.

use std::collections::BTreeMap;

use crate::base::cost::Cost;
use crate::base::{Result, text};
use crate::cli::page::{self, DIM, Page};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::learning::cluster::{self, Listed, Requirement};

/// List agents, with their cost and their progress towards the next stage
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta cluster list")]
pub struct Args {
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let agents = cluster::list_with_cost(invocation.project()?, self.since.since)?;
        invocation.show(&agents, |page, agents| {
            self.since.explain(page, super::STAGES_IGNORE_SINCE);
            if agents.is_empty() {
                page.next("No agent has been seen yet. Archive some runs", "penta library import");
                return;
            }
            page.table(
                ["AGENT", "STAGE", ">RUNS", "?>COST", "RATE", "NEXT"],
                agents.iter().map(cells),
            );
            cost_by_model(page, agents);
            if agents.iter().any(|it| it.agent.due) {
                page.blank().next("Propose what is due", "penta cluster promote --due");
            }
        })
    }
}

/// Says how the agents' cost divides between models, and which models have no price.
fn cost_by_model(page: &mut Page, agents: &[Listed]) {
    let mut costs = BTreeMap::<&str, Cost>::new();
    for (model, spending) in agents.iter().flat_map(|it| &it.models) {
        costs.entry(model).or_default().add(spending.cost.clone());
    }
    let mut costs = Vec::from_iter(costs);
    costs.sort_by(|(_, a), (_, b)| b.cost_usd.total_cmp(&a.cost_usd));
    let named = Vec::from_iter(costs.iter().map(|(model, it)| format!("{model} {}", it.brief())));
    if !named.is_empty() {
        page.styled(DIM, format_args!("COST is at API list prices: {}.", named.join(", ")));
    }
}

fn cells(Listed { agent, spending, .. }: &Listed) -> [String; 6] {
    let mut next_step = super::next_step(agent);
    if let Some(next) = agent.next.filter(|_| agent.due) {
        next_step += &format!("; then {next}: {}", Requirement::unmet(&agent.progress));
    }
    [
        agent.id.to_string(),
        agent.stage.to_string(),
        text::number(agent.tally.runs),
        spending.brief(),
        page::rate(&agent.tally),
        next_step,
    ]
}
