//! Keeping an agent's work in this clone, so that nothing but its delivery removes it.
//!
//! The files of each attempt get a ref as soon as the kernel ends. Work that has no verdict yet
//! also gets a record, from which the next worker goes on without running the agent again.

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

/// Work that a kernel has completed, and that the check and the gates have yet to decide on.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Unchecked {
    pub agent: AgentId,
    pub run: RunId,
    pub start: Oid,
    /// A commit on `start` with the agent's files. It is absent if no file changed.
    pub draft: Option<Oid>,
    /// The whole answer, not redacted, since the check reads it.
    pub answer: String,
    /// The agent also left files that git ignores, which are not kept.
    pub had_ignored_files: bool,
    #[serde(default)]
    pub secret_values: SecretValues,
}

impl Unchecked {
    pub fn read(project: &Project, id: &str) -> Option<Self> {
        let work: Self = project.or_warn(files::read_json(&record_path(project, id)))??;
        project.repo.has_commit(work.draft.unwrap_or(work.start)).then_some(work)
    }

    pub fn save(&self, project: &Project, id: &str) -> Result<()> {
        files::replace_json(&record_path(project, id), self)
    }

    pub fn remove(project: &Project, id: &str) {
        project.or_warn(files::remove(&record_path(project, id)));
    }
}

/// Commits `tree` on `start` under a ref of the task's. Returns `None` if no file changed.
pub(super) fn keep(project: &Project, id: &str, start: Oid, tree: Oid) -> Result<Option<Oid>> {
    if project.repo.commit(start)?.tree == tree {
        return Ok(None);
    }
    let draft = commit(project, id, start, tree)?;
    project.repo.set_mirror_ref(&format!("{PREFIX}{id}/{draft}"), draft).map(|()| Some(draft))
}

/// Makes an unsigned commit, which works even where git knows no user.
pub(super) fn commit(project: &Project, id: &str, start: Oid, tree: Oid) -> Result<Oid> {
    let (repo, mut pack) = (&project.repo, Pack::new(&project.repo)?);
    let message = format!("Keep the files of an attempt at task {id}");
    let draft = repo.commit_unsigned(&mut pack, tree, &[start], &message)?;
    pack.store().map(|()| draft)
}

/// Lists the commits that hold a task's undelivered work, the oldest first.
pub fn list(project: &Project, id: &str) -> Result<Vec<Oid>> {
    let refs = project.repo.refs(&[&format!("{PREFIX}{id}")])?;
    let mut commits =
        refs.iter().map(|it| project.repo.commit(it.1)).collect::<Result<Vec<_>>>()?;
    commits.sort_by_key(|commit| commit.time);
    Ok(commits.into_iter().map(|commit| commit.id).collect())
}

/// Removes the refs of the work that has become the commit `delivered`.
pub(super) fn remove_delivered(project: &Project, id: &str, delivered: Oid) -> Result<()> {
    let (repo, tree) = (&project.repo, project.repo.commit(delivered)?.tree);
    for (name, draft) in repo.refs(&[&format!("{PREFIX}{id}")])? {
        if repo.commit(draft)?.tree == tree {
            repo.delete_ref(&name, draft)?;
        }
    }
    Ok(())
}

/// Removes what nobody needs any more. The work of a failed task stays until it is cancelled.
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
