//! Defines the subcommands of `penta cluster`, and the output that they share.

mod check;
mod demote;
mod list;
mod promote;
mod retire;
mod route;
mod share;
mod show;
mod stats;

use super::{Exit, Invocation};
use crate::base::Result;
use crate::learning::cluster::{Agent, Requirement};

/// The remark that `penta cluster` prints with `--since`, to say that agents' stages still rest on
/// all runs.
const STAGES_IGNORE_SINCE: &str = "Stages and progress rest on all runs.";

/// See agents' stages, and promote those that have earned it
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta cluster list
  penta cluster promote --due")]
pub enum Command {
    List(list::Args),
    Show(show::Args),
    Stats(stats::Args),
    Promote(promote::Args),
    Demote(demote::Args),
    Retire(retire::Args),
    Check(check::Args),
    Route(route::Args),
    Share(share::Args),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self {
            Self::List(args) => args.run(invocation),
            Self::Show(args) => args.run(invocation),
            Self::Stats(args) => args.run(invocation),
            Self::Promote(args) => args.run(invocation),
            Self::Demote(args) => args.run(invocation),
            Self::Retire(args) => args.run(invocation),
            Self::Check(args) => args.run(invocation),
            Self::Route(args) => args.run(invocation),
            Self::Share(args) => args.run(invocation),
        }
    }
}

/// Describes in a few words an agent's next stage and what it lacks for that stage.
fn next_step(agent: &Agent) -> String {
    match agent.next {
        _ if agent.due => format!("{} is due", agent.earned),
        _ if agent.id.is_main() => "never promoted".into(),
        Some(next) => format!("{next}: {}", Requirement::unmet(&agent.progress)),
        None => "-".into(),
    }
}
