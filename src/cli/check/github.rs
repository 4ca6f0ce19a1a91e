//! Prints diagnostics as the workflow commands from which GitHub Actions makes annotations.

use super::terminal;
use crate::base::{Diagnostic, Severity, text};
use crate::quality::check::Checked;

pub fn render(checked: &Checked) -> String {
    let lines = checked.findings.iter().map(command).chain([terminal::summary(checked)]);
    lines.map(|line| line + "\n").collect()
}

fn command(finding: &Diagnostic) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note | Severity::Fine => "notice",
    };
    format!(
        "::{level} file={},line={},title={}::{}",
        escape_property(finding.path()),
        finding.line(),
        escape_property(&format!("penta ({})", finding.rule)),
        escape_data(&finding.message_with_hint())
    )
}

/// Escapes text for a workflow command. Line breaks are encoded, so that text from a file cannot
/// start a command of its own.
fn escape_data(value: &str) -> String {
    let escaped = value.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    text::visible(&escaped).into_owned()
}

fn escape_property(value: &str) -> String {
    escape_data(value).replace(':', "%3A").replace(',', "%2C")
}
