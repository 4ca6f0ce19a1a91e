//! Defines the arguments and the output of `penta gepa apply`.

use crate::base::Result;
use crate::cli::review::{proposed, what_next};
use crate::cli::{Exit, Invocation};
use crate::learning::gepa;

/// Put a suggestion's rule into its skill, on a review branch
///
/// To reword the rule first, edit `rule` in the suggestion's file.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa apply 3f9a1c")]
pub struct Args {
    /// The suggestion's id, or the start of it
    id: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        invocation.show(&gepa::apply(project, &self.id)?, |page, applied| {
            proposed(page, &applied.proposed, format_args!("an edit of {}", applied.target));
            what_next(page, project, &applied.proposed.branch);
        })
    }
}
