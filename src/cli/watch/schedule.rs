//! Runs `penta watch schedule`, which prints a crontab line or systemd units for the watcher.

use std::path::PathBuf;

use super::{Repositories, print_problems};
use crate::automation::watch::{self, Scheduler};
use crate::base::{Context, Result};
use crate::cli::page::{DIM, PLAIN, Page};
use crate::cli::{Exit, Invocation};

/// Print a cron line or systemd units that do what `penta watch run` does
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta watch schedule cron
  penta watch schedule systemd ../api ../web")]
pub struct Args {
    /// The scheduler that will start the watcher
    scheduler: Scheduler,
    #[command(flatten)]
    repositories: Repositories,
    /// The folder for the daily reports, in place of the first repository's
    #[arg(long, value_name = "DIR")]
    reports: Option<PathBuf>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let watched = self.repositories.open(invocation);
        let reports =
            self.reports.map(std::path::absolute).transpose().could_not("find that folder")?;
        let options = Vec::from_iter(reports.map(|it| format!("--reports={}", it.display())));
        let set_up = watch::set_up(&watched, self.scheduler, &options)?;
        let exit = print_problems(invocation, &watched.visit(|_| Ok(())));
        invocation.show(&set_up, |page, set_up| {
            for file in &set_up.files {
                page.styled(DIM, format_args!("# {}", file.name))
                    .verbatim(PLAIN, &file.text)
                    .blank();
            }
            invocation.print_to_stderr(Page::for_stderr().verbatim(PLAIN, &set_up.install));
        })?;
        Ok(exit)
    }
}
