//! Decides whether a transcript was recorded in this repository. In doubt a transcript is left out,
//! because another project's history must never be imported.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::Result;
use crate::base::git::{RemoteAddress, Repo};

/// Which repository a transcript was recorded in: this repository, another, or an unknown one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Ours,
    Other,
    Unknown,
}

/// What a transcript says about the place where it was recorded.
#[derive(Default)]
pub struct RecordedAt {
    pub cwd: Option<PathBuf>,
    pub remote: Option<RemoteAddress>,
    pub commit: Option<String>,
}

impl RecordedAt {
    /// Reads where a transcript was recorded from the working folder, the remote's URL and the
    /// commit in its header, any of which may be absent.
    pub fn from_header(cwd: &Value, remote: &Value, commit: &Value) -> Self {
        let [cwd, remote, commit] =
            [cwd, remote, commit].map(|value| value.as_str().filter(|text| !text.is_empty()));
        Self {
            cwd: cwd.map(PathBuf::from),
            remote: remote.map(RemoteAddress::new),
            commit: commit.map(str::to_owned),
        }
    }
}

/// Decides which repository owns a transcript, from this repository's folders, remotes and commits.
pub struct Owners<'r> {
    /// The repository whose transcripts are wanted, or `None` if those of every repository are.
    repo: Option<&'r Repo>,
    /// The roots of this repository's worktrees, with symlinks resolved.
    folders: Vec<PathBuf>,
    remotes: Vec<RemoteAddress>,
}

impl<'r> Owners<'r> {
    pub fn new(repo: &'r Repo) -> Result<Self> {
        let folders = repo.own_folders()?.iter().map(|folder| resolve(folder)).collect();
        Ok(Self { repo: Some(repo), folders, remotes: repo.own_remotes()? })
    }

    /// Makes a filter that accepts the transcripts of every repository, for reading the history of
    /// all projects.
    pub fn any() -> Self {
        Self { repo: None, folders: Vec::new(), remotes: Vec::new() }
    }

    /// Tells whether the transcripts of every repository are accepted, and not only this
    /// repository's.
    pub fn is_any(&self) -> bool {
        self.repo.is_none()
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// Decides which repository owns a transcript that was recorded at the given place.
    pub fn of(&self, place: &RecordedAt) -> Owner {
        let Some(repo) = self.repo else { return Owner::Ours };
        let cwd = place.cwd.as_deref().filter(|cwd| cwd.is_absolute());
        let same_remote = place.remote.as_ref().map(|remote| self.remotes.contains(remote));
        let commit = place.commit.as_ref().and_then(|commit| commit.parse().ok());
        let has_commit = || commit.is_some_and(|commit| repo.has_commit(commit));
        match (cwd.map_or(Owner::Unknown, |cwd| self.of_folder(cwd)), same_remote) {
            // Another repository was at this path at the time. If only the remote's address had
            // changed, this repository would have the commit.
            (Owner::Ours, Some(false)) if !has_commit() => Owner::Other,
            (Owner::Ours, _) => Owner::Ours,
            _ if cwd.is_some_and(Path::exists) => Owner::Other,
            (_, Some(true)) => Owner::Ours,
            // Forks share commits, so a commit counts only when nothing speaks against it.
            (Owner::Other, _) | (_, Some(false)) => Owner::Other,
            _ if has_commit() => Owner::Ours,
            _ => Owner::Unknown,
        }
    }

    /// Decides which repository owns a folder. The nearest worktree around the folder decides, so a
    /// repository nested in this one counts as another.
    pub fn of_folder(&self, folder: &Path) -> Owner {
        for above in resolve(folder).ancestors() {
            if self.folders.iter().any(|ours| ours == above) {
                return Owner::Ours;
            }
            if above.join(".git").exists() {
                return Owner::Other;
            }
        }
        if folder.exists() { Owner::Other } else { Owner::Unknown }
    }
}

/// Resolves the symlinks in as much of a path as still exists.
fn resolve(path: &Path) -> PathBuf {
    let through =
        |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().find_map(through).unwrap_or_else(|| path.to_owned())
}
