//! Defines the arguments and the output of `penta cluster promote`.

use crate::base::Result;
use crate::cli::page::Page;
use crate::cli::review::{proposed, what_next};
use crate::cli::{Exit, Invocation};
use crate::knowledge::memory::Stage;
use crate::learning::cluster::{Proposer, StageChange};
use crate::store::project::Project;

/// Propose the stage that an agent has earned, on a review branch
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta cluster promote sql-helper
  penta cluster promote --due
  penta cluster promote sql-helper --force --to permanent --reason 'Proven in another project'")]
pub struct Args {
    /// The agent's name, or the start of it
    #[arg(required_unless_present = "due")]
    agent: Option<String>,
    /// Propose every promotion that is due
    #[arg(long, conflicts_with_all = ["agent", "force"])]
    due: bool,
    /// Promote by your own decision, whether or not the agent has earned the stage
    #[arg(long, requires = "reason")]
    force: bool,
    /// Why the promotion is forced, for the person who reviews the branch
    #[arg(long, requires = "force")]
    reason: Option<String>,
    /// The stage to force [default: the next]
    #[arg(long, value_name = "STAGE", requires = "force")]
    to: Option<Stage>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let proposer = Proposer::new(project)?;
        let render = |page: &mut Page, change: &StageChange| render(page, project, change);
        match (&self.agent, &self.reason) {
            (Some(agent), Some(reason)) => {
                invocation.show(&proposer.force(agent, self.to, reason)?, render)
            }
            (Some(agent), None) => invocation.show(&proposer.promote(agent)?, render),
            (None, _) => promote_due(invocation, project, &proposer),
        }
    }
}

fn promote_due(
    invocation: &Invocation,
    project: &Project,
    proposer: &Proposer<'_>,
) -> Result<Exit> {
    let due = proposer.promote_due()?;
    let problems: Vec<_> = due.unreadable.iter().chain(&due.failed).collect();
    invocation.show(&due.changes, |page, changes| match &changes[..] {
        [] if !problems.is_empty() => {
            page.line("No promotion was proposed.");
        }
        [] => {
            page.next("No promotion is due. See how near each agent is", "penta cluster list");
        }
        [one] => render(page, project, one),
        several => {
            several.iter().for_each(|change| announce(page, change));
            what_next(page, project, "BRANCH");
        }
    })?;
    problems.iter().for_each(|problem| invocation.print_error(problem));
    if due.failed.iter().any(|error| !error.refusal) {
        return Ok(Exit::CouldNotRun);
    }
    Ok(Exit::no_if(!problems.is_empty()))
}

pub fn render(page: &mut Page, project: &Project, change: &StageChange) {
    announce(page, change);
    what_next(page, project, &change.proposed.branch);
}

fn announce(page: &mut Page, change: &StageChange) {
    proposed(
        page,
        &change.proposed,
        format_args!("{} from {} to {}", change.agent, change.from, change.to),
    );
}
