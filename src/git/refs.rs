//! Reading and moving refs. Every move names the value it expects to replace.

use std::time::Duration;

use super::{Oid, Repo};
use crate::kit::{Result, files};

/// How long git waits for another process to release a ref.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

impl Repo {
    /// The commit that a ref or revision names.
    pub fn resolve(&self, revision: &str) -> Result<Option<Oid>> {
        let git = self.git().args(["rev-parse", "--verify", "--quiet", "--end-of-options"]);
        git.arg(format!("{revision}^{{commit}}")).text_if_yes()?.map(|id| id.parse()).transpose()
    }

    /// The refs at or below each of `patterns`, by full name.
    pub fn refs(&self, patterns: &[&str]) -> Result<Vec<(String, Oid)>> {
        let git = self.git().args(["for-each-ref", "--format=%(refname) %(objectname)"]);
        let list = git.args(patterns).text()?;
        let rows = list.lines().filter_map(|line| line.split_once(' '));
        rows.map(|(name, id)| Ok((name.to_owned(), id.parse()?))).collect()
    }

    /// The ref that a symbolic ref such as `HEAD` points at.
    pub fn symbolic_target(&self, name: &str) -> Result<Option<String>> {
        self.git().args(["symbolic-ref", "--quiet", name]).text_if_yes()
    }

    /// Moves a ref, provided that it is still at `old` (`None`: that it does not exist).
    pub fn move_ref(&self, name: &str, old: Option<Oid>, new: Oid, reason: &str) -> Result<()> {
        let patience = LOCK_PATIENCE.as_millis();
        self.git()
            .args(["-c", &format!("core.filesRefLockTimeout={patience}")])
            .args(["-c", &format!("reftable.lockTimeout={patience}")])
            .args(["update-ref", "--create-reflog", "-m", reason, name])
            .args([new.to_string(), old.map(String::from).unwrap_or_default()])
            .run()
    }

    /// Runs `change` on a ref whose writers all hold a lock that the caller holds now. A lock file
    /// that outlasts git's patience was then left by a crash: it is removed, and `change` run again.
    pub fn healing(&self, name: &str, change: impl Fn() -> Result<()>) -> Result<()> {
        let lock = self.common_dir.join(format!("{name}.lock"));
        let stamp = || lock.metadata().and_then(|file| file.modified()).ok();
        let before = stamp();
        change().or_else(|error| {
            if before.is_none() || before != stamp() {
                return Err(error);
            }
            files::remove(&lock)?;
            change()
        })
    }

    /// Sets a ref that only mirrors another repository's, and so needs neither a guard nor a reflog.
    pub fn set_mirror_ref(&self, name: &str, tip: Oid) -> Result<()> {
        self.git()
            .args(["-c", "core.logAllRefUpdates=false", "update-ref", name, &tip.to_string()])
            .run()
    }

    /// Whether a ref has ever been at this commit, as far as its reflog remembers.
    pub fn has_held(&self, name: &str, commit: Oid) -> Result<bool> {
        let held = self.git().args(["rev-list", "--walk-reflogs", name, "--"]).text()?;
        Ok(held.lines().any(|id| id == commit.to_string()))
    }

    pub fn clear_reflog(&self, name: &str) -> Result<()> {
        self.git().args(["reflog", "expire", "--expire=all", name]).run()
    }

    pub fn delete_ref(&self, name: &str, old: Oid) -> Result<()> {
        self.git().args(["update-ref", "-d", name, &old.to_string()]).run()
    }
}
