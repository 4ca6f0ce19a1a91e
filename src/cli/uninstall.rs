//! Defines `penta uninstall`, which undoes `penta install`.

use crate::base::Result;
use crate::cli::install::Request;
use crate::cli::{Exit, Invocation};

/// Undo `penta install`
///
/// It removes only what penta wrote and you have not edited, and puts back what it set aside.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta uninstall codex
  penta uninstall github --dry-run")]
pub struct Args {
    #[command(flatten)]
    request: Request,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let plan = self.request.host.plan_uninstall(invocation.unconfigured_project()?)?;
        self.request.carry_out(invocation, plan)
    }
}
