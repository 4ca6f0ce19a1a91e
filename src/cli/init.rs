//! Implements `penta init`, which writes a project's starting files.

use crate::base::Result;
use crate::cli::page::{BOLD, CYAN, DIM, GREEN, Page, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::setup::init::{Initialised, NextStep, Request, init};
use crate::store::config::Module;

/// Set up penta in this repository
///
/// Writes the settings, a commit hook and the skills that are needed now. A module that is named,
/// here or in the settings, gets all its starting files. It overwrites nothing and commits nothing,
/// so it is safe to repeat. `penta setup` also connects your hosts and imports their history.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta init
  penta init --only library,gepa
  penta init --update")]
pub struct Args {
    /// Set up only these modules
    #[arg(long, value_delimiter = ',', value_name = "MODULES")]
    only: Vec<Module>,
    /// Also bring the bundled skills and the hook up to date, unless you have edited them
    #[arg(long)]
    update: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let request = Request { only: &self.only, update: self.update, ..Request::default() };
        invocation.show(&init(invocation.project()?, &request)?, render)
    }
}

/// Lists the files that `penta init` set up, and the commands to run next.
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
    render_next(page, &report.next);
}

pub fn render_next(page: &mut Page, steps: &[NextStep]) {
    page.blank().styled(BOLD, "Next");
    for step in steps {
        page.line(format_args!("  {}:", step.what))
            .verbatim(CYAN, format_args!("    {}", step.command));
    }
}
