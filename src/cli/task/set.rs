//! Implements `penta task set`, which changes a queued task.

use jiff::Timestamp;

use super::view;
use crate::automation::task::{self, Change};
use crate::base::Result;
use crate::base::trace::AgentId;
use crate::cli::{Exit, Invocation, parse};

/// Change a task's priority, agent, kernel or dependencies
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta task set 3fa9 --priority 10
  penta task set 3fa9 --after 81c0,d27e")]
pub struct Args {
    /// The task's id, or the start of it
    task: String,
    /// The task's priority; higher goes first
    #[arg(long, allow_negative_numbers = true)]
    priority: Option<i32>,
    /// The agent that does the task
    #[arg(long, value_parser = parse::<AgentId>)]
    agent: Option<AgentId>,
    /// The kernel that runs the agent
    #[arg(long)]
    kernel: Option<String>,
    /// All the tasks that have to be done first; with none, the task waits for nothing
    #[arg(long, value_name = "TASK", value_delimiter = ',', num_args = 0..)]
    after: Option<Vec<String>>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let Self { task, priority, agent, kernel, after } = self;
        let project = invocation.project()?;
        let before = task::find(project, &task)?;
        // A kernel that the user has chosen stays trusted when the user changes the task.
        let was_chosen = task::is_kernel_chosen(project, &before)?;
        let chosen = kernel.clone().or(before.opening.terms.kernel.filter(|_| was_chosen));
        let change = Change { priority, agent, kernel, after };
        let changed = task::change(project, &before.id, change, Timestamp::now())?;
        if chosen.is_some() && chosen == changed.opening.terms.kernel {
            task::choose_kernel(project, &changed)?;
        }
        invocation.show(&changed, view::status)
    }
}
