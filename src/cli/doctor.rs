//! Implements `penta doctor`.

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::{Error, Result, Severity, text};
use crate::cli::page::{self, BOLD, CYAN, DIM, GREEN, Page, RED, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::overview::doctor::{Report, examine};
use crate::store::hook_log;

/// Find out why hooks do not fire, or an agent is not promoted
///
/// For each host it checks that the hooks are installed, are trusted and have fired. It also finds
/// skills that no host loads, unsynced runs, secrets that are already shared, privacy settings that
/// have no effect, and faults in hooks. It exits 1 only if something that was set up cannot work.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta doctor
  penta doctor --all
  penta doctor --clear")]
pub struct Args {
    /// First forget the faults that hooks have logged
    #[arg(long)]
    clear: bool,
    /// Give every reason why an agent is not promoted, however many there are. JSON always has them
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let (project, bad_settings) = match invocation.project() {
            Ok(project) => (project, None),
            Err(error) => (invocation.unconfigured_project()?, Some(error)),
        };
        if self.clear {
            hook_log::clear_faults(&project.repo);
        }
        let report = examine(project, bad_settings, self.all || invocation.json)?;
        invocation.show(&to_json(&report), |page, _| render(page, &report))?;
        Ok(Exit::no_if(report.count(Severity::Error) > 0))
    }
}

/// One finding in the output of `penta doctor --json`, which calls a diagnostic's severity `level`
/// and its rule `check`.
#[derive(Serialize)]
struct Row<'a> {
    level: &'static str,
    subject: &'a str,
    check: &'static str,
    #[serde(flatten)]
    detail: Error,
}

fn to_json(report: &Report) -> Value {
    let mut findings = Vec::new();
    for section in &report.sections {
        findings.extend(section.diagnostics.iter().map(|diagnostic| Row {
            level: level(diagnostic.severity),
            subject: &section.subject,
            check: diagnostic.rule,
            detail: diagnostic.detail(),
        }));
    }
    json!({"findings": findings, "hosts": report.hosts, "faults": report.faults})
}

/// Returns the word that `penta doctor` prints for a severity, in its text and in its JSON.
fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Fine => "fine",
        Severity::Note => "note",
        Severity::Warning => "warning",
        Severity::Error => "broken",
    }
}

fn render(page: &mut Page, report: &Report) {
    for section in &report.sections {
        page.styled(BOLD, &section.subject);
        for diagnostic in &section.diagnostics {
            let style = match diagnostic.severity {
                Severity::Fine => GREEN,
                Severity::Note => DIM,
                Severity::Warning => YELLOW,
                Severity::Error => RED,
            };
            page.span(style, format_args!("  {:<8}", level(diagnostic.severity)));
            page.line(page::brief(&diagnostic.detail().to_string(), 600));
            if let Some(hint) = &diagnostic.hint {
                page.span(CYAN, "          next: ").line(hint);
            }
        }
    }
    let warnings = text::count(report.count(Severity::Warning), "warning");
    page.blank().line(match report.count(Severity::Error) {
        0 => format!("Nothing is broken; {warnings}."),
        broken => format!("{} broken; {warnings}.", text::number(broken)),
    });
}
