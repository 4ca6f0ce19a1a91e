//! Defines the arguments and the output of `penta gepa show`.

use anstyle::Style;

use crate::base::Result;
use crate::base::trace::AgentId;
use crate::cli::page::{self, BOLD, Page};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::knowledge::skill::{self, SuggestionState};
use crate::learning::gepa::{self, Details, Shown};
use crate::learning::topics::evidence::Evidence;

/// Show a topic's evidence, or a suggestion's rule, evidence and diff
///
/// A topic's evidence quotes people's words from this machine's traces.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta gepa show 3f9a1c")]
pub struct Args {
    /// The id of the topic or the suggestion, or the start of it
    id: String,
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let shown = gepa::show(invocation.project()?, &self.id, self.since.since)?;
        invocation.show(&shown, |page, shown| match shown {
            Shown::Topic(evidence) => {
                self.since.explain(page, "");
                topic(page, evidence);
            }
            Shown::Suggestion(details) => suggestion(page, details),
        })
    }
}

fn topic(page: &mut Page, evidence: &Evidence) {
    // A wrapped quotation would go on without the mark that it stands after.
    for line in evidence.to_text().lines() {
        page.verbatim(Style::new(), line);
    }
    let id = &evidence.topic.id;
    page.blank().next("Suggest a rule", format_args!("penta gepa suggest {id} --rule TEXT"));
    page.next("Or dismiss the topic", format_args!("penta gepa reject {id}"));
}

fn suggestion(page: &mut Page, shown: &Details) {
    let filed = &shown.filed;
    let suggestion = &shown.filed.suggestion;
    let id = &suggestion.id;
    let kind = suggestion.label();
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
    let place = if skill::is_instruction_file(&suggestion.target) { "Goes into" } else { "Skill" };
    let paths = Vec::from_iter(suggestion.paths().map(String::as_str));
    page.field(place, paths.join(", ")).field("File", &filed.path);
    if let Some(reason) = suggestion.rejected.as_ref().and_then(|rejected| rejected.reason.as_ref())
    {
        page.field("Rejected", reason);
    }
    page.blank().styled(BOLD, "Evidence").line(&shown.explanation).blank().diff(&shown.diff);
    if filed.status == SuggestionState::Pending && suggestion.bypass().is_none() {
        page.blank().next("Take it", format_args!("penta gepa apply {id}"));
        page.next("Or not", format_args!("penta gepa reject {id}"));
    }
}
