//! Finds where on disk a file of an install goes, in a repository whose files and folders may be
//! symlinks. Nothing is written through a symlink that leads out of the repository.

use std::path::{Path, PathBuf};

use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::setup::install::plan::{Plan, require_folders};

/// Returns the real path of a file that is to be written. An error names the symlink or the file
/// that is in the way.
pub fn locate(repo: &Repo, path: &str) -> Result<PathBuf> {
    let places = Path::new(path).ancestors().filter_map(Path::to_str);
    if let Some(link) = places.filter(|place| repo.file(place).is_err()).last() {
        let error =
            Error::new("this symlink leads out of the repository, so nothing is written there");
        let hint = "make it a relative symlink that stays inside, or a real file or folder";
        return Err(error.in_file(link).hint(hint));
    }
    let file = repo.file(path)?;
    require_folders(repo, &file)?;
    Ok(file)
}

/// Returns the real path of a file that an install can do without. If the file cannot be written,
/// or the host will not find it in this clone, the plan gets a warning.
pub fn locate_or_warn(repo: &Repo, path: &str, plan: &mut Plan) -> Option<PathBuf> {
    if let Some(link) = repo.symlink_as_text(path) {
        let error =
            Error::new("this clone has this symlink as a text file, which hosts do not follow");
        let hint = "allow symlinks (on Windows, in Developer Mode), run `git config core.symlinks \
                    true`, and check the file out again";
        plan.warn(error.in_file(link).hint(hint));
    }
    locate(repo, path).map_err(|error| plan.warn(error)).ok()
}
