//! What `doctor` asks about a host. Nothing here changes a file, or grants trust.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Agent;
use crate::base::git::Repo;
use crate::base::{Error, Result};
use crate::setup::install::settings;
use crate::store::project::Project;

/// Whether a host will run the hooks that are installed.
pub enum Trust {
    Given(&'static str),
    Withheld(Error),
    Unknown(Error),
    /// The user has no folder of this host's. A teammate may have installed it.
    Unused,
}

impl Agent {
    pub fn trust(&self, repo: &Repo) -> Result<Trust> {
        (self.trust)(repo)
    }

    /// Whether the user's own folder of the host lists this repository.
    pub fn is_users_choice(&self, repo: &Repo) -> bool {
        self.user.as_ref().is_some_and(|user| user.serves(repo))
    }

    /// The files that another install would write.
    pub fn lacking(&self, project: &Project) -> Result<Vec<String>> {
        let (plan, local) = (self.install(project)?, project.repo.work_tree_dir());
        let changes = plan.steps.iter().filter(|step| step.is_change());
        let changes =
            changes.filter(|step| !project.repo.root().join(&step.path).starts_with(&local));
        Ok(changes.map(|step| step.path.display().to_string()).collect())
    }

    /// The folders that it takes skills from, with links followed.
    pub fn loaded_folders(&self, repo: &Repo) -> Vec<PathBuf> {
        let named = self.user.as_ref().and_then(|user| (user.named_skill_folders)().ok());
        let own = self.skill_folders.iter().map(|folder| repo.root().join(folder));
        own.chain(named.into_iter().flatten()).filter_map(|it| it.canonicalize().ok()).collect()
    }

    pub fn how_to_load(&self, skill: &str) -> String {
        match self.skill_folders.first() {
            Some(folder) => format!("move it to {folder}/{skill}/SKILL.md"),
            None => format!(
                "keep it as {skill}/SKILL.md, in a folder that `skills.external_dirs` lists in the \
                 host's settings"
            ),
        }
    }
}

/// A settings file as `parse` reads it. No file is the same as an empty one.
pub fn values(path: &Path, parse: fn(&str) -> Result<Value>) -> Result<Value> {
    settings::within(path, &settings::read(path)?.unwrap_or_default(), parse)
}
