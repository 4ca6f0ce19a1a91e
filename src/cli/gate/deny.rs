//! Implements `penta gate deny`, which refuses a deliverable that waits for a person.

use super::decision::Decision;
use crate::base::Result;
use crate::cli::{Exit, Invocation};

/// Refuse a deliverable that waits for a person
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gate deny 3fa9 --reason 'Not during the freeze'")]
pub struct Args {
    #[command(flatten)]
    decision: Decision,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        self.decision.record(invocation, false)?;
        Ok(Exit::Fine)
    }
}
