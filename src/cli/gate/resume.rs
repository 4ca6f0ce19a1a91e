//! Implements `penta gate resume`, which continues unfinished gates.

use super::view;
use crate::base::Result;
use crate::cli::{Exit, Invocation};
use crate::quality::gate;

/// Continue a gate, or all the gates that are unfinished on this machine
///
/// No finished review is repeated. It also makes the reviews that asynchronous gates left for
/// later.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gate resume
  penta gate resume 3fa9")]
pub struct Args {
    /// A gate's id, or the start of it
    id: Option<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let reports = gate::resume(invocation.project()?, self.id.as_deref())?;
        if let ([report], Some(_)) = (&reports[..], &self.id) {
            return view::show(invocation, report);
        }
        invocation.show(&reports, |page, reports| {
            for report in reports {
                view::describe(page, report);
                page.blank();
            }
            if reports.is_empty() {
                page.line("No gate is unfinished.");
            }
        })?;
        let exits: Vec<_> = reports.iter().map(view::exit).collect();
        Ok([Exit::SaidNo, Exit::Waiting]
            .into_iter()
            .find(|exit| exits.contains(exit))
            .unwrap_or(Exit::Fine))
    }
}
