//! Keeps an agent's work in this clone, so that a crash or a failed check does not lose it.
//!
//! The files of each attempt get a ref as soon as the kernel ends. Work that has no verdict yet
//! also gets a record, from which the next worker continues without running the agent again.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::history::State;
use super::queue::Queue;
use super::secret_values::SecretValues;
use crate::base::git::{Oid, Pack};
use crate::base::trace::{AgentId, RunId};
use crate::base::{Result, files};
use crate::store::project::Project;

const PREFIX: &str = "refs/penta/kept/";
/// How long the files of a task that is done or cancelled are kept after they were made.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);

/// An agent's finished work on a task, on which the task's check and the gates have yet to decide.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Unchecked {
    pub agent: AgentId,
    pub run: RunId,
    pub start: Oid,
    /// A commit that holds the agent's changes, on top of the commit `start` at which its task
    /// began. It is absent if no file changed.
    pub draft: Option<Oid>,
    /// The agent's whole answer. It is not redacted, because the task's check reads it.
    pub answer: String,
    /// Whether the agent's work on the task included git-ignored files, which are not saved with
    /// the rest of the work.
    pub had_ignored_files: bool,
    #[serde(default)]
    pub secret_values: SecretValues,
}

impl Unchecked {
    /// Reads the unchecked work of a task, if this clone has both its record and its commit.
    pub fn read(project: &Project, id: &str) -> Option<Self> {
        let work: Self = project.or_warn(files::read_json(&record_path(project, id))).flatten()?;
        project.repo.has_commit(work.draft.unwrap_or(work.start)).then_some(work)
    }

    pub fn save(&self, project: &Project, id: &str) -> Result<()> {
        files::replace_json(&record_path(project, id), self)
    }

    pub fn remove(project: &Project, id: &str) {
        project.or_warn(files::remove(&record_path(project, id)));
    }
}

/// Commits an attempt's `tree` on top of `start`, and keeps the commit under a ref for the task.
/// Returns `None` if no file changed.
pub(super) fn keep(project: &Project, id: &str, start: Oid, tree: Oid) -> Result<Option<Oid>> {
    if project.repo.commit(start)?.tree == tree {
        return Ok(None);
    }
    let draft = commit(project, id, start, tree)?;
    project.repo.set_mirror_ref(&format!("{PREFIX}{id}/{draft}"), draft)?;
    Ok(Some(draft))
}

/// Commits an attempt's `tree` on top of `start`. The commit is unsigned, and needs no user name in
/// git's settings.
pub(super) fn commit(project: &Project, id: &str, start: Oid, tree: Oid) -> Result<Oid> {
    let repo = &project.repo;
    let mut pack = Pack::new(repo)?;
    let message = format!("Keep the files of an attempt at task {id}");
    let draft = repo.commit_unsigned(&mut pack, tree, &[start], &message)?;
    pack.store()?;
    Ok(draft)
}

/// Lists the commits that hold a task's undelivered work, the oldest first.
pub fn list(project: &Project, id: &str) -> Result<Vec<Oid>> {
    let refs = project.repo.refs(&[&format!("{PREFIX}{id}")])?;
    let mut commits =
        refs.iter().map(|(_, tip)| project.repo.commit(*tip)).collect::<Result<Vec<_>>>()?;
    commits.sort_by_key(|commit| commit.time);
    Ok(commits.into_iter().map(|commit| commit.id).collect())
}

/// Deletes a task's refs to kept work whose files are the same as those of the delivered commit.
pub(super) fn remove_delivered(project: &Project, id: &str, delivered: Oid) -> Result<()> {
    let repo = &project.repo;
    let tree = repo.commit(delivered)?.tree;
    for (name, draft) in repo.refs(&[&format!("{PREFIX}{id}")])? {
        if repo.commit(draft)?.tree == tree {
            repo.delete_ref(&name, draft)?;
        }
    }
    Ok(())
}

/// Deletes the kept work of tasks that are done or cancelled, once it is old enough. The work of a
/// failed task stays until the task is cancelled.
pub(super) fn prune(project: &Project, queue: &Queue, now: Timestamp) -> Result<()> {
    let is_closed = |id: &str| {
        queue.get(id).is_some_and(|it| matches!(it.state, State::Done | State::Cancelled))
    };
    for (name, draft) in project.repo.refs(&[PREFIX])? {
        let id = name[PREFIX.len()..].split('/').next().unwrap_or_default();
        if is_closed(id) && now.duration_since(project.repo.commit(draft)?.time) >= KEPT_FOR {
            project.repo.delete_ref(&name, draft)?;
        }
    }
    for record in std::fs::read_dir(records(project)).into_iter().flatten().flatten() {
        if record.file_name().to_str().is_some_and(is_closed) {
            files::remove(&record.path())?;
        }
    }
    Ok(())
}

fn records(project: &Project) -> PathBuf {
    project.repo.local_dir().join("unchecked")
}

fn record_path(project: &Project, id: &str) -> PathBuf {
    records(project).join(id)
}
