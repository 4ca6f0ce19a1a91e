//! Scans the wiki with the rules of `penta wiki lint`.

use super::diagnostics::Checker;
use super::{Observation, Scan, Severity};
use crate::base::{Diagnostic, Result};
use crate::knowledge::wiki::{self, rule};

const WIKI_LINT: Checker = Checker {
    name: "wiki",
    command: "penta wiki lint",
    urgency: |diagnostic| if diagnostic.is_error() { Severity::Medium } else { Severity::Low },
    summary,
    template: |_| Some("fix-wiki"),
};

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    let project = scan.project;
    if !project.files()?.list_through(wiki::FOLDER)?.iter().any(|path| wiki::is_page(path)) {
        let missing = Observation::no_source("wiki", "There is no wiki to scan").detail(
            "The wiki module is on, and wiki/ has no page. Start one, or take it out of `modules`.",
        );
        seen.push(missing.next("penta wiki init"));
        return Ok(());
    }
    seen.extend(WIKI_LINT.observe(scan, |files| wiki::lint_in(project, files, scan.now))?);
    Ok(())
}

fn summary(diagnostic: &Diagnostic) -> String {
    match diagnostic.rule {
        rule::UNREADABLE => "cannot be read".into(),
        rule::BROKEN_LINK => "has a broken link".into(),
        rule::ORPHAN => "is linked from nowhere".into(),
        rule::STALE => "may be out of date".into(),
        rule::DUPLICATE => "repeats what memory says".into(),
        other => format!("fails the check `{other}`"),
    }
}
