//! Implements `penta library search`, which finds archived runs by their content.

use super::filter::FilterArgs;
use super::list::table;
use crate::archive::{self, Query};
use crate::base::Result;
use crate::cli::{Exit, Invocation};

/// Find runs by text, tool, error, agent, outcome and date
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta library search 'connection refused' --tool Bash --since 2026-01-01
  penta library search --error timeout")]
pub struct Args {
    /// Words that must all be in the run, in any letter case
    text: Option<String>,
    /// Only runs that call this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only runs with an error, or with one that holds TEXT
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "")]
    error: Option<String>,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let query = Query { text: self.text, tool: self.tool, error: self.error };
        let (hits, has_more) = self
            .filter
            .page(invocation, |filter| archive::search(invocation.project()?, &query, filter))?;
        invocation.show(&hits, |page, hits| {
            let rows: Vec<_> = hits
                .iter()
                .map(|hit| (&hit.row, hit.snippet.as_deref().or(hit.row.record.task.as_deref())))
                .collect();
            table(page, "FOUND", &rows, has_more);
        })
    }
}
