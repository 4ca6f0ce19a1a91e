//! Looking for what needs doing: a file for each dimension, and one for the user's own commands.
//!
//! A scan asks no model, reaches no network and changes nothing in the repository.

mod fix;
mod observation;
mod problems;
mod wiki;

use jiff::Timestamp;

pub use fix::Fix;
pub use observation::{Observation, Remedy, Severity, is_never_dropped};

use crate::config::Module;
use crate::git::Snapshot;
use crate::kit::Result;
use crate::project::Project;
use crate::review::Base;

/// What one scanner saw.
#[derive(Debug)]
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
const DIMENSIONS: [(&str, Option<Module>, Scanner); 1] = [("wiki", Some(Module::Wiki), wiki::scan)];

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
    dimensions.map(|(name, _, scanner)| Scanned::by(name, |seen| scanner(&scan, seen))).collect()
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
    /// The default branch's files, which branches and tasks start from.
    fn committed(&self) -> Result<Option<Snapshot<'p>>> {
        let Project { repo, config, .. } = self.project;
        Base::look_up(repo, config)?.map(|base| base.files(repo)).transpose()
    }
}
