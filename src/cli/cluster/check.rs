//! Defines the arguments and the output of `penta cluster check`.

use crate::base::Result;
use crate::cli::page::{RED, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::learning::cluster::{self, Audited, Verdict};

/// Audit every recorded stage against the journal
///
/// A stage that was never earned is an error, and so is a file that cannot be read. A stage that
/// the agent has since fallen below, or that this clone cannot verify, is a warning.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta cluster check --strict")]
pub struct Args {
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let audited = cluster::audit(invocation.project()?)?;
        let is_error =
            |it: &Audited| matches!(it.verdict, Verdict::NeverEarned(_) | Verdict::Unreadable);
        invocation.show(&audited, |page, audited| {
            if audited.is_empty() {
                page.line("No stage is recorded yet.");
                return;
            }
            let cells = |it: &Audited| {
                [
                    it.id.to_string(),
                    it.stage.map_or("-".into(), |stage| stage.to_string()),
                    // The verdict has one spelling here, in `--json` and in the manual.
                    serde_json::json!(it.verdict)["verdict"].as_str().unwrap_or_default().into(),
                ]
            };
            page.table(["AGENT", "STAGE", "VERDICT"], audited.iter().map(cells));
            for (it, problem) in audited.iter().filter_map(|it| Some((it, it.problem.as_ref()?))) {
                let (label, style) =
                    if is_error(it) { ("error", RED) } else { ("warning", YELLOW) };
                page.blank().problem(label, style, problem);
            }
        })?;
        let fails = audited.iter().any(|it| is_error(it) || (self.strict && it.problem.is_some()));
        Ok(Exit::no_if(fails))
    }
}
