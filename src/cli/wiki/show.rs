//! Implements `penta wiki show`.

use crate::base::Result;
use crate::cli::page::PLAIN;
use crate::cli::{Door, Exit};
use crate::knowledge::wiki;

/// Print a page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta wiki show glossary")]
pub struct Args {
    /// The page's path, name, alias or title
    page: String,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        door.show(&wiki::show(door.project()?, &self.page)?, |page, shown| {
            page.verbatim(PLAIN, &shown.text);
        })
    }
}
