//! The free text in a step of a gate, a task or a finding.
//!
//! Everything that redacts, withholds, previews or purges steps goes through [`StepText`], so the
//! lists here decide what counts as text. A step that gains a key with text needs an entry.

use serde_json::Value;

use crate::base::Result;
use crate::base::document::{Document, Fields};
use crate::base::trace::{RunId, each_string};

/// Keys whose text is left empty when it is withheld.
const EMPTIED: [&str; 11] = [
    "task", "title", "reason", "problem", "quote", "missing", "subject", "detail", "next", "note",
    "path",
];
/// Keys whose readers need some text, and get [`PLACEHOLDER`] when it is withheld.
const REPLACED: [&str; 6] = ["fault", "cause", "sensitive", "files", "unread", "check"];
const PLACEHOLDER: &str = "withheld";
/// The key that is set in a step, or a run's record, whose text was taken out.
pub const WITHHELD: &str = "text_withheld";

/// A step of any kind, as its front matter and its body.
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

    /// Returns a top-level value that is a string, such as the step's kind under `step`.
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

    /// Lists the pieces of free text that are not empty.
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

    /// Like [`Self::with_each_text`], but leaves a task's check as it is, since that will be run.
    pub fn with_each_prose(&self, mut change: impl FnMut(&mut String)) -> Self {
        let mut changed = self.clone();
        changed.visit(&mut |key, text| {
            if key != "check" {
                change(text);
            }
        });
        changed
    }

    /// Returns the step with all its free text taken out. One that has none stays as it is.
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
