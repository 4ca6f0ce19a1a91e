//! Installs and uninstalls penta's pre-commit hook. The hook goes into the clone's own hooks
//! folder. `core.hooksPath` is never set, since that would turn off every hook in that folder, and
//! all hooks on a commit that lacks the folder it names.

use std::fs;
use std::path::{Path, PathBuf};

use super::checksum::Found;
use super::hook_managers::Manager;
use super::plan::{Action, Plan};
use crate::base::git::Repo;
use crate::base::{Context, Error, Result, files};
use crate::store::project::Project;

const HOOK: &str = "pre-commit";
/// The usual file name of penta's pre-commit hook, and the names that the pre-commit framework and
/// lefthook rename it to when they are installed.
const NAMES: [&str; 3] = [HOOK, "pre-commit.legacy", "pre-commit.old"];
/// The text of the git pre-commit hook that penta installs. It calls nothing from the work tree, so
/// that checking out a branch cannot change what runs.
const SCRIPT: &str = include_str!("../../../templates/hooks/pre-commit");

pub fn install(project: &Project) -> Result<Plan> {
    let repo = &project.repo;
    let mut plan = Plan::new(&project.repo);
    if let Some(manager) = Manager::in_charge(repo)? {
        manager.ask_to_add(repo, &mut plan)?;
        return Ok(plan);
    }
    let hook = repo.own_hooks().join(HOOK);
    let mut found = Found::at(&hook)?;
    if found == Found::Theirs {
        set_aside(&mut plan, &hook, &earlier_hooks(repo).join(HOOK))?;
        found = Found::Nothing;
    }
    found.write(&mut plan, &hook, SCRIPT, true);
    if let Some(manager) = Manager::expected(repo) {
        manager.ask_to_add(repo, &mut plan)?;
    }
    Ok(plan)
}

pub fn uninstall(project: &Project) -> Result<Plan> {
    let repo = &project.repo;
    let mut plan = Plan::new(&project.repo);
    let (hook, found) = find_ours(&repo.own_hooks())?;
    let folder = earlier_hooks(repo);
    let earlier = folder.join(HOOK);
    match (found, is_there(&earlier)) {
        (Found::Ours(_) | Found::Nothing, true) => {
            plan.rename(&earlier, &hook);
            remove_links(&mut plan, &folder)?;
        }
        (found, true) => {
            found.remove(&mut plan, &hook);
            plan.keep(&earlier, "it is your earlier hook; move it back once its place is free");
        }
        (Found::Theirs, false) => {}
        (found, false) => {
            found.remove(&mut plan, &hook);
            remove_links(&mut plan, &folder)?;
        }
    }
    if let Some(manager) = Manager::in_charge(repo)?.or_else(|| Manager::expected(repo)) {
        manager.ask_to_remove(&mut plan)?;
    }
    Ok(plan)
}

/// Returns the folder to which an install moves the user's existing pre-commit hook. That folder is
/// as deep as git's hooks folder, so that the hook's relative links and paths still work.
fn earlier_hooks(repo: &Repo) -> PathBuf {
    repo.own_hooks().with_extension("before-penta")
}

fn set_aside(plan: &mut Plan, hook: &Path, place: &Path) -> Result<()> {
    if is_there(place) {
        return Err(Error::new(
            "this hook has replaced penta's, which ran an earlier hook of yours",
        )
        .in_file(hook.display())
        .hint(format!("delete it or {}, then install again", place.display())));
    }
    plan.rename(hook, place);
    plan.notes.push("Your own pre-commit hook runs first, and can still stop a commit.");
    Ok(())
}

/// Finds penta's hook under any of its names, or else returns whatever is at the hook's usual path.
fn find_ours(folder: &Path) -> Result<(PathBuf, Found)> {
    for path in NAMES.map(|name| folder.join(name)) {
        let found = Found::at(&path)?;
        if found.is_written_by_penta() {
            return Ok((path, found));
        }
    }
    Ok((folder.join(HOOK), Found::at(&folder.join(HOOK))?))
}

/// Plans to remove the symlinks that an install made beside the user's moved pre-commit hook, which
/// let that hook still reach the other files of git's hooks folder.
fn remove_links(plan: &mut Plan, folder: &Path) -> Result<()> {
    let entries = files::absent_as_none(fs::read_dir(folder))
        .could_not(format_args!("list {}", folder.display()))?;
    let Some(entries) = entries else { return Ok(()) };
    for entry in entries.flatten() {
        let neighbour = Path::new("../hooks").join(entry.file_name());
        if entry.path().read_link().is_ok_and(|target| target == neighbour) {
            plan.step(&entry.path(), Action::Remove);
        }
    }
    plan.step(folder, Action::Tidy);
    Ok(())
}

/// Tells whether a path exists. A symlink counts even if its target is missing.
fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
