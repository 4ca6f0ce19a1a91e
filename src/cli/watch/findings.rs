//! Runs `penta watch findings`, which lists the watcher's findings or shows a single finding.

use super::Clock;
use crate::automation::watch::{self, Finding, ListedFinding};
use crate::base::{Result, text};
use crate::cli::page::{self, BOLD, Page};
use crate::cli::{Exit, Invocation};

/// List the open findings, the most severe first, or show one in full
#[derive(clap::Args)]
#[command(after_help = "Examples:
  penta watch findings
  penta watch findings 3f9a")]
pub struct Args {
    /// A finding's id, or the start of it
    finding: Option<String>,
    /// Also list the findings that are closed, or that the filter drops
    #[arg(long, conflicts_with = "finding")]
    all: bool,
    #[command(flatten)]
    clock: Clock,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let project = invocation.project()?;
        let now = self.clock.now();
        if let Some(prefix) = &self.finding {
            return invocation.show(&watch::find(project, prefix, now)?, in_full);
        }
        let (listed, hidden): (Vec<_>, Vec<_>) = watch::findings(project, now)?
            .into_iter()
            .partition(|it| self.all || it.finding.is_shown());
        let dropped = hidden.iter().filter(|it| it.finding.is_open()).count();
        invocation.show(&listed, |page, listed| {
            table(page, listed.iter().map(|it| &it.finding));
            match (listed.is_empty(), watch::last_tick(project)) {
                (true, None) => {
                    page.next("No tick has run here yet. To look now", "penta watch tick")
                }
                (true, Some(it)) => page.line(format_args!(
                    "Nothing to show, as of {}.",
                    page::time(Some(it.last_tick))
                )),
                (false, _) => page
                    .blank()
                    .next("See one, and the reason for its decision", "penta watch findings ID")
                    .next("Teach the filter", "penta watch feedback ID useful|noise"),
            };
            if dropped > 0 {
                let what = format!("The filter drops {}", text::count(dropped, "finding"));
                page.next(&what, "penta watch findings --all");
            }
        })
    }
}

/// Prints findings as a table, or nothing if there are none.
pub fn table<'f>(page: &mut Page, findings: impl IntoIterator<Item = &'f Finding>) {
    let cells = |it: &Finding| {
        let seen = &it.details;
        let decision =
            if it.is_open() { page::word(it.assessment.decision) } else { page::word(it.state) };
        [it.id.clone(), page::word(seen.severity), decision, seen.rule.clone(), seen.title.clone()]
    };
    let rows: Vec<_> = findings.into_iter().map(cells).collect();
    if !rows.is_empty() {
        page.table(["ID", "SEVERITY", "DECISION", "RULE", "FINDING"], rows);
    }
}

fn in_full(page: &mut Page, ListedFinding { finding, rule_score }: &ListedFinding) {
    let seen = &finding.details;
    let decided = &finding.assessment;
    page.styled(BOLD, &seen.title).field("Id", &finding.id);
    page.field(
        "Rule",
        format_args!("{}, of the scanner {}\n{rule_score}", seen.rule, seen.scanner),
    );
    page.field("Severity", page::word(seen.severity));
    if let Some(path) = &seen.path {
        page.field("File", path);
    }
    page.field("Opened", page::time(Some(finding.opened)));
    if finding.reopened > 0 {
        page.field("Came back", text::count(finding.reopened, "time"));
    }
    match finding.closed {
        Some(_) => page.field("Closed", page::time(finding.closed)),
        None => page.field(
            "Decision",
            format_args!("{}: {}", page::word(decided.decision), decided.reason),
        ),
    };
    for action in &finding.actions {
        let outcome = action.outcome.map_or("is waiting", |it| it.describe());
        page.field("Action", format_args!("{} {outcome}", action.kind));
    }
    for it in finding.feedback.iter().map(|it| &it.feedback) {
        let note = it.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        page.field("Feedback", format_args!("{}, says {}{note}", page::word(it.verdict), it.by));
    }
    if !seen.detail.is_empty() {
        page.blank().line(&seen.detail);
    }
    if let Some(next) = seen.next.as_ref().filter(|_| finding.is_open()) {
        page.blank().next("Next", next);
    }
}
