//! Implements `penta task cancel`, which takes a task out of the queue.

use jiff::Timestamp;

use super::view;
use crate::automation::task;
use crate::base::Result;
use crate::cli::{Exit, Invocation};

/// Take a task out of the queue
///
/// A worker that is doing the task stops, and delivers nothing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta task cancel 3fa9")]
pub struct Args {
    /// The task's id, or the start of it
    task: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation
            .show(&task::cancel(invocation.project()?, &self.task, Timestamp::now())?, view::status)
    }
}
