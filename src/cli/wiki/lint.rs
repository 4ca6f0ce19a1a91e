//! Implements `penta wiki lint`.

use std::collections::BTreeMap;

use crate::base::{Diagnostic, Result, text};
use crate::cli::page::{self, Page, RED, YELLOW};
use crate::cli::{Exit, Invocation};
use crate::knowledge::wiki;

/// Find broken links, orphans, stale pages, and text that memory repeats
///
/// A broken link or an unreadable page is an error, and the rest are warnings.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  penta wiki lint --strict")]
pub struct Args {
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

impl Args {
    pub fn run(self, invocation: &Invocation) -> Result<Exit> {
        let findings = wiki::lint(invocation.project()?)?;
        invocation.show(&findings, |page, findings| render(page, findings))?;
        Ok(Exit::no_if(findings.iter().any(|finding| self.strict || finding.is_error())))
    }
}

fn render(page: &mut Page, findings: &[Diagnostic]) {
    if findings.is_empty() {
        page.line("The wiki is in order.");
        return;
    }
    let mut by_rule: BTreeMap<_, usize> = BTreeMap::new();
    for finding in findings {
        let label = format!("{}[{}]", page::word(finding.severity), finding.rule);
        let style = if finding.is_error() { RED } else { YELLOW };
        page.problem(&label, style, &finding.detail());
        *by_rule.entry(finding.rule).or_default() += 1;
    }
    let counts: Vec<_> =
        by_rule.iter().map(|(rule, &count)| format!("{} {rule}", text::number(count))).collect();
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    page.blank().line(format_args!(
        "{} and {}: {}.",
        text::count(errors, "error"),
        text::count(findings.len() - errors, "warning"),
        counts.join(", ")
    ));
}
