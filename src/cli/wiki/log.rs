//! Implements `penta wiki log`.

use crate::base::Result;
use crate::cli::page::{self, CYAN, DIM};
use crate::cli::{Exit, Invocation};
use crate::knowledge::wiki;

/// Show the history of the wiki, or of one page through its renames
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta wiki log
  penta wiki log glossary --limit 5")]
pub struct Args {
    /// A page's path, name or title
    page: Option<String>,
    /// At most N commits, newest first
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(
            &wiki::log(invocation.project()?, self.page.as_deref(), self.limit)?,
            |page, log| {
                if log.is_empty() {
                    page.line("There is no commit to show yet.");
                }
                for entry in log {
                    page.span(CYAN, entry.commit.short());
                    page.span(
                        DIM,
                        format_args!("  {}  {}  ", page::time(Some(entry.time)), entry.author),
                    );
                    page.line(page::brief(&entry.subject, 200));
                    for change in &entry.changes {
                        let from = change
                            .from
                            .as_ref()
                            .map(|from| format!(" (was {from})"))
                            .unwrap_or_default();
                        page.line(format_args!(
                            "  {:<8} {}{from}",
                            page::word(change.action),
                            change.path
                        ));
                    }
                }
            },
        )
    }
}
