//! `penta gepa run`.

use crate::cli::{Door, Exit};
use crate::gepa;
use crate::kit::{Result, text};

/// Mine the archive for lessons, and write the best as suggestions
///
/// Suggestions go to .gepa/pending. No skill changes until one is applied and its branch accepted.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa run --limit 5")]
pub struct Args {
    /// Write at most N new suggestions [default: 3, or `gepa.limit`]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        door.show(&gepa::run(door.project()?, self.limit)?, |page, mined| {
            page.line(format_args!(
                "Mined {} of {}: {}, {}, {} known already.",
                text::number(mined.runs_mined),
                text::count(mined.runs, "run"),
                text::count(mined.recurring_errors, "recurring error"),
                text::count(mined.lessons, "lesson"),
                text::number(mined.known),
            ));
            for (runs, why) in [
                (mined.tenant_runs, "of tenants (`gepa.mine_tenants` is off)"),
                (mined.runs_without_text, "recorded without text (`library.journal_text` was off)"),
            ] {
                if runs > 0 {
                    page.line(format_args!("Could not mine {} {why}.", text::count(runs, "run")));
                }
            }
            if let Some(reason) = &mined.reason {
                page.line(format_args!("No new suggestion, because {reason}."));
                return;
            }
            page.blank();
            mined.suggestions.iter().for_each(|filed| super::card(page, filed));
            page.line(format_args!(
                "Wrote {} to .gepa/pending.",
                text::count(mined.suggestions.len(), "suggestion")
            ));
            if mined.held_back > 0 {
                page.line(format_args!(
                    "Held back {} for the next run.",
                    text::count(mined.held_back, "weaker one")
                ));
            }
            page.next("Read one with its evidence", "penta gepa show ID");
            page.next("Propose one as a pull request", "penta gepa apply ID && penta review push");
            page.line(
                "To share them undecided, commit that folder: on a branch, if the default one is \
                 protected.",
            );
        })
    }
}
