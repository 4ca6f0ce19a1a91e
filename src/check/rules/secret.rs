//! Nothing that is committed holds a secret.

use super::{Check, Problems, Rule, Severity, Subject};
use crate::check::Role;
use crate::config::Config;
use crate::kit::Error;
use crate::redact::Secret;

pub const RULE: Rule = Rule {
    name: "secret",
    summary: "No token, key or password is written down",
    explanation: "These files are pushed, and sent to models. A provider's token, a private key or \
        a match of `redact.patterns` is an error anywhere. What only its name or its place gives \
        away is a guess, and documentation is full of samples, so in your skills, agent \
        definitions and wiki that is a warning. The secret itself is never printed.",
    bad: &[(".memory/project-memory.md", "Log in with DB_PASSWORD=k8Qz2vLp9w\n")],
    good: &[(".memory/project-memory.md", "Log in with DB_PASSWORD=$STAGING_PASSWORD\n")],
    check: Check::File(check),
};

fn check(subject: &Subject, config: &Config) -> Problems {
    let Some(file) = &subject.document else { return Vec::new() };
    let problem = |secret: &Secret| {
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
        let severity =
            if is_certain(secret.kind, value) { Severity::Error } else { subject.role.severity() };
        Some(subject.problem_at(secret.range.clone(), error).with_severity(severity))
    };
    subject.secrets.iter().filter_map(problem).collect()
}

/// A pattern that is plain text matches itself, where the settings spell it.
fn is_part_of_a_pattern(kind: &str, value: &str, config: &Config) -> bool {
    kind == "custom" && config.redact.patterns.iter().any(|it| it.as_str().contains(value))
}

fn is_certain(kind: &str, value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    let is_sample = ["example", "xxxxxx", "your", "..."].iter().any(|sign| value.contains(sign));
    kind == "custom" || matches!(kind, "token" | "private-key") && !is_sample
}
