//! Finding the history that hosts already keep for this repository. A host is one file and one
//! line below. Hosts' folders are only ever read.

mod claude_code;
mod codex;
mod cursor;
mod hermes;
mod owner;
mod pi;
mod prime_agent;
mod search;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

pub(super) use claude_code::sub_agents_beside;
pub use search::Searched;

use super::import::{Imported, Options, Progress, import_sources};
use super::{Repeat, Stats};
use crate::base::files::moved_by;
use crate::base::trace::AgentId;
use crate::base::{Error, Result};
use crate::store::cache::Tally;
use crate::store::project::Project;
use owner::Owners;
use search::Search;

/// Looks through one host's history, given the home folder.
type Finder = fn(&mut Search<'_>, &Path);

const HOSTS: [(&str, Finder); 6] = [
    ("Claude Code", claude_code::find),
    ("Codex", codex::find),
    ("Cursor", cursor::find),
    ("Hermes", hermes::find),
    ("PrimeAgent", prime_agent::find),
    ("pi", pi::find),
];

#[derive(Debug, Serialize)]
pub struct Discovered {
    #[serde(flatten)]
    pub imported: Imported,
    pub hosts: Vec<Searched>,
    /// Everyone in the archive after the import.
    pub agents: BTreeMap<AgentId, Tally>,
    pub repeated_errors: Vec<Repeat>,
}

/// Imports what every host keeps for this repository, as one commit to the journal.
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
    let (mut hosts, mut sources) = (Vec::new(), Vec::new());
    for (host, find) in HOSTS {
        let mut search = Search::new(host, &owners);
        find(&mut search, &home);
        hosts.push(search.report);
        sources.extend(search.sources);
    }
    let imported = import_sources(project, sources, Imported::default(), options, progress)?;
    let Stats { agents, repeated_errors, .. } = super::stats(project)?;
    Ok(Discovered { imported, hosts, agents, repeated_errors })
}
