//! Implements `penta eval list`, which lists the regression cases.

use crate::base::{Result, text};
use crate::cli::{Exit, Invocation, page};
use crate::learning::eval;

/// List the regression cases
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta eval list")]
pub struct Args {}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&eval::list(invocation.project()?)?, |page, cases| {
            if cases.is_empty() {
                page.next("No cases yet. Make one", "penta eval add --help");
                return;
            }
            let rows = cases.iter().map(|case| {
                [
                    case.name.clone(),
                    case.last.map_or("-".into(), page::word),
                    page::brief(&case.judge.command().to_string(), 30),
                    page::brief(&case.task, 60),
                ]
            });
            page.table(["CASE", "LAST RUN", "COMMAND", "TASK"], rows);
            let untrusted = cases.iter().filter(|case| !case.trusted).count();
            if untrusted > 0 {
                let what =
                    format!("Read and allow the commands of {}", text::count(untrusted, "case"));
                page.blank().next(&what, "penta trust");
            }
        })
    }
}
