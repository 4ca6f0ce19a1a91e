//! Lands a review branch. The commit is built outside the work tree, and then the default branch
//! moves forward to it.

use std::path::PathBuf;

use serde::Serialize;

use super::base::full_name;
use super::{Base, Edit, teammates};
use crate::base::files::Lock;
use crate::base::git::{Oid, Snapshot};
use crate::base::{Error, Result, text};
use crate::store::config::Config;
use crate::store::project::Project;

/// The result of landing a review branch.
#[derive(Debug, Serialize)]
pub struct Accepted {
    pub branch: String,
    pub title: String,
    pub base: String,
    /// The tip of the default branch after the landing.
    pub commit: Oid,
    pub how: How,
    /// Whether a remote has the default branch too, and still lacks this change.
    pub unpushed: bool,
    /// The work tree whose files were updated, if the default branch is checked out.
    pub worktree: Option<PathBuf>,
}

/// The way in which a review branch's change reached the default branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    FastForward,
    Replayed,
    Merged,
    AlreadyLanded,
}

/// A test that sees the default branch's files before and after a change, and can refuse the change.
pub type Check = fn(&Project, &Snapshot<'_>, &Snapshot<'_>) -> Result<()>;

/// Tells whether the default branch takes only pull requests. The work tree may be on a branch that
/// predates `review.protected`, so the default branch's settings are read too.
pub(super) fn is_protected(project: &Project, base: &Base) -> Result<bool> {
    let on_base = Config::load(&base.files(&project.repo)?);
    Ok(project.config.review.protected || on_base.is_ok_and(|(it, _)| it.review.protected))
}

/// Lands the named review branch, which may be a teammate's, unless `check` refuses it. A local
/// review branch is then deleted.
pub fn accept(project: &Project, name: &str, check: Check) -> Result<Accepted> {
    let repo = &project.repo;
    let _one_at_a_time = Lock::take(&repo.local_dir().join("review.lock"))?;
    let base = Base::find(project)?;
    if is_protected(project, &base)? {
        let error =
            Error::refusal("the default branch takes only pull requests (`review.protected`)");
        return Err(error.hint(format!("run `penta review push {}`", text::shell_word(name))));
    }
    let branch = teammates::find(project, name)?;
    let landing = branch.landing(repo, &base)?;
    let title = branch.title(repo, &base)?;

    let (commit, how) = match &landing.edits {
        _ if landing.tree == repo.commit(base.tip)?.tree => (base.tip, How::AlreadyLanded),
        Some(_) if branch.tip.parents == [base.tip] => (branch.tip.id, How::FastForward),
        Some(_) => (branch.replay(repo, &base, &landing)?, How::Replayed),
        None if repo.is_ancestor(base.tip, branch.tip.id)? => (branch.tip.id, How::FastForward),
        None => (branch.replay(repo, &base, &landing)?, How::Merged),
    };
    let worktree = match how {
        How::AlreadyLanded => None,
        _ => {
            check(project, &base.files(repo)?, &Snapshot::of_commit(repo, Some(commit))?)?;
            repo.fast_forward(&full_name(&base.name), base.local, commit)?
        }
    };

    // The change has landed, so what goes wrong in tidying up is only worth a warning.
    for edit in landing.edits.iter().flat_map(|edits| &edits.list) {
        if let (Edit::Remove { path, blob }, Some(worktree)) = (edit, &worktree) {
            project.or_warn(repo.remove_untracked(worktree, path, *blob));
        }
    }
    project.or_warn(super::drop(project, &branch).map_err(|error| {
        error.hint(format!(
            "it has landed; remove it later with `penta review drop {}`",
            branch.name
        ))
    }));
    let unpushed = base.remote.is_some() && how != How::AlreadyLanded;
    Ok(Accepted { unpushed, branch: branch.name, title, base: base.name, commit, how, worktree })
}
