//! Deletes old traces from this machine.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::base::Result;
use crate::store::cache::{Cache, Filter};
use crate::store::journal::traces::{LocalTrace, TraceName, Traces};
use crate::store::project::Project;

#[derive(Debug, Default, Serialize)]
pub struct Pruned {
    pub days: u32,
    pub pruned: usize,
    pub bytes: u64,
    pub kept: usize,
}

/// Deletes the full traces of runs that ended more than `days` ago, and keeps their records. A run
/// that has no time of its own is dated by its trace file.
pub fn prune(project: &Project, days: Option<u32>, dry_run: bool) -> Result<Pruned> {
    let days = days.unwrap_or(project.config.traces.keep_days);
    let runs = Cache::open(project)?.runs(&Filter::default())?;
    let ends: BTreeMap<_, _> = runs
        .iter()
        .filter_map(|run| Some((TraceName::of(&run.record)?, run.record.ended())))
        .collect();
    let traces = Traces::of(&project.repo);
    let now = Timestamp::now();
    let is_past = |time: Timestamp, days: u32| {
        now.duration_since(time) >= SignedDuration::from_hours(24 * i64::from(days))
    };
    let mut report = Pruned { days, ..Pruned::default() };
    for LocalTrace { name, size, written } in traces.all() {
        let is_due = match ends.get(&name) {
            Some(ended) => is_past(ended.unwrap_or(written), days),
            // The trace is not a run's current one. It gets a day of grace, in case an import is
            // still writing its record.
            None => is_past(written, days.min(1)),
        };
        if !is_due {
            report.kept += 1;
            continue;
        }
        if !dry_run {
            traces.remove(&name)?;
        }
        report.pruned += 1;
        report.bytes += size;
    }
    Ok(report)
}
