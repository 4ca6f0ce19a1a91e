//! Finds secrets that are recognizable by a heading some lines above them: in a table's column, in
//! a YAML map of secrets, or in the data of a Kubernetes Secret.

use std::ops::Range;

use super::name::{self, Name, Noun};
use super::placeholder::{is_chosen_word, is_placeholder};
use super::shape::{Shape, has_symbol_and_digit, looks_generated};
use crate::base::text;

/// The most bytes of a table's heading row that are read on each side of a secret's name.
const MAX_HEADING: usize = 200;
/// How many bytes around a YAML key such as `passwords:` or `data:` are read to find its entries,
/// or the `kind` of its Kubernetes object.
const MAX_DISTANCE: usize = 2048;

/// Searches the column of a table whose heading is a name such as `password`, in Markdown, CSV or a
/// database client's output. Returns the range of the table's rows in the text, and the secrets in
/// that column.
pub fn column<'a>(name: &Name<'a>) -> Option<(Range<usize>, Vec<&'a str>)> {
    if !name.is_exact || !matches!(name.noun, Noun::Password | Noun::Secret) {
        return None;
    }
    let left = text::tail(name.before, MAX_HEADING).rsplit('\n').next()?;
    let (right, _) = text::head(name.after, MAX_HEADING).split_once('\n')?;
    let delimiter =
        ['|', '\t', ','].into_iter().find(|&it| left.contains(it) || right.contains(it))?;
    let is_heading = |c: char| {
        c.is_alphanumeric()
            || c == delimiter
            || "_-\"\r".contains(c)
            || c == ' ' && delimiter != ','
    };
    let rest_of_cell = right.split(delimiter).next()?;
    // A listing's line number and a tab make no table.
    let is_numbered = left.trim_start().starts_with(|c: char| c.is_ascii_digit());
    let is_other_column = rest_of_cell.contains(char::is_alphabetic);
    if is_numbered || is_other_column || !left.chars().chain(right.chars()).all(is_heading) {
        return None;
    }
    let position = left.matches(delimiter).count();
    let delimiters = position + right.matches(delimiter).count();

    let is_rule = |line: &str| line.contains("--") && !line.contains(char::is_alphanumeric);
    let lines = name.after[right.len() + 1..].split_inclusive('\n');
    let rows: Vec<_> = lines
        .take_while(|line| is_rule(line) || line.matches(delimiter).count() == delimiters)
        .collect();
    let is_secret = |cell: &&str| {
        let fits = match name.noun {
            Noun::Password => cell.len() >= 6 && Shape::of(cell) >= Shape::Number,
            _ => Shape::of(cell) >= Shape::Id && looks_generated(cell),
        };
        fits && cell.bytes().all(|byte| byte.is_ascii_graphic()) && !is_placeholder(cell)
    };
    let cells = rows.iter().filter_map(|row| row.split(delimiter).nth(position));
    let secrets =
        cells.map(|cell| cell.trim().trim_matches(['"', '`'])).filter(is_secret).collect();
    let start = name.before.len() + name.text.len() + right.len() + 1;
    Some((start..start + rows.iter().map(|row| row.len()).sum::<usize>(), secrets))
}

/// Returns the secrets in the YAML map or list below a name such as `passwords:`.
pub fn values_below<'a>(name: &Name<'a>) -> Vec<&'a str> {
    let is_heading = matches!(name.noun, Noun::Password | Noun::Secret)
        && name.text.ends_with(['s', 'S'])
        && !name.is_exact;
    let Some(below) = name.after.strip_prefix(":\n").filter(|_| is_heading) else {
        return Vec::new();
    };
    let indentation = name.line_before().len();
    let value_of = |line: &'a str| {
        let entry = line.trim_start();
        let (key, value) =
            entry.strip_prefix("- ").map(|item| ("", item)).or(entry.split_once(": "))?;
        (line.len() - entry.len() > indentation)
            .then_some((key, value.trim().trim_matches(['"', '\''])))
    };
    let is_secret = |(key, value): &(&str, &str)| {
        let is_chosen =
            is_chosen_word(value) || value.len() >= 6 && Shape::of(value) >= Shape::Number;
        let fits = if name.noun == Noun::Password {
            is_chosen
        } else {
            Shape::of(value) >= Shape::Id && looks_generated(value) || has_symbol_and_digit(value)
        };
        fits && !value.contains(' ') && !is_placeholder(value) && !name::is_attribute(key)
    };
    let entries = text::head(below, MAX_DISTANCE).lines().map_while(value_of);
    entries.filter(is_secret).map(|(_, value)| value).collect()
}

/// Returns the Base64 values below the `data:` line at `heading`, if that line is part of a
/// Kubernetes Secret.
pub fn kubernetes_values(text: &str, heading: Range<usize>) -> Vec<&str> {
    let before = &text[..heading.start];
    let after = &text[heading.end..];
    let indentation = before.len() - before.trim_end_matches(' ').len();
    if !before.trim_end_matches(' ').ends_with('\n') {
        return Vec::new();
    }
    let above = text::tail(before, MAX_DISTANCE).rsplit("\n---").next();
    let below = text::head(after, MAX_DISTANCE).split("\n---").next();
    let says_secret =
        |part: &str| part.contains("kind: Secret\n") || part.ends_with("kind: Secret");
    if !above.into_iter().chain(below).any(says_secret) {
        return Vec::new();
    }
    let is_entry = |line: &&str| line.len() - line.trim_start().len() > indentation;
    let is_base64 = |value: &&str| {
        value.len() >= 8
            && value.len().is_multiple_of(4)
            && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
    };
    let values = after.lines().take_while(is_entry).map_while(|line| line.split_once(": "));
    let values = values.map(|(_, value)| value.trim().trim_matches(['"', '\'']));
    values.filter(|value| is_base64(value) && !is_placeholder(value)).collect()
}
