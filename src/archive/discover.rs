//! Finds and imports the history that hosts already keep for this repository.

use std::collections::BTreeMap;

use serde::Serialize;

use super::import::import_sources;
use super::import_report::Imported;
use super::query::{Stats, stats};
use super::reading::{Options, Progress};
use super::repeats::Repeat;
use crate::base::trace::AgentId;
use crate::base::{Error, Result};
use crate::hosts::HOSTS;
use crate::hosts::history::{Owners, Search, Searched};
use crate::store::cache::Tally;
use crate::store::project::Project;

/// The result of importing hosts' own history, with each agent's run counts and the errors that
/// recur in the archive afterwards.
#[derive(Debug, Serialize)]
pub struct Discovered {
    #[serde(flatten)]
    pub imported: Imported,
    pub hosts: Vec<Searched>,
    /// The run counts of every agent in the archive after the import.
    pub agents: BTreeMap<AgentId, Tally>,
    pub repeated_errors: Vec<Repeat>,
}

/// Imports the transcripts that every host keeps for this repository, as one commit to the journal.
pub fn discover(
    project: &Project,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Discovered> {
    let home = std::env::home_dir().ok_or_else(|| {
        Error::new("could not find your home folder, where hosts keep their history")
            .hint("set HOME, or give the path of the transcripts")
    })?;
    let owners = Owners::new(&project.repo)?;
    let mut hosts = Vec::new();
    let mut sources = Vec::new();
    for host in HOSTS {
        let mut search = Search::new(host.title, host.history, &owners);
        host.history.find(&mut search, &home);
        hosts.push(search.report);
        sources.extend(search.sources);
    }
    let imported = import_sources(project, sources, Imported::default(), options, progress)?;
    let Stats { agents, repeated_errors, .. } = stats(project, None)?;
    Ok(Discovered { imported, hosts, agents, repeated_errors })
}
