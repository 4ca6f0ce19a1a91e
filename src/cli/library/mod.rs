//! Implements `penta library`, with a file for each subcommand that works on the archive of runs.
//! `filter` holds the options by which several of them select runs.

mod export;
mod filter;
mod forget;
pub mod import;
mod list;
mod mark;
mod prune;
mod search;
pub mod show;
mod stats;

use super::{Exit, Invocation};
use crate::base::Result;

/// Archive runs, and look at them
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta library import
  penta library list --outcome failure
  penta library show 3f9a1c")]
pub enum Command {
    Import(import::Args),
    List(list::Args),
    Show(show::Args),
    Search(search::Args),
    Stats(stats::Args),
    Mark(mark::Args),
    Export(export::Args),
    Prune(prune::Args),
    Forget(forget::Args),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self {
            Self::Import(args) => args.run(invocation),
            Self::List(args) => args.run(invocation),
            Self::Show(args) => args.run(invocation),
            Self::Search(args) => args.run(invocation),
            Self::Stats(args) => args.run(invocation),
            Self::Mark(args) => args.run(invocation),
            Self::Export(args) => args.run(invocation),
            Self::Prune(args) => args.run(invocation),
            Self::Forget(args) => args.run(invocation),
        }
    }
}
