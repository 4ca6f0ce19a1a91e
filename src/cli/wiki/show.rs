//! Implements `penta wiki show`.

use crate::base::Result;
use crate::cli::page::PLAIN;
use crate::cli::{Exit, Invocation};
use crate::knowledge::wiki;

/// Print a page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta wiki show glossary")]
pub struct Args {
    /// The page's path, name, alias or title
    page: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&wiki::show(invocation.project()?, &self.page)?, |page, shown| {
            page.verbatim(PLAIN, &shown.text);
        })
    }
}
