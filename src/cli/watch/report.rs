//! `penta watch report`.

use std::path::PathBuf;

use super::{Clock, Repositories, tell_problems};
use crate::automation::watch::Shelf;
use crate::base::Result;
use crate::cli::page::PLAIN;
use crate::cli::{Door, Exit};

/// Print the report for the time since the last daily one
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
    /// The folder that `penta watch run` was given for them
    #[arg(long, value_name = "DIR", requires = "list")]
    reports: Option<PathBuf>,
    #[command(flatten)]
    clock: Clock,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        let round = self.repositories.open(door);
        let leader = round.leader()?;
        if self.list {
            return door.show(
                &Shelf::new(leader, self.reports.as_deref())?.list()?,
                |page, paths| {
                    paths.iter().for_each(|path| _ = page.line(path.display()));
                    if paths.is_empty() {
                        page.next(
                            "There is no daily report yet. They are written by",
                            "penta watch run",
                        );
                    }
                },
            );
        }
        let report = round.report(self.clock.now());
        let exit = tell_problems(door, &report.repositories);
        door.show(&report, |page, report| _ = page.verbatim(PLAIN, report.to_markdown()))
            .map(|_| exit)
    }
}
