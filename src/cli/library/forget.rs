//! Implements `penta library forget`, which hides runs or purges them from the journal's history.

use crate::archive::{self, Forgotten, Quoting};
use crate::base::{Result, text};
use crate::cli::page::{BOLD, Page};
use crate::cli::{Exit, Invocation};
use crate::store::journal::LogKind;

/// How many of the files and commits that still quote a purged run are listed. `--json` has them
/// all.
const PLACES_SHOWN: usize = 20;

/// Hide runs in every clone, and keep them from being imported again
///
/// What was already shared of the runs stays in the journal's history, unless you purge it. A purge
/// also removes what tasks, gates and findings quote of them, and names the files that still do.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta library forget 3f9a1c --purge")]
pub struct Args {
    /// The runs' ids, or the starts of them. With --purge, also the id of a task, gate or finding
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,
    /// Also remove the runs from the journal's history, for good
    #[arg(long)]
    purge: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&archive::forget(invocation.project()?, &self.runs, self.purge)?, render)
    }
}

fn render(page: &mut Page, forgotten: &Forgotten) {
    let runs = text::count(forgotten.runs.len(), "run");
    if !forgotten.purged {
        page.line(format_args!(
            "Forgot {runs}. The text stays in the journal's history; --purge removes it."
        ));
        page.next("Tell the other clones", "penta sync");
        return;
    }
    if !forgotten.runs.is_empty() {
        page.line(format_args!("Purged {runs} from the journal and its history."));
    }
    for log in &forgotten.text_removed_from {
        page.line(format_args!("Purged text from {} {}.", log.kind.noun(), log.id));
    }
    if forgotten.text_removed_from.iter().any(|log| log.kind == LogKind::Tasks) {
        page.line(
            "A task that has lost all its text cannot be tried again. Add it anew if need be.",
        );
    }
    if !forgotten.still_quoted_in.is_empty() {
        page.blank().styled(BOLD, "These still quote it, and are yours to change:");
        forgotten.still_quoted_in.iter().take(PLACES_SHOWN).for_each(|it| render_place(page, it));
        if let more @ 1.. = forgotten.still_quoted_in.len().saturating_sub(PLACES_SHOWN) {
            page.line(format_args!("  and {more} more; `git grep` finds them by their words"));
        }
        page.blank();
    }
    page.next("Do the same on each remote, and through it in every clone", "penta sync [REMOTE]");
    page.next("Then have git delete its unreachable copies", "git gc --prune=now");
    page.line("If a secret was ever pushed, change it: a forge may keep unreachable objects.");
}

fn render_place(page: &mut Page, place: &Quoting) {
    page.line(match place {
        Quoting::File { path, branch: None } => format!("  {path}"),
        Quoting::File { path, branch: Some(branch) } => format!("  {path}, on {branch}"),
        Quoting::Commit { commit, subject } => {
            format!("  the message of commit {}: {subject}", commit.short())
        }
    });
}
