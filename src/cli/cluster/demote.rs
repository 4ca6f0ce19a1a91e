//! Defines the arguments and the output of `penta cluster demote`.

use super::promote::render;
use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::knowledge::memory::Stage;
use crate::learning::cluster::Proposer;

/// Propose a lower stage for an agent, on a review branch
///
/// The agent's specialist memory is kept.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta cluster demote sql-helper")]
pub struct Args {
    /// The agent's name, or the start of it
    agent: String,
    /// The stage to demote to [default: the stage that the agent earns now, or else one down]
    #[arg(long, value_name = "STAGE")]
    to: Option<Stage>,
    /// Why the agent is demoted, for the person who reviews the branch
    #[arg(long)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        invocation.show(
            &Proposer::new(project)?.demote(&self.agent, self.to, self.reason.as_deref())?,
            |page, change| render(page, project, change),
        )
    }
}
