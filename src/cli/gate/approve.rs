//! Implements `penta gate approve`, which releases a deliverable that waits for a person.

use super::decision::Decision;
use crate::base::Result;
use crate::cli::{Exit, Invocation};

/// Release a deliverable that waits for a person
///
/// The approval is for that exact content. A degraded gate stays marked as degraded.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gate approve 3fa9 --reason 'Read it myself'")]
pub struct Args {
    #[command(flatten)]
    decision: Decision,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let report = self.decision.record(invocation, true)?;
        Ok(Exit::no_if(!report.is_released()))
    }
}
