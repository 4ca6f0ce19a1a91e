//! `penta watch`.

mod feedback;
mod findings;
mod report;
mod run;
mod schedule;
mod tick;

use std::path::PathBuf;

use jiff::Timestamp;

use super::{Door, Exit};
use crate::automation::watch::{Round, Visit};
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
    /// Work trees; the current one if none is given
    #[arg(value_name = "REPO")]
    folders: Vec<PathBuf>,
}

#[derive(clap::Args)]
struct Clock {
    /// Take this as the time, such as 2027-01-04T21:00Z, to try out a schedule
    #[arg(long, value_name = "TIME")]
    now: Option<Timestamp>,
}

impl Command {
    pub fn run(self, door: &Door) -> Result<Exit> {
        match self {
            Self::Tick(args) => args.run(door),
            Self::Findings(args) => args.run(door),
            Self::Feedback(args) => args.run(door),
            Self::Report(args) => args.run(door),
            Self::Run(args) => args.run(door),
            Self::Schedule(args) => args.run(door),
        }
    }
}

impl Repositories {
    /// Findings are the whole project's, so no tenant is set.
    fn open(&self, door: &Door) -> Round {
        Round::open(&self.folders, |folder| {
            Ok(Project::open(folder)?.used_by(None, door.trust)).inspect(hook::drain)
        })
    }
}

impl Clock {
    fn now(&self) -> Timestamp {
        self.now.unwrap_or_else(Timestamp::now)
    }
}

/// Prints what went wrong in each repository, and gives the exit code for that.
fn tell_problems<T>(door: &Door, visits: &[Visit<T>]) -> Exit {
    for visit in visits {
        visit.warnings.iter().for_each(|warning| door.print_warning(&visit.locate(warning)));
        visit.located_error().inspect(|error| door.print_error(error));
    }
    match Vec::from_iter(visits.iter().filter_map(|visit| visit.error.as_ref())) {
        errors if errors.is_empty() => Exit::Fine,
        errors if errors.iter().all(|error| error.refusal) => Exit::SaidNo,
        _ => Exit::CouldNotRun,
    }
}
