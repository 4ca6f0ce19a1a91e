//! Keeping the team's trace store in step with the journal.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::base::Result;
use crate::base::trace::RunId;
use crate::store::cache::{Cache, Filter};
use crate::store::journal::traces::{Name, Shared, Traces};
use crate::store::journal::{History, Journal, RunRecord, trace_has_secret};
use crate::store::project::Project;

#[derive(Default)]
pub struct Uploaded {
    pub traces: usize,
    /// The records that changed because their traces were redacted again.
    pub cleaned: usize,
}

/// Uploads the traces that the store lacks, and removes those that should not be there.
pub fn share(project: &Project) -> Result<Uploaded> {
    let Some(store) = Shared::open(project)? else { return Ok(Uploaded::default()) };
    let there = store.list()?;
    for name in unwanted(project, &there)? {
        store.remove(&name)?;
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

/// Finds the runs whose trace is in the store, and holds what today's redaction would remove. Only
/// the traces that this machine also has are read.
pub fn with_secrets(project: &Project) -> Result<BTreeSet<RunId>> {
    let Some(store) = Shared::open(project)? else { return Ok(BTreeSet::new()) };
    let (there, local, config) = (store.list()?, Traces::of(&project.repo), &project.config);
    let has_secret = |record: &RunRecord| {
        let is_there = Name::of(record).is_some_and(|name| there.contains(&name));
        let trace = is_there.then(|| local.load(record).ok().flatten()).flatten();
        trace.is_some_and(|trace| trace_has_secret(trace, config) == Ok(true))
    };
    let runs = Cache::open(project)?.runs(&Filter::default())?;
    Ok(runs
        .into_par_iter()
        .filter(|run| has_secret(&run.record))
        .map(|run| run.record.id)
        .collect())
}

/// Picks the traces of forgotten runs, and those that a trace with less text has replaced.
fn unwanted(project: &Project, there: &BTreeSet<Name>) -> Result<Vec<Name>> {
    let cache = Cache::open(project)?;
    let runs = cache.runs(&Filter::default())?;
    let current: BTreeSet<_> = runs.iter().filter_map(|run| Name::of(&run.record)).collect();
    let mut unwanted = Vec::new();
    for name in there.difference(&current) {
        let History { revisions, tombstones, .. } = cache.journal.history(&name.run)?;
        let is_named = revisions.iter().any(|it| Name::of(&it.data).as_ref() == Some(name));
        // A run that is not here at all is a teammate's, whose record has yet to arrive.
        if !tombstones.is_empty() || (!revisions.is_empty() && !is_named) {
            unwanted.push(name.clone());
        }
    }
    Ok(unwanted)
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
