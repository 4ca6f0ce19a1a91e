//! Defines the arguments and the output of `penta cluster stats`.

use crate::base::{Result, text};
use crate::cli::page;
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::knowledge::memory::Stage;
use crate::learning::cluster;

/// Count the agents at each stage
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta cluster stats")]
pub struct Args {
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&cluster::stats(invocation.project()?, self.since.since)?, |page, stats| {
            self.since.explain(page, super::STAGES_IGNORE_SINCE);
            let cells = |stage: Stage| {
                let agents = stats.stages.get(&stage).copied().unwrap_or(0);
                [
                    stage.to_string(),
                    text::number(agents),
                    text::percent(stats.shares.get(&stage).copied().unwrap_or(0.0)),
                ]
            };
            page.table(["STAGE", ">AGENTS", ">SHARE"], Stage::ALL.map(cells)).blank();
            page.field("Runs", text::number(stats.total.runs))
                .field("Rate", page::rate(&stats.total));
            if let Some(mean) = stats.mean_rate {
                let agents = text::count(stats.rated_agents, "agent");
                page.field("Mean rate", format_args!("{} over {agents}", text::percent(mean)));
            }
            page.field("Due", text::count(stats.due, "promotion"));
        })
    }
}
