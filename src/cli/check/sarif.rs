//! Prints diagnostics as a SARIF 2.1.0 log, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::base::{Diagnostic, Severity};
use crate::quality::check::{RULES, Rule};

/// The bytes that are percent-encoded in a path: all except the slash and those that RFC 3986
/// leaves unreserved.
const IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn log(findings: &[Diagnostic]) -> Value {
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

fn result(finding: &Diagnostic) -> Value {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
        Severity::Fine => "none",
    };
    json!({
        "ruleId": finding.rule,
        "ruleIndex": RULES.iter().position(|rule| rule.name == finding.rule),
        "level": level,
        "message": {"text": escape_message(&finding.message_with_hint())},
        "locations": [{"physicalLocation": {
            "artifactLocation": {
                "uri": utf8_percent_encode(finding.path(), IN_PATH).to_string(),
                "uriBaseId": "%SRCROOT%",
            },
            "region": {"startLine": finding.line()},
        }}],
    })
}

/// Escapes a message for SARIF, in which braces would be read as a placeholder and brackets as a
/// link.
fn escape_message(message: &str) -> String {
    message.replace('{', "{{").replace('}', "}}").replace('[', r"\[").replace(']', r"\]")
}
