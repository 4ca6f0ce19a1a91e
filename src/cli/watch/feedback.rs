//! Runs `penta watch feedback`, which records whether a finding was useful or noise.

use super::Clock;
use crate::automation::watch::{self, ActionKind, ListedFinding, Verdict};
use crate::base::Result;
use crate::cli::page;
use crate::cli::{Exit, Invocation};

/// Tell the filter whether a finding was worth your attention
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta watch feedback 3f9a useful
  penta watch feedback 3f9a noise --note 'That page is frozen on purpose'")]
pub struct Args {
    /// The finding's id, or the start of it
    finding: String,
    /// Whether the finding was useful to you, or noise
    verdict: Verdict,
    /// Your reason, which is shown with the finding
    #[arg(long)]
    note: Option<String>,
    #[command(flatten)]
    clock: Clock,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let Self { finding, verdict, note, clock } = self;
        let listed = watch::feedback(
            invocation.project()?,
            &finding,
            verdict,
            note.as_deref(),
            clock.now(),
        )?;
        invocation.show(&listed, |page, ListedFinding { finding, rule_score }| {
            page.line(format_args!("Marked {} as {}.", finding.id, page::word(verdict)));
            page.field("Rule", format_args!("{}: {rule_score}", finding.details.rule));
            if finding.is_open() {
                let decided = &finding.assessment;
                page.field(
                    "Decision",
                    format_args!("{}: {}", page::word(decided.decision), decided.reason),
                );
            }
            if let Some(action) = finding.waiting().filter(|_| verdict == Verdict::Noise) {
                let what_happens = match action.kind {
                    ActionKind::Task { .. } => {
                        "is cancelled at the next tick, unless it has been started"
                    }
                    ActionKind::Branch { .. } => "was left as it is",
                };
                page.field("Waiting", format_args!("{} {what_happens}", action.kind));
            }
        })
    }
}
