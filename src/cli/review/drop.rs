//! Defines the arguments and the output of `penta review drop`.

use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::store::review::{self, teammates};

/// Delete a review branch without landing it
///
/// A teammate's branch stays on the remote, and is no longer listed in this clone.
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
            &review::drop_and_warn(project, &teammates::find(project, &self.branch)?)?,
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
