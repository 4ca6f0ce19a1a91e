//! Defines a secret's position in a text, and the mark that replaces it.

use std::ops::Range;

use crate::base::text;

/// The start of the mark that replaces a secret. The secret's kind and `]` follow it.
pub const MARK: &str = "[redacted:";

/// The position and the kind of a secret in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub range: Range<usize>,
    pub kind: &'static str,
}

impl Secret {
    /// Creates a secret at the position of `value`, which must be a slice of `text`.
    pub(super) fn at(text: &str, value: &str, kind: &'static str) -> Self {
        Self { range: text::range_in(text, value), kind }
    }
}

/// Returns the mark that replaces a secret of this kind.
pub fn mark(kind: &str) -> String {
    format!("{MARK}{kind}]")
}

/// Sorts the secrets found in a text, merges those that overlap, and drops those that consist only
/// of marks from an earlier redaction.
pub fn merge(text: &str, mut found: Vec<Secret>) -> Vec<Secret> {
    if !found.is_empty() && text.contains(MARK) {
        let marks = marks(text);
        found.retain_mut(|secret| reaches_past_marks(&mut secret.range, &marks));
    }
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

/// Replaces each secret in a text with what `stand_in` returns for it. The secrets must be sorted
/// and must not overlap.
pub fn replace(text: &str, secrets: &[Secret], stand_in: impl Fn(&Secret) -> String) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut done = 0;
    for secret in secrets {
        clean.extend([&text[done..secret.range.start], &stand_in(secret)]);
        done = secret.range.end;
    }
    clean + &text[done..]
}

/// Lists the ranges of the marks that an earlier redaction left in a text, in order.
fn marks(text: &str) -> Vec<Range<usize>> {
    let mark = |(start, _)| {
        let (kind, _) = text::head(&text[start + MARK.len()..], 16).split_once(']')?;
        let is_kind = kind.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        is_kind.then(|| start..start + MARK.len() + kind.len() + 1)
    };
    text.match_indices(MARK).filter_map(mark).collect()
}

/// Returns whether the range of a found secret contains anything besides marks such as
/// `[redacted:token]`. The range is also widened so that it does not split a mark.
fn reaches_past_marks(find: &mut Range<usize>, marks: &[Range<usize>]) -> bool {
    let marks = &marks[marks.partition_point(|mark| mark.end <= find.start)..];
    let marks = &marks[..marks.partition_point(|mark| mark.start < find.end)];
    if let (Some(first), Some(last)) = (marks.first(), marks.last()) {
        *find = find.start.min(first.start)..find.end.max(last.end);
    }
    marks.iter().map(Range::len).sum::<usize>() < find.len()
}
