//! Defines the arguments and the output of `penta cluster route`.

use crate::base::Result;
use crate::cli::page;
use crate::cli::{Exit, Invocation};
use crate::learning::cluster::{self, Routed};

/// Rank the agents for a task
///
/// Agents are ranked by how much of the task their runs and memory cover, by stage, and by a
/// success rate that allows for sample size. Agents that know nothing of the task are not listed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta cluster route 'Find why the orders query is slow'")]
pub struct Args {
    /// A description of the task that has to be done
    task: String,
    /// List at most N agents, best first
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let mut ranked = cluster::route(invocation.project()?, &self.task)?;
        ranked.truncate(self.limit);
        invocation.show(&ranked, |page, ranked| {
            let cells = |it: &Routed| {
                [
                    it.id.to_string(),
                    it.stage.to_string(),
                    format!("{:.2}", it.score),
                    format!("{:.2}", it.relevance),
                    page::rate(&it.tally),
                    page::brief(&it.matched.join(", "), 60),
                ]
            };
            if ranked.is_empty() {
                page.line("No agent has done anything like this. Start a new one.");
            } else {
                page.table(
                    ["AGENT", "STAGE", ">SCORE", ">RELEVANCE", "RATE", "KNOWS"],
                    ranked.iter().map(cells),
                );
            }
        })
    }
}
