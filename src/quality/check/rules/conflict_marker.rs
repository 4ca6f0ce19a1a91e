//! Checks that no merge left a conflict marker in a file.

use super::{Check, Rule, Subject};
use crate::base::{Diagnostic, Error, Severity, text};
use crate::store::config::Config;

pub const RULE: Rule = Rule {
    name: "conflict-marker",
    summary: "No conflict marker is left from a merge",
    explanation: "An agent would read both sides of the conflict as instructions, so this is an \
        error in any file. A line of `=` alone underlines a heading, and markers in a code block \
        are taken to be on show.",
    bad: &[("wiki/setup.md", "<<<<<<< HEAD\nUse npm.\n=======\nUse pnpm.\n>>>>>>> topic\n")],
    good: &[("wiki/setup.md", "Setup\n=======\n\nUse pnpm.\n")],
    check: Check::File(check),
};

const OPENING: &str = "<<<<<<<";
const CLOSING: &str = ">>>>>>>";

fn check(subject: &Subject, _: &Config) -> Vec<Diagnostic> {
    let has_any = |text: &str| text.contains(OPENING) || text.contains(CLOSING);
    let Some(file) = subject.document.as_ref().filter(|file| has_any(file.text())) else {
        return Vec::new();
    };
    let mut diagnostics = Vec::new();
    let mut is_open = false;
    for span in (1..).map_while(|line| file.span_of_line(line)) {
        let marker = text::without_bom(&file.text()[span.clone()]).split(' ').next();
        if !matches!(marker, Some(OPENING | CLOSING)) || file.is_in_code(span.start) {
            continue;
        }
        // Each conflict is reported once: at its opening marker, or at a closing marker that has
        // none.
        if marker == Some(OPENING) || !is_open {
            let error = Error::new("a merge left this conflict marker")
                .hint("keep the text that you want, and delete the markers");
            diagnostics
                .push(subject.diagnostic_at(RULE.name, span, error).with_severity(Severity::Error));
        }
        is_open = marker == Some(OPENING);
    }
    diagnostics
}
