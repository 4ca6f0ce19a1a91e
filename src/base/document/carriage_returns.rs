//! Lets a text whose lines end in a lone carriage return be read and edited like any other.

use crate::base::Result;

/// Returns a text with a line feed in place of each lone carriage return. All byte offsets stay the
/// same.
pub fn as_line_feeds(text: &str) -> String {
    Vec::from_iter(text.split("\r\n").map(|part| part.replace('\r', "\n"))).join("\r\n")
}

/// Edits a text whose lines may end in a lone carriage return. `change` sees line feeds in their
/// place and rewrites one part, and the original line endings are then restored. New lines get the
/// ending of the line before them, or else of the next one.
pub fn edit(original: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    let read = as_line_feeds(original);
    let edited = change(&read)?;
    if read == original {
        return Ok(edited);
    }
    let start = shared_length(read.chars(), edited.chars());
    let tail = shared_length(read[start..].chars().rev(), edited[start..].chars().rev());
    let mut changed = edited[start..edited.len() - tail].to_owned();

    let nearest_ending = read[..start].rfind('\n').or_else(|| read.find('\n'));
    if nearest_ending.is_some_and(|at| original[at..].starts_with('\r')) {
        changed = changed.replace("\r\n", "\n").replace('\n', "\r");
    }
    Ok([&original[..start], &changed, &original[original.len() - tail..]].concat())
}

/// Counts the bytes of the characters with which two sequences both begin.
fn shared_length(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}
