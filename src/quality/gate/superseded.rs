//! Closes a gate that waits for a person because it could not review, once a later gate has
//! reviewed the same work.

use super::copies;
use super::drive::clock;
use super::log::{self, LockedGate};
use super::machine::{Gate, Next};
use super::step::{Step, Verdict};
use crate::base::Result;
use crate::store::project::Project;

/// Closes the gates that wait for a person because they could not review their work, if the later
/// gate `id` has reviewed that work or its next version. A gate that holds sensitive work stays
/// open.
pub fn close_superseded(project: &Project, id: &str) -> Result<()> {
    let new = log::read(project, id)?;
    for old in log::held(project)? {
        if let Some((verdict, reason)) = superseding_verdict(project, &old, &new) {
            let mut locked = LockedGate::find(project, &old.id)?;
            if matches!(locked.gate.next(clock(project)), Next::Wait(Verdict::Degraded, _)) {
                locked.record(Step::Closed { verdict, reason })?;
            }
        }
    }
    Ok(())
}

/// Returns the verdict and the reason with which to close the `old` gate, if the `new` gate
/// supersedes it.
fn superseding_verdict(project: &Project, old: &Gate, new: &Gate) -> Option<(Verdict, String)> {
    let verdict = new.closed.as_ref().map(|(verdict, _)| *verdict);
    let verdict = verdict.filter(|it| matches!(it, Verdict::Pass | Verdict::Fail))?;
    if old.content() == new.content() {
        // A verdict with one check says nothing about another. Failing the old gate would fail its
        // run too, so a gate with a run is left open.
        if old.opening.checks_hash.is_some() && old.opening.checks_hash != new.opening.checks_hash {
            let reason = format!("it reached no result, and gate {} had other checks", new.id);
            return old.opening.run.is_none().then_some((Verdict::Fail, reason));
        }
        return Some((verdict, format!("gate {} reviewed it later", new.id)));
    }
    // Nobody can approve what is no longer on disk. But a gate with a run is left open, since
    // failing it would fail the run too.
    let is_same_work =
        old.opening.task == new.opening.task && old.opening.files == new.opening.files;
    if !is_same_work || old.opening.run.is_some() {
        return None;
    }
    let kept = copies::current(project, old).ok()?;
    let reason = format!("it was changed unreviewed, and then went to gate {}", new.id);
    kept.differs_from_disk(&project.repo).map(|_| (Verdict::Fail, reason))
}
