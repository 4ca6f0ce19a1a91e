//! Scans a repository for work that needs doing.
//!
//! Each built-in scanner has a file of its own and an entry in [`BUILT_IN`], and [`commands`] runs
//! the user's scanners. All of them return [`Observation`]s. A built-in scanner asks no model,
//! uses no network and changes nothing in the repository.

mod agents;
mod cache;
mod commands;
mod decline;
mod diagnostics;
mod errors;
mod files;
mod fix;
mod hooks;
mod memory;
mod observation;
mod repository;
mod reviews;
mod stages;
mod wiki;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use fix::Fix;
pub use observation::{NO_SOURCE, Observation, Remedy, is_never_dropped};

use crate::base::Result;
use crate::base::git::Snapshot;
use crate::store::cache::Cache;
pub use crate::store::config::Severity;
use crate::store::config::{Module, ScanThresholds};
use crate::store::project::Project;
use crate::store::review::Base;

/// The observations that one scanner made in one tick.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scanned {
    /// The name of the built-in scanner or the user's scanner that made the observations.
    pub scanner: String,
    /// Whether the scanner finished. If it failed, the findings that it did not report stay open.
    pub complete: bool,
    pub observations: Vec<Observation>,
}

/// A built-in scanner, which adds its observations to a list. They are kept even if it then fails.
type Scanner = fn(&Scan<'_>, &mut Vec<Observation>) -> Result<()>;

/// The built-in scanners, each with its name and the module that must be on for it to run.
const BUILT_IN: [(&str, Option<Module>, Scanner); 9] = [
    ("agents", Some(Module::Library), agents::scan),
    ("errors", Some(Module::Gepa), errors::scan),
    ("stages", Some(Module::Cluster), stages::scan),
    ("memory", Some(Module::Memory), memory::scan),
    ("wiki", Some(Module::Wiki), wiki::scan),
    ("reviews", None, reviews::scan),
    ("hooks", None, hooks::scan),
    ("files", None, files::scan),
    ("repository", None, repository::scan),
];

/// The project and the time, which every scanner of one tick is given.
struct Scan<'p> {
    project: &'p Project,
    now: Timestamp,
}

/// Runs every scanner that is on. A scanner's failure becomes an observation, so this never fails.
pub fn scan(project: &Project, now: Timestamp) -> Vec<Scanned> {
    let scan = Scan { project, now };
    let is_on = |module: Option<Module>| module.is_none_or(|it| project.config.is_on(it));
    let enabled = BUILT_IN.into_iter().filter(|(_, module, _)| is_on(*module));
    let built_in = enabled.map(|(name, _, scanner)| Scanned::by(name, |seen| scanner(&scan, seen)));
    let users_scanners = project.config.watch.scanners.iter().map(|(name, settings)| {
        let is_taken = BUILT_IN.iter().any(|(built_in_name, ..)| built_in_name == name);
        commands::scan(
            &scan,
            &if is_taken { format!("{name}-command") } else { name.clone() },
            settings,
        )
    });
    built_in.chain(users_scanners).collect()
}

impl Scanned {
    fn by(name: &str, scanner: impl FnOnce(&mut Vec<Observation>) -> Result<()>) -> Self {
        let mut observations = Vec::new();
        let failure = scanner(&mut observations).err();
        let complete = failure.is_none();
        observations.extend(failure.map(|error| Observation::failure(name, &error)));
        Self { scanner: name.into(), complete, observations }
    }
}

impl<'p> Scan<'p> {
    fn thresholds(&self) -> &ScanThresholds {
        &self.project.config.watch.thresholds
    }

    /// Tells whether at least the time `wait` has passed between `since` and this scan.
    fn has_passed(&self, wait: SignedDuration, since: Timestamp) -> bool {
        self.now.duration_since(since).max(SignedDuration::ZERO) >= wait
    }

    fn run_count(&self) -> Result<u64> {
        Ok(Cache::open(self.project)?.tallies()?.values().map(|it| it.runs).sum())
    }

    /// Returns the default branch's files, which review branches and tasks start from, or `None` if
    /// there is no default branch.
    fn default_branch_files(&self) -> Result<Option<Snapshot<'p>>> {
        let Project { repo, config, .. } = self.project;
        Base::look_up(repo, config)?.map(|base| base.files(repo)).transpose()
    }
}

fn hours(count: u32) -> SignedDuration {
    SignedDuration::from_hours(count.into())
}

fn days(count: u32) -> SignedDuration {
    hours(count) * 24
}
