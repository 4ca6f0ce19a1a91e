//! Runs `penta watch tick`, which scans once and acts on the findings.

use super::{Clock, Repositories, findings, print_problems};
use crate::automation::watch::{FindingAction, RepoOutcome, Tick, count_open};
use crate::base::{Result, text};
use crate::cli::page::{BOLD, CYAN, DIM, GREEN, Page, YELLOW};
use crate::cli::{Exit, Invocation};

/// How many new, reopened or closed findings a tick prints before it only counts the rest.
const LISTED: usize = 20;

/// Scan once, and open review branches and tasks for the findings that deserve them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta watch tick
  penta watch tick ../api ../web --dry-run")]
pub struct Args {
    #[command(flatten)]
    repositories: Repositories,
    /// Show what would be decided, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    clock: Clock,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let visits = self.repositories.open(invocation).tick(self.clock.now(), self.dry_run);
        let exit = print_problems(invocation, &visits);
        invocation.show(&visits, |page, visits| {
            visits.iter().for_each(|visit| render(page, visit));
            let mut ticks = visits.iter().flat_map(|visit| &visit.result);
            if ticks.any(|tick| !tick.dry_run && !tick.findings.is_empty()) {
                page.blank().next("See what is open, and why", "penta watch findings");
            }
        })?;
        Ok(exit)
    }
}

/// Prints what a tick changed in one repository.
pub fn render(page: &mut Page, visit: &RepoOutcome<Tick>) {
    let Some(tick) = &visit.result else { return };
    let changes = &tick.changes;
    page.span(BOLD, visit.repository.display());
    page.line(format_args!(": {}; {}", changes.summary(), count_open(&tick.findings)));
    if !tick.incomplete.is_empty() {
        page.styled(YELLOW, format_args!("  did not finish: {}", tick.incomplete.join(", ")));
    }
    if tick.dry_run {
        findings::table(page, &tick.findings);
        let actions = text::count(tick.actions, "action");
        page.styled(DIM, format_args!("This was a dry run. A tick would take {actions}."));
        return;
    }
    for (label, style, list) in [
        ("new", YELLOW, &changes.opened),
        ("back", YELLOW, &changes.reopened),
        ("closed", GREEN, &changes.closed),
    ] {
        for it in list.iter().take(LISTED) {
            page.span(style, format_args!("  {label:<8}"))
                .line(format_args!("{}  {}", it.id, it.details.title));
        }
        if list.len() > LISTED {
            page.styled(DIM, format_args!("  and {} more", text::number(list.len() - LISTED)));
        }
    }
    for (label, list) in [("acted", &changes.acted), ("settled", &changes.settled)] {
        for FindingAction { finding, action, .. } in list {
            let outcome = action.outcome.map_or("", |it| it.describe());
            page.span(CYAN, format_args!("  {label:<8}"))
                .line(format_args!("{finding}  {} {outcome}", action.kind));
        }
    }
}
