//! Dropping the deliverables of finished gates, which are not redacted and would pile up.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use super::drive::moment;
use super::ledger;
use super::machine::{Gate, Next};
use super::step::Solver;
use crate::kit::{Result, files};
use crate::project::Project;

const DAY: Duration = Duration::from_secs(24 * 3600);

/// It reads every gate, so it does nothing more than once a day.
pub fn prune(project: &Project) -> Result<()> {
    let folder = ledger::folder(project);
    let stamp = folder.join("pruned");
    if age(&stamp).is_some_and(|age| age < DAY) {
        return Ok(());
    }
    files::replace_unsynced(&stamp, b"")?;

    let (mut spent, mut needed) = (BTreeSet::new(), BTreeSet::new());
    for gate in ledger::all(project)? {
        let is_finished = gate.next(moment(project)) == Next::Done;
        let names = if is_finished { &mut spent } else { &mut needed };
        names.extend(gate.rounds.iter().map(|round| round.content.clone()));
        names.insert(ledger::lock_name(&gate.id));
        needed.extend(repair(&gate));
    }
    // The day's grace is for a gate that is being opened on the same content.
    let kept_for = DAY * project.config.traces.keep_days.max(1);
    // By what is in the folder, since the names in a journal may be anyone's.
    for file in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
        let (name, path) = (file.file_name().to_string_lossy().into_owned(), file.path());
        let is_old = age(&path).is_some_and(|age| age >= kept_for);
        if is_old && spent.contains(&name) && !needed.contains(&name) {
            files::remove(&path)?;
        }
    }
    Ok(())
}

/// A solver's last copy, which may be nowhere else.
fn repair(gate: &Gate) -> Option<String> {
    (gate.opening.solver == Solver::Model && gate.is_repaired()).then(|| gate.content().into())
}

fn age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}
