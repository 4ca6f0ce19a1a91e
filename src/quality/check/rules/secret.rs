//! Checks that no file that could be committed holds a secret.

use super::{Check, Rule, Subject};
use crate::base::redact::Secret;
use crate::base::{Diagnostic, Error, Severity};
use crate::quality::check::Role;
use crate::store::config::Config;

pub const RULE: Rule = Rule {
    name: "secret",
    summary: "No token, key or password is written down",
    explanation: "These files are pushed, and sent to models. A provider's token, a private key or \
        a match of `redact.patterns` is an error anywhere. What only its name or its place gives \
        away is a guess, and documentation is full of samples, so in your own files that is a \
        warning. In an instruction file or an agent definition it is an error if the value looks \
        generated. The secret itself is never printed.",
    bad: &[(".memory/project-memory.md", "Log in with DB_PASSWORD=k8Qz2vLp9w\n")],
    good: &[(".memory/project-memory.md", "Log in with DB_PASSWORD=$STAGING_PASSWORD\n")],
    check: Check::File(check),
};

fn check(subject: &Subject, config: &Config) -> Vec<Diagnostic> {
    let Some(file) = &subject.document else { return Vec::new() };
    let diagnostic = |secret: &Secret| {
        let value = &file.text()[secret.range.clone()];
        if subject.role == Role::Config && is_part_of_a_pattern(secret.kind, value, config) {
            return None;
        }
        let message = match secret.kind {
            "custom" => "this matches one of `redact.patterns`".to_owned(),
            kind => format!("this looks like a {}", kind.replace('-', " ")),
        };
        let error = Error::new(message)
            .hint("put a placeholder such as `<token>` here, and revoke it if it was ever pushed");
        let is_always_loaded = matches!(subject.role, Role::Instructions | Role::Definition);
        let is_real =
            is_certain(secret.kind, value) || (is_always_loaded && looks_generated(value));
        let severity = if is_real { Severity::Error } else { subject.role.severity() };
        Some(subject.diagnostic_at(RULE.name, secret.range.clone(), error).with_severity(severity))
    };
    subject.secrets().iter().filter_map(diagnostic).collect()
}

/// Tells whether a match in the settings file is only the entry of `redact.patterns` itself. A
/// pattern that is plain text matches its own definition.
fn is_part_of_a_pattern(kind: &str, value: &str, config: &Config) -> bool {
    kind == "custom" && config.redact.patterns.iter().any(|it| it.as_str().contains(value))
}

fn is_certain(kind: &str, value: &str) -> bool {
    kind == "custom" || matches!(kind, "token" | "private-key") && !is_sample(value)
}

fn is_sample(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    ["example", "xxxxxx", "your", "..."].iter().any(|sign| value.contains(sign))
}

/// Tells whether a possible secret alternates between letters and digits as a random password does.
/// A made-up example is mostly words with a number at the end, or counts up, as `a1b2c3` does.
fn looks_generated(value: &str) -> bool {
    const MIN_LENGTH: usize = 8;
    const MIN_ALTERNATIONS: usize = 3;

    let symbols: Vec<_> = value.bytes().filter(u8::is_ascii_alphanumeric).collect();
    let alternates = |pair: &&[u8]| pair[0].is_ascii_digit() != pair[1].is_ascii_digit();
    let digits: String = value.chars().filter(char::is_ascii_digit).collect();
    value.len() >= MIN_LENGTH
        && symbols.windows(2).filter(alternates).count() >= MIN_ALTERNATIONS
        && !digits.starts_with("123")
        && !is_sample(value)
}
