//! Implements `penta memory`, with a file for each subcommand.

mod add;
mod compact;
mod forget;
mod index;
mod init;
mod show;
mod status;

use super::{Door, Exit};
use crate::base::Result;

/// Write, read and tidy what agents remember
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta memory add 'Install with pnpm, never npm'
  penta memory show project")]
pub enum Command {
    Init(init::Args),
    Status(status::Args),
    Index(index::Args),
    Show(show::Args),
    Add(add::Args),
    Forget(forget::Args),
    Compact(compact::Args),
}

impl Command {
    pub fn run(self, door: &Door) -> Result<Exit> {
        match self {
            Self::Init(args) => args.run(door),
            Self::Status(args) => args.run(door),
            Self::Index(args) => args.run(door),
            Self::Show(args) => args.run(door),
            Self::Add(args) => args.run(door),
            Self::Forget(args) => args.run(door),
            Self::Compact(args) => args.run(door),
        }
    }
}
