//! Records whether this process is a dry run, which must leave every repository unchanged.
//!
//! Even commands that only read still write indexes and locks. In a dry run those writes go to a
//! temporary folder.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::TempDir;

use super::{Context, Result, hash};

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// Makes the rest of this process a dry run, and returns the temporary folder that takes its
/// writes. Dropping the folder deletes them.
pub fn begin() -> Result<TempDir> {
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has a mode to set"))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.tempdir().could_not("make a temporary folder for the dry run")?;
    FOLDER.get_or_init(|| folder.path().to_owned());
    Ok(folder)
}

/// Returns whether this process is a dry run.
pub fn is_on() -> bool {
    FOLDER.get().is_some()
}

/// Returns the temporary path that a dry run writes to in place of `path`, or `None` if this is not
/// a dry run.
pub fn substitute_for(path: &Path) -> Option<PathBuf> {
    Some(FOLDER.get()?.join(hash::of(&[&path.to_string_lossy()])))
}
