//! Defines a statement of an instruction file, and finds the commands and names in it.

use serde::Serialize;

/// One statement of an instruction file: a paragraph, a list item, a row of a table, or a line of
/// a code block.
#[derive(Debug, Clone, Serialize)]
pub struct Line {
    pub path: String,
    /// The number of the line on which the statement starts, counted from 1.
    pub line: usize,
    /// The statement's Markdown, without its bullet or indentation, and with its line breaks.
    pub text: String,
    /// The nearest heading above the statement.
    pub heading: Option<String>,
    pub form: Form,
    /// The text that introduces the statement: the paragraph before its list or code block, the
    /// list item that holds it, or the comment above it.
    #[serde(skip)]
    pub lead: String,
}

/// The kind of Markdown in which a statement is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Prose,
    Code,
    Table,
}

impl Line {
    /// Returns the statement's place as `path:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }

    /// Tells whether the statement has a command or a name as a whole, in any letter case.
    pub fn names(&self, name: &str) -> bool {
        find_name(&self.text, name).is_some()
    }
}

/// Finds a command or a name as a whole in a text, and returns the byte offset at which it starts.
/// Letter case and spacing may differ. `make lint` is not found in `make lint-fix`.
pub fn find_name(text: &str, name: &str) -> Option<usize> {
    let (text, name) = (text.to_ascii_lowercase(), name.to_ascii_lowercase());
    let first = name.split_whitespace().next()?;
    let is_whole = |&start: &usize| {
        let mut words = name.split_whitespace().skip(1);
        let rest = words.try_fold(&text[start + first.len()..], |rest, word| {
            let spaced = rest.strip_prefix(char::is_whitespace)?;
            spaced.trim_start().strip_prefix(word)
        });
        let starts_inside = continues(text[..start].chars().rev());
        !starts_inside && rest.is_some_and(|rest| !continues(rest.chars()))
    };
    text.match_indices(first).map(|(start, _)| start).find(is_whole)
}

/// Tells whether the characters beside a name, given nearest first, make it part of a longer name.
fn continues(mut beside: impl Iterator<Item = char>) -> bool {
    match beside.next() {
        Some('-' | '_' | ':' | '.') => beside.next().is_some_and(|c| c.is_ascii_alphanumeric()),
        nearest => nearest.is_some_and(|c| c.is_ascii_alphanumeric()),
    }
}
