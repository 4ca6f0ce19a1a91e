//! Defines the arguments and the output of `penta gepa suggest`.

use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::learning::gepa;

/// Turn an early lead from `gepa candidates` into a suggestion
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa suggest 3f9a1c")]
pub struct Args {
    /// The lead's id, or the start of it
    id: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&gepa::suggest_lead(invocation.project()?, &self.id)?, |page, filed| {
            super::card(page, filed);
            page.next(
                &format!("Wrote {}. Propose it", filed.path),
                format_args!("penta gepa apply {}", filed.suggestion.id),
            );
        })
    }
}
