//! Defines the arguments and the output of `penta review drop`.

use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::store::review::{self, Branch};

/// Delete a review branch without landing it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta review drop penta/stage/sql-helper")]
pub struct Args {
    /// The review branch's name, or the start of that name's last part
    branch: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        invocation.show(
            &review::drop_and_warn(project, &Branch::find(&project.repo, &self.branch)?)?,
            |page, dropped| {
                page.line(format_args!("Dropped {}.", dropped.branch));
                page.next(
                    "To get it back",
                    format_args!("git branch {} {}", dropped.branch, dropped.commit.short()),
                );
            },
        )
    }
}
