//! Redirects git's writes to a temporary index and object folder during a dry run. Even a dry run
//! writes: testing whether a branch can be merged creates objects, and comparing files refreshes
//! the index.

use std::fs;
use std::path::Path;

use super::Repo;
use super::command::Git;
use crate::base::{Context, Result, dry_run, files};

impl Repo {
    /// Points a git command at the temporary index and object folder if this is a dry run.
    pub(super) fn with_substitutes(&self, git: Git) -> Git {
        match dry_run::substitute_for(&self.git_dir.join("index")) {
            Some(index) => {
                git.env("GIT_INDEX_FILE", index).env("GIT_OBJECT_DIRECTORY", &self.objects.dir)
            }
            None => git,
        }
    }
}

/// Returns the folder that new git objects are written to. In a dry run this is a temporary folder,
/// through which the objects in `real` can still be read.
pub fn object_folder(real: &str) -> Result<String> {
    let Some(folder) = dry_run::substitute_for(Path::new(real)) else { return Ok(real.to_owned()) };
    files::replace_unsynced(&folder.join("info/alternates"), real.as_bytes())?;
    fs::create_dir_all(folder.join("pack")).could_not("make a temporary folder")?;
    Ok(folder.to_string_lossy().into_owned())
}

/// In a dry run, copies git's index to the temporary file that git then uses in its place.
pub fn copy_index(git_dir: &Path) -> Result<()> {
    let index = git_dir.join("index");
    let Some(copy) = dry_run::substitute_for(&index) else { return Ok(()) };
    files::absent_as_none(fs::copy(&index, copy)).map(drop).could_not("copy git's index")
}
