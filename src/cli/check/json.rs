//! Defines how `penta check --json` prints a diagnostic.

use serde::Serialize;

use crate::base::{Diagnostic, Severity};

/// One finding in the output of `penta check --json`, where every finding has a path and a line.
#[derive(Serialize)]
pub struct Row<'a> {
    path: &'a str,
    line: usize,
    rule: &'static str,
    severity: Severity,
    message: &'a str,
    hint: Option<&'a str>,
    fixable: bool,
}

pub fn row(finding: &Diagnostic) -> Row<'_> {
    Row {
        path: finding.path(),
        line: finding.line(),
        rule: finding.rule,
        severity: finding.severity,
        message: &finding.message,
        hint: finding.hint.as_deref(),
        fixable: finding.is_fixable(),
    }
}
