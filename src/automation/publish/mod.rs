//! Pushes review branches and opens their pull requests, through the [`forge`].
//!
//! A branch's name comes from its change, so clones that propose the same thing share one branch
//! and one pull request. The clone that pushed first is not overwritten.

mod forge;
mod site;

use serde::Serialize;

use crate::archive::{self, Direction, Synced};
use crate::base::git::{Merge, Remote};
use crate::base::{Error, Result};
use crate::learning::{cluster, gepa};
use crate::store::project::Project;
use crate::store::review::{self, Base, Branch, Key, State, outcome};
use forge::{Forge, PullRequest, PullState};

const REMOTE_DIFFERS: &str =
    "the remote has another version of this branch, which was left as it is";
const OLD_BRANCH_REMAINS: &str = "the remote still has an earlier branch of this name, with work that is \
    not here; delete it to go on";
const DELETED: &str =
    "it was deleted on the remote, unmerged: drop it, or name it to push it again";

pub struct Options<'a> {
    pub branches: &'a [String],
    pub remote: Option<&'a str>,
    /// Whether to open a pull request even if an earlier one for the same change was closed.
    pub again: bool,
}

/// The result of `penta review push`: the journal's sync, and what happened to each branch.
pub struct Publication {
    pub synced: Synced,
    /// What happened to each review branch. It is empty if pushing the journal needed the user's
    /// consent and did not get it.
    pub branches: Vec<Published>,
}

#[derive(Debug, Serialize)]
pub struct Published {
    pub branch: String,
    pub pushed: bool,
    pub status: Status,
    pub url: Option<String>,
    /// Anything more that a person should know about the pushed or unpushed branch.
    pub note: Option<String>,
}

/// The state of a review branch's pull request after `penta review push`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Opened,
    /// The review branch has a pull request already.
    Open,
    /// The branch is on the remote, and a person has to open the pull request.
    Link,
    Landed,
    /// The branch's pull request was closed unmerged.
    Declined,
    /// The branch was on the remote, and has been deleted there unmerged.
    Deleted,
    Conflict,
}

struct Publisher<'a> {
    project: &'a Project,
    remote: Remote,
    base: Base,
    forge: Forge,
    again: bool,
    /// Whether the user named the review branches to push. A named branch is pushed even if it was
    /// deleted on the remote.
    are_named: bool,
    /// Whether files in the work tree may be changed to record that a pull request was rejected.
    /// Background work never changes them.
    may_write_files: bool,
}

/// Pushes review branches and opens their pull requests. The journal is synced first, so that CI
/// finds the evidence for each change.
pub fn push(
    project: &Project,
    options: &Options<'_>,
    direction: &Direction<'_>,
) -> Result<Publication> {
    let repo = &project.repo;
    let remote = repo.remote(options.remote)?.ok_or_else(|| {
        Error::new("there is no remote to push to")
            .hint("add one, or land a branch here with `penta review accept`")
    })?;
    let chosen = Branch::chosen(repo, options.branches)?;
    let synced = archive::sync(project, Some(&remote.name), direction)?;
    if synced.withheld.is_some() || chosen.is_empty() {
        return Ok(Publication { synced, branches: Vec::new() });
    }
    let base = Base::fetched_from(project, &remote)?;
    let chosen = with_conflicts_rebuilt(project, &base, chosen)?;
    let publisher = Publisher {
        again: options.again,
        are_named: !options.branches.is_empty(),
        may_write_files: true,
        ..Publisher::new(project, remote, base)
    };
    let branches: Vec<_> =
        chosen.iter().map(|branch| publisher.publish(branch)).collect::<Result<_>>()?;
    if branches.iter().any(|it| it.status == Status::Declined) {
        archive::sync(project, Some(&publisher.remote.name), direction)?;
    }
    Ok(Publication { synced, branches })
}

/// Rebuilds the review branches that now conflict with the default branch but whose edits penta can
/// still apply, as after another rule was merged into the same file. A branch that is only behind
/// is left as it is, since a new commit would restart its review.
fn with_conflicts_rebuilt(
    project: &Project,
    base: &Base,
    branches: Vec<Branch>,
) -> Result<Vec<Branch>> {
    let repo = &project.repo;
    let mut current = Vec::new();
    for branch in branches {
        if branch.summary(repo, base)?.state == State::Behind
            && !matches!(repo.merge(base.tip, branch.tip.id)?, Merge::Clean(_))
            && repo.checkout_of(&branch.full_name())?.is_none()
        {
            review::rebuild(repo, base, &branch)?;
            current.extend(Branch::named(repo, &branch.name)?);
        } else {
            current.push(branch);
        }
    }
    Ok(current)
}

