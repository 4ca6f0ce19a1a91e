//! A gate that could not review waits for a person, unless a later one reviews the same work.

use super::copies;
use super::drive::moment;
use super::log::{self, LockedGate};
use super::machine::{Gate, Next};
use super::step::{Step, Verdict};
use crate::base::Result;
use crate::store::project::Project;

/// Closes those that gate `id` has made pointless. One that holds something sensitive stays.
pub fn close_superseded(project: &Project, id: &str) -> Result<()> {
    let new = log::read(project, id)?;
    for old in log::held(project)? {
        if let Some((verdict, reason)) = fate(project, &old, &new) {
            let mut locked = LockedGate::find(project, &old.id)?;
            if matches!(locked.gate.next(moment(project)), Next::Wait(Verdict::Degraded, _)) {
                locked.record(Step::Closed { verdict, reason })?;
            }
        }
    }
    Ok(())
}

fn fate(project: &Project, old: &Gate, new: &Gate) -> Option<(Verdict, String)> {
    let verdict = new.closed.as_ref().map(|(verdict, _)| *verdict);
    let verdict = verdict.filter(|it| matches!(it, Verdict::Pass | Verdict::Fail))?;
    if old.content() == new.content() {
        return Some((verdict, format!("gate {} reviewed it later", new.id)));
    }
    // Nobody can approve what is no longer on disk. But failing it would fail its run too.
    let (was, is) = (&old.opening, &new.opening);
    let is_same_work = (&was.task, &was.files) == (&is.task, &is.files) && was.run.is_none();
    let kept = copies::current(project, old).ok().filter(|_| is_same_work)?;
    let reason = format!("it was changed unreviewed, and then went to gate {}", new.id);
    kept.differs_from_disk(&project.repo).map(|_| (Verdict::Fail, reason))
}
