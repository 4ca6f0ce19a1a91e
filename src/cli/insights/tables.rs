//! Prints the table that `penta insights --by` asks for.

use jiff::civil::Date;

use crate::base::cost::Spending;
use crate::base::text;
use crate::cli::page::{self, Page};
use crate::overview::insights::{Insights, Row};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum By {
    Day,
    Agent,
    Model,
    Project,
}

pub fn render(page: &mut Page, found: &Insights, by: By) {
    let named = |row: &Row<String>| cells(&row.name, row.runs, &row.spending);
    let dated = |row: &Row<Option<Date>>| {
        cells(&row.name.map_or("(no date)".into(), |day| day.to_string()), row.runs, &row.spending)
    };
    let (title, mut rows): (_, Vec<_>) = match by {
        By::Day => ("DAY", found.by.days.iter().map(dated).collect()),
        By::Agent => ("AGENT", found.by.agents.iter().map(named).collect()),
        By::Model => ("MODEL", found.by.models.iter().map(named).collect()),
        By::Project => ("PROJECT", found.by.projects.iter().map(named).collect()),
    };
    if rows.len() != 1 {
        rows.push(cells("(all)", found.runs, &found.spending));
    }
    page.table([title, ">RUNS", ">INPUT", ">OUTPUT", ">CACHED", ">TOKENS", ">COST"], rows);
}

fn cells(name: &str, runs: usize, spending: &Spending) -> [String; 7] {
    let tokens = spending.tokens;
    let kinds = tokens.kinds;
    let cached = kinds.cache_read.saturating_add(kinds.cache_write);
    let [input, output, cached, total] =
        [kinds.input, kinds.output, cached, tokens.total].map(text::rounded);
    [page::brief(name, 40), text::number(runs), input, output, cached, total, spending.brief()]
}
