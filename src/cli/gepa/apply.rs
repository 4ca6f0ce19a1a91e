//! Defines the arguments and the output of `penta gepa apply`.

use crate::base::Result;
use crate::cli::review::{proposed, what_next};
use crate::cli::{Exit, Invocation};
use crate::learning::gepa;

/// Put a suggestion's rule into its file, on a review branch
///
/// To reword the rule first, edit `rule` in the suggestion's file. A rule that has no trigger and
/// is for everyone goes into AGENTS.md or CLAUDE.md, and any other into a skill.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa apply 3f9a1c")]
pub struct Args {
    /// The suggestion's id, or the start of it
    id: String,
    /// Have the rule refuse the commands that its --on-command trigger fires on
    #[arg(long)]
    block: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let apply = if self.block { gepa::apply_blocking } else { gepa::apply };
        invocation.show(&apply(project, &self.id)?, |page, applied| {
            proposed(page, &applied.proposed, format_args!("an edit of {}", applied.target));
            what_next(page, project, &applied.proposed.branch);
        })
    }
}
