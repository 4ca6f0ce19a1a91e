//! How review branches ended in this clone. Git keeps nothing of a branch once it is deleted.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Base, Branch, State};
use crate::base::git::Repo;
use crate::base::{Result, files, hash};
use crate::store::project::Project;

#[derive(Debug, Serialize, Deserialize)]
pub struct Ended {
    /// Tells apart the changes that use one name in turn.
    pub title: String,
    pub landed: bool,
}

impl Ended {
    /// Of the last branch with this name that penta removed.
    pub fn of(repo: &Repo, branch: &str) -> Result<Option<Self>> {
        files::read_json(&path(repo, branch))
    }

    pub fn forget(repo: &Repo, branch: &str) -> Result<()> {
        files::remove(&path(repo, branch)).map(drop)
    }

    pub(super) fn note(project: &Project, branch: &Branch) -> Result<()> {
        let repo = &project.repo;
        let Some(base) = Base::look_up(repo, &project.config)? else { return Ok(()) };
        let ended =
            Self { title: branch.title(repo, &base)?, landed: branch.has_landed(repo, &base)? };
        if ended.landed {
            branch.forget_sighting(repo)?;
        }
        files::replace_json(&path(repo, &branch.name), &ended)
    }
}

impl Branch {
    /// Whether the base has its change, here or as last fetched. A squash counts.
    pub fn has_landed(&self, repo: &Repo, base: &Base) -> Result<bool> {
        for tip in [base.tip].into_iter().chain(base.remote.filter(|&tip| tip != base.tip)) {
            if self.summary(repo, &Base { tip, ..base.clone() })?.state == State::Landed {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn path(repo: &Repo, branch: &str) -> PathBuf {
    repo.local_dir().join("ended").join(hash::of(&[branch]))
}
