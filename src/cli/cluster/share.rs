//! Defines the arguments and the output of `penta cluster share`.

use crate::base::Result;
use crate::cli::review::{proposed, what_next};
use crate::cli::{Exit, Invocation};
use crate::learning::cluster;

/// Hand an evolved agent's skill to another agent, on a review branch
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta cluster share sql-helper report-writer")]
pub struct Args {
    /// The evolved agent whose skill is shared
    from: String,
    /// The agent whose context gains the skill
    to: String,
    /// The skill to share, by name or path [default: the skill that takes the agent's lessons]
    #[arg(long)]
    skill: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let shared = cluster::share(project, &self.from, &self.to, self.skill.as_deref())?;
        invocation.show(&shared, |page, it| {
            proposed(page, &it.proposed, format_args!("to share {} with {}", it.skill, it.to));
            what_next(page, project, &it.proposed.branch);
        })
    }
}
