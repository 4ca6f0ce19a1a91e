//! Implements `penta model`, whose subcommands list the configured models and try them out.

mod ask;
mod list;

use super::{Exit, Invocation};
use crate::base::Result;

/// Try the models that the settings name
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta model list
  penta model ask 'Say hello'")]
pub enum Command {
    List(list::Args),
    Ask(ask::Args),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self {
            Self::List(args) => args.run(invocation),
            Self::Ask(args) => args.run(invocation),
        }
    }
}
