//! Implements `penta memory compact`.

use crate::base::{Result, text};
use crate::cli::review::{proposed, what_next};
use crate::cli::{Exit, Invocation};
use crate::knowledge::memory;

const LISTED: usize = 10;

/// Fold committed notes into their memory files, on a review branch
///
/// Their words and keys are kept. Superseded and expired notes are dropped.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta memory compact")]
pub struct Args {
    /// `project`, or an agent's name [default: every memory]
    whose: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let only = self.whose.map(|whose| memory::whose(&project.files()?, &whose)).transpose()?;
        invocation.show(&memory::compact(project, only, jiff::Timestamp::now())?, |page, report| {
            for left in report.left.iter().take(LISTED) {
                page.line(format_args!("Left {}: {}", left.id, left.reason));
            }
            if report.left.len() > LISTED {
                page.line(format_args!(
                    "And {} more; --json lists them.",
                    report.left.len() - LISTED
                ));
            }
            let Some(proposal) = &report.proposed else {
                page.line("There is nothing to compact.");
                return;
            };
            let (folded, dropped) =
                (text::count(report.folded.len(), "note"), report.dropped.len());
            proposed(page, proposal, format_args!("to fold {folded} and drop {dropped}"));
            what_next(page, project, &proposal.branch);
        })
    }
}
