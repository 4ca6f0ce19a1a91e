//! `penta init`.

use crate::cli::page::{BOLD, CYAN, DIM, GREEN};
use crate::cli::{Door, Exit};
use crate::config::Module;
use crate::kit::Result;
use crate::setup::init::init;

/// Set up penta in this repository
///
/// Writes the starting files. It overwrites nothing and commits nothing, so it is safe to repeat.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  penta init\n  penta init --only library,gepa")]
pub struct Args {
    /// Set up only these modules
    #[arg(long, value_delimiter = ',', value_name = "MODULES")]
    only: Vec<Module>,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        door.show(&init(door.project()?, &self.only)?, |page, report| {
            for path in &report.created {
                page.span(GREEN, "created ").line(path);
            }
            for path in &report.kept {
                page.span(DIM, "kept    ").line(path);
            }
            page.blank().styled(BOLD, "Next");
            for step in &report.next {
                page.line(format_args!("  {}:", step.what))
                    .styled(CYAN, format_args!("    {}", step.command));
            }
        })
    }
}
