//! `penta status`.

use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, Page};
use crate::cli::{Door, Exit};
use crate::overview::status::{Agents, Host, Status, status};

/// Names that a line lists before it counts the rest.
const LISTED: usize = 3;

/// Show what is there, and what to do next
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta status")]
pub struct Args {}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        door.show(&status(door.project()?)?, render)
    }
}

fn render(page: &mut Page, status: &Status) {
    let runs = status.runs.map(|it| match it.rate() {
        Some(_) => format!("{}; success rate {}", text::number(it.runs), page::rate(&it)),
        None => text::number(it.runs),
    });
    let apart = status.sub_agent_runs.filter(|it| Some(*it) != status.runs && it.rate().is_some());
    let apart = apart.map(|it| format!("\nsub-agents alone: {}", page::rate(&it)));
    let runs = runs.map(|runs| runs + &apart.unwrap_or_default());
    let pending = status.pending_suggestions.map(|it| text::count(it, "pending suggestion"));
    for (name, value) in [
        ("Runs", runs),
        ("Agents", status.agents.as_ref().map(agents)),
        ("Memory", status.notes.map(|it| text::count(it, "note"))),
        ("Wiki", status.wiki_pages.map(|it| text::count(it, "page"))),
        ("Lessons", pending),
    ] {
        page.field(name, value.as_deref().unwrap_or("off"));
    }
    let tasks: Vec<_> = status.waiting_tasks.iter().map(|id| format!("task {id}")).collect();
    let branches = status.reviews.iter().map(|it| it.branch.as_str());
    let waiting: Vec<_> = tasks.iter().map(String::as_str).chain(branches).collect();
    page.field("Waiting", or_none(some_of(&waiting)));
    if !status.held_gates.is_empty() {
        page.field("Held", text::count(status.held_gates.len(), "gate"));
    }
    if let Some(it) = &status.findings {
        let (open, when) = (text::number(it.open), page::time(Some(it.last_tick)));
        page.field("Findings", format_args!("{open} open, as of the tick at {when}"));
    }
    page.field("Hosts", or_none(Vec::from_iter(status.hosts.iter().map(host)).join("\n")));
    if let Some(it) = &status.unsynced {
        page.field("Unsynced", format_args!("{}, to {}", text::count(it.runs, "run"), it.remote));
    }
    if let Some(last) = status.faults.first() {
        let (count, when) = (text::number(status.faults.len()), page::time(Some(last.time)));
        let cause = page::brief(&last.error.to_string(), 200);
        page.field("Faults", format_args!("{count} in hooks this week, last at {when}:\n{cause}"));
    }
    page.blank().styled(BOLD, if status.next.is_empty() { "Nothing is waiting." } else { "Next" });
    for step in &status.next {
        page.next(&format!("  {}", step.what), &step.command);
    }
}

fn agents(agents: &Agents) -> String {
    let stages = agents.stages.iter().rev().filter(|(_, count)| **count > 0);
    let stages: Vec<_> = stages.map(|(stage, n)| format!("{} {stage}", text::number(*n))).collect();
    match Vec::from_iter(agents.due.iter().map(|id| id.as_str())) {
        due if due.is_empty() => or_none(stages.join(", ")),
        due => format!("{}\ndue for promotion: {}", stages.join(", "), some_of(&due)),
    }
}

fn host(it: &Host) -> String {
    let name = format!("{}{}", it.host, if it.installed { "" } else { " (not installed)" });
    match it.last_fired {
        Some(_) => format!("{name}: a hook last fired at {}", page::time(it.last_fired)),
        None => format!("{name}: no hook has fired yet"),
    }
}

fn some_of(names: &[&str]) -> String {
    match names.split_at_checked(LISTED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

fn or_none(list: String) -> String {
    if list.is_empty() { "none".into() } else { list }
}
