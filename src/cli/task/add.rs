//! Implements `penta task add`, which puts a task in the queue.

use std::num::NonZeroU32;

use jiff::Timestamp;

use crate::automation::task::{self, NewTask};
use crate::base::Result;
use crate::base::process::CommandLine;
use crate::base::trace::AgentId;
use crate::base::trace::lenient::parse_expiry;
use crate::cli::{Exit, Invocation, or_stdin, parse};
use crate::knowledge::template::Terms;

/// Put a task in the queue
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta task add 'Add retries to the uploader' --check 'pytest -q'
  penta task add 'Document the retries' --after 3fa9 --priority 5
  penta task add --template investigate 'The import test is flaky'")]
pub struct Args {
    /// The task's text; - reads it from stdin
    #[arg(required_unless_present = "template")]
    text: Option<String>,
    /// The template that the task's text is put into
    #[arg(long, value_name = "NAME")]
    template: Option<String>,
    /// The task's priority; higher goes first [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    priority: Option<i32>,
    /// A task that has to be done first. The new task starts from its result
    #[arg(long, value_name = "TASK", value_delimiter = ',')]
    after: Vec<String>,
    /// Do not start before this time, or before a span such as 2h has passed
    #[arg(long, value_name = "WHEN", value_parser = parse_expiry)]
    at: Option<Timestamp>,
    /// The agent that does the task [default: the agent that knows most about it]
    #[arg(long, value_parser = parse::<AgentId>)]
    agent: Option<AgentId>,
    /// The kernel that runs the agent [default: `kernels.default` in the settings]
    #[arg(long)]
    kernel: Option<String>,
    /// A command that has to pass on the task's result
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// The time limit of one attempt
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<NonZeroU32>,
    /// How many more attempts to make if the first fails
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// Add nothing if a task was ever added with this key, in any clone
    #[arg(long)]
    key: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let terms = Terms {
            agent: self.agent,
            kernel: self.kernel,
            check: self.check.filter(|it| !it.trim().is_empty()).map(CommandLine::Shell),
            timeout_seconds: self.timeout,
            retries: self.retries,
            ..Terms::default()
        };
        let new = NewTask {
            text: or_stdin(self.text.unwrap_or_default())?,
            template: self.template,
            key: self.key,
            priority: self.priority,
            after: self.after,
            not_before: self.at,
            terms,
        };
        let now = Timestamp::now();
        let added = task::add(project, &new, now)?;
        // A user who types a check command trusts it.
        if let Some(grant) = new.terms.grant() {
            grant.give(project)?;
        }
        for id in added.with.iter().chain([&added.id]).filter(|_| new.terms.kernel.is_some()) {
            // The kernel is trusted only for the task that was typed here, and not for a task that
            // another clone added under the same key.
            let task = task::find(project, id)?;
            if task.added == now && task.opening.terms.kernel == new.terms.kernel {
                task::choose_kernel(project, &task)?;
            }
        }
        invocation.show(&added, |page, added| {
            match (added.created, &added.with[..]) {
                (false, _) => page.line(format_args!("Task {} has that key already.", added.id)),
                (true, []) => page.line(format_args!("Queued task {}.", added.id)),
                (true, with) => {
                    page.line(format_args!("Queued task {}, after {}.", added.id, with.join(", ")))
                }
            };
            page.next("Start a worker", "penta task work");
        })
    }
}
