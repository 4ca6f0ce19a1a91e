//! Adds and cuts whole lines of a text, keeping the line endings that the text already uses.

use std::ops::Range;

use super::text;

/// Returns the line ending that a text uses: CRLF if it has any, and otherwise LF.
pub fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Returns the offset at which the line that holds `offset` starts.
pub fn start_of(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

/// Widens a byte range to the whole lines that it touches, with their line endings.
pub fn around(text: &str, range: Range<usize>) -> Range<usize> {
    let end = text[range.end..].find('\n').map_or(text.len(), |at| range.end + at + 1);
    start_of(text, range.start)..end
}

/// Returns `text` with `new` in place of the bytes in `range`.
pub fn splice(text: &str, range: Range<usize>, new: &str) -> String {
    format!("{}{new}{}", &text[..range.start], &text[range.end..])
}

/// Adds a paragraph to the end of a text, after a blank line. A text that does not end in a line
/// break still does not afterwards.
pub fn append(text: &str, paragraph: &str) -> String {
    let added = match text.chars().last() {
        None => paragraph.to_owned(),
        Some('\n') => format!("\n{paragraph}"),
        Some(_) => format!("\n\n{}", paragraph.trim_end()),
    };
    format!("{text}{}", added.replace('\n', newline(text)))
}

/// Removes the lines of a paragraph that [`append`] added, with the blank line before it, even if
/// other text has been added after it since.
pub fn cut(text: &str, lines: Range<usize>) -> String {
    fn without_line_ending(text: &str) -> &str {
        text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text)
    }
    let mut before = &text[..lines.start];
    let after = &text[lines.end..];
    let gap_is_still_needed = after.starts_with(|c: char| !c.is_whitespace());
    if without_line_ending(before).ends_with('\n') && !gap_is_still_needed {
        before = without_line_ending(before);
    }
    if !text[lines].ends_with('\n') {
        before = without_line_ending(before);
    }
    format!("{before}{after}")
}

/// Finds the lines `wanted` in the text `whole`, ignoring differences in line endings. If they
/// occur several times, the occurrence nearest to the line number `near` is taken. The returned
/// range leaves out the last line ending.
pub fn find(whole: &str, wanted: &str, near: usize) -> Option<Range<usize>> {
    let rows = Vec::from_iter(text::without_bom(whole).lines());
    let wanted = Vec::from_iter(wanted.split('\n'));
    let matches = rows.windows(wanted.len()).enumerate().filter(|(_, rows)| *rows == wanted);
    let (_, found) = matches.min_by_key(|(at, _)| (at + 1).abs_diff(near))?;
    Some(text::range_in(whole, found.first()?).start..text::range_in(whole, found.last()?).end)
}
