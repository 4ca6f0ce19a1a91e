//! Records verdicts on runs. A person's verdict overrides every other source of a run's outcome.

use jiff::Timestamp;
use serde::Serialize;

use crate::base::trace::{Outcome, RunId};
use crate::base::{Error, Result};
use crate::store::cache::{Cache, Filter};
use crate::store::journal::{Mark, Writer};
use crate::store::project::Project;

#[derive(Debug, Serialize)]
pub struct Marked {
    pub id: RunId,
    pub outcome: Outcome,
    pub was: Outcome,
}

/// Records a person's verdict on a run, unless a person has already given the same one.
pub fn mark(project: &Project, run: &str, outcome: Outcome) -> Result<Marked> {
    let id = Cache::open(project)?.run(run)?.record.id;
    let by = project.person();
    let mut locked = Writer::new(&project.repo)?.lock()?;
    let history = locked.journal.history(&id)?;
    let state =
        history.state().ok_or_else(|| Error::new(format!("run {id} has just been forgotten")))?;
    if state.mark.is_none_or(|mark| mark.gate || mark.outcome != outcome) {
        let supersedes = history.marks.into_iter().map(|mark| mark.hash).collect();
        locked.writer.add(
            Mark { run: id.clone(), outcome, by, gate: false, at: Timestamp::now(), supersedes }
                .to_record()?,
        )?;
        locked.commit(&format!("Mark run {} as {outcome}", id.short()))?;
    }
    Ok(Marked { id, outcome, was: state.record.outcome })
}

/// Records the verdict of a gate or a check command on a run. `by` names the gate or check, and
/// only its first verdict on the run is recorded. The run need not be archived yet.
///
/// An outcome of `Unknown` means that the verdict is still to come, and the real verdict replaces
/// it.
pub fn mark_by_machine(project: &Project, run: &RunId, outcome: Outcome, by: &str) -> Result<()> {
    let mut locked = Writer::new(&project.repo)?.lock()?;
    let history = locked.journal.history(run)?;
    let earlier: Vec<_> = history.marks.iter().filter(|mark| mark.data.by == by).collect();
    let is_replaceable = |known: Outcome| known == Outcome::Unknown && outcome != Outcome::Unknown;
    if history.tombstones.is_empty() && earlier.iter().all(|mark| is_replaceable(mark.data.outcome))
    {
        let mark = Mark {
            run: run.clone(),
            outcome,
            by: by.into(),
            gate: true,
            at: Timestamp::now(),
            supersedes: earlier.iter().map(|mark| mark.hash.clone()).collect(),
        };
        locked.writer.add(mark.to_record()?)?;
        locked.commit(&format!("Mark run {} as {outcome}, by {by}", run.short()))?;
    }
    Ok(())
}

/// Lists the runs whose outcome nobody has verified, newest first.
pub fn unverified(project: &Project, filter: &Filter) -> Result<Vec<RunId>> {
    let runs = Cache::open(project)?.runs(filter)?.into_iter().map(|run| run.record);
    Ok(runs.filter(|run| !run.is_verified()).map(|run| run.id).collect())
}
