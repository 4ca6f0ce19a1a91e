//! Runs `penta report`, which writes the review desk and prints its path.

use std::path::PathBuf;

use crate::base::{Result, text};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::overview::report;

/// Write the review desk: one HTML page that works offline
///
/// It shows what waits for a person, agents, success over time, recurring errors, suggestions,
/// gates, tasks, findings and the newest runs.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta report
  penta report --output ../desk.html")]
pub struct Args {
    /// The file to write the page to [default: in the git folder, where it cannot be committed]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(
            &report::write(invocation.project()?, self.output.as_deref(), self.since.since)?,
            |page, written| {
                self.since
                    .explain(page, "That narrows only the runs, their chart and their errors.");
                page.field("Waiting", text::count(written.waiting, "item"));
                if let Some((runs, listed)) = written.runs.zip(written.listed_runs) {
                    let mut description = text::number(runs);
                    if listed != runs {
                        description += &format!("; the newest {} are listed", text::number(listed));
                    }
                    page.field("Runs", description);
                }
                page.next("Open it in a browser", written.path.display());
            },
        )
    }
}
