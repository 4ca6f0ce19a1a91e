//! Prepares the folder in which a role's command runs, which holds exactly the content under
//! review.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::deliverable::Deliverable;
use crate::base::git::Repo;
use crate::base::{Context, Result, files};

/// The folder in which the commands of a gate's roles run.
pub enum Workspace {
    /// The repository's work tree, which is used when it already holds the content under review.
    Original(PathBuf),
    /// A temporary copy of a commit, or of the work tree with the repairs applied. It lacks the
    /// files that git ignores.
    Copy(TempDir),
}

impl Workspace {
    pub fn of(repo: &Repo, deliverable: &Deliverable) -> Result<Self> {
        if deliverable.commit.is_none() && deliverable.differs_from_disk(repo).is_none() {
            return Ok(Self::Original(repo.root().into()));
        }
        let copy = tempfile::Builder::new()
            .prefix("penta-gate-")
            .tempdir()
            .could_not("make a folder to review in")?;
        if let Some(commit) = deliverable.commit {
            repo.export(commit, copy.path())?;
            return Ok(Self::Copy(copy));
        }
        for path in repo.unignored_files()? {
            // A symlink is copied as the file that it leads to, so nothing is written through one.
            let Some(from) = repo.file(&path).ok().filter(|file| file.is_file()) else { continue };
            let to = copy.path().join(&path);
            let copied = fs::create_dir_all(to.parent().unwrap_or(copy.path()))
                .and_then(|()| fs::copy(from, &to));
            copied.could_not(format_args!("copy {path}"))?;
        }
        for part in &deliverable.parts {
            let Some(path) = part.path.as_ref().map(Path::new) else { continue };
            // A file from outside the repository is put at the top of the copy, under its file
            // name.
            let to = copy.path().join(if path.has_root() {
                path.file_name().map_or(path, Path::new)
            } else {
                path
            });
            match &part.text {
                Some(text) => files::replace_unsynced(&to, text.as_bytes())?,
                None => drop(files::remove(&to)?),
            }
        }
        Ok(Self::Copy(copy))
    }

    pub fn folder(&self) -> &Path {
        match self {
            Self::Original(root) => root,
            Self::Copy(folder) => folder.path(),
        }
    }
}
