//! Implements `penta library`, with a file for each subcommand that works on the archive of runs.
//! `filter` holds the options by which several of them select runs.

mod export;
mod filter;
mod forget;
mod import;
mod list;
mod mark;
mod prune;
mod search;
pub mod show;
mod stats;

use super::{Door, Exit};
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
    pub fn run(self, door: &Door) -> Result<Exit> {
        match self {
            Self::Import(args) => args.run(door),
            Self::List(args) => args.run(door),
            Self::Show(args) => args.run(door),
            Self::Search(args) => args.run(door),
            Self::Stats(args) => args.run(door),
            Self::Mark(args) => args.run(door),
            Self::Export(args) => args.run(door),
            Self::Prune(args) => args.run(door),
            Self::Forget(args) => args.run(door),
        }
    }
}
