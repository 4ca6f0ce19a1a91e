//! Syncs the journal and pushes review branches in the background, as far as a person has allowed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::SignedDuration;

use super::consent::{Consent, Scope};
use super::is_routine;
use crate::archive::{self, Direction};
use crate::automation::publish;
use crate::base::git::{Merge, Remote, Repo};
use crate::base::{Error, Result, files};
use crate::hook::{self, Pace};
use crate::learning::gepa::MAX_WAITING_RULES;
use crate::store::hook_log::state;
use crate::store::project::Project;
use crate::store::review::{self, Base, Branch, teammates};

/// An automatic sync that has succeeded.
pub(super) struct Synced {
    /// The remote that was synced with, if the user has also allowed review branches to be pushed
    /// to it automatically.
    pub takes_branches: Option<Remote>,
}

/// Syncs the journal and fetches the review branches, if a person has allowed that and the last
/// attempt is `library.sync_minutes` old.
pub(super) fn sync_if_due(project: &Project) -> Result<Option<Synced>> {
    let repo = &project.repo;
    let Some(consent) = Consent::read(repo)? else { return Ok(None) };
    let remote = consent.valid_remote(project)?;
    let last_attempt = state::folder(repo, "last-sync");
    let pause = SignedDuration::from_mins(project.config.library.sync_minutes.into());
    // A clock that was set back must not postpone the next sync for ever.
    if state::modified(&last_attempt).is_some_and(|time| state::age(time).abs() < pause) {
        return Ok(None);
    }
    files::replace_private(&last_attempt, b"\n")?;

    hook::archive_pending(project, Pace::AtOnce);
    // Nobody is there to agree to a first push.
    let direction = Direction::Both { agrees: &|_| false };
    if archive::sync(project, Some(&remote.name), &direction)?.withheld.is_some() {
        return Err(Error::new(format!("nobody has agreed to push to {}", remote.name)));
    }
    if Base::look_up(repo, &project.config)?.is_some_and(|base| base.remote.is_some()) {
        decline_deleted(project, &remote, &Base::fetched_from(project, &remote)?)?;
        note_branches_on(repo, &remote)?;
    }
    let takes_branches = (consent.scope == Scope::JournalAndBranches).then_some(remote);
    Ok(Some(Synced { takes_branches }))
}

/// Records a proposed rule or promotion of an agent as rejected if its review branch was on the
/// remote at the last sync, and has since been deleted there unmerged. `base`, the default branch,
/// has to be freshly fetched.
fn decline_deleted(project: &Project, remote: &Remote, base: &Base) -> Result<()> {
    let repo = &project.repo;
    let before: BTreeSet<String> = state::read(&list_path(repo)).ok().flatten().unwrap_or_default();
    let now = Branch::fetched(repo, remote)?;
    let is_still_there = |name: &str| now.iter().any(|it| it.name == name);
    let with_local_tip = Base { tip: base.local.unwrap_or(base.tip), ..base.clone() };
    for branch in Branch::all(repo)? {
        let key = branch.key(repo, base)?;
        if before.contains(&branch.tip.id.to_string())
            && !is_still_there(&branch.name)
            && is_routine(&key)
            && branch.landing(repo, base).is_ok()
            && !branch.has_landed(repo, &with_local_tip)?
            && !teammates::is_decided_suggestion(repo, &with_local_tip, &branch)?
        {
            review::decline(project, &branch, &key)?;
        }
    }
    Ok(())
}

/// Records the commits of the review branches that are on the remote now.
fn note_branches_on(repo: &Repo, remote: &Remote) -> Result<()> {
    let tips = Branch::fetched(repo, remote)?.into_iter().map(|it| it.tip.id.to_string());
    state::write(&list_path(repo), &BTreeSet::from_iter(tips))
}

fn list_path(repo: &Repo) -> PathBuf {
    state::folder(repo, "branches-on-remote")
}

/// Pushes the review branches that propose rules or agents' earned promotions, and opens their pull
/// requests. A branch that a person has edited is left for that person to push.
pub(super) fn push_branches(project: &Project, remote: &Remote) -> Result<()> {
    let repo = &project.repo;
    // The person may have withdrawn their consent while mining ran.
    let is_allowed = Consent::read(repo)?.is_some_and(|it| it.scope == Scope::JournalAndBranches);
    if !is_allowed || Branch::all(repo)?.is_empty() {
        return Ok(());
    }
    let base = Base::fetched_from(project, remote)?;
    let mut on_remote = BTreeSet::new();
    for theirs in Branch::fetched(repo, remote)? {
        let is_rule = theirs.key(repo, &base)?.suggestion_id().is_some();
        if is_rule && teammates::is_open(repo, &base, &theirs)? {
            on_remote.insert(theirs.name);
        }
    }
    let mut chosen = Vec::new();
    for branch in Branch::all(repo)? {
        let key = branch.key(repo, &base)?;
        let is_rule = key.suggestion_id().is_some();
        let has_room =
            !is_rule || on_remote.len() < MAX_WAITING_RULES || on_remote.contains(&branch.name);
        if is_routine(&key)
            && has_room
            && let Some(branch) = ready_for_forge(repo, &base, branch)?
        {
            on_remote.extend(is_rule.then(|| branch.name.clone()));
            chosen.push(branch);
        }
    }
    project.take_warnings();
    publish::push_unattended(project, remote, base, &chosen)?;
    note_branches_on(repo, remote)?;
    // A warning here means that a branch is on the remote without its pull request.
    project.take_warnings().into_iter().next().map_or(Ok(()), Err)
}

/// Prepares a review branch for a pull request, rebuilding it if it conflicts with the remote's
/// default branch or holds the user's unpushed commits. Returns `None` if the branch is merged
/// already, or cannot be rebuilt.
fn ready_for_forge(repo: &Repo, base: &Base, branch: Branch) -> Result<Option<Branch>> {
    if branch.edits(repo, base)?.is_none()
        || branch.landing(repo, base).is_err()
        || branch.has_landed(repo, base)?
        || teammates::is_decided_suggestion(repo, base, &branch)?
    {
        return Ok(None);
    }
    // A branch that only lags behind is left as it is, since a new commit would restart its review.
    if repo.is_ancestor(branch.tip.parents[0], base.tip)?
        && matches!(repo.merge(base.tip, branch.tip.id)?, Merge::Clean(_))
    {
        return Ok(Some(branch));
    }
    if repo.checkout_of(&branch.full_name())?.is_some() {
        return Ok(None);
    }
    review::rebuild(repo, base, &branch)?;
    Branch::named(repo, &branch.name)
}
