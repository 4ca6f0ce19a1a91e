//! Removing secrets, once, on the way in.
//!
//! Storage takes only a [`Redacted`] value, and only this module can make one.

mod assignment;
mod home;
mod placeholder;
mod rules;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::{Deref, Range};

use regex::Regex;
use serde_json::Value;

use self::placeholder::is_among;
use crate::kit::{Result, text};
use crate::trace::{Header, Step, each_string};

/// The most that is stored of one step's text.
const MAX_STEP: usize = 256 << 10;
/// JSON is read to 127 levels, and a step is one more around its input. A deeper one is kept as text.
const MAX_DEPTH: usize = 126;
/// Text this far past a cut is searched too, so that no secret is split and missed.
const MARGIN: usize = 16 << 10;
/// What stands in for a secret is this, its kind, and `]`.
const MARK: &str = "[redacted:";
/// Replacing one secret can lay bare the start of another, so a changed text is searched again.
const MAX_PASSES: usize = 4;

/// A value that holds no secret that the rules can find.
#[derive(Debug, Clone)]
pub struct Redacted<T>(T);

impl<T> Redacted<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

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

pub struct Redactor<'a> {
    patterns: &'a [Regex],
}

impl<'a> Redactor<'a> {
    /// The built-in rules, and the user's own `patterns`.
    pub fn new(patterns: &'a [Regex]) -> Self {
        Self { patterns }
    }

    /// The secrets in a text, in order. Overlapping finds are joined. Placeholders such as
    /// `your-api-key`, and the marks of an earlier redaction, are not secrets.
    pub fn secrets(&self, text: &str) -> Vec<Secret> {
        let own = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        let own = own
            .filter(|found| !found.is_empty())
            .map(|found| Secret { range: found.range(), kind: "custom" });
        let mut found: Vec<_> =
            rules::find(text).chain(assignment::find(text)).chain(own).collect();
        if !found.is_empty() {
            let marks = marks(text);
            found.retain_mut(|secret| reaches_past_marks(&mut secret.range, &marks));
        }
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

    /// Redacts every field. The size of each that is cut down to [`MAX_STEP`] is added to `cuts`.
    pub fn header(&self, mut header: Header, cuts: &mut Vec<usize>) -> Result<Redacted<Header>> {
        header.agent = self.text(header.agent.as_str()).parse()?;
        self.scrub(&mut header.origin.source);
        let Header { id, task_key, kind, model, user, task, .. } = &mut header;
        for label in [id, task_key, kind, model, user, task] {
            // A blank one reads back as none.
            label.take_if(|text| text.trim().is_empty());
            cuts.extend(label.as_mut().and_then(|text| self.scrub_and_cut(text, MAX_STEP)));
        }
        Ok(Redacted(header))
    }

    /// The same for a step.
    pub fn step(&self, mut step: Step, cuts: &mut Vec<usize>) -> Redacted<Step> {
        if let Step::ToolCall { id, .. } | Step::ToolResult { id, .. } | Step::Error { id, .. } =
            &mut step
        {
            self.scrub(id);
        }
        if let Step::ToolCall { tool, input, .. } = &mut step {
            self.scrub(tool);
            cuts.extend(self.scrub_input(input));
        }
        cuts.extend(step.text_mut().and_then(|text| self.scrub_and_cut(text, MAX_STEP)));
        Redacted(step)
    }

    fn scrub(&self, text: &mut String) {
        for _ in 0..MAX_PASSES {
            let secrets = self.secrets(text);
            let mut changed = !secrets.is_empty();
            if changed {
                let (mut clean, mut done) = (String::with_capacity(text.len()), 0);
                for Secret { range, kind } in secrets {
                    clean.extend([&text[done..range.start], MARK, kind, "]"]);
                    done = range.end;
                }
                *text = clean + &text[done..];
            }
            if let Cow::Owned(clean) = home::without_names(text) {
                changed |= clean != *text;
                *text = clean;
            }
            if !changed {
                break;
            }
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
        self.scrub_by_name("", input);
        // Many values, each within its limit, can still be too much together.
        let mut whole = input.to_string();
        if whole.len() > MAX_STEP || depth(input) > MAX_DEPTH {
            cut = cut.max(self.scrub_and_cut(&mut whole, MAX_STEP / 4));
            *input = whole.into();
        }
        cut
    }

    /// Redacts the names of arguments, numbers, and values that only their `name` shows to be secret.
    fn scrub_by_name(&self, name: &str, value: &mut Value) {
        match value {
            Value::Array(items) => {
                // In `["--password", "x"]` and `["X-Api-Key", "x"]`, an item names the next.
                let is_pair = items.len() == 2;
                let mut label = None;
                for item in items {
                    self.scrub_by_name(label.as_deref().unwrap_or(name), item);
                    let names_next = |text: &&str| {
                        text.starts_with("--") || is_pair && is_among(name, "headers env")
                    };
                    label = item.as_str().filter(names_next).map(str::to_owned);
                }
            }
            Value::Object(fields) => {
                // In `{"name": "DB_PASSWORD", "value": "x"}`, one field names another.
                let label = fields.iter().find(|(key, _)| is_among(key, "name key parameterkey"));
                let label = label.and_then(|(_, label)| label.as_str()).unwrap_or(name).to_owned();
                for (mut key, mut value) in std::mem::take(fields) {
                    let is_value = is_among(&key, "value parametervalue");
                    self.scrub_by_name(if is_value { &label } else { &key }, &mut value);
                    self.scrub(&mut key);
                    fields.insert(key, value);
                }
            }
            Value::String(_) | Value::Number(_) => {
                let own = || value.as_number().and_then(|n| self.secrets(&n.to_string()).pop());
                if let Some(secret) = secret_by_name(name, value).or_else(own) {
                    *value = format!("{MARK}{}]", secret.kind).into();
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// The secret that `value` is when it is assigned to `name`, but not by itself.
fn secret_by_name(name: &str, value: &Value) -> Option<Secret> {
    let built_in = Redactor::new(&[]);
    let name = text::tail(name, 64);
    let opening = match value {
        Value::String(text) => Value::from(text::head(text, 256)).to_string(),
        other => other.to_string(),
    };
    let across = |secret: &Secret| (name.len()..name.len() + 16).contains(&secret.range.start);
    let secret = built_in.secrets(&format!("{name}: {opening}")).into_iter().find(across)?;
    built_in.secrets(&opening).is_empty().then_some(secret)
}

/// Where an earlier redaction left its marks, in order.
fn marks(text: &str) -> Vec<Range<usize>> {
    let mark = |(start, _)| {
        let (kind, _) = text::head(&text[start + MARK.len()..], 16).split_once(']')?;
        let is_kind = kind.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        is_kind.then(|| start..start + MARK.len() + kind.len() + 1)
    };
    text.match_indices(MARK).filter_map(mark).collect()
}

/// Whether a find holds anything but marks. If so, it is widened so that it splits none.
fn reaches_past_marks(find: &mut Range<usize>, marks: &[Range<usize>]) -> bool {
    let marks = &marks[marks.partition_point(|mark| mark.end <= find.start)..];
    let marks = &marks[..marks.partition_point(|mark| mark.start < find.end)];
    if let (Some(first), Some(last)) = (marks.first(), marks.last()) {
        *find = find.start.min(first.start)..find.end.max(last.end);
    }
    marks.iter().map(Range::len).sum::<usize>() < find.len()
}
