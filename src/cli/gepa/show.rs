//! Defines the arguments and the output of `penta gepa show`.

use crate::base::Result;
use crate::base::trace::AgentId;
use crate::cli::page::{self, BOLD};
use crate::cli::{Exit, Invocation};
use crate::knowledge::skill::SuggestionState;
use crate::learning::gepa;

/// Show a suggestion's rule, evidence and diff
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa show 3f9a1c")]
pub struct Args {
    /// The suggestion's id, or the start of it
    id: String,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        invocation.show(&gepa::show(invocation.project()?, &self.id)?, |page, shown| {
            let filed = &shown.filed;
            let suggestion = &shown.filed.suggestion;
            let id = &suggestion.id;
            let kind = page::word(suggestion.kind);
            let status = page::word(filed.status);
            page.styled(BOLD, format_args!("Suggestion {id} ({kind}, {status})"))
                .field("Rule", &suggestion.rule);
            page.field(
                "Agents",
                suggestion.agents.iter().map(AgentId::as_str).collect::<Vec<_>>().join(", "),
            );
            if let Some(mined) = &suggestion.mined {
                page.field("As mined", mined);
            }
            page.field("Skill", &suggestion.target).field("File", &filed.path);
            if let Some(reason) =
                suggestion.rejected.as_ref().and_then(|rejected| rejected.reason.as_ref())
            {
                page.field("Rejected", reason);
            }
            page.blank()
                .styled(BOLD, "Evidence")
                .line(&shown.explanation)
                .blank()
                .diff(&shown.diff);
            if filed.status == SuggestionState::Pending && suggestion.bypass().is_none() {
                page.blank().next("Take it", format_args!("penta gepa apply {id}"));
                page.next("Or not", format_args!("penta gepa reject {id}"));
            }
        })
    }
}
