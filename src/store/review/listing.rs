//! Lists review branches, each in a state that says whether `accept` would take it.

use std::collections::BTreeSet;

use super::accept::{Check, is_protected};
use super::base::full_name;
use super::{Base, Branch, State, Summary, teammates};
use crate::base::git::Snapshot;
use crate::base::{Result, text};
use crate::store::project::Project;

/// Lists the local review branches and the teammates' open ones. `check` is the one that
/// [`accept`](super::accept) is given.
pub fn list(project: &Project, check: Check) -> Result<Vec<Summary>> {
    let repo = &project.repo;
    let base = match Base::look_up(repo, &project.config)? {
        Some(base) => base,
        None if Branch::all(repo)?.is_empty() => return Ok(Vec::new()),
        None => Base::find(project)?,
    };
    let branches = teammates::with_local(repo, &base)?;
    if branches.is_empty() {
        return Ok(Vec::new());
    }
    base.warn_if_stale(project)?;
    summaries(project, &base, &branches, check)
}

/// Summarises review branches for a list. Each branch that could be merged is also put through the
/// checks that accepting it would run.
pub(super) fn summaries(
    project: &Project,
    base: &Base,
    branches: &[Branch],
    check: Check,
) -> Result<Vec<Summary>> {
    let repo = &project.repo;
    let before = base.files(repo)?;
    let mut checked = Vec::new();
    for branch in branches {
        let landing = branch.landing(repo, base);
        let mut summary = branch.summary_of(repo, base, &landing)?;
        let mut paths = BTreeSet::new();
        if let Some(landing) = landing.ok().filter(|_| summary.state != State::Landed) {
            match check(project, &before, &Snapshot::of_tree(repo, landing.tree)) {
                Ok(()) => {
                    let changes =
                        repo.changes(repo.tree_of(Some(base.tip))?, Some(landing.tree))?;
                    paths.extend(changes.into_iter().map(|change| change.path));
                }
                Err(error) => summary.refuse(State::Conflict, error),
            }
        }
        checked.push((summary, paths));
    }

    let is_protected = is_protected(project, base)?;
    let all_paths = checked.iter().flat_map(|(_, paths)| paths).map(String::as_str).collect();
    let obstacles = repo.obstacles_to_fast_forward(&full_name(&base.name), &all_paths)?;
    for (summary, paths) in checked.iter_mut().filter(|(_, paths)| !paths.is_empty()) {
        if is_protected {
            summary.state = State::Protected;
        } else if let Some(operation) = obstacles.operation {
            summary
                .refuse(State::Blocked, format!("finish the {operation} on {} first", base.name));
        } else if let Some(path) = paths.intersection(&obstacles.uncommitted).next() {
            let path = text::code(path, 200);
            summary.refuse(State::Blocked, format!("commit or stash your changes to {path} first"));
        }
    }
    Ok(checked.into_iter().map(|(summary, _)| summary).collect())
}

impl Summary {
    fn refuse(&mut self, state: State, problem: impl ToString) {
        self.state = state;
        self.problem = Some(problem.to_string());
    }
}