/// Pushes review branches and opens their pull requests, for a caller that has just synced the
/// journal and fetched `base`. It writes nothing into the work tree.
pub fn push_unattended(
    project: &Project,
    remote: &Remote,
    base: Base,
    branches: &[Branch],
) -> Result<()> {
    let publisher = Publisher::new(project, remote.clone(), base);
    branches.iter().try_for_each(|branch| publisher.publish(branch).map(drop))
}

impl Published {
    fn unpushed(branch: &Branch, status: Status, note: Option<String>) -> Self {
        Self { branch: branch.name.clone(), pushed: false, status, url: None, note }
    }
}

impl<'a> Publisher<'a> {
    fn new(project: &'a Project, remote: Remote, base: Base) -> Self {
        let forge = Forge::of(project, &remote);
        Self {
            project,
            remote,
            base,
            forge,
            again: false,
            are_named: false,
            may_write_files: false,
        }
    }

    fn publish(&self, branch: &Branch) -> Result<Published> {
        let project = self.project;
        let repo = &project.repo;
        let summary = branch.summary(repo, &self.base)?;
        if summary.state == State::Landed {
            project.or_warn(review::drop(project, branch));
            return Ok(Published::unpushed(branch, Status::Landed, None));
        }
        let pulls = project.or_warn(self.forge.pull_requests(&branch.name)).flatten();
        if let Some(decided) =
            self.apply_earlier_decision(branch, &summary.key, pulls.as_deref().unwrap_or_default())?
        {
            return Ok(decided);
        }
        // A conflicting branch that a person edited is still pushed, so that they can resolve it on
        // the forge.
        if summary.state == State::Conflict && branch.edits(repo, &self.base)?.is_some() {
            return Ok(Published::unpushed(branch, Status::Conflict, summary.problem));
        }
        if pulls.is_none()
            && !self.are_named
            && self.remote_version(branch)?.is_none()
            && outcome::was_seen_on_remote(repo, &summary.key)?
        {
            return Ok(Published::unpushed(branch, Status::Deleted, Some(DELETED.into())));
        }
        self.propose(branch, &summary.key, pulls.as_deref())
    }

    /// Drops or declines a review branch if an earlier pull request for the same change was merged
    /// or closed. Returns `None` if the branch is still to be pushed.
    fn apply_earlier_decision(
        &self,
        branch: &Branch,
        key: &Key,
        pulls: &[PullRequest],
    ) -> Result<Option<Published>> {
        if self.again || pulls.iter().any(|pull| pull.state == PullState::Open) {
            return Ok(None);
        }
        let earlier = |state| {
            pulls.iter().filter(move |pull| pull.state == state && self.is_about(pull, key))
        };
        for head in earlier(PullState::Merged).filter_map(PullRequest::head) {
            // This very branch was merged, and someone has undone its change since.
            if self.project.repo.reflog_contains(&branch.full_name(), head)? {
                review::drop_unless_edited(self.project, branch)?;
                return Ok(Some(Published::unpushed(branch, Status::Landed, None)));
            }
        }
        let Some(closed) = earlier(PullState::Closed).next() else { return Ok(None) };
        let note = self.decline(branch, key, closed)?;
        let declined = Published::unpushed(branch, Status::Declined, note);
        Ok(Some(Published { url: Some(closed.url.clone()), ..declined }))
    }

    /// Pushes a review branch, and opens a pull request unless one is open. `pulls` is `None` if
    /// the forge could not be asked.
    fn propose(
        &self,
        branch: &Branch,
        key: &Key,
        pulls: Option<&[PullRequest]>,
    ) -> Result<Published> {
        let project = self.project;
        let repo = &project.repo;
        let name = &branch.name;
        let base = &self.base;
        let known = pulls.unwrap_or_default();
        let (pushed, theirs) = self.push(branch, known)?;
        let on_remote = theirs.as_ref().unwrap_or(branch);
        project.or_warn(outcome::record_seen_on_remote(repo, &on_remote.key(repo, base)?));
        let description = on_remote.pull_request_text(repo, base)?;
        let (status, url) = match known.iter().find(|pull| pull.state == PullState::Open) {
            Some(open) => {
                // The pull request for a gate's repair states the verdict, which a later round can
                // change.
                if pushed && (!self.is_about(open, key) || key.is_repair()) {
                    project.or_warn(self.forge.reword(name, &description));
                }
                (Status::Open, Some(open.url.clone()))
            }
            None if theirs.is_some() && !known.is_empty() => {
                return Ok(Published::unpushed(
                    branch,
                    Status::Conflict,
                    Some(OLD_BRANCH_REMAINS.into()),
                ));
            }
            None => match pulls
                .and_then(|_| project.or_warn(self.forge.open(name, &base.name, &description)))
            {
                Some((url, true)) => (Status::Opened, Some(url)),
                Some((url, false)) => (Status::Open, Some(url)),
                None => (Status::Link, self.forge.link(name, &base.name)),
            },
        };
        let title = description.lines().next().unwrap_or_default();
        let note = theirs.map(|it| format!("{REMOTE_DIFFERS}: \"{title}\", by {}", it.tip.author));
        Ok(Published { branch: name.clone(), pushed, status, url, note })
    }

