//! Connecting penta to what surrounds it. Each host makes a plan, which is then shown or applied.

mod agents;
mod git;
mod github;
mod managers;
mod plan;
mod receipt;
mod seal;
mod settings;

pub use agents::{AGENTS, Agent, Trust, unloaded_skills};
pub use plan::{Action, Plan};
pub use seal::is_executable;

use crate::base::Result;
use crate::store::project::Project;

/// The pre-commit hook that `penta init` writes.
pub const HOOK: &str = ".githooks/pre-commit";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    /// Hooks, skills and the MCP server, in the repository
    ClaudeCode,
    /// Hooks, skills and the MCP server, in the repository
    Codex,
    /// Hooks, skills and the MCP server, in the repository
    Cursor,
    /// A plugin, skills and the MCP server, in your Hermes folder
    Hermes,
    /// An extension and skills in the repository, and the MCP server in your settings
    PrimeAgent,
    /// A pre-commit hook in this clone, beside the hooks that it has
    Git,
    /// Workflows that check pull requests, refresh review branches and propose changes nightly
    Github,
}

impl Host {
    pub fn plan_install(self, project: &Project) -> Result<Plan> {
        match self {
            Self::ClaudeCode => agents::CLAUDE_CODE.install(project),
            Self::Codex => agents::CODEX.install(project),
            Self::Cursor => agents::CURSOR.install(project),
            Self::Hermes => agents::HERMES.install(project),
            Self::PrimeAgent => agents::PRIME_AGENT.install(project),
            Self::Git => git::install(project),
            Self::Github => github::install(project),
        }
    }

    pub fn plan_uninstall(self, project: &Project) -> Result<Plan> {
        match self {
            Self::ClaudeCode => agents::CLAUDE_CODE.uninstall(project),
            Self::Codex => agents::CODEX.uninstall(project),
            Self::Cursor => agents::CURSOR.uninstall(project),
            Self::Hermes => agents::HERMES.uninstall(project),
            Self::PrimeAgent => agents::PRIME_AGENT.uninstall(project),
            Self::Git => git::uninstall(project),
            Self::Github => github::uninstall(project),
        }
    }
}

/// Whether a commit in this clone is checked already.
pub fn checks_commits(project: &Project) -> bool {
    git::install(project).is_ok_and(|plan| plan.changes_nothing() && plan.by_hand.is_empty())
}
