//! `penta library stats`.

use crate::cache::Tally;
use crate::cli::page;
use crate::cli::{Door, Exit};
use crate::kit::{Result, text};
use crate::library;

/// Count runs, outcomes, calls and errors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta library stats --json")]
pub struct Args {}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        door.show(&library::stats(door.project()?)?, |page, stats| {
            if stats.total.runs == 0 {
                page.next("There are no runs yet. Archive some", "penta library import PATH");
                return;
            }
            let cells = |name: &str, tally: &Tally| {
                let Tally { runs, successes, failures, unknown, tool_calls, tool_errors, .. } =
                    *tally;
                let [runs, successes, failures, unknown, calls, errors] =
                    [runs, successes, failures, unknown, tool_calls, tool_errors].map(text::number);
                [
                    name.to_owned(),
                    runs,
                    successes,
                    failures,
                    unknown,
                    calls,
                    errors,
                    page::rate(tally),
                ]
            };
            let rows = stats.agents.iter().map(|(agent, tally)| cells(agent.as_str(), tally));
            let titles = [
                "AGENT",
                ">RUNS",
                ">SUCCESSES",
                ">FAILURES",
                ">UNKNOWN",
                ">CALLS",
                ">ERRORS",
                "RATE",
            ];
            page.table(titles, rows.chain([cells("(all)", &stats.total)]));
        })
    }
}
