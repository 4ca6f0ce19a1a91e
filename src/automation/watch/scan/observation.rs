//! Defines what a scanner reports: one thing that it saw, and what could be done about it.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::{Fix, Severity};
use crate::automation::watch::step::FindingDetails;
use crate::base::Error;

const SECRET: &str = "files/secret";
const FAILED: &str = "scanner/failed";
pub const NO_SOURCE: &str = "scanner/no-source";

/// One thing that a scanner saw, with its remedy if it has one. A scanner leaves the text
/// unredacted and its own name empty; `watch::analyse` takes care of both.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Observation {
    #[serde(flatten)]
    pub details: FindingDetails,
    pub remedy: Option<Remedy>,
}

/// What the watcher can do about a finding.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    /// A change that penta can put on a review branch by itself.
    Branch(Fix),
    /// A task for an agent. `text` describes the problem, and goes into the named template.
    Task { template: String, text: String },
}

/// Tells whether a scanner rule's findings are always shown, even if people have marked them as
/// noise. That is so for secrets and for failed scanners.
pub fn is_never_dropped(rule: &str) -> bool {
    [SECRET, FAILED].contains(&rule)
}

impl Observation {
    pub fn new(rule: &str, subject: impl Display, severity: Severity, title: impl Display) -> Self {
        let seen = FindingDetails {
            scanner: String::new(),
            rule: rule.into(),
            subject: subject.to_string(),
            path: None,
            severity,
            title: title.to_string(),
            detail: String::new(),
            next: None,
        };
        Self { details: seen, remedy: None }
    }

    /// Reports that a scanner failed.
    pub fn failure(scanner: &str, error: &Error) -> Self {
        Self::new(FAILED, scanner, Severity::High, format!("The {scanner} scanner failed"))
            .detail(in_full(error))
    }

    /// Makes the finding that a scanner is switched on but has nothing to scan, as when the
    /// repository has no wiki.
    pub fn no_source(what: &str, title: &str) -> Self {
        Self::new(NO_SOURCE, what, Severity::Low, title)
    }

    pub fn path(mut self, path: impl Display) -> Self {
        self.details.path = Some(path.to_string());
        self
    }

    pub fn severity(mut self, severity: Severity) -> Self {
        self.details.severity = severity;
        self
    }

    pub fn detail(mut self, detail: impl Display) -> Self {
        self.details.detail = detail.to_string();
        self
    }

    /// Sets the command that a person can run about the observation.
    pub fn next(mut self, command: impl Display) -> Self {
        self.details.next = Some(command.to_string());
        self
    }

    pub fn fix(self, fix: Option<Fix>) -> Self {
        Self { remedy: fix.map(Remedy::Branch), ..self }
    }

    /// Sets the remedy to a task, whose text is the observation's title and detail as set so far.
    pub fn task(self, template: &str) -> Self {
        let FindingDetails { title, detail, .. } = &self.details;
        let text = format!("{title}\n\n{detail}").trim_end().to_owned();
        Self { remedy: Some(Remedy::Task { template: template.into(), text }), ..self }
    }
}

/// Renders an error on one line, with its place and its hint.
pub fn in_full(error: &Error) -> String {
    error.hint.as_ref().map_or(error.to_string(), |hint| format!("{error} ({hint})"))
}
