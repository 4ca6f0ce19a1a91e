//! Implements `penta eval`, with a file for each subcommand that manages or runs regression cases.

mod add;
mod list;
mod run;
mod show;

use super::{Exit, Invocation};
use crate::base::Result;

/// Keep regression cases, and measure skills and memory on them
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta eval add 'How many orders came in May?' --check 'grep -q 1204'
  penta eval run")]
pub enum Command {
    Add(Box<add::Args>),
    List(list::Args),
    Run(run::Args),
    Show(show::Args),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self {
            Self::Add(args) => args.run(invocation),
            Self::List(args) => args.run(invocation),
            Self::Run(args) => args.run(invocation),
            Self::Show(args) => args.run(invocation),
        }
    }
}
