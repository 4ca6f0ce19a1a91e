//! Implements `penta task show`, which prints a task with its history.

use super::view;
use crate::automation::task;
use crate::base::Result;
use crate::cli::{Exit, Invocation};

/// Show a task, its result, and all that has happened to it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta task show 3fa9")]
pub struct Args {
    /// The task's id, or the start of it
    task: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let task = task::find(project, &self.task)?;
        let kept = task::kept_work(project, &task.id)?;
        invocation.show(&task.with_history(kept), view::details)
    }
}
