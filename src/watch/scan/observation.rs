//! One thing that a scanner saw, and what could be done about it.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::{Fix, Severity};
use crate::kit::Error;

const SECRET: &str = "files/secret";
const FAILED: &str = "scanner/failed";
pub const NO_SOURCE: &str = "scanner/no-source";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Observation {
    /// Such as `wiki/broken-link`. The reward filter learns by it.
    pub rule: String,
    /// With the rule, its identity: so it holds no count, date or line number.
    pub subject: String,
    pub path: Option<String>,
    pub severity: Severity,
    pub title: String,
    pub detail: String,
    /// The command that a person would run.
    pub next: Option<String>,
    pub remedy: Option<Remedy>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    /// A change that penta can propose by itself.
    Branch(Fix),
    /// Work for an agent. `text` is the problem, and goes into the template.
    Task { template: String, text: String },
}

/// Whether a rule's findings have to be shown, however unwelcome they have been.
pub fn is_never_dropped(rule: &str) -> bool {
    [SECRET, FAILED].contains(&rule)
}

impl Observation {
    pub fn new(rule: &str, subject: impl Display, severity: Severity, title: impl Display) -> Self {
        Self {
            rule: rule.into(),
            subject: subject.to_string(),
            path: None,
            severity,
            title: title.to_string(),
            detail: String::new(),
            next: None,
            remedy: None,
        }
    }

    pub fn failure(scanner: &str, error: &Error) -> Self {
        Self::new(FAILED, scanner, Severity::High, format!("The {scanner} scanner failed"))
            .detail(in_full(error))
    }

    /// For something that is on, and has nothing to look at.
    pub fn no_source(what: &str, title: &str) -> Self {
        Self::new(NO_SOURCE, what, Severity::Low, title)
    }

    pub fn path(self, path: impl Display) -> Self {
        Self { path: Some(path.to_string()), ..self }
    }

    pub fn detail(self, detail: impl Display) -> Self {
        Self { detail: detail.to_string(), ..self }
    }

    pub fn next(self, command: impl Display) -> Self {
        Self { next: Some(command.to_string()), ..self }
    }

    pub fn fix(self, fix: Option<Fix>) -> Self {
        Self { remedy: fix.map(Remedy::Branch), ..self }
    }

    /// Offers what it says so far as a task.
    pub fn task(self, template: &str) -> Self {
        let text = format!("{}\n\n{}", self.title, self.detail).trim_end().to_owned();
        Self { remedy: Some(Remedy::Task { template: template.into(), text }), ..self }
    }
}

/// With its place and its hint, on one line.
pub fn in_full(error: &Error) -> String {
    error.hint.as_ref().map_or(error.to_string(), |hint| format!("{error} ({hint})"))
}
