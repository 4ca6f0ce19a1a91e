//! `penta library`.

mod import;
mod list;
mod show;
mod stats;

use super::{Door, Exit};
use crate::kit::Result;

/// Archive runs, and look at them
#[derive(clap::Subcommand)]
pub enum Command {
    Import(import::Args),
    List(list::Args),
    Show(show::Args),
    Stats(stats::Args),
}

impl Command {
    pub fn run(self, door: &Door) -> Result<Exit> {
        match self {
            Self::Import(args) => args.run(door),
            Self::List(args) => args.run(door),
            Self::Show(args) => args.run(door),
            Self::Stats(args) => args.run(door),
        }
    }
}
