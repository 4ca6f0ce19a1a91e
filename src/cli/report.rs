//! Runs `penta report`, which writes the review desk and prints its path.

use std::path::PathBuf;

use crate::base::{Result, text};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::overview::report::{self, Audience};

/// Write the review desk: one HTML page that works offline
///
/// It shows what waits for a person, the topics with their evidence, each rule's way from suggested
/// to helped, spend over time, repeated errors, the newest runs, agents, gates, tasks and findings.
/// What people typed to their agents is left out, unless --private is given.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta report
  penta report --private
  penta report --output ../desk.html")]
pub struct Args {
    /// The file to write the page to [default: in the git folder, where it cannot be committed]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also quote what people typed, on a separate page that stays in the git folder. It is refused
    /// in CI
    #[arg(long, conflicts_with = "output")]
    private: bool,
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let (project, audience) = (invocation.project()?, Audience::choose(self.private)?);
        let written = report::write(project, self.output.as_deref(), self.since.since, audience)?;
        invocation.show(&written, |page, written| {
            self.since.explain(page, "Stages and the impact of rules still rest on all runs.");
            page.field("Waiting", text::count(written.waiting, "item"));
            if let Some(topics) = written.topics {
                page.field("Topics", text::number(topics));
            }
            if let Some((runs, listed)) = written.runs.zip(written.listed_runs) {
                let mut description = text::number(runs);
                if listed != runs {
                    description += &format!("; the newest {} are listed", text::number(listed));
                }
                page.field("Runs", description);
            }
            page.field(
                "Prompts",
                match written.private {
                    true => "quoted, so keep this page to yourself",
                    false => "left out; --private writes a page that quotes them",
                },
            );
            page.next("Open it in a browser", written.path.display());
        })
    }
}
