//! Fast-forwards a branch together with its work tree, and changes neither if that fails.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::backup::Backup;
use crate::base::git::command::Git;
use crate::base::git::{Oid, Repo};
use crate::base::{Error, Result, files};

/// How long a git lock file has to stay unchanged before it counts as stale.
const STALE_LOCK_AGE: Duration = Duration::from_secs(1);

impl Repo {
    /// Fast-forwards a branch, and returns the work tree in which it is checked out, if any. In
    /// that work tree git updates the files, keeps unrelated staged and unstaged changes, and
    /// refuses to overwrite any. After a failure, the files, the index and the branch are as they
    /// were.
    pub fn fast_forward(
        &self,
        branch: &str,
        old: Option<Oid>,
        new: Oid,
    ) -> Result<Option<PathBuf>> {
        if let Some(folder) = self.checkout_of(branch)? {
            self.fast_forward_in(&folder, branch, old, new)?;
            return Ok(Some(folder));
        }
        if self.is_being_rebased(branch) {
            return Err(Error::new(format!("{branch} is being rebased"))
                .hint("finish or abort the rebase, then run the command again"));
        }
        let move_branch = || self.move_ref(branch, old, new, "penta: fast-forward");
        self.removing_locks_on_failure(&self.git_dir, branch, move_branch)?;
        Ok(None)
    }

    fn fast_forward_in(
        &self,
        folder: &Path,
        branch: &str,
        old: Option<Oid>,
        new: Oid,
    ) -> Result<()> {
        let git = || Git::in_other_work_tree(folder);
        let git_dir = PathBuf::from(git().args(["rev-parse", "--absolute-git-dir"]).text()?);
        let changes = self.changes(self.tree_of(old)?, self.tree_of(Some(new))?)?;
        let paths: BTreeSet<_> = changes.into_iter().map(|change| change.path).collect();
        let backup = Backup::take(folder, &git_dir, &paths)?;

        // The user's options for merging into this branch, such as --squash, are for other merges.
        let name = branch.trim_start_matches("refs/heads/");
        let merge = git()
            .args(["-c", &format!("branch.{name}.mergeOptions=")])
            .args(["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore"])
            .arg(new.to_string());
        let Err(error) = self.removing_locks_on_failure(&git_dir, branch, || merge.run()) else {
            return Ok(());
        };
        match self.resolve(branch) {
            // Git failed only after the branch had moved.
            Ok(Some(tip)) if tip == new => return Ok(()),
            // Another process has committed meanwhile, so restoring the files would undo its work.
            Ok(tip) if tip != old => return Err(error),
            _ => {}
        }
        let compare = git().args(["diff-index", "--cached", "--name-only", "-z", &new.to_string()]);
        let index_was_updated = (compare.arg("--").text())
            .is_ok_and(|differing| !differing.split('\0').any(|path| paths.contains(path)));
        backup.restore(index_was_updated).map_err(|failed| Error {
            message: format!("{}\n{}", error.message, failed.message),
            ..failed
        })?;
        Err(error.hint(format!(
            "nothing was changed; commit, stash or move any work that git names in {}, or else \
             see that the disk has room and can be written to, and then try again",
            folder.display()
        )))
    }

    /// Runs a git command that moves `branch`, and removes the lock files that it leaves if it
    /// fails. Git leaves them when it is killed, for example at a file size limit, and they would
    /// block every later command.
    fn removing_locks_on_failure(
        &self,
        git_dir: &Path,
        branch: &str,
        command: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let lock = |folder: &Path, name: &str| folder.join(format!("{name}.lock"));
        let of_work_tree = ["index", "HEAD", "ORIG_HEAD"].map(|name| lock(git_dir, name));
        let shared = [branch, "reftable/tables.list"].map(|name| lock(&self.common_dir, name));
        let free: Vec<_> =
            of_work_tree.into_iter().chain(shared).filter(|it| !it.exists()).collect();
        let Err(error) = command() else { return Ok(()) };

        // A lock that git complains of was taken by another process in the meantime.
        let is_named = |lock: &Path| {
            lock.file_name().is_some_and(|name| error.message.contains(&*name.to_string_lossy()))
        };
        let modified = |lock: &Path| lock.metadata().and_then(|file| file.modified()).ok();
        let ours = free.iter().filter(|lock| !is_named(lock));
        let left: Vec<_> = ours.filter_map(|lock| Some((lock, modified(lock)?))).collect();
        if !left.is_empty() {
            std::thread::sleep(STALE_LOCK_AGE);
        }
        for (lock, _) in left.into_iter().filter(|(lock, then)| modified(lock) == Some(*then)) {
            // If the lock stays, git names it to the user on the next attempt.
            files::remove(lock).ok();
        }
        Err(error)
    }

    pub(super) fn is_being_rebased(&self, branch: &str) -> bool {
        let linked =
            fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        linked
            .map(|entry| entry.path())
            .chain([self.common_dir.clone()])
            .flat_map(|dir| ["rebase-merge", "rebase-apply"].map(|state| dir.join(state)))
            .filter_map(|state| fs::read_to_string(state.join("head-name")).ok())
            .any(|name| name.trim() == branch)
    }
}
