//! Uploads full traces to the team's trace store and removes them from it, so that the store
//! matches the journal.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::base::Result;
use crate::base::trace::RunId;
use crate::store::cache::{Cache, Filter};
use crate::store::journal::traces::{SharedTraces, TraceName, Traces};
use crate::store::journal::{History, Journal, RunRecord, RunState, trace_has_secret};
use crate::store::project::Project;

#[derive(Default)]
pub struct Uploaded {
    pub traces: usize,
    /// How many journal records changed because their traces were redacted again.
    pub cleaned: usize,
}

/// Uploads the traces that the team's store lacks, and removes those that should no longer be in
/// it.
pub fn share(project: &Project) -> Result<Uploaded> {
    let Some(store) = SharedTraces::open(project)? else { return Ok(Uploaded::default()) };
    let stored = store.list()?;
    let cache = Cache::open(project)?;
    let runs = cache.runs(&Filter::default())?;
    for name in unwanted(&cache.journal, &runs, &stored)? {
        store.remove(&name)?;
    }

    // A trace may be older than the store, and than the current redaction rules.
    let mut missing = to_upload(project, &runs, &stored);
    let cleaned = Journal::clean_files(project, |journal| {
        journal.files_of(missing.iter().map(|name| &name.run))
    })?;
    if cleaned > 0 {
        // Redacting a trace changes its name. Only the missing runs were redacted.
        let journal = Journal::open(&project.repo)?;
        let mut redacted_runs = Vec::new();
        for name in &missing {
            redacted_runs.extend(journal.history(&name.run)?.state());
        }
        missing = to_upload(project, &redacted_runs, &stored);
    }

    let local = Traces::of(&project.repo);
    let upload = |name: &TraceName| -> Result<usize> {
        let Some(packed) = local.packed(name)? else { return Ok(0) };
        store.put(name, &packed)?;
        Ok(1)
    };
    Ok(Uploaded { traces: missing.par_iter().map(upload).sum::<Result<_>>()?, cleaned })
}

/// Finds the runs whose trace is in the team's store and contains a secret that the current
/// redaction rules would remove. Only the traces that this machine also has are read.
pub fn with_secrets(project: &Project) -> Result<BTreeSet<RunId>> {
    let Some(store) = SharedTraces::open(project)? else { return Ok(BTreeSet::new()) };
    let stored = store.list()?;
    let local = Traces::of(&project.repo);
    let config = &project.config;
    let has_secret = |record: &RunRecord| {
        if !TraceName::of(record).is_some_and(|name| stored.contains(&name)) {
            return false;
        }
        let Ok(Some(trace)) = local.load(record) else { return false };
        trace_has_secret(trace, config) == Ok(true)
    };
    let runs = Cache::open(project)?.runs(&Filter::default())?;
    Ok(runs
        .into_par_iter()
        .filter(|run| has_secret(&run.record))
        .map(|run| run.record.id)
        .collect())
}

/// Picks the stored traces that should be removed: those of forgotten runs, and those that a trace
/// with less text has replaced.
fn unwanted(
    journal: &Journal<'_>,
    runs: &[RunState],
    stored: &BTreeSet<TraceName>,
) -> Result<Vec<TraceName>> {
    let current: BTreeSet<_> = runs.iter().filter_map(|run| TraceName::of(&run.record)).collect();
    let mut unwanted = Vec::new();
    for name in stored.difference(&current) {
        let History { revisions, tombstones, .. } = journal.history(&name.run)?;
        let is_named = revisions.iter().any(|it| TraceName::of(&it.data).as_ref() == Some(name));
        // A run that this journal does not have at all is a teammate's, whose record has yet to
        // arrive.
        if !tombstones.is_empty() || (!revisions.is_empty() && !is_named) {
            unwanted.push(name.clone());
        }
    }
    Ok(unwanted)
}

/// Lists the traces of `runs` that are on this machine, may be shared, and are not `stored` yet.
fn to_upload(project: &Project, runs: &[RunState], stored: &BTreeSet<TraceName>) -> Vec<TraceName> {
    let local: BTreeSet<_> =
        Traces::of(&project.repo).all().into_iter().map(|it| it.name).collect();
    let shareable =
        runs.iter().filter(|run| !run.record.conversation || project.config.library.share_prompts);
    let names = shareable.filter_map(|run| TraceName::of(&run.record));
    names.filter(|name| local.contains(name) && !stored.contains(name)).collect()
}
