//! `penta gate deny`.

use super::view;
use crate::base::Result;
use crate::cli::{Door, Exit};
use crate::quality::gate;

/// Refuse a deliverable that waits for a person
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gate deny 3fa9 --reason 'Not during the freeze'")]
pub struct Args {
    /// The gate's id, or the start of it
    id: String,
    /// Why, for the journal
    #[arg(long)]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        door.show(
            &gate::decide(door.project()?, &self.id, false, self.reason.as_deref())?,
            view::describe,
        )
    }
}
