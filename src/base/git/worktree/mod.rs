//! Inspects and changes checked-out work trees. This file lists work trees and their changed files,
//! `fast_forward` moves a checked-out branch, `obstacles` tells whether it could, and `backup`
//! undoes a move that failed.

mod backup;
mod fast_forward;
mod obstacles;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::command::Git;
use super::{Oid, Repo};
use crate::base::{Context, Result, files};

pub struct Worktree {
    pub path: PathBuf,
    /// The full ref name of the branch that is checked out in the work tree, if any.
    pub branch: Option<String>,
}

impl Repo {
    /// Lists all work trees that git knows of, including those whose folder has been deleted.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        let list = self.git().args(["worktree", "list", "--porcelain", "-z"]).text()?;
        let worktrees = list.split("\0\0").filter_map(|record| {
            let field = |name| record.split('\0').find_map(|field| field.strip_prefix(name));
            let path = Path::new(field("worktree ")?);
            // In a submodule, git names the main work tree by its git folder.
            let path = if path == self.git_dir { &self.root } else { path };
            Some(Worktree { path: path.into(), branch: field("branch ").map(str::to_owned) })
        });
        Ok(worktrees.collect())
    }

    /// Finds the work tree in which a branch is checked out. `branch` is a full ref name.
    pub fn checkout_of(&self, branch: &str) -> Result<Option<PathBuf>> {
        let mut worktrees = self.worktrees()?.into_iter();
        let found = worktrees.find(|it| it.branch.as_deref() == Some(branch) && it.path.exists());
        Ok(found.map(|worktree| worktree.path))
    }

    /// Lists the files in this work tree that differ from a commit, including untracked files that
    /// git does not ignore.
    pub fn changed_since(&self, commit: Oid) -> Result<BTreeSet<String>> {
        let new = ["ls-files", "--others", "--exclude-standard", "-z"];
        Ok(&self.tracked_changes(commit)? | &self.paths(&new)?)
    }

    /// Lists the tracked files in this work tree that differ from a commit.
    pub fn tracked_changes(&self, commit: Oid) -> Result<BTreeSet<String>> {
        let changed = [
            "diff",
            "--name-only",
            "--no-renames",
            "--ignore-submodules",
            "-z",
            &commit.to_string(),
            "--",
        ];
        self.paths(&changed)
    }

    pub fn unignored_files(&self) -> Result<BTreeSet<String>> {
        self.paths(&["ls-files", "--cached", "--others", "--exclude-standard", "-z"])
    }

    /// Returns whether `git add --all` in this work tree would add `file`, which must exist.
    pub fn would_add(&self, file: &Path) -> Result<bool> {
        let real =
            |path: &Path| path.canonicalize().could_not(format_args!("find {}", path.display()));
        let file = real(file)?;
        match file.strip_prefix(real(self.root())?) {
            Ok(path) if !path.starts_with(".git") => {
                let ask = self.git().args(["check-ignore", "--quiet", "--"]);
                Ok(ask.arg(Path::new(".").join(path)).text_if_yes()?.is_none())
            }
            _ => Ok(false),
        }
    }

    /// Runs a git command that prints paths separated by NUL, and returns those that are files.
    fn paths(&self, args: &[&str]) -> Result<BTreeSet<String>> {
        let list = self.with_substitutes(Git::in_other_work_tree(&self.root)).args(args).text()?;
        // A repository inside this one is listed as a folder.
        Ok(list
            .split('\0')
            .filter(|it| !it.is_empty() && !it.ends_with('/'))
            .map(str::to_owned)
            .collect())
    }

    /// Removes a file from a work tree if git does not track it and its content is exactly `blob`.
    pub fn remove_untracked(&self, worktree: &Path, path: &str, blob: Oid) -> Result<()> {
        let file = worktree.join(path);
        let Some(content) = files::read(&file)? else { return Ok(()) };
        let tracked =
            Git::in_other_work_tree(worktree).args(["--literal-pathspecs", "ls-files", "--", path]);
        if self.blob_id(&content)? == blob && tracked.text()?.is_empty() {
            files::remove(&file)?;
        }
        Ok(())
    }
}
