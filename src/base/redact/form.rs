//! Searches the other forms that a text takes when it is stored, shown or read: without colour
//! codes, with its escapes decoded, and on one line.
//!
//! What is found in a form is mapped back to the original text. So a secret that shows only in
//! another form is still removed, and every other byte stays the same.

use std::ops::Range;

use regex::Regex;

use super::escape;
use super::secret::Secret;
use crate::base::per_thread::PerThread;
use crate::base::text;

/// A function that rewrites a text before it is searched for secrets, for example by decoding its
/// escapes. It returns `None` if that would change nothing.
pub type Form = fn(&str) -> Option<Rewritten>;

/// An edited text, with the edits that map its positions back to the original text.
pub struct Rewritten {
    text: String,
    edits: Vec<Edit>,
}

struct Edit {
    /// The byte range that one replacement takes up in the rewritten text.
    new: Range<usize>,
    /// The byte range of the original text that one replacement has replaced.
    old: Range<usize>,
}

impl Rewritten {
    /// Replaces each range of `old`, in order, with a character or with nothing. Returns `None` if
    /// there are no changes.
    fn new(old: &str, changes: impl Iterator<Item = (Range<usize>, Option<char>)>) -> Option<Self> {
        let mut text = String::new();
        let mut edits = Vec::new();
        let mut done = 0;
        for (range, replacement) in changes {
            // No replacement is longer than what it replaces, so the text is allocated only once.
            text.reserve(old.len() - done);
            text.push_str(&old[done..range.start]);
            let start = text.len();
            text.extend(replacement);
            done = range.end;
            edits.push(Edit { new: start..text.len(), old: range });
        }
        (!edits.is_empty()).then(|| Self { text: text + &old[done..], edits })
    }

    /// Runs `find` on the rewritten text, and maps the secrets' ranges back to the original text.
    fn search(&self, find: impl Fn(&str) -> Vec<Secret>) -> Vec<Secret> {
        let found = find(&self.text).into_iter();
        found.map(|secret| Secret { range: self.old_range(&secret.range), ..secret }).collect()
    }

    /// Returns whether a range of the original text starts inside an escape sequence and continues
    /// past it, as `0mWORD` does in a colour code and `nword` does in `\nword`.
    fn starts_in_escape(&self, range: &Range<usize>) -> bool {
        let edit = self.edits.get(self.edits.partition_point(|edit| edit.old.end <= range.start));
        edit.is_some_and(|edit| {
            let is_dropped_whole = edit.old.start == range.start && edit.new.is_empty();
            (edit.old.start < range.start || is_dropped_whole) && edit.old.end < range.end
        })
    }

    /// Maps a range of the rewritten text to the original text. Text that was dropped at either end
    /// of the range is not included.
    fn old_range(&self, range: &Range<usize>) -> Range<usize> {
        let shifted = |position: usize, edits_before: usize| match self.edits[..edits_before].last()
        {
            Some(edit) => edit.old.end + (position - edit.new.end),
            None => position,
        };
        shifted(range.start, self.edits.partition_point(|edit| edit.new.end <= range.start))
            ..shifted(range.end, self.edits.partition_point(|edit| edit.new.start < range.end))
    }
}

/// Searches a text for secrets with `find`, and searches it again after each rewriting in `forms`
/// that changes it, such as decoding its escapes. The ranges that are returned refer to the
/// original text.
pub fn search(text: &str, forms: &[Form], find: &impl Fn(&str) -> Vec<Secret>) -> Vec<Secret> {
    let mut found = find(text);
    // Ids, keys and tools' names are single words, which no rewriting changes.
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return found;
    }
    let next = forms.iter().enumerate().find_map(|(at, form)| Some((form(text)?, at)));
    if let Some((rewritten, at)) = next {
        // A value that starts inside an escape may look random only because of that escape, so it
        // is judged in the rewritten text instead.
        let is_found_by_shape = |secret: &Secret| matches!(secret.kind, "password" | "secret");
        found.retain(|it| !(is_found_by_shape(it) && rewritten.starts_in_escape(&it.range)));
        found.extend(rewritten.search(|text| search(text, &forms[at + 1..], find)));
    }
    found
}

/// Runs `find` on a text joined into one line as by [`text::line`], unless joining changes nothing.
pub fn search_joined(text: &str, find: &impl Fn(&str) -> Vec<Secret>) -> Vec<Secret> {
    static SPACING: PerThread<Regex> = PerThread::new(|| text::pattern(r"\s{2,}|[\s&&[^ ]]"));
    let find_joined = |text: &str| {
        let spaces = SPACING.find_iter(text).map(|found| (found.range(), Some(' ')));
        Rewritten::new(text, spaces).map_or_else(Vec::new, |joined| joined.search(find))
    };
    match visible(text) {
        Some(visible) => visible.search(find_joined),
        None => find_joined(text),
    }
}

/// Applies each rewriting in `forms` to a text in turn, such as removing colour codes and then
/// decoding escapes.
pub fn apply(text: &str, forms: &[Form]) -> String {
    forms.iter().fold(text.to_owned(), |text, form| form(&text).map_or(text, |it| it.text))
}

/// Removes colour codes and hidden characters as [`text::visible`] does. The journal stores text in
/// this form.
pub fn visible(text: &str) -> Option<Rewritten> {
    Rewritten::new(text, text::hidden(text).into_iter().map(|range| (range, None)))
}

/// Decodes the escapes of JSON, shells, URLs and HTML. Escaped colour codes are dropped, and every
/// kind of space becomes a plain space.
pub fn unescaped(text: &str) -> Option<Rewritten> {
    Rewritten::new(text, escape::all_in(text).map(|at| (at.clone(), escape::decode(&text[at]))))
}
