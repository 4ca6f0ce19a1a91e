//! Which review branches this clone has seen on a remote. With no forge to ask, one that was there
//! and is gone, unmerged, is the only sign that its pull request was closed.

use std::path::PathBuf;

use super::{Base, Branch};
use crate::base::git::Repo;
use crate::base::{Result, files, hash};

impl Branch {
    pub fn note_on_remote(&self, repo: &Repo, base: &Base) -> Result<()> {
        files::replace_json(&self.sighting(repo), &self.title(repo, base)?)
    }

    /// With this very change: an agent's branch is used for one after another.
    pub fn was_on_remote(&self, repo: &Repo, base: &Base) -> Result<bool> {
        Ok(files::read_json(&self.sighting(repo))? == Some(self.title(repo, base)?))
    }

    pub(super) fn forget_sighting(&self, repo: &Repo) -> Result<()> {
        files::remove(&self.sighting(repo)).map(drop)
    }

    fn sighting(&self, repo: &Repo) -> PathBuf {
        repo.local_dir().join("sighted").join(hash::of(&[&self.name]))
    }
}
