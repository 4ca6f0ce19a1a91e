//! What a rule finds, and the form in which it is safe to show.

use std::ops::Range;

use serde::Serialize;

use super::mask::Excerpt;
use super::{Rule, Subject, rules};
use crate::base::Error;
use crate::base::document::Splice;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// A rule's own words, which may still quote a secret.
pub struct Problem {
    pub severity: Severity,
    pub error: Error,
    /// The bytes at fault, where less than the whole line is.
    pub span: Option<Range<usize>>,
    pub repair: Vec<Splice>,
}

/// Holds no secret that the rules can find.
#[derive(Debug, Serialize)]
pub struct Finding {
    pub path: String,
    pub line: usize,
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub hint: Option<String>,
    /// Whether `--fix` repairs it.
    pub fixable: bool,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

impl Problem {
    pub fn new(severity: Severity, error: Error) -> Self {
        Self { severity, error, span: None, repair: Vec::new() }
    }

    pub fn warning(error: Error) -> Self {
        Self::new(Severity::Warning, error)
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn with_repair(self, repair: Vec<Splice>) -> Self {
        Self { repair, ..self }
    }

    pub fn path(&self) -> &str {
        self.error.place.as_ref().map_or("", |place| &place.path)
    }
}

impl Finding {
    /// The message with its hint, for formats that have one place for text.
    pub fn full_message(&self) -> String {
        match &self.hint {
            Some(hint) => format!("{}\nhelp: {hint}", self.message),
            None => self.message.clone(),
        }
    }

    pub(super) fn new(rule: &Rule, problem: &Problem, subject: Option<&Subject>) -> Self {
        let line = problem.error.line().unwrap_or(1);
        // That rule quotes nothing, and a password that is "password" would garble its words.
        let mask = subject.filter(|_| rule.name != rules::SECRET).map(Subject::mask);
        let hide = |text: &str| mask.map_or_else(|| text.to_owned(), |mask| mask.hide(text));
        Self {
            path: problem.path().to_owned(),
            line,
            rule: rule.name,
            severity: problem.severity,
            message: hide(&problem.error.message),
            hint: problem.error.hint.as_deref().map(hide),
            fixable: !problem.repair.is_empty(),
            excerpt: subject.and_then(|it| Excerpt::of(it, line, problem.span.clone())),
        }
    }
}
