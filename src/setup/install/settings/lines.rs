//! Adding and cutting whole lines, in a text's own line ends.

use std::ops::Range;

pub fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

pub fn start_of(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

/// The whole lines that `range` touches, with their line ends.
pub fn around(text: &str, range: Range<usize>) -> Range<usize> {
    let end = text[range.end..].find('\n').map_or(text.len(), |at| range.end + at + 1);
    start_of(text, range.start)..end
}

/// The white space that opens the line of `offset`.
pub fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[start_of(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub fn splice(text: &str, range: Range<usize>, new: &str) -> String {
    format!("{}{new}{}", &text[..range.start], &text[range.end..])
}

/// Adds a paragraph after a blank line. A text that lacks its last line end still does afterwards.
pub fn append(text: &str, paragraph: &str) -> String {
    let added = match text.chars().last() {
        None => paragraph.to_owned(),
        Some('\n') => format!("\n{paragraph}"),
        Some(_) => format!("\n\n{}", paragraph.trim_end()),
    };
    format!("{text}{}", added.replace('\n', newline(text)))
}

/// Undoes [`append`], wherever those lines have come to stand.
pub fn cut(text: &str, lines: Range<usize>) -> String {
    fn less_line_end(text: &str) -> &str {
        text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text)
    }
    let (mut before, after) = (&text[..lines.start], &text[lines.end..]);
    let parts_its_neighbours = after.starts_with(|c: char| !c.is_whitespace());
    if less_line_end(before).ends_with('\n') && !parts_its_neighbours {
        before = less_line_end(before);
    }
    if !text[lines].ends_with('\n') {
        before = less_line_end(before);
    }
    format!("{before}{after}")
}
