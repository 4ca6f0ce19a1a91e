//! Implements `penta wiki status`.

use crate::base::{Result, text};
use crate::cli::page;
use crate::cli::{Exit, Invocation};
use crate::knowledge::wiki;

/// List the pages, with their sizes and last updates
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta wiki status")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&wiki::status(invocation.project()?)?, |page, status| {
            if status.pages.is_empty() {
                page.next("There is no page yet. Start a wiki", "penta wiki init");
                return;
            }
            let rows = status.pages.iter().map(|it| {
                let updated =
                    format!("{}{}", page::date(it.updated), if it.stale { " (stale)" } else { "" });
                [updated, text::number(it.bytes), it.path.clone(), page::brief(&it.title, 60)]
            });
            page.table(["UPDATED", ">BYTES", "PAGE", "TITLE"], rows).blank();
            let pages = text::count(status.pages.len(), "page");
            let bytes = text::count(status.bytes, "byte");
            page.line(format_args!("{pages}, {bytes}, {} stale.", status.stale));
        })
    }
}
