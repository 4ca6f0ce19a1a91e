//! Keeping the team's trace store in step with the journal.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::cache::{Cache, Filter};
use crate::journal::Journal;
use crate::journal::traces::{Name, Shared, Traces};
use crate::kit::Result;
use crate::project::Project;

#[derive(Default)]
pub struct Uploaded {
    pub traces: usize,
    /// The records that changed because their traces were redacted again.
    pub cleaned: usize,
}

/// Uploads the traces that the store lacks, and removes those of forgotten runs from it.
pub fn share(project: &Project) -> Result<Uploaded> {
    let Some(store) = Shared::open(project)? else { return Ok(Uploaded::default()) };
    let there = store.list()?;
    let forgotten = Journal::open(&project.repo)?.forgotten()?;
    for name in there.iter().filter(|name| forgotten.contains_key(&name.run)) {
        store.remove(name)?;
    }

    // A trace may be older than the store, and than today's redaction.
    let mut missing = not_in(project, &there)?;
    let cleaned = Journal::clean_files(project, |journal| {
        journal.files_of(missing.iter().map(|name| &name.run))
    })?;
    if cleaned > 0 {
        missing = not_in(project, &there)?;
    }
    let local = Traces::of(&project.repo);
    let upload = |name: &Name| {
        local.packed(name)?.map_or(Ok(0), |packed| store.put(name, &packed).map(|()| 1))
    };
    Ok(Uploaded { traces: missing.par_iter().map(upload).sum::<Result<_>>()?, cleaned })
}

/// Lists the traces on this machine that may be shared, and that are not `there`.
fn not_in(project: &Project, there: &BTreeSet<Name>) -> Result<Vec<Name>> {
    let local: BTreeSet<_> =
        Traces::of(&project.repo).all().into_iter().map(|it| it.name).collect();
    let runs = Cache::open(project)?.runs(&Filter::default())?;
    let shareable =
        runs.iter().filter(|run| !run.record.conversation || project.config.library.share_prompts);
    let names = shareable.filter_map(|run| Name::of(&run.record));
    Ok(names.filter(|name| local.contains(name) && !there.contains(name)).collect())
}
