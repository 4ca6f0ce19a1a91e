//! Removes secrets from text once, before it is stored or sent to a model.
//!
//! Storage accepts only a [`Redacted`] value, and only a [`Redactor`] can make one. `search` scans
//! a text for substrings that may signal a secret, such as `pass` or `ghp_`, and has each examined:
//! `token` and `rules` know the formats of secrets, `command` and `clients` know command lines, and
//! `assignment`, `sentence` and `table` look near a secret's `name`. `shape` and `placeholder`
//! judge the values that they find.
//!
//! Most text holds no secret, so several steps have a shortcut for it. `shortcut_tests` checks that
//! each gives the same result as the plain way.
//!
//! The less that a name and its syntax say, the more a value has to look like a secret. Anything
//! but code or a placeholder is removed after `DB_PASSWORD=`, while a value after `MAPS_KEY=` has
//! to look generated. There is no dictionary, so a password of letters only is told from an
//! ordinary word by its ending and by a short list.
//!
//! The rules are penta's own, because those of gitleaks and of the crates that embed them are
//! mostly for providers' tokens. They cover neither SQL, nor database clients' options, nor
//! sentences, which is where the passwords in transcripts are. The prefixes in `token` were checked
//! against gitleaks. `kingfisher-scanner` 3.0 needs a newer Rust than penta does.

mod arguments;
mod assignment;
mod candidate;
mod clients;
mod command;
mod escape;
mod form;
mod home;
mod known;
mod link;
mod literals;
mod name;
mod placeholder;
mod rules;
mod search;
mod secret;
mod sentence;
mod shape;
#[cfg(test)]
mod shortcut_tests;
mod sql;
mod table;
#[cfg(test)]
mod tests;
mod token;
mod url;
mod word;

use std::borrow::Cow;
use std::ops::Deref;

use regex::Regex;
use serde_json::Value;

use self::form::Form;
pub use self::home::USER;
use self::known::KnownValues;
pub use self::secret::{MARK, Secret};
use self::shape::Shape;
use crate::base::trace::{Header, Step, Steps, each_string, usage};
use crate::base::{Result, text};

/// The most bytes of text that are stored for one step of a run, such as a tool's output.
const MAX_STEP: usize = 256 << 10;
/// The deepest nesting of a tool's input that is stored as JSON. A deeper input is stored as text,
/// because the JSON parser reads 127 levels and the step around the input takes one.
const MAX_DEPTH: usize = 126;
/// How many extra bytes are searched beyond the point where a long text is cut, so that a secret
/// which spans that point is not missed.
const MARGIN: usize = 16 << 10;
/// The most times that one text is searched. Replacing one secret can expose the start of another,
/// so a text that changed is searched again.
const MAX_PASSES: usize = 8;
/// The rewritings of a text that are searched for secrets besides the text itself: first without
/// hidden characters, and then with its escapes decoded as well.
const FORMS: [Form; 2] = [form::visible, form::unescaped];

/// A value from which every secret that a [`Redactor`] can find has been removed.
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

/// How thoroughly a text is searched for secrets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    /// Search only for the values of secrets that were found elsewhere, because an earlier search
    /// has found no secret in this text.
    KnownValues,
    /// Search for every kind of secret, in the text as it is and in the rewritings that [`FORMS`]
    /// lists.
    Forms,
    /// Also search the text joined into one line, because titles and reasons are later stored that
    /// way.
    FormsAndOneLine,
}

/// The steps of a run whose secret values a [`Redactor`] has remembered, and which it has yet to
/// redact.
pub struct LearnedSteps {
    steps: Steps,
    /// How thoroughly each of the run's steps still has to be searched for secrets.
    scopes: Vec<Scope>,
}

/// Finds and replaces secrets, using penta's built-in detection, the user's regular expressions and
/// the secret values that it has seen before.
pub struct Redactor<'a> {
    patterns: &'a [Regex],
    known: KnownValues,
    /// How many secrets were found in the texts that were read to remember their values, including
    /// secrets that were then not remembered.
    found_count: usize,
}

impl<'a> Redactor<'a> {
    /// Creates a redactor that finds the built-in kinds of secret, and whatever matches the user's
    /// own `patterns`.
    pub fn new(patterns: &'a [Regex]) -> Self {
        Self { patterns, known: KnownValues::default(), found_count: 0 }
    }

