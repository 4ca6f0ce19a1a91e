//! Records and answers what became of a proposal.
//!
//! Git keeps nothing of a branch once it is deleted, so each clone keeps one record for each branch
//! name in `.git/penta/proposals`. A declined suggestion is also recorded in the journal, because
//! every clone has to know of it. No other file reads or writes these records.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Base, Branch, Key, old_titles};
use crate::base::git::{Oid, Repo};
use crate::base::{Result, files, hash};
use crate::store::journal::{Declined, Journal, Writer};

/// What became of a proposed change, as far as this clone can tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// The proposal awaits review. `tip` is its branch's last commit, if this clone has had it.
    Open { tip: Option<Oid> },
    /// The default branch has the proposed change.
    Landed,
    /// penta deleted the proposal's branch in this clone, and the change had not landed.
    Dropped,
    /// The journal records that the proposal's pull request was closed unmerged.
    Declined,
    /// The proposal's branch is gone here and from the remotes, and nothing records why.
    Deleted,
}

/// The commits at which a caller has seen a proposal's branch. They show whether the change landed
/// after the branch itself is gone.
pub struct KnownTips {
    /// The commit with which the change was proposed, perhaps in another clone.
    pub proposed: Oid,
    /// The last commit that the proposal's branch had in this clone, or `None` if the branch was
    /// never seen here.
    pub local: Option<Oid>,
}

/// What this clone remembers about the proposals that have used one branch name.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// The last proposal with this branch name whose branch penta deleted, if any, with whether it
    /// had landed.
    ended: Option<Ended>,
    /// The last proposal with this branch name that was seen on a remote, if any. It is cleared
    /// when a branch of that name is deleted after landing.
    seen_on_remote: Option<Key>,
}

#[derive(Serialize, Deserialize)]
struct Ended {
    key: Key,
    landed: bool,
}

/// Works out whether a proposed change is open, merged, dropped, declined or deleted, from the
/// review branches, the default branch and what penta has recorded.
pub fn of(repo: &Repo, base: &Base, key: &Key, known: &KnownTips) -> Result<Outcome> {
    let name = key.branch();
    let current_tip = Branch::named(repo, name)?.map(|branch| branch.tip.id);
    let ending = if current_tip.is_none() { last_ending(repo, key)? } else { None };
    let local_tip = current_tip.or(known.local);

    for tip in local_tip.into_iter().chain([known.proposed]) {
        if let Some(branch) = Branch::at(repo, name, tip)?
            && branch.has_landed(repo, base)?
        {
            return Ok(Outcome::Landed);
        }
    }
    if let Some(outcome) = ending {
        return Ok(outcome);
    }
    if is_declined(&Journal::open(repo)?, key)? {
        return Ok(Outcome::Declined);
    }
    let is_on_remote = !repo.refs(&[&format!("refs/remotes/*/{name}")])?.is_empty();
    // A clone that never had the branch cannot tell a deleted branch from one not yet pushed.
    let would_know = local_tip.is_some() || matches!(repo.remote(None), Ok(None));
    if current_tip.is_none() && !is_on_remote && would_know {
        return Ok(Outcome::Deleted);
    }
    Ok(Outcome::Open { tip: local_tip })
}

/// Returns `Landed` or `Dropped` if the last branch of the key's name that penta deleted in this
/// clone held the same proposal. A branch that has been made since then is not looked at.
pub fn last_ending(repo: &Repo, key: &Key) -> Result<Option<Outcome>> {
    let ended = Record::read(repo, key.branch())?.ended.filter(|ended| ended.key == *key);
    Ok(ended.map(|ended| if ended.landed { Outcome::Landed } else { Outcome::Dropped }))
}

/// Tells whether the journal records that a proposal's pull request was closed unmerged.
pub fn is_declined(journal: &Journal<'_>, key: &Key) -> Result<bool> {
    Declined { branch: key.branch() }.is_in(journal)
}

