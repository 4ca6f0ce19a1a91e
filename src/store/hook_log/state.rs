//! Names, reads and writes the small files that hooks keep in `<git dir>/penta/hooks`.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

pub use crate::base::files::{read_json as read, replace_json as write};
use crate::base::git::{Location, Repo};
use crate::base::hash;
use crate::hosts::HookHost;

/// Returns the path of a file or folder among the hooks' state.
pub fn folder(repo: &Repo, name: &str) -> PathBuf {
    folder_at(&repo.location(), name)
}

/// Returns the same path as [`folder`], for a repository that has not been opened.
pub fn folder_at(location: &Location, name: &str) -> PathBuf {
    location.local_dir().join("hooks").join(name)
}

/// Returns a safe file name for a host's id of a run or a session, which may hold any characters.
pub fn name_for(host: HookHost, id: &str) -> String {
    hash::of(&[host.name(), id])
}

/// Returns a new file name that sorts after the names made before it.
pub fn next_name() -> String {
    format!("{:020}-{}", Timestamp::now().as_nanosecond(), std::process::id())
}

/// Lists a folder's entries sorted by name, without the files that are still being written.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let whole = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> = whole.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Returns when a file was last changed, or `None` if that cannot be read.
pub fn modified(path: &Path) -> Option<Timestamp> {
    path.metadata().and_then(|file| file.modified()).ok()?.try_into().ok()
}

pub fn age(time: Timestamp) -> SignedDuration {
    Timestamp::now().duration_since(time)
}
