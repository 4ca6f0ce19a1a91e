//! Removing secrets, once, on the way in.
//!
//! Storage takes only a [`Redacted`] value, and only this module can make one.

mod assignment;
mod rules;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::{Deref, Range};

use regex::Regex;
use serde_json::Value;

use crate::kit::{Result, text};
use crate::trace::{Run, Step, each_string};

/// The most that is stored of one step's text.
pub const MAX_STEP: usize = 256 << 10;
/// Text this far past a cut is searched too, so that no secret is split and missed.
const MARGIN: usize = 16 << 10;

/// A value that holds no secret that the rules can find.
#[derive(Debug, Clone)]
pub struct Redacted<T>(T);

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Where a secret is in a text, and what kind it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub range: Range<usize>,
    pub kind: &'static str,
}

/// A run made fit to store, and the size in bytes of each step that had to be cut.
pub struct Scrubbed {
    pub run: Redacted<Run>,
    pub cuts: Vec<usize>,
}

pub struct Redactor<'a> {
    patterns: &'a [Regex],
}

impl<'a> Redactor<'a> {
    /// The built-in rules, and the user's own `patterns`.
    pub fn new(patterns: &'a [Regex]) -> Self {
        Self { patterns }
    }

    /// The secrets in a text, in order. Overlapping finds are joined.
    pub fn secrets(&self, text: &str) -> Vec<Secret> {
        let own = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        let own = own
            .filter(|found| !found.is_empty())
            .map(|found| Secret { range: found.range(), kind: "custom" });
        let mut found: Vec<_> =
            rules::find(text).chain(assignment::find(text)).chain(own).collect();
        found.sort_by_key(|secret| secret.range.start);
        found.dedup_by(|next, kept| {
            let overlaps = next.range.start < kept.range.end;
            if overlaps {
                kept.range.end = kept.range.end.max(next.range.end);
            }
            overlaps
        });
        found
    }

    pub fn text(&self, text: &str) -> Redacted<String> {
        let mut text = text.to_owned();
        self.scrub(&mut text);
        Redacted(text)
    }

    /// Redacts every field of a run, and cuts steps down to [`MAX_STEP`].
    pub fn run(&self, mut run: Run) -> Result<Scrubbed> {
        let header = &mut run.header;
        let mut cuts = Vec::new();
        header.agent = self.text(header.agent.as_str()).parse()?;
        self.scrub(&mut header.origin.source);
        let labels = [
            &mut header.id,
            &mut header.task_key,
            &mut header.kind,
            &mut header.model,
            &mut header.user,
        ];
        for text in labels.into_iter().chain([&mut header.task]).flatten() {
            cuts.extend(self.scrub_and_cut(text, MAX_STEP));
        }
        for step in &mut run.steps {
            if let Step::ToolCall { id, .. }
            | Step::ToolResult { id, .. }
            | Step::Error { id, .. } = step
            {
                self.scrub(id);
            }
            if let Step::ToolCall { tool, input, .. } = step {
                self.scrub(tool);
                cuts.extend(self.scrub_input(input));
            }
            cuts.extend(step.text_mut().and_then(|text| self.scrub_and_cut(text, MAX_STEP)));
        }
        Ok(Scrubbed { run: Redacted(run), cuts })
    }

    fn scrub(&self, text: &mut String) {
        let secrets = self.secrets(text);
        if !secrets.is_empty() {
            let (mut clean, mut done) = (String::with_capacity(text.len()), 0);
            for Secret { range, kind } in secrets {
                clean.extend([&text[done..range.start], "[redacted:", kind, "]"]);
                done = range.end;
            }
            *text = clean + &text[done..];
        }
        if let Cow::Owned(clean) = rules::without_home_names(text) {
            *text = clean;
        }
    }

    /// Keeps both ends of an overlong text. Returns its size if it was cut.
    fn scrub_and_cut(&self, text: &mut String, max: usize) -> Option<usize> {
        let size = text.len();
        if size <= max + 2 * MARGIN {
            self.scrub(text);
            if text.len() <= max {
                return None;
            }
        }
        // The mark has to fit as well, or storing the text again would cut it again.
        let half = max / 2 - 64;
        let (head, tail) = (
            self.text(text::head(text, half + MARGIN)),
            self.text(text::tail(text, half + MARGIN)),
        );
        *text = format!(
            "{}\n[cut from {size} bytes]\n{}",
            text::head(&head, half),
            text::tail(&tail, half)
        );
        Some(size)
    }

    fn scrub_input(&self, input: &mut Value) -> Option<usize> {
        let mut cut = None;
        each_string(input, &mut |text| cut = cut.max(self.scrub_and_cut(text, MAX_STEP / 2)));
        self.scrub_by_name(input);
        // Many values, each within its limit, can still be too much together.
        let mut whole = input.to_string();
        if whole.len() > MAX_STEP {
            cut = cut.max(self.scrub_and_cut(&mut whole, MAX_STEP / 4));
            *input = whole.into();
        }
        cut
    }

    /// Redacts the names of arguments, and values that only their name shows to be secret.
    fn scrub_by_name(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_by_name(item)),
            Value::Object(fields) => {
                for (mut name, mut value) in std::mem::take(fields) {
                    if value.is_object() || value.is_array() {
                        self.scrub_by_name(&mut value);
                    } else if let Some(kind) = self.kind_by_name(&name, &value) {
                        value = format!("[redacted:{kind}]").into();
                    }
                    self.scrub(&mut name);
                    fields.insert(name, value);
                }
            }
            _ => {}
        }
    }

    fn kind_by_name(&self, name: &str, value: &Value) -> Option<&'static str> {
        let opening = match value {
            Value::String(text) => Value::from(text::head(text, 256)),
            other => other.clone(),
        };
        let secrets = self.secrets(&format!("{name}: {opening}"));
        let across = |secret: &&Secret| (name.len()..name.len() + 16).contains(&secret.range.start);
        // A secret that the value shows by itself is gone already, so what is left needs the name.
        let alone = self.secrets(&opening.to_string());
        secrets.iter().find(across).filter(|_| alone.is_empty()).map(|secret| secret.kind)
    }
}
