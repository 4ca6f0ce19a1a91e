//! Defines the arguments and the output of `penta gepa history`.

use crate::base::Result;
use crate::cli::page;
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{self, SuggestionFile};

/// List the suggestions that were applied or rejected
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa history")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let cells = |filed: &SuggestionFile| {
            let when = filed.decided.map_or("not committed".into(), |time| page::time(Some(time)));
            [
                filed.suggestion.id.to_string(),
                page::word(filed.status),
                when,
                page::brief(&filed.suggestion.rule, 100),
            ]
        };
        invocation.show(&gepa::history(invocation.project()?)?, |page, history| {
            match history.len() {
                0 => page.line("No suggestion has been applied or rejected yet."),
                _ => page.table(["ID", "STATUS", "WHEN", "RULE"], history.iter().map(cells)),
            };
        })
    }
}
