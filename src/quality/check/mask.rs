//! Showing a file's text without its secrets, and with what is invisible in it spelled out.

use std::collections::HashSet;
use std::ops::Range;

use super::Subject;
use crate::base::redact::{Redactor, Secret};
use crate::base::{Error, text};
use crate::store::config::Config;
use crate::store::project::Project;

const HIDDEN: &str = "[redacted]";
/// A message may quote a secret cut short or escaped, so any piece this long is hidden.
const PIECE: usize = 8;
/// How much of a line is shown before, in and after the marked part.
const MAX_PART: usize = 1000;

/// The pieces of one file's secrets.
pub struct Mask(HashSet<Vec<u8>>);

/// A line of a file, fit to print.
#[derive(Debug)]
pub struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

impl Mask {
    pub fn of(text: &str, secrets: &[Secret]) -> Self {
        let secrets = secrets.iter().map(|secret| &text.as_bytes()[secret.range.clone()]);
        let pieces = secrets.flat_map(|secret| secret.windows(secret.len().clamp(1, PIECE)));
        Self(pieces.map(<[u8]>::to_vec).collect())
    }

    pub fn hide(&self, message: &str) -> String {
        if self.0.is_empty() {
            return message.to_owned();
        }
        let (mut shown, mut hidden_to) = (String::new(), 0);
        for (at, c) in message.char_indices() {
            let is_piece = |end: &usize| {
                message.as_bytes().get(at..*end).is_some_and(|piece| self.0.contains(piece))
            };
            hidden_to = (at + 1..=at + PIECE).rfind(is_piece).unwrap_or(0).max(hidden_to);
            if at >= hidden_to {
                shown.push(c);
            } else if !shown.ends_with(HIDDEN) {
                shown.push_str(HIDDEN);
            }
        }
        shown
    }
}

impl Excerpt {
    /// Marks `span`, or else the whole line.
    pub fn of(subject: &Subject, line: usize, span: Option<Range<usize>>) -> Option<Self> {
        let file = subject.document.as_ref()?;
        let (text, line) = (file.text(), file.span_of_line(line)?);
        let content = |line: &Range<usize>| {
            let rest = text[line.clone()].trim_start_matches([' ', '\t', '\u{feff}']);
            line.end - rest.len()..line.end
        };
        let span = span.unwrap_or_else(|| content(&line));
        let start = span.start.min(line.end);
        let end = start + text::head(&text[start..span.end.min(line.end)], MAX_PART).len();
        let before = text::tail(text[line.start..start].trim_start_matches('\u{feff}'), MAX_PART);
        let after = text::head(&text[end..line.end], MAX_PART);
        let [before, marked, after] =
            [start - before.len()..start, start..end, end..end + after.len()]
                .map(|part| reveal(&without_secrets(text, part, subject.secrets())));
        let span = before.len()..before.len() + marked.len();
        Some(Self { text: before + &marked + &after, marked: span })
    }
}

/// Goes by position, since one line of a private key is no secret when looked at alone.
fn without_secrets(text: &str, part: Range<usize>, secrets: &[Secret]) -> String {
    let first = secrets.partition_point(|secret| secret.range.end <= part.start);
    let inside = |secret: &&Secret| !part.is_empty() && secret.range.start < part.end;
    let (mut shown, mut done) = (String::new(), part.start);
    for secret in secrets[first..].iter().take_while(inside) {
        shown.extend([&text[done..secret.range.start.max(done)], HIDDEN]);
        done = secret.range.end.min(part.end);
    }
    shown + &text[done..part.end]
}

/// Whether a character takes no room on a page, or steers a terminal.
pub fn is_unseen(c: char) -> bool {
    match c {
        ' '..='~' | '\t' | '\n' | '\r' => false,
        _ => c.is_control() || text::is_invisible(c),
    }
}

/// Spells out each unseen character, as in `<U+202E>`.
pub fn reveal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unseen(c) || c == '\r' {
            shown += &format!("<U+{:04X}>", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Redacts the warnings that other modules raised meanwhile, which may quote a broken file.
pub fn warnings(project: &Project, config: &Config) {
    let redactor = Redactor::new(&config.redact.patterns);
    for warning in project.take_warnings() {
        project.warn(Error { message: redactor.text(&warning.message).to_string(), ..warning });
    }
}
