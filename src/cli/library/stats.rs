//! Implements `penta library stats`, which counts the archive's runs and errors.

use crate::archive::{self, RECENT_RUNS, Repeat, Stats};
use crate::base::{Result, text};
use crate::cli::page::{self, Page};
use crate::cli::{Exit, Invocation};
use crate::store::cache::Tally;

/// Count runs, outcomes, calls and errors, and list the errors that keep coming back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta library stats --json")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&archive::stats(invocation.project()?)?, render)
    }
}

fn render(page: &mut Page, stats: &Stats) {
    if stats.total.runs == 0 {
        page.next("There are no runs yet. Archive some", "penta library import");
        return;
    }
    let cells = |name: &str, tally: &Tally| {
        let Tally { runs, successes, failures, unknown, tool_calls, tool_errors, .. } = *tally;
        let [runs, successes, failures, unknown, calls, errors] =
            [runs, successes, failures, unknown, tool_calls, tool_errors].map(text::number);
        [name.to_owned(), runs, successes, failures, unknown, calls, errors, page::rate(tally)]
    };
    let rows = stats.agents.iter().map(|(agent, tally)| cells(agent.as_str(), tally));
    let titles =
        ["AGENT", ">RUNS", ">SUCCESSES", ">FAILURES", ">UNKNOWN", ">CALLS", ">ERRORS", "RATE"];
    page.table(titles, rows.chain([cells("(all)", &stats.total)]));
    repeats(page, &stats.repeated_errors, stats.total.runs);
}

/// Prints a table of the errors that keep coming back. `runs` is the size of the archive.
pub fn repeats(page: &mut Page, repeats: &[Repeat], runs: u64) {
    if !repeats.is_empty() {
        let title = match runs > RECENT_RUNS as u64 {
            true => format!("REPEATED ERROR (in the newest {})", text::count(RECENT_RUNS, "run")),
            false => "REPEATED ERROR".to_owned(),
        };
        let cells = |it: &Repeat| {
            [text::number(it.runs), text::number(it.times), page::brief(&it.error, 100)]
        };
        page.blank().table([">RUNS", ">TIMES", &title], repeats.iter().map(cells));
    }
}
