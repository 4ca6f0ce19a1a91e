//! Implements `penta gate classify`, which prints the class of a task.

use crate::base::Result;
use crate::cli::page::word;
use crate::cli::{Exit, Invocation};
use crate::quality::gate::classify;
use crate::store::trust;

/// Say whether a task is GENERATE, ACTION, MAINTENANCE or QUERY
///
/// The allowlist is asked first, then rules, then a model if there is one. In doubt it is GENERATE.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta gate classify 'Add retries to the uploader'
  penta gate classify 'git fetch && cargo test'")]
pub struct Args {
    /// The task in English or Chinese, or a shell line
    #[arg(required = true)]
    task: Vec<String>,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let found = classify(project, &trust::models(project)?, &self.task.join(" "));
        invocation.show(&found, |page, found| {
            page.field("Class", found.class);
            page.field("Confidence", format_args!("{:.2}", found.confidence));
            page.field("By", format_args!("{}: {}", word(found.by), found.reason));
            for entry in &found.entries {
                page.field("Entry", entry);
            }
            for fallback in &found.fallbacks {
                page.field("Fallback", fallback);
            }
        })
    }
}
