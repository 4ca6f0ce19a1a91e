//! Implements `penta task list`, which lists the tasks in the queue.

use jiff::Timestamp;

use super::view;
use crate::automation::task::{self, State};
use crate::base::{Result, text};
use crate::cli::{Exit, Invocation};

/// List the tasks, in the order in which they would be taken
///
/// Tasks that are done or cancelled are left out, except with --all, --state or --json.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta task list
  penta task list --fetch --state running")]
pub struct Args {
    /// Also list the tasks that are done or cancelled
    #[arg(long)]
    all: bool,
    /// List only the tasks in this state
    #[arg(long, value_enum)]
    state: Option<State>,
    /// Ask the remote first what other clones have added and claimed
    #[arg(long)]
    fetch: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let read = if self.fetch { task::fetch } else { task::list };
        let mut tasks = read(invocation.project()?, Timestamp::now())?;
        tasks.retain(|task| self.state.is_none_or(|state| state == task.state));
        invocation.show(&tasks, |page, tasks| {
            let (shown, past): (Vec<_>, Vec<_>) = tasks.iter().partition(|task| {
                self.all
                    || self.state.is_some()
                    || !matches!(task.state, State::Done | State::Cancelled)
            });
            match &shown[..] {
                [] if self.state.is_some() => page.line("No task is in that state."),
                [] => page.line("There is nothing to do.").next("Add one", "penta task add TEXT"),
                shown => view::table(page, shown),
            };
            if !past.is_empty() {
                let count = text::count(past.len(), "task");
                page.next(&format!("With {count} done or cancelled"), "penta task list --all");
            }
        })
    }
}
