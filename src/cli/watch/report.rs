//! Runs `penta watch report`, which previews the next daily report or lists the saved reports.

use std::path::PathBuf;

use super::{Clock, Repositories, print_problems};
use crate::automation::watch::ReportFolder;
use crate::base::Result;
use crate::cli::page::PLAIN;
use crate::cli::{Exit, Invocation};

/// Print a report on the time since the last daily report
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta watch report ../api ../web
  penta watch report --list")]
pub struct Args {
    #[command(flatten)]
    repositories: Repositories,
    /// List the files of the daily reports instead
    #[arg(long)]
    list: bool,
    /// The folder of the daily reports, if `penta watch run` was given one
    #[arg(long, value_name = "DIR", requires = "list")]
    reports: Option<PathBuf>,
    #[command(flatten)]
    clock: Clock,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let watched = self.repositories.open(invocation);
        let project = watched.first_readable()?;
        if self.list {
            return invocation.show(
                &ReportFolder::new(project, self.reports.as_deref())?.list()?,
                |page, paths| {
                    for path in paths {
                        page.line(path.display());
                    }
                    if paths.is_empty() {
                        page.next(
                            "There is no daily report yet. They are written by",
                            "penta watch run",
                        );
                    }
                },
            );
        }
        let report = watched.report(self.clock.now());
        let exit = print_problems(invocation, &report.repositories);
        invocation.show(&report, |page, report| _ = page.verbatim(PLAIN, report.to_markdown()))?;
        Ok(exit)
    }
}
