//! `penta library forget`.

use crate::cli::{Door, Exit};
use crate::kit::{Result, text};
use crate::library;

/// Hide runs in every clone, and keep them from being imported again
///
/// Their text stays in the journal's history, unless you purge it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta library forget 3f9a1c --purge")]
pub struct Args {
    /// The runs' ids, or the starts of them
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,
    /// Also remove them from the journal's history, for good
    #[arg(long)]
    purge: bool,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        door.show(&library::forget(door.project()?, &self.runs, self.purge)?, |page, forgotten| {
            let runs = text::count(forgotten.runs.len(), "run");
            if forgotten.purged {
                page.line(format_args!("Purged {runs} from the journal and its history."));
                page.next(
                    "Do the same on each remote, and through it in every clone",
                    "penta sync [REMOTE]",
                );
                page.next("Then have git delete its unreachable copies", "git gc --prune=now");
                page.line("Suggestions in .gepa quote errors too, and are not touched.");
                page.line(
                    "Nor are findings, tasks and gates: what they quote stays in the journal.",
                );
                page.line(
                    "If a secret was ever pushed, change it: a forge may keep unreachable objects.",
                );
            } else {
                page.line(format_args!(
                    "Forgot {runs}. The text stays in the journal's history; --purge removes it."
                ));
                page.next("Tell the other clones", "penta sync");
            }
        })
    }
}
