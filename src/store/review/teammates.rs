//! Finds the review branches that teammates have pushed, and that this clone has only fetched.

use std::collections::BTreeMap;

use super::key::SUGGESTION_PREFIX;
use super::outcome::{self, Outcome};
use super::{Base, Branch, Edit};
use crate::base::Result;
use crate::base::git::Repo;
use crate::store::journal::Journal;
use crate::store::project::Project;

/// Lists the local review branches, and then those on the default remote that still await review.
pub fn with_local(repo: &Repo, base: &Base) -> Result<Vec<Branch>> {
    starting_with(repo, base, "")
}

/// Lists the local and the teammates' open review branches that apply a suggestion, by the
/// suggestion's id.
pub fn of_suggestions(repo: &Repo, base: &Base) -> Result<BTreeMap<String, Branch>> {
    let with_id = |it: Branch| (it.name.trim_start_matches(SUGGESTION_PREFIX).to_owned(), it);
    Ok(starting_with(repo, base, SUGGESTION_PREFIX)?.into_iter().map(with_id).collect())
}

fn starting_with(repo: &Repo, base: &Base, prefix: &str) -> Result<Vec<Branch>> {
    let mut branches = Branch::all(repo)?;
    branches.retain(|ours| ours.name.starts_with(prefix));
    // Without the default branch on a remote, no git process is spent on looking there.
    let on_remote = if base.remote.is_some() { fetched(repo)? } else { Vec::new() };
    for theirs in on_remote.into_iter().filter(|theirs| theirs.name.starts_with(prefix)) {
        if branches.iter().all(|ours| ours.name != theirs.name) && is_open(repo, base, &theirs)? {
            branches.push(theirs);
        }
    }
    Ok(branches)
}

/// Finds the review branch that the user named, here or else among the teammates' branches.
pub fn find(project: &Project, typed: &str) -> Result<Branch> {
    let repo = &project.repo;
    let prefix = if typed.starts_with("penta/") { typed } else { "" };
    match Base::look_up(repo, &project.config)? {
        Some(base) => Branch::pick(starting_with(repo, &base, prefix)?, typed),
        None => Branch::find(repo, typed),
    }
}

/// Lists the default remote's review branches as last fetched, whether or not they await review.
pub(super) fn fetched(repo: &Repo) -> Result<Vec<Branch>> {
    match repo.remote(None) {
        Ok(Some(remote)) => Branch::fetched(repo, &remote),
        _ => Ok(Vec::new()),
    }
}

/// Fetches a remote's review branches, so that they can be listed. A shallow clone fetches none,
/// since a branch on an older commit would bring the whole history with it.
pub fn fetch(repo: &Repo, remote: &str) -> Result<()> {
    match repo.remote(Some(remote))? {
        Some(remote) if !repo.is_shallow() => repo.fetch_branches(&remote, &["penta/*"]),
        _ => Ok(()),
    }
}

/// Tells whether a fetched branch still awaits review. Forges often keep the branch of a pull
/// request that was merged or closed.
pub fn is_open(repo: &Repo, base: &Base, branch: &Branch) -> Result<bool> {
    if is_decided_suggestion(repo, base, branch)? {
        return Ok(false);
    }
    let key = branch.key(repo, base)?;
    Ok(!was_ended_here(repo, base, branch)?
        && !outcome::is_declined(&Journal::open(repo)?, &key)?
        && !branch.has_landed(repo, base)?)
}

/// Tells whether this clone has dropped a fetched review branch's proposal, or has merged it and it
/// is a task's result. Any other merged change may be needed again.
pub(super) fn was_ended_here(repo: &Repo, base: &Base, branch: &Branch) -> Result<bool> {
    Ok(match outcome::last_ending(repo, &branch.key(repo, base)?)? {
        // A task's result is made once, but any other change that landed may be needed again.
        Some(Outcome::Landed) => branch.is_task_result(),
        ending => ending == Some(Outcome::Dropped),
    })
}

/// Tells whether a branch applies a suggestion that the default branch, here or as last fetched,
/// records as applied or rejected. That holds even if the rule has been edited or deleted since.
pub fn is_decided_suggestion(repo: &Repo, base: &Base, branch: &Branch) -> Result<bool> {
    let key = branch.key(repo, base)?;
    let Some(id) = key.suggestion_id() else { return Ok(false) };
    let file_name = format!("/{id}.md");
    for edit in branch.recorded_edits(repo, base)?.iter().flat_map(|edits| &edits.list) {
        let (Edit::Write { path, .. } | Edit::Forbid { path }) = edit else { continue };
        for tip in [Some(base.tip), base.remote] {
            if path.ends_with(&file_name) && repo.entry(repo.tree_of(tip)?, path)?.is_some() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
