//! Manages the temporary worktree in which an agent makes one attempt at a task.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::temp_folder::TempFolder;
use crate::base::git::{Checkout, Entry, Mode, Oid, Repo};
use crate::base::process::ChangedFile;
use crate::base::{Result, files};
use crate::store::journal;
use crate::store::project::Project;

/// A temporary checkout for an agent to work in. Its folder is removed when the value is dropped.
pub struct Worktree {
    start: Oid,
    pub(super) checkout: Checkout,
    pub(super) temp_folder: TempFolder,
}

impl Worktree {
    pub(super) fn new(project: &Project, start: Oid) -> Result<Self> {
        let repo = &project.repo;
        let temp_folder = TempFolder::new(project)?;
        // The worktree gets the journal too, so that penta's commands can search past runs from it.
        let journal = repo.resolve(journal::REF)?.map(|tip| (journal::REF, tip));
        let checkout = repo.check_out(start, temp_folder.path(), "work", journal.as_slice())?;
        Ok(Self { start, checkout, temp_folder })
    }

    /// Makes a worktree as an agent left it: at `start`, with the files of `work` uncommitted.
    pub fn restore(project: &Project, start: Oid, work: Oid) -> Result<Self> {
        let repo = &project.repo;
        let worktree = Self::new(project, start)?;
        for change in repo.changes(repo.tree_of(Some(start))?, repo.tree_of(Some(work))?)? {
            if change.new.is_none() && change.old.is_some_and(|it| it.mode != Mode::Submodule) {
                files::remove(&worktree.folder().join(change.path))?;
            }
        }
        repo.export(work, worktree.folder())?;
        Ok(worktree)
    }

    pub fn folder(&self) -> &Path {
        &self.checkout.folder
    }

    /// Stores the worktree's files as a git tree, without the files that git ignores.
    pub fn tree(&self, repo: &Repo) -> Result<Oid> {
        repo.tree_in(&self.checkout)
    }

    /// Tells whether the worktree has a file that `tree` lacks, such as an installed dependency.
    pub fn has_files_beyond(&self, repo: &Repo, tree: Oid) -> bool {
        let walk = WalkDir::new(self.folder()).into_iter();
        let entries = walk.filter_entry(|it| it.file_name() != ".git").flatten();
        entries.filter(|it| it.file_type().is_file()).any(|it| !self.is_in(repo, tree, &it))
    }

    /// Lists the worktree's files that `tree` lacks, in the folders that `tree` has. A folder that
    /// git ignores as a whole, such as a folder of dependencies, is left out.
    pub fn ignored_files_beside(&self, repo: &Repo, tree: Oid) -> Vec<PathBuf> {
        let walk = WalkDir::new(self.folder()).min_depth(1).into_iter();
        let entries = walk.filter_entry(|it| match it.file_type().is_dir() {
            true => self.is_in(repo, tree, it),
            false => !self.is_in(repo, tree, it),
        });
        entries.flatten().filter(|it| it.file_type().is_file()).map(DirEntry::into_path).collect()
    }

    fn is_in(&self, repo: &Repo, tree: Oid, file: &DirEntry) -> bool {
        let path = file.path().strip_prefix(self.folder()).unwrap_or(file.path());
        repo.entry(Some(tree), &path.to_string_lossy()).is_ok_and(|entry| entry.is_some())
    }

    /// Lists the files in which `tree` differs from the commit that the worktree started from.
    pub fn changes(&self, repo: &Repo, tree: Oid) -> Result<Vec<ChangedFile>> {
        let text = |entry: Option<Entry>| -> Result<Option<String>> {
            let Some(entry) = entry.filter(|it| it.mode != Mode::Submodule) else {
                return Ok(None);
            };
            Ok(Some(String::from_utf8_lossy(&repo.blob(entry.oid)?).into_owned()))
        };
        let mut files = Vec::new();
        for change in repo.changes(repo.tree_of(Some(self.start))?, Some(tree))? {
            files.push(ChangedFile {
                path: change.path,
                before: text(change.old)?,
                after: text(change.new)?,
                has_new_mode: change.old.map(|it| it.mode) != change.new.map(|it| it.mode),
            });
        }
        Ok(files)
    }

    /// Leaves the worktree on disk for a person to inspect, and returns its path.
    pub fn keep(self) -> Result<PathBuf> {
        self.temp_folder.keep()?;
        Ok(self.checkout.folder)
    }
}
