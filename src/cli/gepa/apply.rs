//! Defines the arguments and the output of `penta gepa apply`.

use serde::Serialize;

use crate::base::{Error, Result};
use crate::cli::page::Page;
use crate::cli::review::{proposed, what_next};
use crate::cli::{Exit, Invocation};
use crate::learning::gepa::{self, Applied};

/// Put a suggestion's rule into its file, on a review branch
///
/// To reword the rule first, edit `rule` in the suggestion's file. A rule that has no trigger and
/// is for everyone goes into AGENTS.md or CLAUDE.md, and any other into a skill.
///
/// With several ids, each gets its own branch, and one that fails does not stop the others. The
/// JSON then has the lists `applied` and `errors`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gepa apply 3f9a1c
  penta gepa apply 3f9a1c 7be204")]
pub struct Args {
    /// Each suggestion's id, or the start of it
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Have the rule refuse the commands that its --on-command trigger fires on
    #[arg(long)]
    block: bool,
}

/// The result of `penta gepa apply` with several ids.
#[derive(Default, Serialize)]
struct Report {
    applied: Vec<Applied>,
    errors: Vec<Error>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let apply = if self.block { gepa::apply_blocking } else { gepa::apply };
        if let [id] = &self.ids[..] {
            return invocation.show(&apply(project, id)?, |page, applied| {
                render(page, applied);
                what_next(page, project, &applied.proposed.branch);
            });
        }
        let mut report = Report::default();
        for id in &self.ids {
            match apply(project, id) {
                Ok(applied) => report.applied.push(applied),
                Err(error) => report.errors.push(error),
            }
        }
        invocation.show(&report, |page, report| {
            report.applied.iter().for_each(|applied| render(page, applied));
            if !report.applied.is_empty() {
                what_next(page, project, "BRANCH");
            }
        })?;
        report.errors.iter().for_each(|error| invocation.print_error(error));
        Ok(match report.errors.iter().all(|error| error.refusal) {
            true => Exit::no_if(!report.errors.is_empty()),
            false => Exit::CouldNotRun,
        })
    }
}

fn render(page: &mut Page, applied: &Applied) {
    proposed(page, &applied.proposed, format_args!("an edit of {}", applied.target));
}
