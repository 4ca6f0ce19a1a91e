//! Reads and moves refs. A move states the value that it expects to replace, so that it cannot
//! overwrite another process's change.

use std::path::Path;
use std::time::Duration;

use super::command::Git;
use super::ref_reader::{RefReader, Tip};
use super::{Oid, Repo};
use crate::base::{Result, files};

/// How long git waits for another process to release the lock on a ref.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// A compare-and-swap update of a git ref from `old` to `new`. An `old` of `None` means that the
/// ref must not exist yet.
#[derive(Debug, Clone, Copy)]
pub struct Move<'a> {
    pub name: &'a str,
    pub old: Option<Oid>,
    pub new: Oid,
}

impl Repo {
    /// Returns the commit that a ref or revision names, or `None` if there is no such commit.
    pub fn resolve(&self, revision: &str) -> Result<Option<Oid>> {
        match self.ask_ref_reader(revision) {
            Some(Tip::Commit(id)) => Ok(Some(id)),
            Some(Tip::Missing) => Ok(None),
            // A process of its own understands any revision, and says what is wrong if it fails.
            None => {
                let git = self.git().args(["rev-parse", "--verify", "--quiet", "--end-of-options"]);
                let id = git.arg(format!("{revision}^{{commit}}")).text_if_yes()?;
                id.map(|id| id.parse()).transpose()
            }
        }
    }

    /// Looks up a ref through a long-running `git cat-file` process. Returns `None` if that process
    /// cannot answer. A process that has failed is replaced at the next lookup.
    fn ask_ref_reader(&self, revision: &str) -> Option<Tip> {
        // A running git would take a repository that was deleted for one without refs.
        if !RefReader::can_read(revision) || !self.git_dir.exists() {
            return None;
        }
        // The path is absolute, so that git still reads the right folder if it is ever replaced.
        let start = || RefReader::start(self.git().env("GIT_DIR", &self.git_dir));
        let mut reader = self.ref_reader.take().or_else(start)?;
        let tip = reader.read(revision)?;
        self.ref_reader.replace(Some(reader));
        Some(tip)
    }

    /// Lists the refs that match any of `patterns` or lie below one, each with its full name and
    /// tip.
    pub fn refs(&self, patterns: &[&str]) -> Result<Vec<(String, Oid)>> {
        let git = self.git().args(["for-each-ref", "--format=%(refname) %(objectname)"]);
        let list = git.args(patterns).text()?;
        let rows = list.lines().filter_map(|line| line.split_once(' '));
        rows.map(|(name, id)| Ok((name.to_owned(), id.parse()?))).collect()
    }

    /// Returns the ref that a symbolic ref such as `HEAD` points at.
    pub fn symbolic_target(&self, name: &str) -> Result<Option<String>> {
        self.git().args(["symbolic-ref", "--quiet", name]).text_if_yes()
    }

    /// Moves a ref, provided that it is still at `old`. An `old` of `None` means that the ref must
    /// not exist yet.
    pub fn move_ref(&self, name: &str, old: Option<Oid>, new: Oid, reason: &str) -> Result<()> {
        let values = [name.into(), new.to_string(), old.map(String::from).unwrap_or_default()];
        self.update_ref(reason).args(values).run()
    }

    /// Moves several refs atomically. Lock files that a crashed git left on them are removed, so
    /// the caller must hold a lock that all writers of these refs take. See
    /// [`Self::clearing_stale_lock`].
    pub fn move_refs(&self, moves: &[Move<'_>], reason: &str) -> Result<()> {
        let line = |Move { name, old, new }: &Move<'_>| match old {
            Some(old) => format!("update {name} {new} {old}\n"),
            None => format!("create {name} {new}\n"),
        };
        let (names, lines): (Vec<_>, String) = moves.iter().map(|it| (it.name, line(it))).unzip();
        self.clearing_stale_locks(&names, || {
            self.update_ref(reason).arg("--stdin").input(&*lines).run()
        })
    }

    fn update_ref(&self, reason: &str) -> Git {
        let timeout = LOCK_TIMEOUT.as_millis();
        self.git()
            .args(["-c", &format!("core.filesRefLockTimeout={timeout}")])
            .args(["-c", &format!("reftable.lockTimeout={timeout}")])
            .args(["update-ref", "--create-reflog", "-m", reason])
    }

    /// Runs `change` on a ref, and recovers from a lock file that a crashed git left on it. The
    /// caller must hold a lock that all writers of the ref take. A git lock file that outlasts
    /// git's timeout can then only be stale, so it is removed and `change` runs again.
    pub fn clearing_stale_lock(&self, name: &str, change: impl Fn() -> Result<()>) -> Result<()> {
        self.clearing_stale_locks(&[name], change)
    }

    fn clearing_stale_locks(&self, names: &[&str], change: impl Fn() -> Result<()>) -> Result<()> {
        let modified = |lock: &Path| lock.metadata().and_then(|file| file.modified()).ok();
        let locks = names.iter().map(|name| self.common_dir.join(format!("{name}.lock")));
        let mut locks: Vec<_> = locks.filter_map(|lock| Some((modified(&lock)?, lock))).collect();
        change().or_else(|error| {
            locks.retain(|(before, lock)| modified(lock) == Some(*before));
            if locks.is_empty() {
                return Err(error);
            }
            locks.iter().try_for_each(|(_, lock)| files::remove(lock).map(drop))?;
            change()
        })
    }

    /// Sets a ref that only mirrors a ref of another repository. Its old value is not checked, and
    /// no reflog is kept.
    pub fn set_mirror_ref(&self, name: &str, tip: Oid) -> Result<()> {
        self.git()
            .args(["-c", "core.logAllRefUpdates=false", "update-ref", name, &tip.to_string()])
            .run()
    }

    /// Returns whether a ref has ever pointed at `commit`, according to its reflog.
    pub fn reflog_contains(&self, name: &str, commit: Oid) -> Result<bool> {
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
