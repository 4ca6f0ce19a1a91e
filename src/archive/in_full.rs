//! Reads many runs with their steps, on all cores.

use rayon::prelude::*;

use crate::base::trace::{Header, Run, Step};
use crate::base::{Result, hash};
use crate::store::journal::traces::{TraceName, Traces};
use crate::store::journal::{self, RunRecord, RunState};
use crate::store::project::Project;

/// How many runs' records are held in memory at once.
const CHUNK: usize = 256;

/// Counts the runs whose full trace is not on this machine, so that [`read_each`] reads their digests.
pub fn count_without_trace(project: &Project, runs: &[RunState]) -> usize {
    let traces = Traces::of(&project.repo);
    let has_trace = |run: &RunState| TraceName::of(&run.record).is_some_and(|it| traces.has(&it));
    runs.iter().filter(|run| !has_trace(run)).count()
}

/// Reads each run and keeps only what `reduce` makes of it. A run is read from its full trace if
/// that is on this machine, and otherwise from its digest in the journal. A run that cannot be read
/// gives a warning, and is left out. `shorten` is applied to each step of a trace as it is read,
/// which bounds the memory that a very long run takes.
pub fn read_each<T: Send>(
    project: &Project,
    runs: &[RunState],
    shorten: impl Fn(&mut Step) + Sync,
    reduce: impl Fn(&RunRecord, Run) -> T + Sync,
) -> Vec<T> {
    let traces = Traces::of(&project.repo);
    let mut reduced = Vec::with_capacity(runs.len());
    for runs in runs.chunks(CHUNK) {
        let from_trace = |RunState { record, .. }: &RunState| -> Result<Option<T>> {
            Ok(traces.load_shortened(record, &shorten)?.map(|run| reduce(record, run)))
        };
        let from_traces: Vec<_> = runs.par_iter().map(from_trace).collect();
        // Git's objects are read on one thread.
        let mut without_trace = Vec::new();
        for (run, result) in runs.iter().zip(from_traces) {
            match project.or_warn(result).flatten() {
                Some(value) => reduced.push(value),
                None => without_trace.push((&run.record, project.repo.blob(run.blob))),
            }
        }
        let from_digest = |(record, blob): (&RunRecord, Result<Vec<u8>>)| -> Result<T> {
            let steps = journal::digest_in(&record.id, blob?)?;
            Ok(reduce(record, Run { header: header_of(record), steps }))
        };
        let from_digests: Vec<_> = without_trace.into_par_iter().map(from_digest).collect();
        reduced.extend(from_digests.into_iter().filter_map(|result| project.or_warn(result)));
    }
    reduced
}

/// Rebuilds as much of a run's header as its record holds about where the run came from.
fn header_of(record: &RunRecord) -> Header {
    let mut header = Header::new(&record.source, record.agent.clone());
    header.id = record.source_id.clone();
    header.task = record.task.clone();
    header.started = record.started;
    // A key that the run's source did not state is a hash.
    header.task_key = Some(record.task_key.clone()).filter(|key| !hash::is_hash(key));
    header.user = record.user.clone();
    header.origin.conversation = record.conversation;
    header.origin.conversation_id = record.conversation_id.clone();
    header.origin.reader = record.reader;
    header
}
