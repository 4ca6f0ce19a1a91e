//! `penta doctor`.

use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, CYAN, DIM, GREEN, Page, RED, YELLOW};
use crate::cli::{Door, Exit};
use crate::overview::doctor::{Level, Report, examine};
use crate::store::hook_log;

/// Find out why hooks do not fire, or an agent is not promoted
///
/// For each host it checks that the hooks are installed, are trusted and have fired. It also finds
/// skills that no host loads, unsynced runs, secrets that are already shared, privacy settings that
/// have no effect, and faults in hooks. It exits 1 only if something that was set up cannot work.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta doctor
  penta doctor --clear")]
pub struct Args {
    /// First forget the faults that hooks have logged
    #[arg(long)]
    clear: bool,
}

impl Args {
    pub fn run(self, door: &Door) -> Result<Exit> {
        let (project, bad_settings) = match door.project() {
            Ok(project) => (project, None),
            Err(error) => (door.unconfigured_project()?, Some(error)),
        };
        if self.clear {
            hook_log::clear_faults(&project.repo);
        }
        let report = examine(project, bad_settings)?;
        door.show(&report, render)?;
        Ok(Exit::no_if(report.count(Level::Broken) > 0))
    }
}

fn render(page: &mut Page, report: &Report) {
    for findings in report.findings.chunk_by(|a, b| a.subject == b.subject) {
        page.styled(BOLD, &findings[0].subject);
        for finding in findings {
            let style = match finding.level {
                Level::Fine => GREEN,
                Level::Note => DIM,
                Level::Warning => YELLOW,
                Level::Broken => RED,
            };
            page.span(style, format_args!("  {:<8}", page::word(finding.level)));
            page.line(page::brief(&finding.detail.to_string(), 600));
            if let Some(hint) = &finding.detail.hint {
                page.span(CYAN, "          next: ").line(hint);
            }
        }
    }
    let warnings = text::count(report.count(Level::Warning), "warning");
    page.blank().line(match report.count(Level::Broken) {
        0 => format!("Nothing is broken; {warnings}."),
        broken => format!("{} broken; {warnings}.", text::number(broken)),
    });
}
