//! Turning review branches into pull requests.
//!
//! A branch's name comes from its change, so clones that propose the same thing meet on one
//! branch and one pull request. Whoever pushed first is not overwritten.

mod forge;

use serde::Serialize;

use crate::archive::{self, Direction, Synced};
use crate::base::git::Remote;
use crate::base::{Error, Result};
use crate::learning::gepa;
use crate::store::project::Project;
use crate::store::review::{self, Base, Branch, Key, State, outcome};
use forge::{Forge, PullRequest, PullState};

const LEFT_ALONE: &str = "the remote has another version of this branch, which was left as it is";
const IN_THE_WAY: &str = "the remote still has an earlier branch of this name, with work that is \
    not here; delete it to go on";
const DELETED: &str =
    "it was deleted on the remote, unmerged: drop it, or name it to push it again";

pub struct Options<'a> {
    pub branches: &'a [String],
    pub remote: Option<&'a str>,
    /// Open a pull request even if an earlier one was closed.
    pub again: bool,
}

pub struct Publication {
    pub synced: Synced,
    /// Empty if the journal's push needed a yes and got none.
    pub branches: Vec<Published>,
}

#[derive(Debug, Serialize)]
pub struct Published {
    pub branch: String,
    pub pushed: bool,
    pub status: Status,
    pub url: Option<String>,
    /// What a person should know about this branch.
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Opened,
    /// It has a pull request already.
    Open,
    /// It is on the remote, and a person has to open the pull request.
    Link,
    Landed,
    /// Its pull request was closed unmerged.
    Declined,
    /// It was on the remote, and has been deleted there unmerged.
    Deleted,
    Conflict,
}

struct Publisher<'a> {
    project: &'a Project,
    remote: Remote,
    base: Base,
    forge: Forge,
    again: bool,
    /// The user has named the branches.
    are_named: bool,
}

/// Syncs the journal first, so that the evidence is there when CI looks for it.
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
    let publisher = Publisher {
        project,
        forge: Forge::of(remote.urls.first().map_or("", String::as_str), repo.root()),
        remote,
        base,
        again: options.again,
        are_named: !options.branches.is_empty(),
    };
    let branches: Vec<_> =
        chosen.iter().map(|branch| publisher.publish(branch)).collect::<Result<_>>()?;
    if branches.iter().any(|it| it.status == Status::Declined) {
        archive::sync(project, Some(&publisher.remote.name), direction)?;
    }
    Ok(Publication { synced, branches })
}

impl Published {
    fn unpushed(branch: &Branch, status: Status, note: Option<String>) -> Self {
        Self { branch: branch.name.clone(), pushed: false, status, url: None, note }
    }
}

impl Publisher<'_> {
    fn publish(&self, branch: &Branch) -> Result<Published> {
        let (project, repo) = (self.project, &self.project.repo);
        let summary = branch.summary(repo, &self.base)?;
        if summary.state == State::Landed {
            project.or_warn(review::drop(project, branch));
            return Ok(Published::unpushed(branch, Status::Landed, None));
        }
        let pulls = project.or_warn(self.forge.pull_requests(&branch.name)).flatten();
        if let Some(decided) =
            self.decided(branch, &summary.key, pulls.as_deref().unwrap_or_default())?
        {
            return Ok(decided);
        }
        // A person's branch that conflicts is theirs to resolve, and that is done on the forge.
        if summary.state == State::Conflict && branch.edits(repo, &self.base)?.is_some() {
            return Ok(Published::unpushed(branch, Status::Conflict, summary.problem));
        }
        if pulls.is_none()
            && !self.are_named
            && self.theirs(branch)?.is_none()
            && outcome::was_seen_on_remote(repo, &summary.key)?
        {
            return Ok(Published::unpushed(branch, Status::Deleted, Some(DELETED.into())));
        }
        self.propose(branch, &summary.key, pulls.as_deref())
    }

    /// Acts on an earlier pull request for the same change, if one was merged or closed.
    fn decided(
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
            if self.project.repo.has_held(&branch.full_name(), head)? {
                review::drop_unless_edited(self.project, branch)?;
                return Ok(Some(Published::unpushed(branch, Status::Landed, None)));
            }
        }
        let Some(closed) = earlier(PullState::Closed).next() else { return Ok(None) };
        let note = self.decline(branch, key, closed)?;
        let declined = Published::unpushed(branch, Status::Declined, note);
        Ok(Some(Published { url: Some(closed.url.clone()), ..declined }))
    }

    /// Pushes, and sees to it that there is a pull request. `pulls` is `None` with no forge to ask.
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
                // A repair's text states the gate's verdict, which a later round can change.
                if pushed && (!self.is_about(open, key) || key.is_repair()) {
                    project.or_warn(self.forge.reword(name, &description));
                }
                (Status::Open, Some(open.url.clone()))
            }
            None if theirs.is_some() && !known.is_empty() => {
                return Ok(Published::unpushed(branch, Status::Conflict, Some(IN_THE_WAY.into())));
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
        let note = theirs.map(|it| format!("{LEFT_ALONE}: \"{title}\", by {}", it.tip.author));
        Ok(Published { branch: name.clone(), pushed, status, url, note })
    }

    /// Tells whether a pull request is for the given proposal, and not for another that used the
    /// same branch. Its commit says so, or else its text. If it has neither, the answer is yes.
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

    /// Returns whether it pushed, and the remote's own version if that stays instead.
    fn push(&self, ours: &Branch, pulls: &[PullRequest]) -> Result<(bool, Option<Branch>)> {
        let (repo, name) = (&self.project.repo, ours.full_name());
        let theirs = self.theirs(ours)?;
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

    fn theirs(&self, ours: &Branch) -> Result<Option<Branch>> {
        let fetched = Branch::fetched(&self.project.repo, &self.remote)?;
        Ok(fetched.into_iter().find(|theirs| theirs.name == ours.name))
    }

    /// Only what ours was built from, or what is over and done with, is ever overwritten.
    fn may_replace(&self, theirs: &Branch, ours: &Branch, pulls: &[PullRequest]) -> Result<bool> {
        let (repo, base) = (&self.project.repo, &self.base);
        let summary = theirs.summary(repo, base)?;
        let is_over = |pull: &PullRequest| pull.state != PullState::Open;
        let was_decided =
            pulls.iter().all(is_over) && pulls.iter().any(|pull| self.is_about(pull, &summary.key));
        let is_edited_by_hand = |branch: &Branch| branch.is_edited_by_hand(repo, base);
        Ok(summary.state == State::Landed
            || (was_decided && !is_edited_by_hand(theirs)?)
            || repo.is_ancestor(theirs.tip.id, ours.tip.id)?
            || (repo.has_held(&ours.full_name(), theirs.tip.id)?
                && (!is_edited_by_hand(theirs)? || is_edited_by_hand(ours)?)))
    }

    /// A pull request that was closed unmerged is a rejection.
    fn decline(&self, branch: &Branch, key: &Key, pull: &PullRequest) -> Result<Option<String>> {
        review::decline(self.project, branch, key)?;
        let Some(id) = key.suggestion_id() else { return Ok(None) };
        let rejected = gepa::reject_declined(self.project, id, &pull.url)?;
        Ok(rejected.map(|path| format!("recorded as rejected, in the journal and in {path}")))
    }
}
