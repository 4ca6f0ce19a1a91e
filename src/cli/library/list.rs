//! `penta library list`.

use crate::cache::Filter;
use crate::cli::page::{self, Page};
use crate::cli::parse;
use crate::cli::{Door, Exit};
use crate::kit::{Result, text};
use crate::library::{self, Row};
use crate::trace::{AgentId, Outcome};

/// List runs, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta library list --agent sql-helper --outcome failure")]
pub struct Args {
    /// Only this agent's runs
    #[arg(long, value_name = "ID", value_parser = parse::<AgentId>)]
    agent: Option<AgentId>,
    /// Only runs that ended in success, failure or unknown
    #[arg(long, value_parser = parse::<Outcome>)]
    outcome: Option<Outcome>,
    /// Show at most N runs [default: 30, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        // One more than is shown tells whether there are more.
        let shown = self.limit.or((!door.json).then_some(30));
        let limit = shown.map(|shown| shown.saturating_add(1));
        let filter =
            Filter { agent: self.agent, outcome: self.outcome, limit, ..Filter::default() };
        let mut rows = library::list(door.project()?, &filter)?;
        let has_more = Some(rows.len()) == limit && rows.pop().is_some();
        door.show(&rows, |page, rows| render(page, rows, has_more))
    }
}

fn render(page: &mut Page, rows: &[Row], has_more: bool) {
    if rows.is_empty() {
        page.next("No runs match. Archive some", "penta library import PATH");
        return;
    }
    let cells = |Row { record: run, .. }: &Row| {
        [
            run.id.short().to_owned(),
            page::time(run.started),
            run.agent.to_string(),
            format!("{}{}", run.outcome, if run.is_unverified() { "*" } else { "" }),
            text::number(run.tool_calls),
            text::number(run.tool_errors),
            text::line(run.task.as_deref().unwrap_or("-"), 50),
        ]
    };
    page.table(
        ["RUN", "STARTED", "AGENT", "OUTCOME", ">CALLS", ">ERRORS", "TASK"],
        rows.iter().map(cells),
    );
    if rows.iter().any(|row| row.record.is_unverified()) {
        page.line("* unverified: it rests on the agent's own account");
    }
    if has_more {
        page.line(format_args!(
            "These are the newest {}; --limit shows more.",
            text::number(rows.len())
        ));
    }
}
