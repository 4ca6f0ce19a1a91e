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
use crate::hosts::history::{Owners, Search, Searched, Source};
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
    let (hosts, sources) = find_history(&Owners::new(&project.repo)?)?;
    let imported = import_sources(project, sources, Imported::default(), options, progress)?;
    let Stats { agents, repeated_errors, .. } = stats(project, None)?;
    let agents = agents.into_iter().map(|(agent, stats)| (agent, stats.tally)).collect();
    Ok(Discovered { imported, hosts, agents, repeated_errors })
}

/// Lists the transcripts in every host's history that `owners` count as ours, with a report on each
/// host.
pub fn find_history(owners: &Owners<'_>) -> Result<(Vec<Searched>, Vec<Source>)> {
    let home = std::env::home_dir().ok_or_else(|| {
        Error::new("could not find your home folder, where hosts keep their history")
            .hint("set HOME, or give the path of the transcripts")
    })?;
    let mut hosts = Vec::new();
    let mut sources = Vec::new();
    for host in HOSTS {
        let mut search = Search::new(host.title, host.history, owners);
        host.history.find(&mut search, &home);
        hosts.push(search.report);
        sources.extend(search.sources);
    }
    Ok((hosts, sources))
}
