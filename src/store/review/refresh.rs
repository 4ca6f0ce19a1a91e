//! Rebuilding review branches on a base that has moved, so that a forge can merge them.

use serde::Serialize;

use super::{Base, Branch, Ended, State};
use crate::base::Result;
use crate::base::git::Repo;
use crate::store::project::Project;

#[derive(Debug, Serialize)]
pub struct Refreshed {
    pub branch: String,
    pub status: Refresh,
    /// Why it could not be rebuilt.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Refresh {
    Current,
    Rebuilt,
    /// A person has edited it, here or on the remote, so it was left alone.
    Edited,
    /// The base has its change, so the local branch was removed.
    Landed,
    Conflict,
}

/// Refreshes the branches named, or else all, including those that were fetched from the remote.
pub fn refresh(project: &Project, names: &[String]) -> Result<Vec<Refreshed>> {
    let (repo, base) = (&project.repo, Base::find(project)?.latest(&project.repo)?);
    let fetched = repo
        .remote(None)
        .ok()
        .flatten()
        .map(|remote| Branch::fetched(repo, &remote))
        .transpose()?
        .unwrap_or_default();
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
            State::Ready | State::Edited => (Refresh::Current, None),
            State::Behind => match super::refuse_if_checked_out(project, &branch.name) {
                Ok(()) => (rebuild(repo, &base, &branch).map(|()| Refresh::Rebuilt)?, None),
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

/// Takes up the remote's branch where there is no local one, or where that loses nothing: the
/// local one is its ancestor, or is the very same change.
fn follow(project: &Project, base: &Base, theirs: &Branch) -> Result<()> {
    let (repo, name) = (&project.repo, theirs.full_name());
    let ours = Branch::named(repo, &theirs.name)?;
    // A task's result is made once. Other names are used for one change after another.
    let was_dropped = || -> Result<bool> {
        let (ended, title) = (Ended::of(repo, &theirs.name)?, theirs.title(repo, base)?);
        Ok(ended.is_some_and(|it| theirs.is_agents_work() || (!it.landed && it.title == title)))
    };
    let follows = match &ours {
        None if was_dropped()? => false,
        None => theirs.summary(repo, base)?.state != State::Landed,
        Some(_) if repo.has_held(&name, theirs.tip.id)? || repo.checkout_of(&name)?.is_some() => {
            false
        }
        Some(ours) => {
            let is_same_change = |edits| Ok(Some(edits) == theirs.edits(repo, base)?);
            repo.is_ancestor(ours.tip.id, theirs.tip.id)?
                || ours.edits(repo, base)?.map_or(Ok(false), is_same_change)?
        }
    };
    if follows {
        theirs.note_on_remote(repo, base)?;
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
        if branch.is_by_hand(repo, base)? && branch.summary(repo, base)?.state != State::Landed {
            return Ok(true);
        }
    }
    Ok(false)
}

fn rebuild(repo: &Repo, base: &Base, branch: &Branch) -> Result<()> {
    let commit = branch.replay(repo, base, &branch.landing(repo, base)?)?;
    repo.move_ref(&branch.full_name(), Some(branch.tip.id), commit, "penta: refresh")
}
