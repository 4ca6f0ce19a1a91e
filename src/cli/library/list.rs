//! Implements `penta library list`, which lists archived runs.

use super::filter::FilterArgs;
use crate::archive::{self, Row};
use crate::base::{Result, text};
use crate::cli::page::{self, Page};
use crate::cli::{Exit, Invocation};

/// List runs, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta library list --agent sql-helper --outcome failure")]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let (rows, has_more) =
            self.filter.page(invocation, |filter| archive::list(invocation.project()?, filter))?;
        invocation.show(&rows, |page, rows| {
            let rows: Vec<_> = rows.iter().map(|row| (row, row.record.task.as_deref())).collect();
            table(page, "TASK", &rows, has_more);
        })
    }
}

/// Prints a table of runs. Each run comes with a text for the last column, whose heading is
/// `title`.
pub fn table(page: &mut Page, title: &str, rows: &[(&Row, Option<&str>)], has_more: bool) {
    if rows.is_empty() {
        page.next("No run matches. See what the archive holds", "penta library stats");
        return;
    }
    let cells = |(Row { record: run, .. }, text): &(&Row, Option<&str>)| {
        [
            run.id.short().to_owned(),
            page::time(run.started),
            run.agent.to_string(),
            format!("{}{}", run.outcome, if run.is_unverified() { "*" } else { "" }),
            text::number(run.tool_calls),
            text::number(run.tool_errors),
            page::brief(text.unwrap_or("-"), 70),
        ]
    };
    page.table(
        ["RUN", "STARTED", "AGENT", "OUTCOME", ">CALLS", ">ERRORS", title],
        rows.iter().map(cells),
    );
    if rows.iter().any(|(row, _)| row.record.is_unverified()) {
        page.next(
            "* Unverified: it rests on the agent's own account. Give your verdict",
            "penta library mark",
        );
    }
    if has_more {
        page.line(format_args!(
            "These are the newest {}; --limit shows more.",
            text::number(rows.len())
        ));
    }
}
