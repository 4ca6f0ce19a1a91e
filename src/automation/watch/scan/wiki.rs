//! The wiki's health.

use super::problems::{self, Problem};
use super::{Observation, Scan, Severity};
use crate::base::{Error, Result};
use crate::knowledge::wiki::{self, Rule};

pub fn scan(scan: &Scan<'_>, seen: &mut Vec<Observation>) -> Result<()> {
    let project = scan.project;
    if !project.files()?.list_through(wiki::FOLDER)?.iter().any(|path| wiki::is_page(path)) {
        let missing = Observation::no_source("wiki", "There is no wiki to scan").detail(
            "The wiki module is on, and wiki/ has no page. Start one, or take it out of `modules`.",
        );
        seen.push(missing.next("penta wiki init"));
        return Ok(());
    }
    seen.extend(problems::observe(scan, "penta wiki lint", |files| {
        let findings = wiki::lint_in(project, files, scan.now)?.into_iter();
        Ok(findings.map(|it| problem(it.rule, it.problem)).collect())
    })?);
    Ok(())
}

fn problem(rule: Rule, error: Error) -> Problem {
    let (name, severity, gist) = match rule {
        Rule::Unreadable => ("unreadable", Severity::Medium, "cannot be read"),
        Rule::BrokenLink => ("broken-link", Severity::Medium, "has a broken link"),
        Rule::Orphan => ("orphan", Severity::Low, "is linked from nowhere"),
        Rule::Stale => ("stale", Severity::Low, "may be out of date"),
        Rule::Duplicate => ("duplicate", Severity::Low, "repeats what memory says"),
    };
    Problem {
        rule: format!("wiki/{name}"),
        severity,
        gist: gist.into(),
        error,
        template: Some("fix-wiki"),
    }
}
