//! Reading and moving refs. Every move names the value it expects to replace.

use std::path::Path;
use std::time::Duration;

use super::command::Git;
use super::{Oid, Repo};
use crate::base::{Result, files};

/// How long git waits for another process to release a ref.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

/// A ref, what it has to hold now (`None`: that it does not exist), and what it is to hold.
#[derive(Debug, Clone, Copy)]
pub struct Move<'a> {
    pub name: &'a str,
    pub old: Option<Oid>,
    pub new: Oid,
}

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
        let values = [name.into(), new.to_string(), old.map(String::from).unwrap_or_default()];
        self.update_ref(reason).args(values).run()
    }

    /// Makes all of the moves or none. The caller holds a lock, as for [`Self::healing`].
    pub fn move_refs(&self, moves: &[Move<'_>], reason: &str) -> Result<()> {
        let line = |Move { name, old, new }: &Move<'_>| match old {
            Some(old) => format!("update {name} {new} {old}\n"),
            None => format!("create {name} {new}\n"),
        };
        let (names, lines): (Vec<_>, String) = moves.iter().map(|it| (it.name, line(it))).unzip();
        self.healing_all(&names, || self.update_ref(reason).arg("--stdin").input(&*lines).run())
    }

    fn update_ref(&self, reason: &str) -> Git {
        let patience = LOCK_PATIENCE.as_millis();
        self.git()
            .args(["-c", &format!("core.filesRefLockTimeout={patience}")])
            .args(["-c", &format!("reftable.lockTimeout={patience}")])
            .args(["update-ref", "--create-reflog", "-m", reason])
    }

    /// Runs `change` on a ref whose writers all hold a lock that the caller holds now. A lock file
    /// that outlasts git's patience was then left by a crash: it is removed, and `change` run again.
    pub fn healing(&self, name: &str, change: impl Fn() -> Result<()>) -> Result<()> {
        self.healing_all(&[name], change)
    }

    fn healing_all(&self, names: &[&str], change: impl Fn() -> Result<()>) -> Result<()> {
        let stamp = |lock: &Path| lock.metadata().and_then(|file| file.modified()).ok();
        let locks = names.iter().map(|name| self.common_dir.join(format!("{name}.lock")));
        let mut locks: Vec<_> = locks.filter_map(|lock| Some((stamp(&lock)?, lock))).collect();
        change().or_else(|error| {
            locks.retain(|(before, lock)| stamp(lock) == Some(*before));
            if locks.is_empty() {
                return Err(error);
            }
            locks.iter().try_for_each(|(_, lock)| files::remove(lock).map(drop))?;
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
