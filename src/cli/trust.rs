//! `penta trust`.

use crate::cli::page::PLAIN;
use crate::cli::{Door, Exit};
use crate::eval;
use crate::gate;
use crate::kit::Result;
use crate::task;
use crate::trust::Grant;

/// Let this clone use the places that the settings name
///
/// Settings arrive with a pull, so a place that they name gets nothing until you have run this.
/// When it changes, it has to be trusted again.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta trust")]
pub struct Args {}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        let project = door.project()?;
        let grants = [
            Grant::in_settings(project),
            gate::grants(project)?,
            task::grants(project)?,
            eval::grants(project)?,
        ]
        .concat();
        grants.iter().try_for_each(|grant| grant.give(project))?;
        door.show(&grants, |page, grants| {
            for Grant { purpose, target } in grants {
                page.verbatim(PLAIN, format_args!("This clone may now {purpose} {target}"));
            }
            if grants.is_empty() {
                page.line("The settings name nothing that needs trust.");
            }
        })
    }
}
