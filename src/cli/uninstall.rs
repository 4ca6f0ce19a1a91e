//! `penta uninstall`.

use crate::cli::install::carry_out;
use crate::cli::{Door, Exit};
use crate::kit::Result;
use crate::setup::install::Host;

/// Undo `penta install`
///
/// It removes only what penta wrote and you have not edited, and puts back what it set aside.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  penta uninstall git\n  penta uninstall github --dry-run")]
pub struct Args {
    /// What to take penta out of
    host: Host,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        carry_out(door, self.host.plan_uninstall(door.unconfigured_project()?)?, self.dry_run)
    }
}
