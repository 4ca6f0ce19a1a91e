//! Implements `penta task`, with a file for each subcommand. `view` prints tasks for all of them.

mod add;
mod cancel;
mod list;
mod retry;
mod set;
mod show;
mod templates;
mod view;
mod work;

use super::{Exit, Invocation};
use crate::base::Result;

/// Queue work for agents, and have it done on review branches
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta task add 'Add retries to the uploader' --check 'pytest -q'
  penta task work")]
pub enum Command {
    Add(add::Args),
    List(list::Args),
    Show(show::Args),
    Work(work::Args),
    Set(set::Args),
    Cancel(cancel::Args),
    Retry(retry::Args),
    Templates(templates::Args),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self {
            Self::Add(args) => args.run(invocation),
            Self::List(args) => args.run(invocation),
            Self::Show(args) => args.run(invocation),
            Self::Work(args) => args.run(invocation),
            Self::Set(args) => args.run(invocation),
            Self::Cancel(args) => args.run(invocation),
            Self::Retry(args) => args.run(invocation),
            Self::Templates(args) => args.run(invocation),
        }
    }
}
