//! Holds back a task's result that adds what looks like a secret, until a person has read it.
//!
//! A branch is never redacted, and may be pushed. No pattern can tell a test's dummy password from
//! a real one, so such a result is neither delivered nor counted as a failure.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::history::{Phase, Task};
use super::queue::Queue;
use super::result;
use super::secret_values::texts_of;
use crate::base::git::Oid;
use crate::base::{Error, Result, text};
use crate::store::project::Project;
use crate::store::trust::Grant;

/// How many places with a possible secret a message lists.
const MOST_NAMED: usize = 5;

/// A task's result that looked as if it held a secret, and that a person has allowed to be
/// delivered.
#[derive(Serialize)]
pub struct Allowed {
    pub task: String,
    pub commit: Oid,
    /// The places in the result that look like a secret, as `path:line`.
    pub places: Vec<String>,
}

/// Finds the secrets that a commit adds, as `path:line`. A secret that the commit only moves does
/// not count.
pub(super) fn added_by(project: &Project, commit: Oid) -> Result<Vec<String>> {
    let repo = &project.repo;
    let redactor = project.redactor();
    let commit = repo.commit(commit)?;
    let changes =
        repo.changes(repo.tree_of(commit.parents.first().copied())?, Some(commit.tree))?;
    let mut known = BTreeSet::new();
    for change in &changes {
        for old in texts_of(project, change.old)? {
            known.extend(redactor.secrets(&old).into_iter().map(|it| old[it.range].to_owned()));
        }
    }
    let mut places = Vec::new();
    for change in &changes {
        let path = redactor.text(&change.path);
        if change.old.is_none() && !redactor.secrets(&change.path).is_empty() {
            places.push(path.to_string());
        }
        let mut lines = BTreeSet::new();
        for new in texts_of(project, change.new)? {
            let mut added = redactor.secrets(&new);
            added.retain(|it| !known.contains(&new[it.range.clone()]));
            lines.extend(added.iter().map(|it| text::line_at(new.as_bytes(), it.range.start)));
        }
        places.extend(lines.iter().map(|line| format!("{}:{line}", *path)));
    }
    Ok(places)
}

/// Lists the first few places with a possible secret, for use in a message.
pub(super) fn named(places: &[String]) -> String {
    let first: Vec<_> = places.iter().take(MOST_NAMED).map(|it| text::code(it, 200)).collect();
    match places.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

impl Task {
    /// Tells whether the task's result has what looks like a secret, and no person in this clone
    /// has yet read it and allowed its delivery.
    pub fn awaits_secret_review(&self, project: &Project) -> Result<bool> {
        let suspect = self.result.as_ref().filter(|result| result.may_hold_secret);
        let Some(commit) = suspect.and_then(|result| result.commit) else { return Ok(false) };
        Ok(!is_allowed(project, &self.id, commit)?)
    }
}

/// Tells whether a person has allowed this exact commit of a task to be delivered, although it
/// seems to hold a secret. `--trust` does not allow it, since nobody has then read the commit.
fn is_allowed(project: &Project, id: &str, commit: Oid) -> Result<bool> {
    grant(id, commit).is_given(project)
}

/// Fails if a commit adds a secret and no person has allowed its delivery.
pub(super) fn demand_allowed(project: &Project, id: &str, commit: Oid) -> Result<()> {
    let places = added_by(project, commit)?;
    if places.is_empty() || is_allowed(project, id, commit)? {
        return Ok(());
    }
    let error =
        Error::new(format!("its result has what looks like a secret in {}", named(&places)));
    Err(error
        .hint(format!("read `git show {}`, then run `penta trust --result {id}`", commit.short())))
}

/// Records that a person has read a task's held result and found no real secret in it.
pub fn allow_result(project: &Project, prefix: &str, now: Timestamp) -> Result<Allowed> {
    let queue = Queue::read(project, now)?;
    let task = queue.find(prefix)?;
    let held =
        result::held(project, &task.id)?.filter(|_| matches!(task.phase, Phase::Held { .. }));
    let places = match held {
        Some(commit) => added_by(project, commit)?,
        None => Vec::new(),
    };
    let Some(commit) = held.filter(|_| !places.is_empty()) else {
        let error = format!("this clone holds no result of task {} for a secret", task.id);
        let hint = format!("`penta task show {}` says where it stands", task.id);
        return Err(Error::refusal(error).hint(hint));
    };
    grant(&task.id, commit).give(project)?;
    Ok(Allowed { task: task.id.clone(), commit, places })
}

fn grant(id: &str, commit: Oid) -> Grant {
    Grant { purpose: "deliver", target: format!("the result of task {id}, commit {commit}") }
}
