//! Cuts the line that a diagnostic is about out of its file, in a form that is safe to print.

use std::ops::Range;

use super::mask::{HIDDEN, reveal};
use super::subject::Subject;
use crate::base::diagnostic::Excerpt;
use crate::base::redact::Secret;
use crate::base::text;

/// The most bytes that an excerpt shows before its marked part, of that part, and after it.
const MAX_PART: usize = 1000;

/// Makes the excerpt of one line of a file. It marks `span`, or else the line without its indent.
pub fn of(subject: &Subject, line: usize, span: Option<Range<usize>>) -> Option<Excerpt> {
    let file = subject.document.as_ref()?;
    let text = file.text();
    let line = file.span_of_line(line)?;
    let span = span.unwrap_or_else(|| {
        let unindented = text::without_bom(&text[line.clone()]).trim_start_matches([' ', '\t']);
        line.end - unindented.len()..line.end
    });
    let start = span.start.min(line.end);
    let end = start + text::head(&text[start..span.end.min(line.end)], MAX_PART).len();
    let before = text::tail(text::without_bom(&text[line.start..start]), MAX_PART);
    let after = text::head(&text[end..line.end], MAX_PART);

    let printable = |part: Range<usize>| reveal(&without_secrets(text, part, subject.secrets()));
    let before = printable(start - before.len()..start);
    let marked = printable(start..end);
    let after = printable(end..end + after.len());
    let span = before.len()..before.len() + marked.len();
    Some(Excerpt { text: before + &marked + &after, marked: span })
}

/// Returns a part of a file's text with its secrets redacted. The secrets are found by their
/// position in the whole file, since one line of a private key does not look like a secret.
fn without_secrets(text: &str, part: Range<usize>, secrets: &[Secret]) -> String {
    let first = secrets.partition_point(|secret| secret.range.end <= part.start);
    let starts_in_part = |secret: &&Secret| !part.is_empty() && secret.range.start < part.end;
    let mut shown = String::new();
    let mut done = part.start;
    for secret in secrets[first..].iter().take_while(starts_in_part) {
        shown.extend([&text[done..secret.range.start.max(done)], HIDDEN]);
        done = secret.range.end.min(part.end);
    }
    shown + &text[done..part.end]
}
