//! Defines the arguments and the output of `penta cluster retire`.

use super::promote::render;
use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::learning::cluster::Proposer;

/// Propose to take an agent out of use, on a review branch
///
/// The agent's runs and its specialist memory are kept.
#[derive(clap::Args)]
#[command(after_help = "Example:
  penta cluster retire sql-helper --reason 'Replaced by db-helper'")]
pub struct Args {
    /// The agent's name, or the start of it
    agent: String,
    /// Why the agent is retired, for the person who reviews the branch
    #[arg(long)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        invocation.show(
            &Proposer::new(project)?.retire(&self.agent, self.reason.as_deref())?,
            |page, change| render(page, project, change),
        )
    }
}
