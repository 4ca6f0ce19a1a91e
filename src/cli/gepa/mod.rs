//! `penta gepa`.

mod apply;
mod history;
mod pending;
mod reject;
mod run;
mod show;

use super::{Door, Exit};
use crate::cli::page::{BOLD, DIM, Page, YELLOW};
use crate::gepa::{CAUTION, Filed};
use crate::kit::Result;
use crate::kit::text;

/// Turn runs into skill edits
#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Args),
    Pending(pending::Args),
    Show(show::Args),
    Apply(apply::Args),
    Reject(reject::Args),
    History(history::Args),
}

impl Command {
    pub fn run(self, door: &Door) -> Result<Exit> {
        match self {
            Self::Run(args) => args.run(door),
            Self::Pending(args) => args.run(door),
            Self::Show(args) => args.run(door),
            Self::Apply(args) => args.run(door),
            Self::Reject(args) => args.run(door),
            Self::History(args) => args.run(door),
        }
    }
}

/// A suggestion in three lines.
fn card(page: &mut Page, filed: &Filed) {
    let suggestion = &filed.suggestion;
    page.span(BOLD, &suggestion.id).line(format_args!("  for {}", suggestion.target));
    page.line(format_args!("  {}", text::line(&suggestion.rule, usize::MAX)));
    if let Some(evidence) = &suggestion.evidence {
        let (worked, tried) = (text::number(evidence.worked), text::count(evidence.tried, "time"));
        page.styled(
            DIM,
            format_args!(
                "  Worked {worked} of {tried}, on {}.",
                text::count(evidence.tasks, "task")
            ),
        );
    }
    if suggestion.evidence.as_ref().is_some_and(|evidence| evidence.forceful) {
        page.styled(YELLOW, format_args!("  {CAUTION}"));
    }
    if let Some(branch) = &filed.branch {
        page.styled(DIM, format_args!("  In review on {branch}."));
    }
    page.blank();
}
