//! Findings as a SARIF 2.1.0 log.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::quality::check::{Finding, RULES, Rule};

/// All but what RFC 3986 leaves unreserved, and the slash.
const IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn log(findings: &[Finding]) -> Value {
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "penta",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": RULES.iter().map(descriptor).collect::<Value>(),
            }},
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": format!("`penta check --explain {}` has examples.", rule.name)},
    })
}

fn result(finding: &Finding) -> Value {
    json!({
        "ruleId": finding.rule,
        "ruleIndex": RULES.iter().position(|rule| rule.name == finding.rule),
        "level": finding.severity,
        "message": {"text": plain(&finding.full_message())},
        "locations": [{"physicalLocation": {
            "artifactLocation": {
                "uri": utf8_percent_encode(&finding.path, IN_PATH).to_string(),
                "uriBaseId": "%SRCROOT%",
            },
            "region": {"startLine": finding.line},
        }}],
    })
}

/// In a SARIF message, braces would be a placeholder and brackets a link.
fn plain(message: &str) -> String {
    message.replace('{', "{{").replace('}', "}}").replace('[', r"\[").replace(']', r"\]")
}
