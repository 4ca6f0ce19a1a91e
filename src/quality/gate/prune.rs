//! Removes the copies of deliverables that no gate needs any more.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::copies;
use super::drive::clock;
use super::log;
use super::machine::{Gate, Next};
use super::step::{Solver, Step};
use crate::base::files::{self, Lock, absent_as_none};
use crate::base::{Context, Result};
use crate::store::project::Project;

const DAY: Duration = Duration::from_secs(24 * 3600);
/// The most gates that one search for unneeded copies of deliverables examines, so that its cost
/// does not grow with the number of gates.
const MOST_SWEPT: usize = 16;

/// Removes the local copies of a gate's deliverable and the gate's lock file, unless the gate still
/// needs them. The caller must hold the gate's lock.
pub fn prune(project: &Project, gate: &Gate) -> Result<()> {
    if needs_copy(project, gate) {
        return Ok(());
    }
    let folder = copies::folder_of(project, gate);
    absent_as_none(fs::remove_dir_all(&folder))
        .could_not(format_args!("remove {}", folder.display()))?;
    files::remove(&lock_file(project, gate)).map(drop)
}

/// Removes the unneeded copies of deliverables for a random sample of gates. This catches the gates
/// that ended while no process ran them, as by a timeout or a denial in another clone.
pub fn sweep(project: &Project) -> Result<()> {
    migrate_shared_copies(project)?;
    for folder in fastrand::choose_multiple(list(&copies::root(project)), MOST_SWEPT) {
        let id = folder.file_name().unwrap_or_default().to_string_lossy();
        let Some(_lock) = Lock::if_free(&log::folder(project).join(log::lock_name(&id)))? else {
            continue;
        };
        match log::read(project, &id) {
            Ok(gate) => prune(project, &gate)?,
            // The journal has lost the gate, so nothing can go on with it.
            Err(_) if is_expired(project, &folder) => fs::remove_dir_all(&folder)
                .could_not(format_args!("remove {}", folder.display()))?,
            Err(_) => {}
        }
    }
    Ok(())
}

fn needs_copy(project: &Project, gate: &Gate) -> bool {
    let is_recent = || !is_expired(project, &copies::folder_of(project, gate));
    match gate.next(clock(project)) {
        // A gate that recorded no settings has no fingerprints either, so only its copy can tell
        // later gates what was denied.
        _ if gate.is_withheld() && gate.opening.settings.is_none() => true,
        Next::Done => has_repair_on_no_branch(project, gate) && is_recent(),
        Next::Record(Step::Closed { .. }) if gate.is_withheld() => false,
        // An author who was sent back may never return.
        Next::Repair if gate.opening.solver == Solver::Author => is_recent(),
        _ => true,
    }
}

/// Tells whether a model's repair of a deliverable exists only in the gate's local copy and on no
/// branch, as a repaired answer does.
fn has_repair_on_no_branch(project: &Project, gate: &Gate) -> bool {
    gate.is_repaired_by_model()
        && copies::current(project, gate).is_ok_and(|copy| {
            gate.branch().is_none() || copy.parts.iter().any(|part| !part.is_in_repository())
        })
}

/// Moves the copies of deliverables that version 0.1.0 kept in one shared folder into a folder for
/// each gate, and removes those that are not needed. A file named `pruned` marks the old layout, so
/// this happens once.
fn migrate_shared_copies(project: &Project) -> Result<()> {
    let folder = log::folder(project);
    let stamp = folder.join("pruned");
    if !stamp.exists() {
        return Ok(());
    }
    for gate in log::all(project)? {
        if needs_copy(project, &gate) {
            for content in [gate.content(), &gate.opening.content] {
                if let Ok(copy) = copies::load(project, &gate, content) {
                    copies::keep(project, &gate, &copy)?;
                }
            }
        } else if let Some(_lock) = Lock::if_free(&lock_file(project, &gate))? {
            prune(project, &gate)?;
        }
    }
    for file in list(&folder).filter(|file| file.is_file()) {
        if copies::read(&file)?.is_some() {
            files::remove(&file)?;
        }
    }
    files::remove(&stamp).map(drop)
}

fn lock_file(project: &Project, gate: &Gate) -> PathBuf {
    let folder = copies::folder_of(project, gate);
    let id = folder.file_name().unwrap_or_default().to_string_lossy();
    log::folder(project).join(log::lock_name(&id))
}

fn list(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Tells whether nothing has been saved in a folder of deliverables' copies for as many days as the
/// setting `traces.keep_days` says.
fn is_expired(project: &Project, folder: &Path) -> bool {
    let age = folder.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
    age.is_some_and(|age| age >= DAY * project.config.traces.keep_days.max(1))
}
