//! Connects penta to a host, to git or to GitHub, and disconnects it again.
//!
//! [`host`], [`git`] and [`github`] each make a [`Plan`], which is then shown or applied. Files
//! that are wholly penta's end with a [`checksum`]. Files that are the user's are edited by
//! [`settings`], and a [`receipt`] records how to restore them exactly.

mod checksum;
mod git;
mod github;
mod hook_managers;
mod host;
mod plan;
pub mod program;
mod receipt;
mod release;
pub mod renewal;
mod settings;

pub use host::{Installer, unloaded_skills};
pub use plan::{Action, Plan, require_folders};
pub use release::Release;

use crate::base::{Error, Result};
use crate::store::project::Project;

/// The path of the pre-commit script that `penta init` writes.
pub const HOOK: &str = ".githooks/pre-commit";

/// What `penta install` can connect to penta.
#[derive(Clone, Copy)]
pub enum Target {
    Host(Installer),
    Git,
    Github,
}

impl Target {
    /// Lists each host that can be installed, and then git and GitHub.
    pub fn all() -> impl Iterator<Item = Self> {
        Installer::all().map(Self::Host).chain([Self::Git, Self::Github])
    }

    /// Returns the target's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Host(installer) => installer.host.name(),
            Self::Git => "git",
            Self::Github => "github",
        }
    }

    /// Says in one line what installing the target writes, for `--help`.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Host(installer) => installer.host.install().summary,
            Self::Git => "A pre-commit hook in this clone, beside the hooks that it has",
            Self::Github => {
                "Workflows that check pull requests, refresh review branches and propose changes \
                 nightly"
            }
        }
    }

    /// Plans the install. `release` says where GitHub's workflows download penta.
    pub fn plan_install(self, project: &Project, release: Option<Release>) -> Result<Plan> {
        let mut plan = match self {
            Self::Github => return github::install(project, release),
            _ if release.is_some() => {
                let error = Error::new("--release is only for `penta install github`");
                return Err(error.hint("leave it out"));
            }
            Self::Host(installer) => installer.install(project)?,
            Self::Git => git::install(project)?,
        };
        plan.warnings.extend(program::for_hooks().err());
        Ok(plan)
    }

    pub fn plan_uninstall(self, project: &Project) -> Result<Plan> {
        match self {
            Self::Host(installer) => installer.uninstall(project),
            Self::Git => git::uninstall(project),
            Self::Github => github::uninstall(project),
        }
    }
}

/// Tells whether git already runs penta's check on each commit in this clone.
pub fn checks_commits(project: &Project) -> bool {
    git::install(project).is_ok_and(|plan| plan.changes_nothing() && plan.by_hand.is_empty())
}
