//! Defines the arguments and the output of `penta gepa revert`.

use crate::base::Result;
use crate::cli::review::{proposed, what_next};
use crate::cli::{Exit, Invocation};
use crate::learning::gepa;

/// Take an adopted rule out of its file, on a review branch
///
/// The rule's suggestion is then rejected, and is not made again.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa revert 3f9a1c --reason 'It hides real failures'")]
pub struct Args {
    /// The suggestion's id, or the start of it
    id: String,
    /// Why the rule should go, for the person who reviews the branch
    #[arg(long)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        invocation.show(&gepa::revert(project, &self.id, self.reason.as_deref())?, |page, it| {
            proposed(page, &it.proposed, format_args!("to take {} out of {}", it.id, it.target));
            what_next(page, project, &it.proposed.branch);
        })
    }
}
