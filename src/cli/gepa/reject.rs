//! Defines the arguments and the output of `penta gepa reject`.

use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::learning::gepa;

/// Turn a suggestion or a topic down, so that it is not suggested again
#[derive(clap::Args)]
#[command(after_help = "Example:
  penta gepa reject 3f9a1c --reason 'We are removing that script'")]
pub struct Args {
    /// The id of a suggestion or of a topic, or the start of it
    id: String,
    /// Why it is rejected, for people who read the history
    #[arg(long)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(
            &gepa::reject_suggestion_or_topic(
                invocation.project()?,
                &self.id,
                self.reason.as_deref(),
            )?,
            |page, filed| {
                page.line(format_args!("Rejected {}, in {}.", filed.suggestion.id, filed.path));
                page.line(
                    "Commit that file and it holds in every clone. If the default branch is \
                     protected, commit it on a branch and open a pull request.",
                );
            },
        )
    }
}
