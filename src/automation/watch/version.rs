//! Records which commit a scan looked at, so that a clone that is behind cannot undo what a newer
//! clone saw.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::base::git::{Oid, Repo};

/// The commit that was checked out when a scan ran.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct ScannedCommit {
    commit: Oid,
    /// The commit's time. It orders two commits when ancestry cannot, as after a rebase or in a
    /// clone that lacks one of them.
    time: Timestamp,
}

impl ScannedCommit {
    pub fn checked_out(repo: &Repo) -> Result<Option<Self>> {
        let Some(commit) = repo.resolve("HEAD")? else { return Ok(None) };
        Ok(Some(Self { commit, time: repo.commit(commit)?.time }))
    }

    /// Tells whether this commit is older than `other`, by ancestry if possible and otherwise by
    /// time.
    pub fn is_before(self, other: Self, repo: &Repo) -> Result<bool> {
        if self.commit == other.commit {
            return Ok(false);
        }
        if repo.has_commit(self.commit) && repo.has_commit(other.commit) {
            match repo.merge_base(self.commit, other.commit)? {
                Some(base) if base == self.commit => return Ok(true),
                Some(base) if base == other.commit => return Ok(false),
                _ => {}
            }
        }
        Ok(self.time <= other.time)
    }
}
