//! Checks that front matter has the keys that its file needs, with values of the right type.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::{Check, Rule, Subject, did_you_mean};
use crate::base::document::Document;
use crate::base::{Diagnostic, Error, Result, Severity, text};
use crate::hosts;
use crate::knowledge::case::{Case, CaseFile};
use crate::knowledge::memory::AgentFile;
use crate::knowledge::skill::Suggestion;
use crate::knowledge::template::Template;
use crate::quality::check::schemas::keys_beside;
use crate::quality::check::{Role, SchemaKind};
use crate::quality::gate;
use crate::store::config::{Config, misplaced};

pub const RULE: Rule = Rule {
    name: "schema",
    summary: "Required keys are there, no key is misspelt, and values have the right type",
    explanation: "A misspelt setting has no effect, and nothing else would tell you. In the \
        settings, suggestions, cases, task templates and gate roles, an unknown key is an error. \
        So is an entry of the gate's allowlist that is not one plain command. In an agent's file \
        an unknown key is a warning. Skills and agent definitions may have any key that their \
        host knows, so only a missing `name` or `description`, or a near miss of a known key, is \
        a warning there.",
    bad: &[(".penta/config.md", "---\nformat: 1\ngepa: {min_rusn: 5}\n---\n")],
    good: &[(".penta/config.md", "---\nformat: 1\ngepa: {min_runs: 5}\n---\n")],
    check: Check::File(check),
};

/// The optional keys of skills and agent definitions whose misspellings are reported. Short keys
/// are left out, since ordinary words are too similar to them.
const OPTIONAL_FOR_HOSTS: [&str; 9] = [
    "license",
    "compatibility",
    "metadata",
    "allowed-tools",
    "argument-hint",
    "disable-model-invocation",
    "user-invocable",
    "disallowedTools",
    "permissionMode",
];
/// The keys that a host or a registry really uses, although they look like misspellings of other
/// keys.
const ALSO_IN_USE: [&str; 2] = ["disallowed-tools", "user-invokable"];

fn check(subject: &Subject, config: &Config) -> Vec<Diagnostic> {
    match (&subject.role, subject.well_formed(), subject.fenced()) {
        (Role::Skill | Role::Definition, _, Some(file)) => for_hosts(subject, file),
        (Role::Config, Some(file), _) => settings(file),
        (Role::Agent(_), Some(file), _) => typed::<AgentFile>(file, SchemaKind::Agent),
        (Role::Suggestion(_), Some(file), _) => typed::<Suggestion>(file, SchemaKind::Suggestion),
        (Role::Case, Some(file), _) => case(file, config),
        (Role::Template, Some(file), _) => refusal(Template::read(file)),
        (Role::Reviewer, Some(file), _) => refusal(gate::Role::read(file, subject.stem())),
        (Role::Allowlist, Some(file), _) => refusal(gate::Allowlist::parse(file)),
        _ => Vec::new(),
    }
}

/// Turns the error from parsing a file, if there was one, into a diagnostic of `penta check`.
fn refusal<T>(read: Result<T>) -> Vec<Diagnostic> {
    Vec::from_iter(read.err().map(|error| Diagnostic::error(RULE.name, error)))
}

fn settings(file: &Document) -> Vec<Diagnostic> {
    let config = match Config::parse(file) {
        Ok((config, _)) => config,
        Err(error) => return vec![unreadable(file, SchemaKind::Config, error)],
    };
    let unknown_rule = |name: &String| {
        let error = Rule::named(name).err()?;
        let line = file.line_of(&format!("check.severity.{name}"));
        Some(Diagnostic::error(RULE.name, error.at(file.path(), line)))
    };
    let mut diagnostics = typed::<Config>(file, SchemaKind::Config);
    diagnostics.extend(config.check.severity.keys().filter_map(unknown_rule));
    let misplaced = misplaced::below_front_matter(file).unwrap_or_default();
    diagnostics.extend(misplaced.into_iter().map(|error| Diagnostic::error(RULE.name, error)));
    diagnostics
}

