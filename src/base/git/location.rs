//! Finds a work tree's folders without starting git, for hooks that run on every tool call.

use std::fs;
use std::path::{Path, PathBuf};

use super::Repo;

/// Where a work tree is, and where git keeps its data. Unlike git, the search does not check who
/// owns the repository, so ask [`Self::is_own`] or open a [`Repo`] before acting on it.
pub struct Location {
    pub root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
}

impl Location {
    /// Finds the work tree that contains `folder`. Git is asked only if the environment has moved
    /// the repository.
    pub fn find(folder: &Path) -> Option<Self> {
        if std::env::var_os("GIT_DIR").is_some() {
            return Repo::discover(folder).ok().map(|repo| repo.location());
        }
        folder.canonicalize().ok()?.ancestors().find_map(Self::at)
    }

    fn at(root: &Path) -> Option<Self> {
        let entry = root.join(".git");
        // In a linked work tree or a submodule, `.git` is a file that names the real folder.
        let git_dir = if entry.is_dir() { entry } else { named_in(&entry, "gitdir: ")? };
        // Git passes over a folder named `.git` that is no repository.
        git_dir.join("HEAD").symlink_metadata().ok()?;
        let common_dir = named_in(&git_dir.join("commondir"), "").unwrap_or(git_dir.clone());
        Some(Self { root: root.to_owned(), git_dir, common_dir })
    }

    /// Tells whether the work tree and git's folders belong to this user, so that git would use
    /// them whatever its setting `safe.directory` says.
    pub fn is_own(&self) -> bool {
        let entry = self.root.join(".git");
        [&self.root, &entry, &self.git_dir, &self.common_dir].iter().all(|path| is_own(path))
    }

    /// Returns the folder `.git/penta`, for data that stays on this machine, as [`Repo::local_dir`]
    /// does.
    pub fn local_dir(&self) -> PathBuf {
        self.common_dir.join("penta")
    }

    /// Returns the root of the repository's main work tree. For a submodule or a bare repository,
    /// it is this work tree's root.
    pub fn main_root(&self) -> PathBuf {
        let common_dir = self.common_dir.canonicalize().ok().filter(|it| it.ends_with(".git"));
        common_dir.as_deref().and_then(Path::parent).unwrap_or(&self.root).to_owned()
    }

    /// Returns the folder for penta's data about this work tree alone, as [`Repo::work_tree_dir`]
    /// does.
    pub fn work_tree_dir(&self) -> PathBuf {
        self.git_dir.join("penta")
    }
}

#[cfg(unix)]
fn is_own(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.symlink_metadata().is_ok_and(|it| it.uid() == rustix::process::geteuid().as_raw())
}

/// Stands in for the test of whether a path belongs to this user. It returns `false`, because only
/// git can tell a file's owner on this platform.
#[cfg(not(unix))]
fn is_own(_: &Path) -> bool {
    false
}

/// Reads the path from one of git's pointer files, such as a `.git` file that holds `gitdir: PATH`.
/// The path follows `prefix`, and is relative to the file's folder.
fn named_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = file.is_file().then(|| fs::read_to_string(file))?.ok()?;
    Some(file.parent()?.join(text.strip_prefix(prefix)?.trim_end_matches(['\r', '\n'])))
}

impl Repo {
    pub fn location(&self) -> Location {
        Location {
            root: self.root.clone(),
            git_dir: self.git_dir.clone(),
            common_dir: self.common_dir.clone(),
        }
    }
}
