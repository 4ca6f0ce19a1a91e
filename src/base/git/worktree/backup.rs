//! Backs up files before a fast-forward, so that one that fails halfway can be undone.
//!
//! Git updates the files, then the index and then the branch, and undoes nothing if a write fails.
//! It replaces each file with a new one, so a hard link keeps the old content. Neither making the
//! link nor renaming it back takes disk space, which matters on a full disk.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::base::files::absent_as_none;
use crate::base::{Context, Error, Result, text};

/// A backup of a work tree's index and of the files that a fast-forward will change.
pub struct Backup {
    store: TempDir,
    /// The backed-up paths in sorted order, each with the path of its copy. There is no copy if no
    /// file or symlink existed at the path.
    files: Vec<(PathBuf, Option<PathBuf>)>,
    /// The folders that did not exist when the work tree was backed up before a fast-forward, and
    /// that git may create.
    new_folders: BTreeSet<PathBuf>,
    index: PathBuf,
    index_copy: Option<PathBuf>,
}

impl Backup {
    /// Saves the files at `paths` below `root`, and the index, in a temporary folder in `git_dir`.
    pub fn take(root: &Path, git_dir: &Path, paths: &BTreeSet<String>) -> Result<Self> {
        let store = tempfile::Builder::new()
            .prefix("penta-backup-")
            .tempdir_in(git_dir)
            .could_not(format_args!("write in {}", git_dir.display()))?;
        let save = |file: &Path, name: String| -> Result<Option<PathBuf>> {
            if !is_file_or_symlink(file) {
                return Ok(None);
            }
            let copy = store.path().join(name);
            duplicate(file, &copy).could_not(format_args!("back up {}", file.display()))?;
            Ok(Some(copy))
        };
        let mut files = Vec::new();
        let mut new_folders = BTreeSet::new();
        for (number, path) in paths.iter().enumerate() {
            let file = root.join(path);
            let folders = file.ancestors().skip(1).take_while(|folder| *folder != root);
            new_folders.extend(folders.filter(|it| !is_folder(it)).map(Path::to_owned));
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let copy = save(&file, format!("{number}-{}", text::head(&name, 100)))?;
            files.push((file, copy));
        }
        let index = git_dir.join("index");
        let index_copy = save(&index, "index".into())?;
        Ok(Self { store, files, new_folders, index, index_copy })
    }

    /// Undoes a failed fast-forward by restoring the files that have changed since their backup,
    /// and the index if `with_index` is set. If that fails, the copies are kept and the error says
    /// where they are.
    pub fn restore(self, with_index: bool) -> Result<()> {
        let index = if with_index { self.restore_index() } else { Ok(()) };
        self.restore_files().and(index).map_err(|cause| {
            Error::new(format!("could not put the work tree back as it was: {cause}")).hint(
                format!(
                    "`git status` shows what differs, and the earlier files are in {}",
                    self.store.keep().display()
                ),
            )
        })
    }

    /// Restores the backed-up files. Everything that git wrote is removed first, which frees the
    /// disk space needed to recreate any folder that git removed.
    fn restore_files(&self) -> io::Result<()> {
        for (file, copy) in &self.files {
            let is_as_it_was = || copy.as_ref().map_or(Ok(false), |copy| is_same(file, copy));
            if is_file_or_symlink(file) && !is_as_it_was()? {
                fs::remove_file(file)?;
            }
        }
        for folder in self.new_folders.iter().rev() {
            // This leaves a folder into which something else has been put meanwhile.
            fs::remove_dir(folder).ok();
        }
        for (file, copy) in &self.files {
            if let Some(copy) = copy.as_ref().filter(|_| !is_file_or_symlink(file)) {
                file.parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::rename(copy, file).or_else(|_| duplicate(copy, file))?;
            }
        }
        Ok(())
    }

    fn restore_index(&self) -> io::Result<()> {
        match &self.index_copy {
            Some(copy) => fs::rename(copy, &self.index),
            None => absent_as_none(fs::remove_file(&self.index)).map(drop),
        }
    }
}

fn is_file_or_symlink(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|it| it.is_file() || it.is_symlink())
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|it| it.is_dir())
}

fn is_same(one: &Path, other: &Path) -> io::Result<bool> {
    if one.is_symlink() || other.is_symlink() {
        return Ok(one.read_link().ok() == other.read_link().ok());
    }
    Ok(one.metadata()?.permissions() == other.metadata()?.permissions()
        && fs::read(one)? == fs::read(other)?)
}

/// Makes a hard link to a file, or a copy where a link is impossible, such as between two file
/// systems.
fn duplicate(from: &Path, to: &Path) -> io::Result<()> {
    fs::hard_link(from, to).or_else(|_| match from.read_link() {
        #[cfg(unix)]
        Ok(target) => std::os::unix::fs::symlink(target, to),
        _ => fs::copy(from, to).map(drop),
    })
}
