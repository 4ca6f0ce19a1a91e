//! Holds the arguments, and the recording of a person's decision, that `penta gate approve` and
//! `penta gate deny` share.

use super::view;
use crate::base::Result;
use crate::cli::Invocation;
use crate::quality::gate::{self, Report};

#[derive(clap::Args)]
pub struct Decision {
    /// The gate's id, or the start of it
    id: String,
    /// The reason for the decision, which is kept in the journal
    #[arg(long)]
    reason: Option<String>,
}

impl Decision {
    /// Records a person's decision on a gate, and prints the gate's report.
    pub fn record(self, invocation: &Invocation, is_approved: bool) -> Result<Report> {
        let report =
            gate::decide(invocation.project()?, &self.id, is_approved, self.reason.as_deref())?;
        invocation.show(&report, view::describe)?;
        Ok(report)
    }
}
