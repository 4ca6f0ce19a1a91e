//! Forgets runs that should never have been kept, and purges them from the journal's history.

use std::collections::BTreeSet;

use serde::Serialize;

use super::leftovers;
use super::quoting_files::{self, Quoting};
use crate::base::error::by_prefix;
use crate::base::trace::RunId;
use crate::base::{Error, Result, text};
use crate::store::cache::Cache;
use crate::store::journal::{Journal, LogId, LogKind, Quotes, Tombstone, Writer};
use crate::store::project::Project;

#[derive(Debug, Default, Serialize)]
pub struct Forgotten {
    pub runs: BTreeSet<RunId>,
    pub purged: bool,
    /// The tasks, gates and findings from which the purge removed text.
    pub text_removed_from: BTreeSet<LogId>,
    /// The project's files and commits that still quote the purged runs. Only a person can change
    /// them.
    pub still_quoted_in: Vec<Quoting>,
}

/// The thing that an id given to `forget` names: a run, or a task, gate or finding.
enum Target {
    Run(RunId),
    Steps(LogId),
}

/// Hides runs in every clone that syncs. With `purge`, it also removes them from the journal's
/// history, and an id may name a task, a gate or a finding, which then loses its text.
pub fn forget(project: &Project, wanted: &[String], purge: bool) -> Result<Forgotten> {
    let cache = Cache::open(project)?;
    let before = cache.journal;
    let hidden = before.forgotten()?;
    let mut forgotten = Forgotten { purged: purge, ..Forgotten::default() };
    let mut tombstones = Vec::new();
    for id in wanted {
        match find(&cache, hidden.keys(), id)? {
            Target::Run(run) => forgotten.runs.extend([run]),
            Target::Steps(log) if purge => {
                // Each run of a task contains the task's text as well.
                if log.kind == LogKind::Tasks {
                    forgotten.runs.extend(before.runs_of_task(&log.id)?);
                }
                let steps = before.step_files(log.kind, &log.id)?;
                tombstones.push(Tombstone::for_steps(log.folder(), steps.len())?);
            }
            Target::Steps(log) => {
                let message = format!("{id} is a {}, which cannot be hidden", log.kind.noun());
                return Err(Error::new(message).hint("add --purge to remove its text for good"));
            }
        }
    }
    let runs = forgotten.runs.iter().cloned();
    tombstones.extend(runs.map(|run| Tombstone { run, purge, steps: None }));
    tombstones.retain(|it| hidden.get(&it.run).is_none_or(|&is_purged| purge && !is_purged));

    let mut writer = Writer::new(&project.repo)?;
    if purge && !tombstones.is_empty() {
        let quotes = Quotes::of(&tombstones, &[before])?;
        forgotten.text_removed_from = writer.lock()?.purge(&tombstones, &quotes)?;
        let quoting = quoting_files::find(project, &quotes);
        forgotten.still_quoted_in = project.or_warn(quoting).unwrap_or_default();
    } else {
        tombstones.iter().try_for_each(|tombstone| writer.add(tombstone.to_record()?))?;
        writer.lock()?.commit(&format!("Forget {}", text::count(tombstones.len(), "run")))?;
    }
    leftovers::remove(project, &before)?;
    Ok(forgotten)
}

/// Finds the run, task, gate or finding that an id names. Hidden runs are included, since they can
/// still be purged.
fn find<'a>(
    cache: &Cache<'_>,
    hidden: impl Iterator<Item = &'a RunId>,
    wanted: &str,
) -> Result<Target> {
    let no_such_run = match cache.run(wanted) {
        Ok(run) => return Ok(Target::Run(run.record.id)),
        Err(error) => error,
    };
    if let Ok(run) = by_prefix(hidden, |run| run.as_str(), wanted, "run", "") {
        return Ok(Target::Run(run.clone()));
    }
    logs_named(&cache.journal, wanted)?.pop().map(Target::Steps).ok_or(no_such_run)
}

/// Finds the tasks, gates and findings whose whole id is `wanted`. A prefix is not enough, so that
/// a mistyped run id cannot purge something else.
fn logs_named(journal: &Journal<'_>, wanted: &str) -> Result<Vec<LogId>> {
    let mut found = Vec::new();
    for kind in LogKind::ALL {
        let ids = journal.log_ids(kind, wanted)?.into_iter().map(|(id, _)| id);
        found.extend(ids.filter(|id| id == wanted).map(|id| LogId { kind, id }));
    }
    Ok(found)
}
