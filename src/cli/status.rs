//! Runs `penta status`, and lays out its text.

use crate::automation::waiting::Item;
use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, CYAN, DIM, PLAIN, Page, YELLOW};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::hosts;
use crate::overview::status::{Agents, Host, Status, status};

/// How many of the things that wait for a person `penta status` prints before it only counts the
/// rest.
const MAX_WAITING: usize = 20;

/// Show what is there, what waits for a person, and what to do next
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta status")]
pub struct Args {
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&status(invocation.project()?, self.since.since)?, |page, status| {
            self.since.explain(page, "That narrows only the runs and their success rate.");
            render(page, status);
        })
    }
}

fn render(page: &mut Page, status: &Status) {
    for (name, value) in [
        ("Runs", runs(status)),
        ("Agents", status.agents.as_ref().map(agents)),
        ("Memory", status.notes.map(|it| text::count(it, "note"))),
        ("Wiki", status.wiki_pages.map(|it| text::count(it, "page"))),
        ("Lessons", lessons(status)),
    ] {
        page.field(name, value.as_deref().unwrap_or("off"));
    }
    if !status.open_topics.is_empty() {
        page.field(
            "Topics",
            format_args!("{} without a rule", text::number(status.open_topics.len())),
        );
    }
    if status.waiting.is_empty() {
        page.field("Waiting", "none");
    }
    if let Some(it) = &status.findings {
        let open = text::number(it.open);
        let when = page::time(Some(it.last_tick));
        page.field("Findings", format_args!("{open} open, as of the tick at {when}"));
    }
    page.field("Hosts", or_none(Vec::from_iter(status.hosts.iter().map(host)).join("\n")));
    if let Some(it) = &status.unsynced {
        page.field("Unsynced", format_args!("{}, to {}", text::count(it.runs, "run"), it.remote));
    }
    if let Some(last) = status.faults.first() {
        let count = text::number(status.faults.len());
        let when = page::time(Some(last.time));
        let cause = page::brief(&last.error.to_string(), 200);
        page.field("Faults", format_args!("{count} in hooks this week, last at {when}:\n{cause}"));
    }
    if !status.waiting.is_empty() {
        waiting(page, &status.waiting);
    }
    page.blank().styled(BOLD, if status.next.is_empty() { "Nothing is waiting." } else { "Next" });
    for step in &status.next {
        page.next(&format!("  {}", step.what), &step.command);
    }
}

fn waiting(page: &mut Page, items: &[Item]) {
    page.blank().styled(BOLD, format_args!("Waiting for a person ({})", text::number(items.len())));
    for item in items.iter().take(MAX_WAITING) {
        page.span(YELLOW, format_args!("  {}: ", item.kind.label()));
        page.line(page::brief(&item.title, 120));
        if let Some(detail) = &item.detail {
            page.styled(DIM, format_args!("    {}", page::brief(detail, 200)));
        }
        for command in &item.commands {
            page.span(PLAIN, "    ").verbatim(CYAN, command);
        }
    }
    if items.len() > MAX_WAITING {
        let rest = text::number(items.len() - MAX_WAITING);
        page.next(&format!("  and {rest} more"), "penta status --json");
    }
}

/// Describes the archive's runs and their success rate, or returns `None` if its module is off.
fn runs(status: &Status) -> Option<String> {
    let all = status.runs?;
    let mut description = text::number(all.runs);
    if all.rate().is_some() {
        description += &format!("; success rate {}", page::rate(&all));
    }
    if let Some(sub_agents) = status.sub_agent_runs.filter(|it| *it != all && it.rate().is_some()) {
        description += &format!("\nsub-agents alone: {}", page::rate(&sub_agents));
    }
    Some(description)
}

fn agents(agents: &Agents) -> String {
    let stages = agents.stages.iter().rev().filter(|(_, count)| **count > 0);
    let stages: Vec<_> = stages.map(|(stage, n)| format!("{} {stage}", text::number(*n))).collect();
    let mut description = or_none(stages.join(", "));
    let built_in = agents.due.iter().filter(|it| hosts::is_built_in_agent(it)).count();
    if built_in > 0 {
        let built_in = text::count(built_in, "built-in agent");
        description += &format!("\n{built_in} could be promoted, if you ask for it");
    }
    description
}

/// Counts the pending suggestions and the adopted rules, or returns `None` if their module is off.
fn lessons(status: &Status) -> Option<String> {
    let pending = text::count(status.pending_suggestions?, "pending suggestion");
    Some(match status.adopted_rules? {
        0 => pending,
        adopted => format!("{pending}, {}", text::count(adopted, "adopted rule")),
    })
}

fn host(it: &Host) -> String {
    let name = format!("{}{}", it.host, if it.installed { "" } else { " (not installed)" });
    match it.last_fired {
        Some(_) => format!("{name}: a hook last fired at {}", page::time(it.last_fired)),
        None => format!("{name}: no hook has fired yet"),
    }
}

fn or_none(list: String) -> String {
    if list.is_empty() { "none".into() } else { list }
}
