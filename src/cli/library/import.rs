//! Defines `penta library import`, and prints what was imported.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::archive::{self, Discovered, Imported, Options};
use crate::base::trace::AgentId;
use crate::base::{Result, text};
use crate::cli::page::{self, Page};
use crate::cli::{Exit, Invocation, parse, progress};
use crate::hosts::history::Searched;
use crate::store::cache::Tally;

/// Archive runs from your hosts' history, or from files, folders or standard input
///
/// With no path, it finds what hosts keep for this repository, its subfolders and its worktrees.
///
/// The format is told from the content. Importing again adds nothing, and a transcript that has
/// grown updates its run. If some input cannot be read the rest still goes in, and the exit code is 2.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta library import
  penta library import runs.jsonl
  penta library import - --agent sql-helper")]
pub struct Args {
    /// Files or folders, or `-` for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Record every run as this agent's
    #[arg(long, value_name = "ID", requires = "paths", value_parser = parse::<AgentId>)]
    agent: Option<AgentId>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let options = Options { agent: self.agent, user: invocation.user.clone() };
        let bar = progress::of_import();
        if self.paths.is_empty() {
            let found = archive::discover(invocation.project()?, &options, &bar)?;
            drop(bar);
            let unreadable = found.hosts.iter().flat_map(|host| &host.unreadable);
            unreadable.take(SHOWN).for_each(|warning| invocation.print_warning(warning));
            let exit = print_problems(invocation, &found.imported);
            return invocation.show(&found, render_discovered).and(Ok(exit));
        }
        let imported = archive::import(invocation.project()?, &self.paths, &options, &bar)?;
        drop(bar);
        let exit = print_problems(invocation, &imported);
        invocation.show(&imported, render).and(Ok(exit))
    }
}

/// How many errors, and how many warnings, `penta library import` prints. `--json` lists them all.
const SHOWN: usize = 20;

/// How many agents the table after an import lists, so that the output fits on a screen.
const AGENTS_SHOWN: usize = 15;

fn print_problems(invocation: &Invocation, imported: &Imported) -> Exit {
    imported.warnings.iter().take(SHOWN).for_each(|warning| invocation.print_warning(warning));
    print_errors(invocation, imported)
}

pub fn print_errors(invocation: &Invocation, imported: &Imported) -> Exit {
    imported.errors.iter().take(SHOWN).for_each(|error| invocation.print_error(error));
    if imported.failed > 0 { Exit::CouldNotRun } else { Exit::Fine }
}

fn render(page: &mut Page, imported: &Imported) {
    render_counts(page, imported);
    if imported.commit.is_some() {
        page.next("See what keeps coming up", "penta gepa candidates");
    }
}

fn render_discovered(page: &mut Page, found: &Discovered) {
    render_hosts(page, &found.hosts);
    if found.hosts.iter().all(|host| host.found == 0) {
        page.line("Found no history of this repository. Work here with a host, then import again.");
        page.next("If the transcripts are elsewhere", "penta library import PATH");
        page.next("To try penta on made-up history", "penta demo");
        return;
    }
    render_counts(page, &found.imported);
    if !found.agents.is_empty() {
        render_agents(page.blank(), &found.agents);
        super::stats::repeats(
            page,
            &found.repeated_errors,
            found.agents.values().map(|it| it.runs).sum(),
        );
        page.blank().next("See what keeps coming up", "penta gepa candidates");
    }
}

fn render_hosts(page: &mut Page, hosts: &[Searched]) {
    let cells = |host: &Searched| {
        let [found, others, unknown, unreadable] =
            [host.found, host.other_projects, host.could_not_tell.len(), host.unreadable.len()]
                .map(text::number);
        let places: Vec<_> = host.looked_in.iter().map(|place| page::from_home(place)).collect();
        [host.host.to_owned(), found, others, unknown, unreadable, places.join(", ")]
    };
    let titles =
        ["HOST", ">TRANSCRIPTS", ">OTHER PROJECTS", ">PROJECT UNKNOWN", ">UNREADABLE", "LOOKED IN"];
    page.table(titles, hosts.iter().map(cells)).blank();
    if let Some(first) = hosts.iter().find_map(|host| host.could_not_tell.first()) {
        page.line(format_args!(
            "Skipped transcripts whose repository is unknown, such as {}",
            page::from_home(first)
        ));
        page.line("--json lists them all. Import any that are yours by path.");
    }
    let left_out: Vec<_> = hosts.iter().flat_map(|host| &host.left_out).collect();
    if let Some(first) = left_out.first() {
        page.line(format_args!(
            "Skipped {} in a form that penta does not read, such as {}",
            text::count(left_out.len(), "file"),
            page::from_home(first)
        ));
        page.line("--json lists them all. penta reads .jsonl, .jsonl.zst and .jsonl.gz there.");
    }
}

/// Prints a table of the agents that have the most runs.
fn render_agents(page: &mut Page, agents: &BTreeMap<AgentId, Tally>) {
    let mut agents: Vec<_> = agents.iter().collect();
    agents.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.runs));
    let rows = agents.iter().take(AGENTS_SHOWN).map(|(agent, tally)| {
        let [runs, successes, failures, unknown] =
            [tally.runs, tally.successes, tally.failures, tally.unknown].map(text::number);
        [agent.to_string(), runs, successes, failures, unknown, page::rate(tally)]
    });
    page.table(["AGENT", ">RUNS", ">SUCCESSES", ">FAILURES", ">UNKNOWN", "RATE"], rows);
    if agents.len() > AGENTS_SHOWN {
        page.next(
            &format!("See all {}", text::count(agents.len(), "agent")),
            "penta library stats",
        );
    }
}

pub fn render_counts(page: &mut Page, imported: &Imported) {
    let [updated, unchanged, failed] =
        [imported.updated, imported.unchanged, imported.failed].map(text::number);
    page.line(format_args!(
        "Added {}; {updated} updated, {unchanged} unchanged, {failed} failed.",
        text::count(imported.added, "run")
    ));
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for skipped in &imported.skipped {
        by_reason.entry(&skipped.reason).or_default().push(&skipped.path);
    }
    for (reason, paths) in by_reason {
        let more = if paths.len() > 1 {
            format!(" and {} more", text::number(paths.len() - 1))
        } else {
            String::new()
        };
        page.line(format_args!("Skipped, as {reason}: {}{more}", paths[0]));
    }
    if imported.errors.len().max(imported.warnings.len()) > SHOWN {
        page.line(format_args!(
            "Only the first {SHOWN} errors and warnings are shown; --json lists them all."
        ));
    }
}
