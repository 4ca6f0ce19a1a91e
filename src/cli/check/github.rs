//! Findings as the workflow commands from which GitHub Actions makes annotations.

use super::terminal;
use crate::base::text;
use crate::cli::page;
use crate::quality::check::{Checked, Finding};

pub fn render(checked: &Checked) -> String {
    let lines = checked.findings.iter().map(command).chain([terminal::summary(checked)]);
    lines.map(|line| line + "\n").collect()
}

fn command(finding: &Finding) -> String {
    format!(
        "::{} file={},line={},title={}::{}",
        page::word(finding.severity),
        property(&finding.path),
        finding.line,
        property(&format!("penta ({})", finding.rule)),
        data(&finding.full_message())
    )
}

/// Without a raw line break, no text can start a command of its own.
fn data(value: &str) -> String {
    let escaped = value.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    text::visible(&escaped).into_owned()
}

fn property(value: &str) -> String {
    data(value).replace(':', "%3A").replace(',', "%2C")
}
