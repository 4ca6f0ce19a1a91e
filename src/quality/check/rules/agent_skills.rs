//! Checks that a skill follows the Agent Skills specification, at
//! <https://agentskills.io/specification>.

use serde_json::Value;

use super::{Check, Rule, Subject};
use crate::base::{Diagnostic, text};
use crate::knowledge::skill;
use crate::knowledge::skill::MAX_NAME;
use crate::quality::check::Role;
use crate::quality::check::schemas::{MAX_COMPATIBILITY, MAX_DESCRIPTION};
use crate::store::config::Config;

pub const RULE: Rule = Rule {
    name: "agent-skills",
    summary: "A skill follows the Agent Skills specification",
    explanation: "A skill that keeps to the specification loads in every host. Its `name` is 1 to \
        64 lowercase letters, digits and single inner hyphens, and is its folder's name. Its \
        `description` has 1 to 1,024 characters, and `compatibility` 1 to 500. `license` is \
        text, `metadata` maps keys to text, and `allowed-tools` is text or, as hosts also \
        accept, a list. Hosts load many skills that stray from this, so it is a warning.",
    bad: &[("skills/pdf-forms/SKILL.md", "---\nname: PDF Forms\ndescription: Fills forms.\n---\n")],
    good: &[(
        "skills/pdf-forms/SKILL.md",
        "---\nname: pdf-forms\ndescription: Fills forms.\n---\n",
    )],
    check: Check::File(check),
};

/// What is wrong with a value, in words that follow the key's name, and a hint on how to fix it.
type Fault = (String, &'static str);

fn check(subject: &Subject, _: &Config) -> Vec<Diagnostic> {
    let Some(file) = subject.fenced().filter(|_| subject.role == Role::Skill) else {
        return Vec::new();
    };
    let diagnostic = |(key, value): (&String, &Value)| {
        let (fault, hint) = match key.as_str() {
            // The `schema` rule reports what is required and absent.
            _ if value.is_null() => None,
            "name" => bounded(value, MAX_NAME).or_else(|| name(value.as_str()?, file.path())),
            "description" => bounded(value, MAX_DESCRIPTION),
            "compatibility" => bounded(value, MAX_COMPATIBILITY),
            "license" => bounded(value, usize::MAX),
            "allowed-tools" if !value.is_array() && !value.is_string() => {
                bounded(value, usize::MAX)
            }
            "metadata" => metadata(value),
            _ => None,
        }?;
        Some(Diagnostic::warning(
            RULE.name,
            file.error_at(key, format!("`{key}` {fault}")).hint(hint),
        ))
    };
    subject.fields.iter().filter_map(diagnostic).collect()
}

/// Checks that a value is text of 1 to `max` characters.
fn bounded(value: &Value, max: usize) -> Option<Fault> {
    match value.as_str().map(|text| text.trim().chars().count()) {
        None => Some(("is not text".into(), "put it in quotes")),
        Some(0) => Some(("is empty".into(), "fill it in")),
        Some(length) if length > max => {
            let (length, max) = (text::count(length, "character"), text::number(max));
            Some((format!("has {length}, and the limit is {max}"), "shorten it"))
        }
        Some(_) => None,
    }
}

fn name(name: &str, path: &str) -> Option<Fault> {
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase())
    };
    let by_path = skill::name_of(path);
    if !name.split('-').all(is_word) {
        let fault = "is not lowercase letters and digits, joined by single hyphens";
        Some((fault.into(), "write it like `pdf-forms`"))
    } else if name != by_path && path != "SKILL.md" {
        let fault = format!("is not {}, as the skill's path has it", text::code(by_path, 80));
        Some((fault, "change one to match the other"))
    } else {
        None
    }
}

fn metadata(value: &Value) -> Option<Fault> {
    let is_flat = value.as_object().is_some_and(|map| map.values().all(Value::is_string));
    (!is_flat).then(|| ("does not map keys to text".into(), "quote each value: `version: \"1.0\"`"))
}
