//! Makes, lists and deletes review branches, the only way in which stages and skills change.
//!
//! A review branch is one commit on the default branch ([`Base`]), made without touching the work
//! tree, the index or HEAD. Its message records the change as [`Edit`]s, so the change can be
//! replayed after the default branch has moved. A task's result has no such record, and is merged.
//!
//! A feature calls [`propose`] with a [`Key`], which identifies the change and names its branch.
//! [`accept`] lands a branch, [`refresh`] rebuilds one, and [`outcome`] knows what became of each.
//! [`list`] says which can land, and includes those of [`teammates`].

mod accept;
mod base;
mod branch;
mod edit;
mod key;
mod line_edit;
mod listing;
pub mod notice;
mod old_titles;
pub mod outcome;
mod pull_request;
mod refresh;
pub mod teammates;

use serde::Serialize;

pub use accept::{Check, How, accept};
pub use base::Base;
pub use branch::{Branch, State, Summary, work_message};
pub use edit::{Edit, Edits};
pub use key::{Change, Key};
pub use line_edit::LinePlace;
pub use listing::list;
pub use refresh::{Refresh, Refreshed, rebuild, refresh};

use crate::base::git::{Entry, Mode, Oid, Repo};
use crate::base::{Error, Result, text};
use crate::store::project::Project;

/// A change to put up for review.
pub struct Proposal {
    pub key: Key,
    /// The commit message, which is also the pull request's text.
    pub message: String,
    pub edits: Edits,
}

/// The review branch that a proposal is on.
#[derive(Debug, Serialize)]
pub struct Proposed {
    pub branch: String,
    pub commit: Oid,
    pub status: Status,
}

/// What proposing a change did to its review branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Created,
    Updated,
    Unchanged,
    /// A person has edited the review branch, so it was left alone.
    Edited,
}

/// Makes the review branch for a proposal, or updates the branch if it exists.
pub fn propose(project: &Project, base: &Base, proposal: &Proposal) -> Result<Proposed> {
    let repo = &project.repo;
    let name = proposal.key.branch().to_owned();
    Branch::refuse_other_spelling(repo, &name)?;
    let existing = Branch::named(repo, &name)?;
    let done = |commit, status| Ok(Proposed { branch: name.clone(), commit, status });

    if let Some(branch) = &existing
        && branch.edits(repo, base)?.is_none()
        && branch.summary(repo, base)?.state != State::Landed
    {
        return done(branch.tip.id, Status::Edited);
    }
    base.warn_if_stale(project)?;
    let tree = proposal.edits.apply(repo, base.tip)?;
    let old = existing.map(|branch| branch.tip);
    if let Some(old) = old.as_ref().filter(|old| old.tree == tree && old.parents == [base.tip]) {
        return done(old.id, Status::Unchanged);
    }
    let full_name = base::full_name(&name);
    refuse_if_checked_out(project, &name)?;
    let message = branch::message(&proposal.message, &proposal.key, &proposal.edits, base.tip)?;
    let commit = repo.commit_as_user(tree, &[base.tip], &message, None)?;
    repo.move_ref(&full_name, old.as_ref().map(|old| old.id), commit, "penta: propose")?;
    done(commit, if old.is_some() { Status::Updated } else { Status::Created })
}

/// A review branch with its full message and its diff.
#[derive(Debug, Serialize)]
pub struct Details {
    #[serde(flatten)]
    pub summary: Summary,
    pub base: String,
    pub message: String,
    /// What accepting the branch now would change. For a branch in conflict, it is what the branch
    /// changed when it was made.
    pub diff: String,
}

/// Finds a review branch by the name that the user typed, and gathers its details.
pub fn show(project: &Project, name: &str, check: Check) -> Result<Details> {
    let repo = &project.repo;
    let base = Base::find(project)?;
    let branch = teammates::find(project, name)?;
    let (from, to) = match branch.landing(repo, &base) {
        Ok(landing) => (Some(base.tip), landing.tree),
        Err(_) => (repo.merge_base(base.tip, branch.tip.id)?, branch.tip.tree),
    };
    Ok(Details {
        summary: listing::summaries(project, &base, std::slice::from_ref(&branch), check)?
            .remove(0),
        message: branch.description(repo, &base)?,
        diff: whole_diff(repo, repo.tree_of(from)?, to)?,
        base: base.name,
    })
}

