//! Implements `penta init`, which writes a project's starting files.

use crate::base::Result;
use crate::cli::page::{BOLD, CYAN, DIM, GREEN, Page, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::setup::init::{Initialised, init};
use crate::store::config::Module;

/// Set up penta in this repository
///
/// Writes the starting files. It overwrites nothing and commits nothing, so it is safe to repeat.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta init
  penta init --only library,gepa")]
pub struct Args {
    /// Set up only these modules
    #[arg(long, value_delimiter = ',', value_name = "MODULES")]
    only: Vec<Module>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&init(invocation.project()?, &self.only)?, render)
    }
}

/// Lists the files that were set up, and the commands to run next.
pub fn render(page: &mut Page, report: &Initialised) {
    for (style, verb, paths) in [
        (GREEN, "created ", &report.created),
        (YELLOW, "changed ", &report.changed),
        (DIM, "kept    ", &report.kept),
    ] {
        for path in paths {
            page.span(style, verb).line(path);
        }
    }
    page.blank().styled(BOLD, "Next");
    for step in &report.next {
        page.line(format_args!("  {}:", step.what))
            .verbatim(CYAN, format_args!("    {}", step.command));
    }
}
