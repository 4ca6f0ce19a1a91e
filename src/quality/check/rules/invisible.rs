//! Checks for invisible characters, which a model reads but a human reviewer cannot see.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Check, Rule, Subject};
use crate::base::document::{Document, Splice};
use crate::base::{Diagnostic, Error, Severity, text};
use crate::hosts::loaded::is_markdown;
use crate::quality::check::mask::is_unseen;
use crate::store::config::Config;

pub const RULE: Rule = Rule {
    name: "invisible-character",
    summary: "No character is invisible, or changes the direction of the text",
    explanation: "A model reads characters that a reviewer cannot see. Tag characters can spell \
        whole instructions and direction overrides can reorder a line, so those are errors \
        anywhere. The rest are warnings in your own files, such as skills and `AGENTS.md`. A byte \
        order mark at the start is fine, and so are the joiners and marks that emoji and scripts such \
        as Persian need.",
    bad: &[(".memory/project-memory.md", "Run pn\u{200b}pm test.\n")],
    good: &[(".memory/project-memory.md", "Run pnpm test.\n")],
    check: Check::File(check),
};

/// Matches the text in which an invisible character is legitimate, such as a joined emoji.
static NEEDED: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"\A\x{FEFF}",
        // Joined emoji, and the flags of regions
        r"|\p{ExtPict}[\x{FE0F}\p{EMod}]?(?:\x{200D}\p{ExtPict}[\x{FE0F}\p{EMod}]?)+",
        r"|\x{1F3F4}[\x{E0061}-\x{E007A}]{5}\x{E007F}",
        // Joiners and direction marks from Hebrew to Sinhala, word breaks, and variant ideographs
        r"|[\x{590}-\x{61B}\x{61D}-\x{DFF}][\x{200C}-\x{200F}]",
        r"|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]\x{200B}|\p{Han}[\x{E0100}-\x{E01EF}]",
    ))
});

fn check(subject: &Subject, _: &Config) -> Vec<Diagnostic> {
    let Some(file) = &subject.document else { return Vec::new() };
    runs(file.text()).into_iter().map(|run| diagnostic(subject, file, run)).collect()
}

/// Finds each run of consecutive invisible characters, except those that an emoji or a script
/// needs.
fn runs(text: &str) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    // Compiling the pattern takes longer than checking a file, so that waits until the first
    // invisible character is found.
    let mut needed = std::iter::once(text).flat_map(|text| NEEDED.find_iter(text)).peekable();
    for (at, c) in text.char_indices().filter(|(_, c)| is_unseen(*c)) {
        while needed.next_if(|found| found.end() <= at).is_some() {}
        match runs.last_mut() {
            _ if needed.peek().is_some_and(|found| found.start() <= at) => {}
            Some(run) if run.end == at => run.end += c.len_utf8(),
            _ => runs.push(at..at + c.len_utf8()),
        }
    }
    runs
}

fn diagnostic(subject: &Subject, file: &Document, run: Range<usize>) -> Diagnostic {
    let found = &file.text()[run.clone()];
    let first = format!("U+{:04X}", found.chars().next().map_or(0, u32::from));
    let changes_direction = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let message = match found.chars().count() {
        _ if found.starts_with(changes_direction) => {
            format!("{first} changes the direction of the text")
        }
        1 => format!("{first} is invisible"),
        count => format!("{count} characters here are invisible, starting with {first}"),
    };
    let can_deceive = |c| matches!(c, '\u{202d}' | '\u{202e}' | '\u{e0000}'..='\u{e007f}');
    let severity =
        if found.contains(can_deceive) { Severity::Error } else { subject.role.severity() };
    // An imported source file may need the character, and a faulty file is not rewritten.
    let may_repair = is_markdown(&subject.path) && subject.fault.is_none();
    let repair = (may_repair && is_stray(file, &run)).then(|| Splice::removing(run.clone()));
    let error = Error::new(message).hint("delete it, or spell it as an escape if it is meant");
    subject
        .diagnostic_at(RULE.name, run, error)
        .with_severity(severity)
        .with_repair(Vec::from_iter(repair))
}

/// Tells whether some invisible characters are only left over from copying and pasting, and so are
/// safe to delete. In code, at the start of a line or after punctuation, the same characters may be
/// there to keep Markdown from reading markup.
fn is_stray(file: &Document, run: &Range<usize>) -> bool {
    let is_paste_artifact = |c| matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}');
    file.text()[run.clone()].chars().all(is_paste_artifact)
        && file.text()[..run.start].ends_with(char::is_alphabetic)
        && !file.is_in_code(run.start)
}
