//! Implements `penta library prune`, which deletes old full traces from this machine.

use indicatif::HumanBytes;

use crate::archive;
use crate::base::{Result, text};
use crate::cli::{Exit, Invocation};

/// Drop old full traces from this machine
///
/// The runs' records stay in the journal, so stages and lessons are not affected.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta library prune --days 7")]
pub struct Args {
    /// Keep the traces of the last N days [default: 30, or `traces.keep_days`]
    #[arg(long, value_name = "N")]
    days: Option<u32>,
    /// Show what would be dropped, and drop nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(
            &archive::prune(invocation.project()?, self.days, self.dry_run)?,
            |page, report| {
                page.line(format_args!(
                    "{} {} ({}) past {} or outdated, and kept {}. Every record stays.",
                    if self.dry_run { "Would have dropped" } else { "Dropped" },
                    text::count(report.pruned, "trace"),
                    HumanBytes(report.bytes),
                    text::count(report.days, "day"),
                    text::number(report.kept),
                ));
            },
        )
    }
}
