//! `penta task show`.

use super::view;
use crate::cli::{Door, Exit};
use crate::kit::Result;
use crate::task;

/// Show a task, its result, and all that has happened to it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta task show 3fa9")]
pub struct Args {
    /// The task's id, or the start of it
    task: String,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        door.show(&task::find(door.project()?, &self.task)?.with_history(), view::details)
    }
}
