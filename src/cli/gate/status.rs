//! Implements `penta gate status`, which lists the gates or shows one of them.

use std::collections::BTreeMap;

use super::view;
use crate::base::{Result, text};
use crate::cli::page::{self, Page, time};
use crate::cli::{Exit, Invocation};
use crate::quality::gate::{self, Awaited, LookBack, Report};

/// List the gates, or show one
///
/// For one gate, the exit code is the one that `gate run` gave, or 3 if files or settings have changed since it passed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gate status
  penta gate status 3fa9")]
pub struct Args {
    /// A gate's id, or the start of it
    id: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let reports = gate::status(invocation.project()?, self.id.as_deref())?;
        match &reports[..] {
            [report] if self.id.is_some() => view::show(invocation, report),
            _ => invocation.show(&reports, |page, reports| list(page, reports)),
        }
    }
}

fn list(page: &mut Page, reports: &[Report]) {
    if reports.is_empty() {
        page.line("No gate has run yet.").next("Run one", "penta gate run --task TASK FILE");
        return;
    }
    let row = |it: &Report| {
        let awaited = it.waits_for.map_or("", |awaited| match awaited {
            Awaited::Person => "a person",
            Awaited::Author => "its author",
            Awaited::Resume => "gate resume",
        });
        [
            it.id.clone(),
            time(Some(it.opened)),
            it.verdict.to_string(),
            it.rounds.to_string(),
            awaited.into(),
            page::brief(&it.task, 50),
        ]
    };
    page.table(
        ["GATE", "OPENED", "VERDICT", ">ROUNDS", "WAITS FOR", "TASK"],
        reports.iter().map(row),
    );
    let sampled = reports
        .iter()
        .filter(|it| it.look_back == Some(LookBack::Sample) && it.hindsight.is_some())
        .count();
    let misses: Vec<_> = reports.iter().filter_map(|it| it.missed_by.as_ref()).collect();
    if sampled > 0 {
        page.blank().line(format_args!(
            "Of {}, {} did not pass.",
            text::count(sampled, "sampled exemption"),
            misses.len()
        ));
    }
    let mut by_entry = BTreeMap::<_, usize>::new();
    for entry in misses.into_iter().flatten() {
        *by_entry.entry(entry).or_default() += 1;
    }
    for (entry, count) in by_entry {
        page.line(format_args!(
            "The allowlist entry {} let {count} through.",
            text::code(entry, 200)
        ));
    }
}
