//! Defines the arguments and the output of `penta review list`.

use crate::base::Result;
use crate::cli::page;
use crate::cli::{Exit, Invocation};
use crate::learning::cluster;
use crate::store::review::{self, State, Summary};

/// List review branches, including those that teammates have pushed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta review list")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let cells = |it: &Summary| {
            [
                it.branch.clone(),
                page::word(it.state),
                page::time(Some(it.created)),
                match &it.remote {
                    Some(remote) => format!("{} (by {}, on {remote})", it.title, it.author),
                    None => it.title.clone(),
                },
            ]
        };
        invocation.show(&review::list(project, cluster::refuse_unearned)?, |page, branches| {
            if branches.is_empty() {
                page.line("Nothing awaits review.");
                return;
            }
            page.table(["BRANCH", "STATE", "CREATED", "CHANGE"], branches.iter().map(cells))
                .blank();
            let has = |state| branches.iter().any(|it| it.state == state);
            if [State::Ready, State::Behind, State::Edited, State::Protected].into_iter().any(has) {
                super::what_next(page, project, "BRANCH");
            }
            if has(State::Protected) && branches.len() > 1 {
                page.next(
                    "Once one is merged, the others may conflict. Rebuild them",
                    "penta review push",
                );
            }
            if has(State::Landed) {
                page.next("Tidy away what has landed", "penta review refresh");
            }
            if has(State::Conflict) || has(State::Blocked) {
                page.next("See why one cannot land", "penta review show BRANCH");
            }
            if has(State::Conflict) {
                super::suggest_dropping(page);
            }
        })
    }
}
