//! How much room things take in the object folder.

use super::{Oid, Repo};
use crate::kit::{Context, Result};

impl Repo {
    /// The bytes on disk of a commit with all its history.
    pub fn disk_usage(&self, tip: Oid) -> Result<u64> {
        let git = self.git().args(["rev-list", "--disk-usage", "--objects", "--missing=allow-any"]);
        git.arg(tip.to_string()).text()?.trim().parse().could_not("measure the history")
    }
}
