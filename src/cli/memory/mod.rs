//! Implements `penta memory`, with a file for each subcommand.

mod add;
mod compact;
mod forget;
mod index;
mod init;
mod show;
mod status;

use super::{Exit, Invocation};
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
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self {
            Self::Init(args) => args.run(invocation),
            Self::Status(args) => args.run(invocation),
            Self::Index(args) => args.run(invocation),
            Self::Show(args) => args.run(invocation),
            Self::Add(args) => args.run(invocation),
            Self::Forget(args) => args.run(invocation),
            Self::Compact(args) => args.run(invocation),
        }
    }
}