    /// Tells whether a pull request is for the proposed change with this key, and not for another
    /// that used the same branch. The key is read from the request's commit, or else from its title
    /// and body. If neither is available, the answer is yes.
    fn is_about(&self, pull: &PullRequest, key: &Key) -> bool {
        let key_of_commit = || {
            let repo = &self.project.repo;
            let branch = Branch::at(repo, key.branch(), pull.head()?).ok()??;
            branch.key(repo, &self.base).ok()
        };
        let key_of_text = || {
            let body = pull.body.as_deref().unwrap_or_default();
            Some(Key::of_pull_request(key.branch(), pull.title.as_ref()?, body))
        };
        key_of_commit().or_else(key_of_text).is_none_or(|found| found == *key)
    }

    /// Pushes a review branch if that is safe. Returns whether it was pushed, and the remote's
    /// version of the branch if that differs and was kept.
    fn push(&self, ours: &Branch, pulls: &[PullRequest]) -> Result<(bool, Option<Branch>)> {
        let (repo, name) = (&self.project.repo, ours.full_name());
        let theirs = self.remote_version(ours)?;
        match theirs {
            Some(theirs) if theirs.tip.id == ours.tip.id => return Ok((false, None)),
            Some(theirs) if !self.may_replace(&theirs, ours, pulls)? => {
                return Ok((false, Some(theirs).filter(|theirs| theirs.tip.tree != ours.tip.tree)));
            }
            _ => {}
        }
        if ours.edits(repo, &self.base)?.is_some()
            && !repo.is_ancestor(ours.tip.parents[0], self.base.tip)?
        {
            let (base, remote) = (&self.base.name, &self.remote.name);
            let warning = Error::new(format!(
                "{} carries commits of {base} that {remote} does not have",
                ours.name
            ));
            self.project
                .warn(warning.hint(format!("push {base}, or the pull request shows them too")));
        }
        let old = theirs.map(|theirs| theirs.tip.id);
        match repo.push(&self.remote, &name, old, ours.tip.id) {
            Ok(()) => Ok((true, None)),
            // Another clone got there first, with the same proposal.
            Err(_) if repo.remote_tip(&self.remote, &name).is_ok_and(|now| now != old) => {
                Ok((false, None))
            }
            Err(error) => Err(error),
        }
    }

    fn remote_version(&self, ours: &Branch) -> Result<Option<Branch>> {
        let fetched = Branch::fetched(&self.project.repo, &self.remote)?;
        Ok(fetched.into_iter().find(|theirs| theirs.name == ours.name))
    }

    /// Tells whether a push may overwrite the remote's version of a review branch. It may if the
    /// local branch was built from that version or promotes the same agent further, or if the
    /// remote's version has been merged or its pull request closed.
    fn may_replace(&self, theirs: &Branch, ours: &Branch, pulls: &[PullRequest]) -> Result<bool> {
        let (repo, base) = (&self.project.repo, &self.base);
        let summary = theirs.summary(repo, base)?;
        let is_over = |pull: &PullRequest| pull.state != PullState::Open;
        let was_decided =
            pulls.iter().all(is_over) && pulls.iter().any(|pull| self.is_about(pull, &summary.key));
        let is_edited_by_hand = |branch: &Branch| branch.is_edited_by_hand(repo, base);
        let is_superseded = cluster::supersedes(&ours.key(repo, base)?, &summary.key);
        Ok(summary.state == State::Landed
            || ((was_decided || is_superseded) && !is_edited_by_hand(theirs)?)
            || repo.is_ancestor(theirs.tip.id, ours.tip.id)?
            || (repo.reflog_contains(&ours.full_name(), theirs.tip.id)?
                && (!is_edited_by_hand(theirs)? || is_edited_by_hand(ours)?)))
    }

    /// Treats a pull request that was closed unmerged as a rejection, and returns a note for the
    /// user if a suggestion's file was moved.
    fn decline(&self, branch: &Branch, key: &Key, pull: &PullRequest) -> Result<Option<String>> {
        review::decline(self.project, branch, key)?;
        let Some(id) = key.suggestion_id().filter(|_| self.may_write_files) else {
            return Ok(None);
        };
        let rejected = gepa::reject_declined(self.project, id, &pull.url)?;
        Ok(rejected.map(|path| format!("recorded as rejected, in the journal and in {path}")))
    }
}
