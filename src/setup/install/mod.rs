//! Connecting penta to what surrounds it. Each host makes a plan, which is then shown or applied.

mod git;
mod github;
mod managers;
mod plan;
mod seal;

pub use plan::{Action, Plan};

use crate::kit::Result;
use crate::project::Project;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// A pre-commit hook in this clone, beside the hooks that it has
    Git,
    /// Workflows that check pull requests, refresh review branches and propose changes nightly
    Github,
}

impl Host {
    pub fn plan_install(self, project: &Project) -> Result<Plan> {
        match self {
            Self::Git => git::install(project),
            Self::Github => github::install(project),
        }
    }

    pub fn plan_uninstall(self, project: &Project) -> Result<Plan> {
        match self {
            Self::Git => git::uninstall(project),
            Self::Github => github::uninstall(project),
        }
    }
}

/// Whether a commit in this clone is checked already.
pub fn checks_commits(project: &Project) -> bool {
    git::install(project).is_ok_and(|plan| plan.changes_nothing() && plan.by_hand.is_empty())
}
