//! Defines the arguments and the output of `penta review push`.

use std::cell::Cell;

use crate::archive::Direction;
use crate::automation::publish::{self, Options, Publication, Published, Status};
use crate::base::Result;
use crate::cli::page::{CYAN, PLAIN, Page};
use crate::cli::{Exit, Invocation, automatic_sync, sync};

/// Sync the journal, push review branches, and open their pull requests
///
/// Pull requests are opened through `gh`. Without `gh`, a link for opening each is printed. A pull
/// request that was closed unmerged counts as a rejection.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta review push
  penta review push penta/stage/sql-helper --yes")]
pub struct Args {
    /// Push only these review branches
    #[arg(value_name = "BRANCH")]
    branches: Vec<String>,
    /// The remote to push to [default: origin, or the only one]
    #[arg(long)]
    remote: Option<String>,
    /// Agree to the journal's push without being asked
    #[arg(long, short)]
    yes: bool,
    /// Open a pull request even if an earlier one was closed
    #[arg(long, requires = "branches")]
    again: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let options =
            Options { branches: &self.branches, remote: self.remote.as_deref(), again: self.again };
        let is_first_push = Cell::new(false);
        let direction = Direction::Both {
            agrees: &|outgoing| {
                is_first_push.set(true);
                self.yes || sync::confirm_push(invocation, outgoing)
            },
        };
        let Publication { synced, branches } =
            publish::push(invocation.project()?, &options, &direction)?;
        invocation.show(&branches, |page, branches| {
            if synced.fetched + synced.pushed + synced.traces_shared > 0
                || synced.purged
                || synced.withheld.is_some()
            {
                sync::render(page, &synced);
            }
            branches.iter().for_each(|published| render(page, published));
            if branches.iter().any(|it| it.status == Status::Conflict) {
                super::suggest_dropping(page);
            }
            if branches.is_empty() && synced.withheld.is_none() {
                page.line("Nothing awaits review.");
            }
            let is_offered = is_first_push.get() && synced.withheld.is_none() && !invocation.trust;
            if let Some(remote) = synced.remote.as_ref().filter(|_| is_offered) {
                automatic_sync::hint(page, remote);
            }
        })?;
        Ok(Exit::no_if(synced.withheld.is_some()))
    }
}

fn render(page: &mut Page, published: &Published) {
    let what = match (published.status, published.pushed, &published.url) {
        (Status::Opened, ..) => "opened a pull request",
        (Status::Open, true, _) => "updated its pull request",
        (Status::Open, false, _) => "has a pull request already",
        (Status::Link, false, _) if published.note.is_some() => "was not pushed",
        (Status::Link, _, Some(_)) => "is on the remote; open its pull request at",
        (Status::Link, _, None) => "is on the remote; open its pull request there",
        (Status::Landed, ..) => "has landed, so the local branch was removed",
        (Status::Declined, ..) => "was closed unmerged, which counts as a rejection",
        (Status::Conflict | Status::Deleted, ..) => "was not pushed",
    };
    page.span(PLAIN, format_args!("{}: {what}", published.branch));
    page.styled(CYAN, published.url.as_ref().map(|url| format!(" {url}")).unwrap_or_default());
    if let Some(note) = &published.note {
        page.line(format_args!("  {note}"));
    }
}
