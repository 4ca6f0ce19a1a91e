//! Looking for what needs doing: a file for each dimension, and one for the user's own commands.
//!
//! A scan asks no model, reaches no network and changes nothing in the repository.

mod agents;
mod cache;
mod commands;
mod decline;
mod errors;
mod files;
mod fix;
mod hooks;
mod memory;
mod observation;
mod problems;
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

/// What one scanner saw.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scanned {
    /// A dimension's name, or that of a user's scanner.
    pub scanner: String,
    /// False if it failed, so that its silence closes no finding.
    pub complete: bool,
    pub observations: Vec<Observation>,
}

/// What a scanner has added before it fails is kept.
type Scanner = fn(&Scan<'_>, &mut Vec<Observation>) -> Result<()>;

/// Each with the module without which it has nothing to look at.
const DIMENSIONS: [(&str, Option<Module>, Scanner); 9] = [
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

/// What the scanners of one scan share.
struct Scan<'p> {
    project: &'p Project,
    now: Timestamp,
}

/// Never fails as a whole: a scanner's failure is an observation.
pub fn scan(project: &Project, now: Timestamp) -> Vec<Scanned> {
    let scan = Scan { project, now };
    let is_on = |module: Option<Module>| module.is_none_or(|it| project.config.is_on(it));
    let dimensions = DIMENSIONS.into_iter().filter(|(_, module, _)| is_on(*module));
    let built_in =
        dimensions.map(|(name, _, scanner)| Scanned::by(name, |seen| scanner(&scan, seen)));
    let own = project.config.watch.scanners.iter().map(|(name, settings)| {
        let is_taken = DIMENSIONS.iter().any(|(dimension, ..)| dimension == name);
        commands::scan(
            &scan,
            &if is_taken { format!("{name}-command") } else { name.clone() },
            settings,
        )
    });
    built_in.chain(own).collect()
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
    fn bar(&self) -> &ScanThresholds {
        &self.project.config.watch.thresholds
    }

    fn has_passed(&self, wait: SignedDuration, since: Timestamp) -> bool {
        self.now.duration_since(since).max(SignedDuration::ZERO) >= wait
    }

    fn run_count(&self) -> Result<u64> {
        Ok(Cache::open(self.project)?.tallies()?.values().map(|it| it.runs).sum())
    }

    /// The default branch's files, which branches and tasks start from.
    fn committed(&self) -> Result<Option<Snapshot<'p>>> {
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
