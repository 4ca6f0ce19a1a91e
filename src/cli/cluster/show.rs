//! Defines the arguments and the output of `penta cluster show`.

use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, GREEN, Page, YELLOW};
use crate::cli::since::SinceArg;
use crate::cli::{Exit, Invocation};
use crate::learning::cluster::{self, Profile, Shown};

/// Show one agent's record, stage, progress and specialities
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta cluster show sql-helper")]
pub struct Args {
    /// The agent's name, or the start of it
    agent: String,
    #[command(flatten)]
    since: SinceArg,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let shown = cluster::show(invocation.project()?, &self.agent, self.since.since)?;
        invocation.show(&shown, |page, shown| {
            self.since.explain(page, super::STAGES_IGNORE_SINCE);
            let agent = &shown.agent;
            let tally = &shown.agent.tally;
            let successes = text::count(tally.successes, "success");
            let failures = text::count(tally.failures, "failure");
            page.styled(BOLD, &agent.id).field("Stage", agent.stage).field("Earned", agent.earned);
            page.field(
                "Runs",
                format_args!(
                    "{}: {successes}, {failures}, {} unknown",
                    text::number(tally.runs),
                    text::number(tally.unknown)
                ),
            );
            page.field("Rate", page::rate(tally))
                .field("Quality", text::count(tally.high_quality, "high-quality run"));
            page.field("Adopted", text::count(agent.adopted, "suggestion"));
            if let Some(evidence) = &agent.evidence {
                let successes = text::count(evidence.successes, "success");
                let failures = text::count(evidence.failures, "failure");
                page.field(
                    "Evidence",
                    format_args!(
                        "{successes} and {failures} at journal commit {}",
                        text::head(&evidence.journal, 10)
                    ),
                );
            }
            if let Some(decision) = &agent.overridden {
                page.field("Override", format_args!("by {}: {}", decision.by, decision.reason));
            }
            history(page, shown);
            if let Some(next) = agent.next {
                page.blank().styled(BOLD, format_args!("Towards {next}"));
            }
            for requirement in &agent.progress {
                let (style, state) = if requirement.is_met() {
                    (GREEN, "  met      ")
                } else {
                    (YELLOW, "  not yet  ")
                };
                page.span(style, state).line(requirement);
            }
            if agent.due {
                page.blank().next(
                    &super::next_step(agent),
                    format_args!("penta cluster promote {}", agent.id.quoted()),
                );
            }
        })
    }
}

fn history(page: &mut Page, shown: &Shown) {
    let Profile { domains, tools, recoveries } = &shown.profile;
    for (name, values, gap) in [
        ("Domains", domains, ", "),
        ("Tools", tools, ", "),
        ("Recoveries", recoveries, "\n"),
        ("Shared skills", &shown.shared_skills, ", "),
    ] {
        if !values.is_empty() {
            page.field(name, values.join(gap));
        }
    }
    page.runs("Recent tasks", &shown.recent_tasks);
}
