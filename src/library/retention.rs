//! Letting go: of old traces, and of runs that should never have been kept.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::cache::{Cache, Filter};
use crate::git::Repo;
use crate::journal::traces::{Kept, Name, Traces};
use crate::journal::{Journal, Tombstone, Writer};
use crate::kit::error::by_prefix;
use crate::kit::{Context, Result, files, text};
use crate::project::Project;
use crate::trace::RunId;

#[derive(Debug, Default, Serialize)]
pub struct Pruned {
    pub days: u32,
    pub pruned: usize,
    pub bytes: u64,
    pub kept: usize,
}

#[derive(Debug, Serialize)]
pub struct Forgotten {
    pub runs: BTreeSet<RunId>,
    pub purged: bool,
}

/// Drops the traces of runs that ended over `days` ago, and keeps their records. A run with no
/// time of its own is as old as its trace.
pub fn prune(project: &Project, days: Option<u32>, dry_run: bool) -> Result<Pruned> {
    let days = days.unwrap_or(project.config.traces.keep_days);
    let runs = Cache::open(project)?.runs(&Filter::default())?;
    let ends: BTreeMap<_, _> =
        runs.iter().filter_map(|run| Some((Name::of(&run.record)?, run.record.ended()))).collect();
    let (traces, now) = (Traces::of(&project.repo), Timestamp::now());
    let is_past = |time: Timestamp, days: u32| {
        now.duration_since(time) >= SignedDuration::from_hours(24 * i64::from(days))
    };
    let mut report = Pruned { days, ..Pruned::default() };
    for Kept { name, size, written } in traces.all() {
        let is_due = match ends.get(&name) {
            Some(ended) => is_past(ended.unwrap_or(written), days),
            // An earlier revision's. The day's grace is for one that an import is still writing.
            None => is_past(written, days.min(1)),
        };
        if !is_due {
            report.kept += 1;
            continue;
        }
        if !dry_run {
            traces.remove(&name)?;
        }
        (report.pruned, report.bytes) = (report.pruned + 1, report.bytes + size);
    }
    Ok(report)
}

/// Hides runs in every clone that syncs. A purge also takes them out of the journal's history.
pub fn forget(project: &Project, wanted: &[String], purge: bool) -> Result<Forgotten> {
    let cache = Cache::open(project)?;
    let hidden = cache.journal.forgotten()?;
    // A run that is only hidden can still be purged.
    let find = |wanted: &String| match cache.run(wanted) {
        Ok(run) => Ok(run.record.id),
        Err(error) => {
            by_prefix(hidden.keys().cloned(), RunId::as_str, wanted, "run", "").map_err(|_| error)
        }
    };
    let runs: BTreeSet<_> = wanted.iter().map(find).collect::<Result<_>>()?;
    let due: BTreeSet<_> = runs
        .iter()
        .filter(|id| hidden.get(id).is_none_or(|&purged| purge && !purged))
        .cloned()
        .collect();

    let mut writer = Writer::new(&project.repo)?;
    for run in &due {
        writer.add(Tombstone { run: run.clone(), purge }.to_record()?)?;
    }
    if purge && !due.is_empty() {
        writer.lock()?.purge(&due)?;
    } else {
        writer.lock()?.commit(&format!("Forget {}", text::count(due.len(), "run")))?;
    }
    clear_forgotten(project, &cache.journal)?;
    Ok(Forgotten { runs, purged: purge })
}

/// Removes what this machine holds of forgotten runs outside git, now that the journal has moved on.
pub(super) fn clear_forgotten(project: &Project, before: &Journal<'_>) -> Result<()> {
    let (forgotten, traces) =
        (Journal::open(&project.repo)?.forgotten()?, Traces::of(&project.repo));
    if forgotten.is_empty() {
        return Ok(());
    }
    traces
        .all()
        .iter()
        .filter(|kept| forgotten.contains_key(&kept.name.run))
        .try_for_each(|kept| traces.remove(&kept.name))?;
    if forgotten == before.forgotten()? {
        return Ok(());
    }
    // Deleted rows linger in a database's free pages.
    Cache::discard(&project.repo)?;
    let pages = pages_folder(&project.repo);
    let removed = files::absent_as_none(std::fs::remove_dir_all(&pages));
    removed.map(drop).could_not(format_args!("remove {}", pages.display()))
}

/// For pages that quote runs and can be made again. It is emptied when a run is forgotten.
pub fn pages_folder(repo: &Repo) -> PathBuf {
    repo.local_dir().join("pages")
}
