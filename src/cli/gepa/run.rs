//! Defines the arguments and the output of `penta gepa run`.

use crate::base::{Result, text};
use crate::cli::page::Page;
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{self, Mined};

/// Mine the archive for lessons, and write the best as suggestions
///
/// Suggestions go to .gepa/pending. No skill changes until one is applied and its branch accepted.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gepa run --limit 5
  penta gepa run --if-due")]
pub struct Args {
    /// Write at most N new suggestions [default: 3, or `gepa.limit`]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Do nothing unless there are `gepa.due_runs` new runs, or `gepa.due_hours` have passed with any
    #[arg(long)]
    if_due: bool,
    /// Let the model for `reflect` reword each new rule. The rule's evidence and quoted text do not
    /// change
    #[arg(long)]
    polish: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation
            .show(&gepa::run(invocation.project()?, self.limit, self.if_due, self.polish)?, render)
    }
}

fn render(page: &mut Page, mined: &Mined) {
    if mined.ran {
        super::funnel(page, &mined.funnel);
        page.blank();
    }
    if let Some(reason) = &mined.funnel.reason {
        page.line(format_args!("No new suggestion, because {reason}."));
        if mined.ran {
            page.next(
                "See what stopped each pattern, and any early leads",
                "penta gepa candidates",
            );
        }
        return;
    }
    mined.suggestions.iter().for_each(|filed| super::card(page, filed));
    page.line(format_args!(
        "Wrote {} to .gepa/pending.",
        text::count(mined.suggestions.len(), "suggestion")
    ));
    if mined.funnel.held_back > 0 {
        page.line(format_args!(
            "Held back {} for the next run.",
            text::count(mined.funnel.held_back, "weaker one")
        ));
    }
    page.next("Read one with its evidence", "penta gepa show ID");
    page.next("Put one on a review branch", "penta gepa apply ID");
    page.line("They need no commit: whoever has synced mines the same ones.");
}