    /// Remembers the secret values in a text, so that they are also removed where nothing around
    /// them shows that they are secrets. A value that could be an ordinary word is not remembered.
    pub fn learn(&mut self, text: &str) {
        // A long text is read in overlapping parts, since a search copies what it reads.
        let mut rest = text;
        loop {
            let part = text::head(rest, MAX_STEP + 2 * MARGIN);
            for secret in form::search(part, &FORMS, &|text| self.find_by_rules(text)) {
                self.remember(&part[secret.range], secret.kind);
            }
            if part.len() == rest.len() {
                return;
            }
            rest = &rest[rest.floor_char_boundary(MAX_STEP)..];
        }
    }

    /// Remembers the secret values in a step, as [`Self::learn`] does for a text.
    pub fn learn_step(&mut self, step: &Step) {
        if let Step::ToolCall { input, .. } = step {
            self.learn_argument("", input);
        }
        if let Some(text) = step.text() {
            self.learn(text);
        }
    }

    /// Returns patterns that match the secret values remembered so far, for code that builds its
    /// own redactors from the settings.
    pub fn learned_patterns(&self) -> Vec<Regex> {
        self.known.patterns()
    }

    /// Returns whether the redactor found more secret values than it has room to remember.
    pub fn has_forgotten_values(&self) -> bool {
        self.known.is_full
    }

    /// Finds the secrets in a text, in order, with overlapping matches merged. Placeholders such as
    /// `your-api-key`, and the marks of an earlier redaction, do not count as secrets.
    pub fn secrets(&self, text: &str) -> Vec<Secret> {
        self.secrets_with(text, Scope::Forms)
    }

    /// Replaces the secrets in a text, and the user names in home folder paths. Every other byte
    /// stays as it is, and neither [`text::visible`] nor [`text::line`] can reveal a secret
    /// afterwards.
    pub fn text(&self, text: &str) -> Redacted<String> {
        Redacted(self.scrubbed(text, Scope::FormsAndOneLine).into_owned())
    }

    /// Redacts every field of a run's header. The original size of each field that had to be cut to
    /// [`MAX_STEP`] is added to `cuts`.
    pub fn header(&self, mut header: Header, cuts: &mut Vec<usize>) -> Result<Redacted<Header>> {
        header.agent = self.text(header.agent.as_str()).parse()?;
        self.scrub(&mut header.origin.source, Scope::FormsAndOneLine);
        header.usage =
            usage::renamed_and_bounded(&header.usage, |model| self.text(model).into_inner());
        let Header { id, task_key, kind, model, user, task, origin, .. } = &mut header;
        for label in [id, task_key, kind, model, user, task, &mut origin.conversation_id] {
            // A blank field is read back from storage as `None`, so make it `None` now.
            label.take_if(|text| text.trim().is_empty());
            if let Some(text) = label {
                cuts.extend(self.scrub_and_cut(text, MAX_STEP, Scope::FormsAndOneLine));
            }
        }
        Ok(Redacted(header))
    }

    /// Redacts every field of a step. If its text had to be cut, the original size is added to
    /// `cuts`.
    pub fn step(&self, step: Step, cuts: &mut Vec<usize>) -> Redacted<Step> {
        self.step_in(Scope::Forms, step, cuts)
    }

    /// Remembers the secret values in all steps of a run, since a secret may appear without context
    /// before the step that shows it to be a secret. [`Self::steps`] then redacts the steps.
    pub fn learn_steps(&mut self, mut steps: Steps) -> Result<LearnedSteps> {
        let mut scopes = Vec::new();
        steps.for_each(|step| {
            let found_count = self.found_count;
            self.learn_step(step);
            scopes.push(if self.found_count == found_count {
                Scope::KnownValues
            } else {
                Scope::Forms
            });
        })?;
        Ok(LearnedSteps { steps, scopes })
    }