fn case(file: &Document, config: &Config) -> Vec<Diagnostic> {
    let diagnostics = typed::<CaseFile>(file, SchemaKind::Case);
    if diagnostics.is_empty() { refusal(Case::parse(file, &config.eval)) } else { diagnostics }
}

/// Reads front matter as the type `T`, and reports a wrong value or each key that `T` does not
/// have.
fn typed<T: DeserializeOwned>(file: &Document, kind: SchemaKind) -> Vec<Diagnostic> {
    let unknown = match file.data_and_unknown_keys::<T>() {
        Ok((_, unknown)) if unknown.is_empty() => return Vec::new(),
        Ok((_, unknown)) => unknown,
        Err(error) => return vec![unreadable(file, kind, error)],
    };
    // People keep keys of their own in an agent's file, and penta's edits preserve those keys.
    let severity = if kind == SchemaKind::Agent { Severity::Warning } else { Severity::Error };
    let schema = kind.schema();
    let diagnostic = |key: &String| {
        let known = keys_beside(&schema, key);
        let meant = did_you_mean(key.rsplit('.').next().unwrap_or(key), known.iter().copied());
        let error = file
            .error_at(key, format!("penta does not use the key {}", text::code(key, 80)))
            .hint(meant.unwrap_or_else(|| format!("the keys here are: {}", known.join(", "))));
        Diagnostic::new(RULE.name, severity, error)
    };
    unknown.iter().map(diagnostic).collect()
}

/// Reports front matter that cannot be read as its type. If a required key is missing because it is
/// misspelt, the diagnostic points at the misspelling.
fn unreadable(file: &Document, kind: SchemaKind, error: Error) -> Diagnostic {
    let schema = kind.schema();
    let fields = file.loose_fields();
    let required = schema["required"].as_array().into_iter().flatten().filter_map(|it| it.as_str());
    let mut missed =
        required.filter(|key| !fields.contains_key(*key) && error.message.contains(key));
    let better = missed.find_map(|key| misspelt(file, fields.keys(), key, &error.message));
    Diagnostic::error(RULE.name, better.unwrap_or(error))
}

/// Checks the keys of a skill or an agent definition, which hosts read leniently.
fn for_hosts(subject: &Subject, file: &Document) -> Vec<Diagnostic> {
    let fields = &subject.fields;
    let lacking = |key: &&str| fields.get(*key).is_none_or(|value| value.is_null());
    let keys_are_optional = hosts::definition_folders().any(|folder| {
        !folder.requires_name_and_description && Path::new(&subject.path).starts_with(folder.path)
    });
    let missing = ["name", "description"].into_iter().filter(lacking).filter_map(|key| {
        let message =
            format!("there is no `{key}`, which hosts need in order to list this skill or agent");
        misspelt(file, fields.keys(), key, &message).or_else(|| {
            let hint = format!("add a line `{key}: ...` to the front matter");
            (!keys_are_optional).then(|| file.error_at(key, message).hint(hint))
        })
    });
    let near_misses = OPTIONAL_FOR_HOSTS.into_iter().filter(lacking).filter_map(|key| {
        let typed = fields.keys().filter(|typed| !ALSO_IN_USE.contains(&typed.as_str()));
        misspelt(file, typed, key, "hosts do not know this key")
    });
    missing.chain(near_misses).map(|error| Diagnostic::warning(RULE.name, error)).collect()
}

/// Looks for a misspelling of `key` among the keys that a file's front matter has (`typed`), and
/// returns an error at its line.
pub(super) fn misspelt<'k>(
    file: &Document,
    mut typed: impl Iterator<Item = &'k String>,
    key: &str,
    message: &str,
) -> Option<Error> {
    let typed = typed.find(|typed| {
        *typed != key
            && typed.len().abs_diff(key.len()) <= 2
            && text::nearest(typed, [key]).is_some()
    })?;
    let hint = format!("did you mean `{key}` for {}?", text::code(typed, 80));
    Some(file.error_at(typed, message).hint(hint))
}
