//! Defines a statement of an instruction file, and finds the commands and names in it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use serde::Serialize;

use super::tone;
use crate::base::relevance::content_terms;
use crate::base::text;

/// One statement of an instruction file: a paragraph, a list item, a row of a table, or a line of
/// a code block.
#[derive(Debug, Clone, Serialize)]
pub struct Line {
    pub path: String,
    /// The number of the line on which the statement starts, counted from 1.
    pub line: usize,
    /// The statement's Markdown, without its bullet or indentation, and with its line breaks.
    pub text: String,
    /// The nearest heading above this statement of an instruction file.
    pub heading: Option<String>,
    pub form: Form,
    /// The text that introduces the statement: the paragraph before its list or code block, the
    /// list item that holds it, or the comment above it.
    #[serde(skip)]
    pub lead: String,
    /// The search terms of this statement of an instruction file, which are worked out when they
    /// are first needed.
    #[serde(skip)]
    pub(super) terms: OnceLock<BTreeSet<String>>,
}

/// The kind of Markdown in which a statement of an instruction file is written: prose, a code block
/// or a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Prose,
    Code,
    Table,
}

impl Line {
    /// Returns where this statement of an instruction file starts, as `path:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }

    /// Tells whether this statement of an instruction file contains a command or a name as whole
    /// words, in any letter case.
    pub fn names(&self, name: &str) -> bool {
        find_name(&self.text, name).is_some()
    }

    pub(super) fn terms(&self) -> &BTreeSet<String> {
        self.terms.get_or_init(|| content_terms(&self.text))
    }

    /// Narrows a statement of an instruction file, which may span several lines, to the one line
    /// that holds the byte at `offset`.
    pub(super) fn at(&self, offset: usize) -> Self {
        let before = text::line_at(self.text.as_bytes(), offset) - 1;
        let text = self.text.lines().nth(before).unwrap_or_default().to_owned();
        Self { line: self.line + before, text, terms: OnceLock::new(), ..self.clone() }
    }

    /// Tells whether a `path:line` lies within this statement of an instruction file, which may
    /// span several lines.
    pub(super) fn holds(&self, place: &str) -> bool {
        let number =
            place.strip_prefix(&self.path).and_then(|it| it.strip_prefix(':')?.parse().ok());
        number.is_some_and(|it| (self.line..self.line + self.text.lines().count()).contains(&it))
    }

    /// Lists the code in a statement of an instruction file: its code spans, or a line of a code
    /// block without its comment.
    pub(super) fn code(&self) -> Vec<&str> {
        let code = match self.form {
            Form::Code => vec![self.text.split('#').next().unwrap_or_default()],
            Form::Prose | Form::Table => self.text.split('`').skip(1).step_by(2).collect(),
        };
        code.into_iter().map(str::trim).filter(|code| !code.is_empty()).collect()
    }

    /// Tells whether a statement of an instruction file, or the text that introduces it, warns
    /// against the words at a byte offset of the statement.
    pub(super) fn forbids(&self, offset: usize) -> bool {
        let is_negated = match self.form {
            Form::Code => self.text.split_once('#').is_some_and(|it| tone::ends_negated(it.1)),
            Form::Prose | Form::Table => tone::is_negated_at(&self.text, offset),
        };
        // "If the tests do not start:" introduces a cure, and "Do not:" introduces what to avoid.
        is_negated || (tone::ends_negated(&self.lead) && !tone::is_condition(&self.lead))
    }
}

/// Returns the byte offset at which a text first has a command or a name as a whole.
pub fn find_name(text: &str, name: &str) -> Option<usize> {
    find_names(text, name).first().map(|span| span.start)
}

/// Lists where a text has a command or a name as a whole. Letter case and spacing may differ. `make
/// lint` is not found in `make lint-fix`.
pub fn find_names(text: &str, name: &str) -> Vec<Range<usize>> {
    let (text, name) = (text.to_ascii_lowercase(), name.to_ascii_lowercase());
    let Some(first) = name.split_whitespace().next() else { return Vec::new() };
    let whole = |(start, _): (usize, &str)| {
        let mut words = name.split_whitespace().skip(1);
        let rest = words.try_fold(&text[start + first.len()..], |rest, word| {
            let spaced = rest.strip_prefix(char::is_whitespace)?;
            spaced.trim_start().strip_prefix(word)
        })?;
        let is_part = continues(text[..start].chars().rev()) || continues(rest.chars());
        (!is_part).then_some(start..text.len() - rest.len())
    };
    text.match_indices(first).filter_map(whole).collect()
}

/// Tells whether the characters beside a name, given nearest first, make it part of a longer name.
fn continues(mut beside: impl Iterator<Item = char>) -> bool {
    match beside.next() {
        Some('-' | '_' | ':' | '.') => beside.next().is_some_and(|c| c.is_ascii_alphanumeric()),
        nearest => nearest.is_some_and(|c| c.is_ascii_alphanumeric()),
    }
}
