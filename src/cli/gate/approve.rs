//! `penta gate approve`.

use super::view;
use crate::base::Result;
use crate::cli::{Door, Exit};
use crate::quality::gate;

/// Release a deliverable that waits for a person
///
/// The approval is for that exact content. A degraded gate stays marked as degraded.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gate approve 3fa9 --reason 'Read it myself'")]
pub struct Args {
    /// The gate's id, or the start of it
    id: String,
    /// Why, for the journal
    #[arg(long)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        let report = gate::decide(door.project()?, &self.id, true, self.reason.as_deref())?;
        door.show(&report, view::describe)?;
        Ok(Exit::no_if(!report.is_released()))
    }
}
