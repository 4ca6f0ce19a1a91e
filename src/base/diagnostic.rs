//! Defines the diagnostic: one result of `penta check`, `penta wiki lint` or `penta doctor`.
//!
//! The terminal, JSON, SARIF and GitHub output, the watcher and the verification of a task all
//! read this one type.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use super::document::Splice;
use super::error::{Error, Place};

/// How serious a diagnostic is, from the least to the most serious.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The diagnostic reports a check that passed. Only `penta doctor` reports such checks.
    Fine,
    /// The diagnostic only informs, or says what could not be verified.
    Note,
    /// Something looks wrong, but the command still succeeds.
    Warning,
    /// Something is wrong, and the command exits with 1.
    Error,
}

/// One result of a check of the project's files or set-up, such as a broken link. It says how
/// serious the problem is and what is wrong, and may say where it is and what to do about it.
#[derive(Debug, Serialize)]
pub struct Diagnostic {
    /// The name of the rule or check that produced the diagnostic, such as `broken-link`.
    pub rule: &'static str,
    pub severity: Severity,
    /// The file and line that the diagnostic is about, if it is about a file.
    #[serde(flatten)]
    pub place: Option<Place>,
    pub message: String,
    /// Advice on what the reader should do about the problem, if there is any.
    pub hint: Option<String>,
    /// Further keys that one particular check adds to the diagnostic's JSON, such as `belongs_in`.
    #[serde(flatten)]
    pub properties: BTreeMap<&'static str, &'static str>,
    /// The bytes of the file that are at fault, when that is less than the whole line.
    #[serde(skip)]
    pub span: Option<Range<usize>>,
    /// The edits with which `penta check --fix` repairs the file. They may contain a secret from
    /// the file, so they are never printed.
    #[serde(skip)]
    pub repair: Vec<Splice>,
    /// The line of the file at fault, which the terminal shows below the message, if one was
    /// attached.
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

/// A line of a file that is safe to print: its secrets are redacted, and its invisible characters
/// are spelled out.
#[derive(Debug)]
pub struct Excerpt {
    pub text: String,
    /// The byte range that the terminal underlines in the line of a file that it shows with a
    /// diagnostic.
    pub marked: Range<usize>,
}

impl Diagnostic {
    /// Makes a diagnostic for the check named `rule`, with the place, message and hint of `detail`.
    pub fn new(rule: &'static str, severity: Severity, detail: Error) -> Self {
        Self {
            rule,
            severity,
            place: detail.place,
            message: detail.message,
            hint: detail.hint,
            properties: BTreeMap::new(),
            span: None,
            repair: Vec::new(),
            excerpt: None,
        }
    }

    pub fn error(rule: &'static str, detail: Error) -> Self {
        Self::new(rule, Severity::Error, detail)
    }

    pub fn warning(rule: &'static str, detail: Error) -> Self {
        Self::new(rule, Severity::Warning, detail)
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn with_repair(self, repair: Vec<Splice>) -> Self {
        Self { repair, ..self }
    }

    /// Places a diagnostic about a whole file on the file's first line, so that editors and
    /// annotations have a line to point at.
    pub fn with_default_line(mut self) -> Self {
        if let Some(place) = &mut self.place {
            place.line.get_or_insert(1);
        }
        self
    }

    /// Returns the path of the diagnostic's file, or an empty string if it is about no file.
    pub fn path(&self) -> &str {
        self.place.as_ref().map_or("", |place| &place.path)
    }

    /// Returns the diagnostic's line, or 1 if it names no line.
    pub fn line(&self) -> usize {
        self.place.as_ref().and_then(|place| place.line).unwrap_or(1)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Tells whether `penta check --fix` can repair what the diagnostic reports.
    pub fn is_fixable(&self) -> bool {
        !self.repair.is_empty()
    }

    /// Joins the message and the hint, for output formats that have only one field for text.
    pub fn message_with_hint(&self) -> String {
        match &self.hint {
            Some(hint) => format!("{}\nhelp: {hint}", self.message),
            None => self.message.clone(),
        }
    }

    /// Returns the diagnostic's place, message and hint as an [`Error`], which prints as
    /// `path:line: message`.
    pub fn detail(&self) -> Error {
        Error { place: self.place.clone(), hint: self.hint.clone(), ..Error::new(&self.message) }
    }
}
