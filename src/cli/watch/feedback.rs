//! `penta watch feedback`.

use super::Clock;
use crate::automation::watch::{self, Deed, Listed, Verdict};
use crate::base::Result;
use crate::cli::page;
use crate::cli::{Door, Exit};

/// Tell the filter whether a finding was worth your attention
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta watch feedback 3f9a useful
  penta watch feedback 3f9a noise --note 'That page is frozen on purpose'")]
pub struct Args {
    /// The finding's id, or the start of it
    finding: String,
    /// What it was to you
    verdict: Verdict,
    /// Why, for whoever reads the finding later
    #[arg(long)]
    note: Option<String>,
    #[command(flatten)]
    clock: Clock,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        let Self { finding, verdict, note, clock } = self;
        let listed =
            watch::feedback(door.project()?, &finding, verdict, note.as_deref(), clock.now())?;
        door.show(&listed, |page, Listed { finding, standing }| {
            page.line(format_args!("Marked {} as {}.", finding.id, page::word(verdict)));
            page.field("Rule", format_args!("{}: {standing}", finding.sighting.rule));
            if finding.is_open() {
                let ruling = &finding.ruling;
                page.field(
                    "Decision",
                    format_args!("{}: {}", page::word(ruling.decision), ruling.reason),
                );
            }
            if let Some(action) = finding.waiting().filter(|_| verdict == Verdict::Noise) {
                let fate = match action.deed {
                    Deed::Task { .. } => {
                        "is cancelled at the next tick, unless it has been started"
                    }
                    Deed::Branch { .. } => "was left as it is",
                };
                page.field("Waiting", format_args!("{} {fate}", action.deed));
            }
        })
    }
}