/// Tells whether a proposal's branch now holds a different proposal.
pub fn is_replaced(repo: &Repo, base: &Base, key: &Key) -> Result<bool> {
    match Branch::named(repo, key.branch())? {
        Some(branch) => Ok(branch.key(repo, base)? != *key),
        None => Ok(false),
    }
}

/// Tells whether this clone has seen a proposal on a remote. With no forge to ask, a branch that
/// was there and is gone unmerged is the only sign that its pull request was closed.
pub fn was_seen_on_remote(repo: &Repo, key: &Key) -> Result<bool> {
    Ok(Record::read(repo, key.branch())?.seen_on_remote.as_ref() == Some(key))
}

/// Finds the key of a past proposal of which the branch name, commit and title were kept. The
/// title is used only if this clone lacks the commit, and may be empty.
pub fn identify(repo: &Repo, base: &Base, name: &str, commit: Oid, title: &str) -> Result<Key> {
    if let Some(branch) = Branch::at(repo, name, commit)? {
        return branch.key(repo, base);
    }
    let by_title = old_titles::key(name, title);
    if by_title.change().is_some() {
        return Ok(by_title);
    }
    // Only the name is known, so the latest proposal of that name is taken to be meant.
    match Branch::named(repo, name)? {
        Some(branch) => branch.key(repo, base),
        None => Ok(Record::read(repo, name)?.ended.map_or(by_title, |ended| ended.key)),
    }
}

/// Records that a proposal's branch is on a remote.
pub fn record_seen_on_remote(repo: &Repo, key: &Key) -> Result<()> {
    Record::update(repo, key.branch(), |record| record.seen_on_remote = Some(key.clone()))
}

/// Records that a proposal awaits review, by forgetting that an earlier branch of the same name
/// landed or was dropped.
pub fn record_open(repo: &Repo, key: &Key) -> Result<()> {
    Record::update(repo, key.branch(), |record| record.ended = None)
}

/// Records whether a branch that is about to be deleted has landed or is being dropped.
pub(super) fn record_ending(repo: &Repo, base: &Base, branch: &Branch) -> Result<()> {
    let key = branch.key(repo, base)?;
    let landed = branch.has_landed(repo, base)?;
    Record::update(repo, &branch.name, |record| {
        record.ended = Some(Ended { key, landed });
        if landed {
            record.seen_on_remote = None;
        }
    })
}

/// Records in the journal that a suggestion's pull request was closed unmerged. Other kinds of
/// proposal get no such record, because it blocks the branch name for good and later changes may
/// need that name.
pub(super) fn record_declined(repo: &Repo, key: &Key) -> Result<()> {
    if key.suggestion_id().is_some() {
        let mut writer = Writer::new(repo)?;
        writer.add(Declined { branch: key.branch() }.to_record()?)?;
        writer.lock()?.commit(&format!("Decline {}", key.branch()))?;
    }
    Ok(())
}

impl Record {
    /// Reads what this clone remembers about the proposals that used a review branch's name, or
    /// else what penta 0.1.0 kept for that name.
    fn read(repo: &Repo, branch: &str) -> Result<Self> {
        if let Some(record) = files::read_json(&Self::path(repo, branch))? {
            return Ok(record);
        }
        Ok(Self {
            ended: old_titles::last_ended(repo, branch)?.map(|(key, landed)| Ended { key, landed }),
            seen_on_remote: old_titles::seen_on_remote(repo, branch)?,
        })
    }

    /// Changes what this clone remembers about the proposals that used a review branch's name. A
    /// damaged record is replaced.
    fn update(repo: &Repo, branch: &str, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut record = Self::read(repo, branch).unwrap_or_default();
        change(&mut record);
        files::replace_json(&Self::path(repo, branch), &record)
    }

    fn path(repo: &Repo, branch: &str) -> PathBuf {
        repo.local_dir().join("proposals").join(hash::of(&[branch]))
    }
}
