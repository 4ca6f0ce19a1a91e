//! Defines the subcommands of `penta review`, and the output that they share.

mod accept;
mod drop;
mod list;
mod push;
mod refresh;
mod show;

use super::{Exit, Invocation};
use crate::base::Result;
use crate::cli::page::{self, CYAN, PLAIN, Page};
use crate::store::project::Project;
use crate::store::review::{Proposed, Status};

/// Look at review branches, and land or drop them
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  penta review list
  penta review accept penta/stage/sql-helper")]
pub enum Command {
    List(list::Args),
    Show(show::Args),
    Accept(accept::Args),
    Drop(drop::Args),
    Refresh(refresh::Args),
    Push(push::Args),
}

impl Command {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        match self {
            Self::List(args) => args.run(invocation),
            Self::Show(args) => args.run(invocation),
            Self::Accept(args) => args.run(invocation),
            Self::Refresh(args) => args.run(invocation),
            Self::Push(args) => args.run(invocation),
            Self::Drop(args) => args.run(invocation),
        }
    }
}

/// Prints which branch a change was proposed on, and whether that branch was created, updated or
/// left alone.
pub fn proposed(page: &mut Page, proposed: &Proposed, change: impl std::fmt::Display) {
    page.span(PLAIN, format_args!("Proposed {change} on ")).span(CYAN, &proposed.branch);
    match proposed.status {
        Status::Created => page.blank(),
        Status::Edited => page.line(" (a person has edited that branch, so it was left as it is)"),
        status => page.line(format_args!(" ({})", page::word(status))),
    };
}

/// Prints what to do about a review branch that is in conflict.
fn suggest_dropping(page: &mut Page) {
    page.next("Drop what is out of date, and propose it again", "penta review drop BRANCH");
}

/// Prints the commands for reading, landing or pushing a review branch.
pub fn what_next(page: &mut Page, project: &Project, branch: &str) {
    page.next("Read it", format_args!("penta review show {branch}"));
    if project.config.review.protected {
        page.next("Open a pull request", format_args!("penta review push {branch}"));
    } else {
        page.next("Land it in this clone", format_args!("penta review accept {branch}"));
        page.next("Or open a pull request", format_args!("penta review push {branch}"));
    }
}
