//! Implements `penta wiki`, with a file for each subcommand.

mod init;
mod lint;
mod log;
mod new;
mod show;
mod status;

use super::{Exit, Invocation};
use crate::base::Result;

/// Keep stable knowledge in pages, for people and agents
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta wiki new 'ops/Rolling back'
  penta wiki lint")]
pub enum Command {
    Init(init::Args),
    Status(status::Args),
    Log(log::Args),
    Show(show::Args),
    New(new::Args),
    Lint(lint::Args),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let invocation = invocation.reading_runs(false);
        match self {
            Self::Init(args) => args.run(invocation),
            Self::Status(args) => args.run(invocation),
            Self::Log(args) => args.run(invocation),
            Self::Show(args) => args.run(invocation),
            Self::New(args) => args.run(invocation),
            Self::Lint(args) => args.run(invocation),
        }
    }
}
