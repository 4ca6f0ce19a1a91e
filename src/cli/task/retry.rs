//! Implements `penta task retry`, which queues a task again.

use jiff::Timestamp;

use super::view;
use crate::automation::task;
use crate::base::Result;
use crate::cli::{Exit, Invocation};

/// Queue a failed or cancelled task again, or a scheduled one now
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta task retry 3fa9")]
pub struct Args {
    /// The task's id, or the start of it
    task: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation
            .show(&task::retry(invocation.project()?, &self.task, Timestamp::now())?, view::status)
    }
}
