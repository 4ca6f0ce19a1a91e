//! Rebuilds review branches after the default branch has moved, so that a forge can merge them.

use serde::Serialize;

use super::{Base, Branch, State, outcome, teammates};
use crate::base::Result;
use crate::base::git::Repo;
use crate::store::project::Project;

#[derive(Debug, Serialize)]
pub struct Refreshed {
    pub branch: String,
    pub status: Refresh,
    /// Why the review branch could not be rebuilt or removed, if there was a problem.
    pub problem: Option<String>,
}

/// What refreshing did to one review branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Refresh {
    Current,
    Rebuilt,
    /// A person has edited the branch, here or on the remote, so it was left alone.
    Edited,
    /// The default branch has the change, so the local review branch was removed.
    Landed,
    Conflict,
}

/// Refreshes the named review branches, or else all of them, including those that were fetched from
/// the remote.
pub fn refresh(project: &Project, names: &[String]) -> Result<Vec<Refreshed>> {
    let repo = &project.repo;
    let base = Base::find(project)?.latest(repo)?;
    let fetched = teammates::fetched(repo)?;
    for theirs in &fetched {
        follow(project, &base, theirs)?;
    }
    let refresh = |branch: Branch| {
        let theirs = fetched.iter().find(|theirs| theirs.name == branch.name);
        let summary = branch.summary(repo, &base)?;
        let (status, problem) = match summary.state {
            State::Landed => (Refresh::Landed, super::drop(project, &branch).err()),
            _ if is_edited(repo, &base, &branch, theirs)? => (Refresh::Edited, None),
            State::Conflict => (Refresh::Conflict, None),
            State::Ready | State::Edited | State::Blocked | State::Protected => {
                (Refresh::Current, None)
            }
            State::Behind => match super::refuse_if_checked_out(project, &branch.name) {
                Ok(()) => {
                    rebuild(repo, &base, &branch)?;
                    (Refresh::Rebuilt, None)
                }
                Err(error) => (Refresh::Conflict, Some(error)),
            },
        };
        Ok(Refreshed {
            branch: branch.name,
            status,
            problem: problem.map(|error| error.to_string()).or(summary.problem),
        })
    };
    Branch::chosen(repo, names)?.into_iter().map(refresh).collect()
}

/// Points the local review branch at the remote's version, if that loses nothing: the local branch
/// is an ancestor of the remote's, or holds the same edits. A missing local branch is created,
/// unless its proposal has landed or was dropped here.
fn follow(project: &Project, base: &Base, theirs: &Branch) -> Result<()> {
    let repo = &project.repo;
    let name = theirs.full_name();
    let ours = Branch::named(repo, &theirs.name)?;
    let key = theirs.key(repo, base)?;
    let follows = match &ours {
        None if teammates::was_ended_here(repo, base, theirs)? => false,
        None => theirs.summary(repo, base)?.state != State::Landed,
        Some(_)
            if repo.reflog_contains(&name, theirs.tip.id)?
                || repo.checkout_of(&name)?.is_some() =>
        {
            false
        }
        Some(ours) => {
            let is_same_change = |edits| Ok(Some(edits) == theirs.edits(repo, base)?);
            repo.is_ancestor(ours.tip.id, theirs.tip.id)?
                || ours.edits(repo, base)?.map_or(Ok(false), is_same_change)?
        }
    };
    if follows {
        outcome::record_seen_on_remote(repo, &key)?;
        repo.move_ref(
            &name,
            ours.map(|ours| ours.tip.id),
            theirs.tip.id,
            "penta: follow the remote",
        )?;
    }
    Ok(())
}

fn is_edited(repo: &Repo, base: &Base, ours: &Branch, theirs: Option<&Branch>) -> Result<bool> {
    for branch in [Some(ours), theirs].into_iter().flatten() {
        if branch.is_edited_by_hand(repo, base)?
            && branch.summary(repo, base)?.state != State::Landed
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Replays a local review branch's change on the default branch's tip, and moves the branch there.
pub fn rebuild(repo: &Repo, base: &Base, branch: &Branch) -> Result<()> {
    let commit = branch.replay(repo, base, &branch.landing(repo, base)?)?;
    repo.move_ref(&branch.full_name(), Some(branch.tip.id), commit, "penta: refresh")
}
