//! Which commit a scan looked at, so that a clone that lags cannot undo what a newer one saw.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::Result;
use crate::base::git::{Oid, Repo};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Version {
    commit: Oid,
    /// Orders it where its history cannot: in a clone that lacks it, and after a rebase.
    time: Timestamp,
}

impl Version {
    pub fn checked_out(repo: &Repo) -> Result<Option<Self>> {
        let of = |commit| Ok(Self { commit, time: repo.commit(commit)?.time });
        repo.resolve("HEAD")?.map(of).transpose()
    }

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
