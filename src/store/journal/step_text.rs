//! Finds and edits the free text in a step of a gate, a task or a finding.
//!
//! Everything that redacts, withholds, previews or purges steps goes through [`StepText`], so the
//! lists of keys in this file decide what counts as text. A new key that holds text must be added
//! to them.

use serde_json::Value;

use crate::base::Result;
use crate::base::document::{Document, Fields};
use crate::base::trace::{RunId, each_string};

/// The keys in a gate's, task's or finding's step whose values become empty when its text is
/// withheld from the journal.
const EMPTIED: [&str; 11] = [
    "task", "title", "reason", "problem", "quote", "missing", "subject", "detail", "next", "note",
    "path",
];
/// The keys in a gate's, task's or finding's step whose values become [`PLACEHOLDER`] when its text
/// is withheld from the journal, because their readers need a value that is not empty.
const REPLACED: [&str; 6] = ["fault", "cause", "sensitive", "files", "unread", "check"];
const PLACEHOLDER: &str = "withheld";
/// The key that marks a step, or a run's record, whose text was taken out.
pub const WITHHELD: &str = "text_withheld";

/// A step of any gate, task or finding, held as untyped front matter and a body so that its text
/// can be edited.
#[derive(Clone, PartialEq)]
pub struct StepText {
    fields: Fields,
    body: String,
}

impl StepText {
    pub fn new(fields: Fields, body: &str) -> Self {
        Self { fields, body: body.to_owned() }
    }

    pub fn of(file: &Document) -> Result<Self> {
        // Rendering puts a blank line before the body.
        Ok(Self::new(file.fields()?, file.body().strip_prefix('\n').unwrap_or(file.body())))
    }

    pub fn render(&self) -> Result<String> {
        Document::render(&self.fields, &self.body)
    }

    /// Returns the string under a top-level key of the step, such as its time under `at`.
    pub fn field(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str()
    }

    /// Returns the run that a task's step reports on.
    pub fn run(&self) -> Option<RunId> {
        let in_result = || self.fields.get("result")?.get("run")?.as_str();
        self.field("run").or_else(in_result)?.parse().ok()
    }

    pub fn is_withheld(&self) -> bool {
        self.fields.get(WITHHELD) == Some(&Value::Bool(true))
    }

    /// Lists the pieces of free text in the step, leaving out empty and withheld ones.
    pub fn texts(&self) -> Vec<String> {
        let mut texts = Vec::new();
        self.clone().visit(&mut |_, text| texts.push(std::mem::take(text)));
        texts.retain(|text| !text.is_empty() && text != PLACEHOLDER);
        texts
    }

    /// Returns the step with `change` applied to each piece of free text.
    pub fn with_each_text(&self, mut change: impl FnMut(&mut String)) -> Self {
        let mut changed = self.clone();
        changed.visit(&mut |_, text| change(text));
        changed
    }

    /// Returns the step with `change` applied to each piece of free text except a task's check
    /// command, which must stay runnable.
    pub fn with_each_prose(&self, mut change: impl FnMut(&mut String)) -> Self {
        let mut changed = self.clone();
        changed.visit(&mut |key, text| {
            if key != "check" {
                change(text);
            }
        });
        changed
    }

    /// Returns the step with all its free text taken out. A step with no text is returned
    /// unchanged.
    pub fn without_text(&self) -> Self {
        let mut bare = self.clone();
        bare.visit(&mut |key, text| {
            *text = if REPLACED.contains(&key) { PLACEHOLDER.into() } else { String::new() };
        });
        if bare != *self {
            bare.fields.insert(WITHHELD.into(), true.into());
        }
        bare
    }

    /// Calls `visit` with each piece of free text and its key. The body has an empty key.
    fn visit(&mut self, visit: &mut impl FnMut(&str, &mut String)) {
        visit_fields(&mut self.fields, visit);
        visit("", &mut self.body);
    }
}

fn visit_fields(fields: &mut Fields, visit: &mut impl FnMut(&str, &mut String)) {
    // Where a finding says that it queued a task, `task` is that task's id.
    let names_a_task = fields.get("kind").is_some_and(|kind| kind == "task");
    for (key, value) in fields {
        let key = key.as_str();
        if (EMPTIED.contains(&key) || REPLACED.contains(&key)) && !(key == "task" && names_a_task) {
            each_string(value, &mut |text| visit(key, text));
        } else {
            visit_nested(value, visit);
        }
    }
}

fn visit_nested(value: &mut Value, visit: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::Object(fields) => visit_fields(fields, visit),
        Value::Array(items) => items.iter_mut().for_each(|item| visit_nested(item, visit)),
        _ => {}
    }
}