/// Returns the diff of two git trees. It starts with a line for each change that a text diff does
/// not show, such as a file that becomes a symlink or executable.
fn whole_diff(repo: &Repo, old: Option<Oid>, new: Oid) -> Result<String> {
    let describe = |entry: Option<Entry>| -> Result<String> {
        let Some(Entry { oid, mode }) = entry else { return Ok("absent".into()) };
        Ok(match mode {
            Mode::Symlink => format!("a symlink to {}", String::from_utf8_lossy(&repo.blob(oid)?)),
            Mode::Submodule => format!("a submodule at {}", oid.short()),
            Mode::Executable => "an executable file".into(),
            Mode::File | Mode::Folder => "a file".into(),
        })
    };
    let mut notes = String::new();
    for change in repo.changes(old, Some(new))? {
        let was = describe(change.old)?;
        let is = describe(change.new)?;
        let is_special = |entry: Option<Entry>| entry.is_some_and(|it| it.mode != Mode::File);
        if was != is && (is_special(change.old) || is_special(change.new)) {
            let note = format!("{} was {was}, and is now {is}", change.path);
            notes += &format!("{}\n", text::line(&note, usize::MAX));
        }
    }
    Ok(notes + &repo.diff(old, new)?)
}

#[derive(Debug, Serialize)]
pub struct Dropped {
    pub branch: String,
    pub commit: Oid,
}

/// Deletes a local review branch, and records whether its change had landed. A teammate's branch
/// stays on the remote, and the record keeps it from being listed.
pub fn drop(project: &Project, branch: &Branch) -> Result<Dropped> {
    refuse_if_checked_out(project, &branch.name)?;
    if let Some(base) = project.or_warn(Base::look_up(&project.repo, &project.config)).flatten() {
        project.or_warn(outcome::record_ending(&project.repo, &base, branch));
    }
    project.or_warn(notice::forget(&project.repo, &branch.name));
    if branch.remote.is_none() {
        project.repo.delete_ref(&branch.full_name(), branch.tip.id)?;
    }
    Ok(Dropped { branch: branch.name.clone(), commit: branch.tip.id })
}

/// Drops a review branch at a person's request, and warns of any other branch or remote that still
/// has its change.
pub fn drop_and_warn(project: &Project, branch: &Branch) -> Result<Dropped> {
    let repo = &project.repo;
    let name = &branch.name;
    let dropped = drop(project, branch)?;
    let Some(base) = Base::look_up(repo, &project.config)? else { return Ok(dropped) };
    if branch.has_landed(repo, &base)? {
        return Ok(dropped);
    }
    for other in Branch::all(repo)? {
        if branch.is_task_result() && repo.is_ancestor(branch.tip.id, other.tip.id)? {
            let warning =
                Error::new(format!("{} was built on {name}, and would land it too", other.name));
            project.warn(warning.hint("drop that one as well"));
        }
    }
    for (fetched, _) in repo.refs(&[&format!("refs/remotes/*/{name}")])? {
        let remote = fetched.split('/').nth(2).unwrap_or_default();
        let warning = Error::new(format!("{remote} still has {name}"));
        project.warn(warning.hint(format!("`git push {remote} --delete {name}` removes it there")));
    }
    Ok(dropped)
}

/// Drops a review branch that is no longer needed, unless that would lose a person's commits. A
/// branch that is kept, or cannot be deleted, gives a warning.
pub fn drop_unless_edited(project: &Project, branch: &Branch) -> Result<()> {
    if branch.remote.is_some() || !branch.is_edited_by_hand(&project.repo, &Base::find(project)?)? {
        project.or_warn(drop(project, branch));
    } else {
        let warning = Error::new(format!("{} has a person's edits, so it was kept", branch.name));
        project.warn(warning.hint(format!("`penta review drop {}` removes it", branch.name)));
    }
    Ok(())
}

/// Records that a branch's pull request was closed unmerged, and drops the branch unless a person
/// has edited it.
pub fn decline(project: &Project, branch: &Branch, key: &Key) -> Result<()> {
    outcome::record_declined(&project.repo, key)?;
    drop_unless_edited(project, branch)
}

/// Refuses to touch a branch that a work tree has checked out. Moving the branch would show in that
/// work tree as changes that nobody made.
fn refuse_if_checked_out(project: &Project, name: &str) -> Result<()> {
    match project.repo.checkout_of(&base::full_name(name))? {
        Some(folder) => Err(Error::new(format!("{name} is checked out in {}", folder.display()))
            .hint("switch to another branch there, then run the command again")),
        None => Ok(()),
    }
}
