//! Implements `penta gate`, with a file for each subcommand. `view` prints a gate for all of them,
//! and `decision` holds what `approve` and `deny` share.

mod approve;
mod classify;
mod decision;
mod deny;
mod resume;
mod run;
mod status;
mod view;

use super::{Exit, Invocation};
use crate::base::Result;

/// Review an agent's work before it is delivered
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta gate run --task 'Add retries to the uploader' src/upload.py
  penta gate status")]
pub enum Command {
    Classify(classify::Args),
    Run(run::Args),
    #[command(alias = "list")]
    Status(status::Args),
    Resume(resume::Args),
    Approve(approve::Args),
    Deny(deny::Args),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self {
            Self::Classify(args) => args.run(invocation),
            Self::Run(args) => args.run(invocation),
            Self::Status(args) => args.run(invocation),
            Self::Resume(args) => args.run(invocation),
            Self::Approve(args) => args.run(invocation),
            Self::Deny(args) => args.run(invocation),
        }
    }
}
