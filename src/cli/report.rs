//! `penta report`.

use std::path::PathBuf;

use crate::base::{Result, text};
use crate::cli::{Door, Exit};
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
    /// Where to write it [default: in the git folder, where no commit can take it]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        door.show(&report::write(door.project()?, self.output.as_deref())?, |page, written| {
            page.field("Waiting", text::count(written.waiting, "item"));
            if let Some((runs, listed)) = written.runs.zip(written.listed_runs) {
                let [all, some] = [text::number(runs), text::number(listed)];
                let is_whole = runs == listed;
                page.field(
                    "Runs",
                    if is_whole { all } else { format!("{all}; the newest {some} are listed") },
                );
            }
            page.next("Open it in a browser", written.path.display());
        })
    }
}
