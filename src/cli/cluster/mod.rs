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

use super::{Door, Exit};
use crate::base::Result;
use crate::learning::cluster::{Agent, Requirement};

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
    pub fn run(self, door: &Door) -> Result<Exit> {
        match self {
            Self::List(args) => args.run(door),
            Self::Show(args) => args.run(door),
            Self::Stats(args) => args.run(door),
            Self::Promote(args) => args.run(door),
            Self::Demote(args) => args.run(door),
            Self::Retire(args) => args.run(door),
            Self::Check(args) => args.run(door),
            Self::Route(args) => args.run(door),
            Self::Share(args) => args.run(door),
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
