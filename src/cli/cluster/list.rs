//! Defines the arguments and the output of `penta cluster list`.

use crate::base::{Result, text};
use crate::cli::page;
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::learning::cluster::{self, Agent, Requirement};

/// List agents, with their progress towards the next stage
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta cluster list")]
pub struct Args {
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let agents = cluster::list_since(invocation.project()?, self.since.since)?;
        invocation.show(&agents, |page, agents| {
            self.since.explain(page, super::STAGES_IGNORE_SINCE);
            if agents.is_empty() {
                page.next("No agent has been seen yet. Archive some runs", "penta library import");
                return;
            }
            page.table(["AGENT", "STAGE", ">RUNS", "RATE", "NEXT"], agents.iter().map(cells));
            if agents.iter().any(|agent| agent.due) {
                page.blank().next("Propose what is due", "penta cluster promote --due");
            }
        })
    }
}

fn cells(agent: &Agent) -> [String; 5] {
    let mut next_step = super::next_step(agent);
    if let Some(next) = agent.next.filter(|_| agent.due) {
        next_step += &format!("; then {next}: {}", Requirement::unmet(&agent.progress));
    }
    [
        agent.id.to_string(),
        agent.stage.to_string(),
        text::number(agent.tally.runs),
        page::rate(&agent.tally),
        next_step,
    ]
}