    /// Redacts the steps that [`Self::learn_steps`] has read. Steps in which it found no secret are
    /// searched only for the secret values that it found in other steps.
    pub fn steps(
        &self,
        learned: &mut LearnedSteps,
        cuts: &mut Vec<usize>,
    ) -> Result<impl Iterator<Item = Result<Redacted<Step>>>> {
        let steps = learned.steps.drain()?.zip(&learned.scopes);
        Ok(steps.map(|(step, &scope)| Ok(self.step_in(scope, step?, cuts))))
    }

    fn step_in(&self, scope: Scope, mut step: Step, cuts: &mut Vec<usize>) -> Redacted<Step> {
        if let Step::ToolCall { id, .. } | Step::ToolResult { id, .. } | Step::Error { id, .. } =
            &mut step
        {
            self.scrub(id, Scope::Forms);
        }
        if let Step::ToolCall { tool, input, .. } = &mut step {
            self.scrub(tool, Scope::Forms);
            cuts.extend(self.scrub_input(input, scope));
        }
        if let Some(text) = step.text_mut() {
            cuts.extend(self.scrub_and_cut(text, MAX_STEP, scope));
        }
        Redacted(step)
    }

    fn learn_argument(&mut self, name: &str, value: &Value) {
        let names = arguments::names_within(name, value);
        match value {
            Value::Array(items) => {
                for (at, secret) in arguments::in_command(items) {
                    let item = items[at].as_str().unwrap_or_default();
                    self.remember(&item[secret.range], secret.kind);
                }
                names.iter().zip(items).for_each(|(name, item)| self.learn_argument(name, item));
            }
            Value::Object(fields) => {
                let fields = names.iter().zip(fields.values());
                fields.for_each(|(name, field)| self.learn_argument(name, field));
            }
            Value::String(text) => self.learn(text),
            _ => {}
        }
        if let Some(kind) = arguments::kind_by_name(name, value) {
            self.remember(&value.as_str().map_or_else(|| value.to_string(), str::to_owned), kind);
        }
    }

    /// Remembers a secret value both as it is written and with its escapes decoded.
    fn remember(&mut self, value: &str, kind: &'static str) {
        self.found_count += 1;
        self.known.add(&text::visible(value), kind);
        self.known.add(&form::apply(value, &FORMS), kind);
    }

    /// Searches a text exactly as given for the built-in kinds of secret and the user's patterns,
    /// but not for remembered values.
    fn find_by_rules(&self, text: &str) -> Vec<Secret> {
        let own = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        let own = own.filter(|found| !found.is_empty());
        let mut found = search::find(text);
        found.extend(own.map(|found| Secret { range: found.range(), kind: "custom" }));
        found
    }

    fn secrets_with(&self, text: &str, scope: Scope) -> Vec<Secret> {
        if scope == Scope::KnownValues {
            if self.known.is_empty() {
                return Vec::new();
            }
            return secret::merge(text, form::search(text, &FORMS, &|text| self.known.find(text)));
        }
        let find = |text: &str| {
            let mut found = self.find_by_rules(text);
            found.extend(self.known.find(text));
            found
        };
        let mut found = form::search(text, &FORMS, &find);
        if scope == Scope::FormsAndOneLine {
            // Joining also brings unrelated lines together, so a value found that way counts only
            // if it looks like a secret by itself.
            let is_sure = |secret: &Secret| {
                secret.kind == "custom" || Shape::of(&text[secret.range.clone()]) >= Shape::Chosen
            };
            found.extend(form::search_joined(text, &find).into_iter().filter(is_sure));
        }
        secret::merge(text, found)
    }

    fn scrub(&self, text: &mut String, scope: Scope) {
        if let Cow::Owned(changed) = self.scrubbed(text, scope) {
            *text = changed;
        }
    }

