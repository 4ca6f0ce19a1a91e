//! Defines the arguments and the output of `penta review show`.

use crate::base::Result;
use crate::cli::page::{self, BOLD};
use crate::cli::{Exit, Invocation};
use crate::learning::cluster;
use crate::store::review;

/// Show a review branch's evidence, and what accepting it would change
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta review show penta/stage/sql-helper")]
pub struct Args {
    /// The review branch's name, or the start of that name's last part
    branch: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let details = review::show(invocation.project()?, &self.branch, cluster::refuse_unearned)?;
        invocation.show(&details, |page, details| {
            let summary = &details.summary;
            page.styled(BOLD, &summary.branch)
                .field("Base", &details.base)
                .field("State", page::word(summary.state));
            if let Some(remote) = &summary.remote {
                page.field("Remote", remote);
            }
            if let Some(problem) = &summary.problem {
                page.field("Problem", problem);
            }
            page.field("Author", &summary.author)
                .blank()
                .line(&details.message)
                .blank()
                .diff(&details.diff);
        })
    }
}
