//! Detects changes in submodules and nested repositories, which git's lists of files leave out.

use std::collections::BTreeSet;

use super::command::Git;
use super::{Oid, Repo};
use crate::base::{Context, Result, hash};

/// The file mode with which git records a submodule.
const GITLINK: &str = "160000";

impl Repo {
    /// Lists the repositories inside the work tree that are new, changed or gone since a commit.
    pub fn nested_changed_since(&self, commit: Oid) -> Result<BTreeSet<String>> {
        let diff = self.git().args(["diff", "--raw", "-z", "--no-renames"]);
        let changes = fields(diff.args(["--ignore-submodules=none", &commit.to_string(), "--"]))?;
        let is_submodule = |about: &str| about.split([':', ' ']).take(3).any(|it| it == GITLINK);
        // Each change is two fields: its modes and ids, and then its path.
        let submodules = changes
            .chunks_exact(2)
            .filter(|change| is_submodule(&change[0]))
            .map(|change| &*change[1]);

        // Git lists an untracked repository as a folder. Another work tree of this one is left out.
        let untracked =
            fields(self.git().args(["ls-files", "--others", "--exclude-standard", "-z"]))?;
        let worktrees = self.worktrees()?;
        let is_worktree = |path: &str| worktrees.iter().any(|it| it.path == self.root.join(path));
        let folders = untracked.iter().filter_map(|path| path.strip_suffix('/'));
        Ok(submodules.chain(folders.filter(|path| !is_worktree(path))).map(str::to_owned).collect())
    }

    /// Returns a hash that changes whenever the nested repository at `path` changes, or `None` if
    /// `path` is an ordinary folder.
    pub fn nested_state(&self, path: &str) -> Result<Option<String>> {
        let folder = self.root.join(path);
        let mut facts =
            fields(self.git().args(["--literal-pathspecs", "ls-files", "-sz", "--", path]))?;
        facts.retain(|row| row.starts_with(GITLINK) && row.ends_with(&format!("\t{path}")));
        if facts.is_empty() && !folder.join(".git").exists() {
            return Ok(None);
        }
        let walk = walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
            let entry = entry.could_not(format_args!("list {path}"))?;
            let file = entry.metadata().could_not(format_args!("list {path}"))?;
            if !file.is_dir() {
                facts.push(format!("{:?}", (entry.path(), file.len(), file.modified().ok())));
            }
        }
        Ok(Some(hash::of(&Vec::from_iter(facts.iter().map(String::as_str)))))
    }
}

/// Runs git, and splits its output at each NUL.
fn fields(git: Git) -> Result<Vec<String>> {
    Ok(git.text()?.split_terminator('\0').map(str::to_owned).collect())
}
