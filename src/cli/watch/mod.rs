//! Defines `penta watch`, with a file for each subcommand. The options that they share are here.

mod feedback;
mod findings;
mod report;
mod run;
mod schedule;
mod tick;

use std::path::PathBuf;

use jiff::Timestamp;

use super::{Exit, Invocation};
use crate::automation::watch::{RepoOutcome, WatchedRepos};
use crate::base::Result;
use crate::hook;
use crate::store::project::Project;

/// Look for work in repositories, act on it, and report daily
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta watch tick
  penta watch findings")]
pub enum Command {
    Tick(tick::Args),
    Findings(findings::Args),
    Feedback(feedback::Args),
    Report(report::Args),
    Run(run::Args),
    Schedule(schedule::Args),
}

#[derive(clap::Args)]
struct Repositories {
    /// The work trees of the repositories to watch; the current one if none is given
    #[arg(value_name = "REPO")]
    folders: Vec<PathBuf>,
}

#[derive(clap::Args)]
struct Clock {
    /// Use this time in place of the clock's, such as 2027-01-04T21:00Z, to try out a schedule
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self {
            Self::Tick(args) => args.run(invocation),
            Self::Findings(args) => args.run(invocation),
            Self::Feedback(args) => args.run(invocation),
            Self::Report(args) => args.run(invocation),
            Self::Run(args) => args.run(invocation),
            Self::Schedule(args) => args.run(invocation),
        }
    }
}

impl Repositories {
    /// Opens the repositories to watch. No tenant is set, since findings belong to the whole
    /// project.
    fn open(&self, invocation: &Invocation) -> WatchedRepos {
        WatchedRepos::open(&self.folders, |folder| {
            Ok(Project::open(folder)?.used_by(None, invocation.trust))
                .inspect(|project| hook::archive_pending(project, hook::Pace::AtOnce))
        })
    }
}

impl Clock {
    fn now(&self) -> Timestamp {
        self.now.unwrap_or_else(Timestamp::now)
    }
}

/// Prints each repository's warnings and error, and returns the exit code that the errors call for.
fn print_problems<T>(invocation: &Invocation, visits: &[RepoOutcome<T>]) -> Exit {
    for visit in visits {
        visit.warnings.iter().for_each(|warning| invocation.print_warning(&visit.locate(warning)));
        if let Some(error) = visit.located_error() {
            invocation.print_error(&error);
        }
    }
    match Vec::from_iter(visits.iter().filter_map(|visit| visit.error.as_ref())) {
        errors if errors.is_empty() => Exit::Fine,
        errors if errors.iter().all(|error| error.refusal) => Exit::SaidNo,
        _ => Exit::CouldNotRun,
    }
}
