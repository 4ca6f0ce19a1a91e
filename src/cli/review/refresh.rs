//! Defines the arguments and the output of `penta review refresh`.

use crate::base::Result;
use crate::cli::page;
use crate::cli::{Exit, Invocation};
use crate::store::review::{self, Refresh, Refreshed};

/// Rebuild review branches that have fallen behind the default branch
///
/// Branches fetched from the remote are included. A branch that a person has edited is left alone.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta review refresh")]
pub struct Args {
    /// Refresh only these review branches
    #[arg(value_name = "BRANCH")]
    branches: Vec<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let cells = |it: &Refreshed| {
            let note = match it.status {
                Refresh::Edited => "a person has edited it, so it was left alone",
                Refresh::Landed => "the local branch was removed",
                _ => "",
            };
            [
                it.branch.clone(),
                page::word(it.status),
                it.problem.clone().unwrap_or_else(|| note.into()),
            ]
        };
        invocation.show(
            &review::refresh(invocation.project()?, &self.branches)?,
            |page, branches| {
                if branches.is_empty() {
                    page.line("Nothing awaits review.");
                    return;
                }
                page.table(["BRANCH", "STATUS", ""], branches.iter().map(cells));
                if branches.iter().any(|it| it.status == Refresh::Conflict) {
                    super::suggest_dropping(page.blank());
                }
                if branches.iter().any(|it| it.status == Refresh::Rebuilt) {
                    page.blank().next("Update their pull requests", "penta review push");
                }
            },
        )
    }
}