    /// Returns a text without its secrets and without the user names in home folder paths. The
    /// result borrows the text if it had neither.
    fn scrubbed<'t>(&self, text: &'t str, mut scope: Scope) -> Cow<'t, str> {
        let mut text = Cow::Borrowed(text);
        for _ in 0..MAX_PASSES {
            let secrets = self.secrets_with(&text, scope);
            if !secrets.is_empty() {
                text = secret::replace(&text, &secrets, |secret| secret::mark(secret.kind)).into();
            }
            let names = secret::merge(&text, form::search(&text, &[form::visible], &home::find));
            // What follows a replaced name can seem to be more of it, unless a slash ends the name.
            let may_leave_names = names.iter().any(|it| !text[it.range.end..].starts_with('/'));
            if !names.is_empty() {
                text = secret::replace(&text, &names, |_| home::USER.to_owned()).into();
            }
            scope = scope.max(Scope::Forms);
            let has_exposed = || !self.secrets_with(&home::changed_lines(&text), scope).is_empty();
            if secrets.is_empty() && !may_leave_names && (names.is_empty() || !has_exposed()) {
                break;
            }
        }
        text
    }

    /// Redacts a text and, if it is longer than `max`, cuts out its middle. Returns the original
    /// size if the text was cut.
    fn scrub_and_cut(&self, text: &mut String, max: usize, scope: Scope) -> Option<usize> {
        let size = text.len();
        if size <= max + 2 * MARGIN {
            self.scrub(text, scope);
            if text.len() <= max {
                return None;
            }
        }
        // The `[cut from N bytes]` line has to fit as well, or storing the text again would cut it
        // again.
        let half = max / 2 - 64;
        let scope = scope.max(Scope::Forms);
        let head = self.scrubbed(text::head(text, half + MARGIN), scope);
        let tail = self.scrubbed(text::tail(text, half + MARGIN), scope);
        *text = format!(
            "{}\n[cut from {size} bytes]\n{}",
            text::head(&head, half),
            text::tail(&tail, half)
        );
        Some(size)
    }

    fn scrub_input(&self, input: &mut Value, scope: Scope) -> Option<usize> {
        let mut cut = None;
        each_string(input, &mut |text| {
            cut = cut.max(self.scrub_and_cut(text, MAX_STEP / 2, scope));
        });
        self.scrub_by_name("", input);
        // Many values, each within its limit, can still be too much together.
        let is_too_deep = depth(input) > MAX_DEPTH;
        if is_too_deep || largest_json_size(input) > MAX_STEP {
            let mut whole = input.to_string();
            if is_too_deep || whole.len() > MAX_STEP {
                cut = cut.max(self.scrub_and_cut(&mut whole, MAX_STEP / 4, Scope::Forms));
                *input = whole.into();
            }
        }
        cut
    }

    /// Redacts the parts of a JSON value that a search of its strings misses: object keys, numbers,
    /// and values that only their `name` shows to be secret.
    fn scrub_by_name(&self, name: &str, value: &mut Value) {
        let names = arguments::names_within(name, value);
        match value {
            Value::Array(items) => {
                names
                    .iter()
                    .zip(&mut *items)
                    .for_each(|(name, item)| self.scrub_by_name(name, item));
                for (at, secret) in arguments::in_command(items).into_iter().rev() {
                    if let Value::String(item) = &mut items[at] {
                        item.replace_range(secret.range, &secret::mark(secret.kind));
                    }
                }
            }
            Value::Object(fields) => {
                for (name, field) in names.iter().zip(fields.values_mut()) {
                    self.scrub_by_name(name, field);
                }
                if fields.keys().any(|key| self.scrubbed(key, Scope::Forms) != *key) {
                    for (mut key, field) in std::mem::take(fields) {
                        self.scrub(&mut key, Scope::Forms);
                        fields.insert(key, field);
                    }
                }
            }
            _ => {
                let of_number = || Some(self.secrets(&value.as_number()?.to_string()).pop()?.kind);
                if let Some(kind) = arguments::kind_by_name(name, value).or_else(of_number) {
                    *value = secret::mark(kind).into();
                }
            }
        }
    }
}

/// Returns a size in bytes that a value does not exceed when it is written as JSON.
fn largest_json_size(value: &Value) -> usize {
    /// An upper bound on the bytes that JSON needs for a number, or for the punctuation around any
    /// value and its key.
    const OVERHEAD: usize = 64;
    /// The most bytes that JSON needs to write one byte of a string, as in `\u001b`.
    const ESCAPE: usize = 6;
    let of_field = |(key, field): (&String, &Value)| ESCAPE * key.len() + largest_json_size(field);
    OVERHEAD
        + match value {
            Value::String(text) => ESCAPE * text.len(),
            Value::Array(items) => items.iter().map(largest_json_size).sum(),
            Value::Object(fields) => fields.iter().map(of_field).sum(),
            _ => 0,
        }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
