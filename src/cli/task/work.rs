//! Implements `penta task work`, which runs a worker on the queue and reports its progress.

use clap::builder::NonEmptyStringValueParser;

use super::view;
use crate::automation::task::{self, Event, State, Task, Until, WorkOptions};
use crate::base::process::CommandLine;
use crate::base::{Error, Result, text};
use crate::cli::page::{self, DIM, Page};
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{Refined, SuggestionFile};

/// Do the tasks that are ready, each on a review branch
///
/// An agent works in a temporary worktree, and its result goes through the gates. Any number of
/// workers can run at once, in any number of clones. It exits with 1 if a task failed, 2 if one
/// could not be run here, and 3 if one waits for a person.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta task work
  penta task work 3fa9
  penta task work --follow")]
pub struct Args {
    /// Do only this task
    task: Option<String>,
    /// Stop after this many attempts
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// The kernel for tasks that name none [default: `kernels.default` in the settings]
    #[arg(long)]
    kernel: Option<String>,
    /// Check the task's result with this command, in place of its own check
    #[arg(long, value_name = "COMMAND", requires = "task")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    check: Option<String>,
    /// Keep running until retries, and the tasks that other workers have, are finished
    #[arg(long)]
    wait: bool,
    /// Keep running until stopped, and take tasks as they come
    #[arg(long, conflicts_with_all = ["wait", "task"])]
    follow: bool,
    /// Agree that claims, results and the journal go to the remote that shares the queue
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let until = match (self.wait, self.follow) {
            (_, true) => Until::Stopped,
            (true, _) => Until::Settled,
            _ => Until::NoneReady,
        };
        let options = WorkOptions {
            only: self.task,
            limit: self.limit,
            kernel: self.kernel,
            check: self.check.map(CommandLine::Shell),
            until,
            agrees: self.yes,
        };
        let worked = task::work(invocation.project()?, &options, &|event| {
            report_progress(invocation, event)
        })?;
        invocation.show(&worked.tasks, |page, tasks| summary(page, tasks, &worked.left))?;
        let any = |states: &[State]| worked.tasks.iter().any(|task| states.contains(&task.state));
        Ok(if any(&[State::Blocked]) {
            Exit::CouldNotRun
        } else if any(&[State::Failed, State::Scheduled, State::Queued]) {
            Exit::SaidNo
        } else if any(&[State::Waiting]) {
            Exit::Waiting
        } else {
            Exit::Fine
        })
    }
}

fn report_progress(invocation: &Invocation, event: Event<'_>) {
    invocation.print_warnings();
    let page = &mut Page::for_stderr();
    match event {
        Event::Started(task, agent) => {
            page.styled(
                DIM,
                format_args!("{agent} takes task {}: {}", task.id, task.opening.title),
            );
        }
        Event::Resumed => {
            page.styled(DIM, "It goes on with the work that an earlier attempt left.");
        }
        Event::Kept(commit) => {
            page.next("The agent's files are kept", format_args!("git show {}", commit.short()));
        }
        Event::Refined(refined) => refinements(page, refined),
        Event::Ended(task) => view::status(page, task),
        Event::Lost(task) => {
            page.line(format_args!(
                "Task {} was cancelled or taken over, so its result is dropped.",
                task.id
            ));
        }
        Event::Skipped(task, error) => {
            let message = format!("task {} cannot be done here: {error}", task.id);
            invocation.print_error(&Error { hint: error.hint.clone(), ..Error::new(message) });
        }
        Event::Idle => {}
    }
    invocation.print_to_stderr(page);
}

fn refinements(page: &mut Page, refined: &Refined) {
    for SuggestionFile { suggestion, .. } in &refined.suggestions {
        let rule = page::brief(&suggestion.rule, 80);
        page.line(format_args!("A refinement waits as suggestion {}: {rule}", suggestion.id));
    }
    for (count, why) in [
        (refined.known, "already suggested, decided or in the skill"),
        (refined.beyond_limit, "as many as `gepa.limit` already wait"),
        (refined.private, "a tenant's, and `gepa.mine_tenants` is off"),
    ] {
        if count > 0 {
            page.styled(DIM, format_args!("Dropped {}: {why}.", text::count(count, "refinement")));
        }
    }
    if !refined.suggestions.is_empty() {
        page.next("Apply or reject", "penta gepa pending");
    }
}

fn summary(page: &mut Page, tasks: &[Task], left: &[Task]) {
    let done: Vec<_> = tasks.iter().filter(|task| task.state == State::Done).collect();
    if tasks.is_empty() {
        page.line("No task is ready.");
    } else {
        page.line(format_args!("Did {} of {}.", done.len(), text::count(tasks.len(), "task")));
    }
    if !left.is_empty() {
        view::table(page.blank(), &left.iter().take(10).collect::<Vec<_>>());
    }
    if left.len() > 10 {
        page.next(&format!("All {} that are left", left.len()), "penta task list");
    }
    if done.iter().any(|task| task.branch.is_some()) {
        page.next("Review the results", "penta review list");
    }
}
