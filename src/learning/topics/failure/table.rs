//! Reads a table of patterns, and finds the entry that a line of output matches.
//!
//! In a table's text, a line in square brackets is a heading, and the lines below it are its
//! regular expressions. They match anywhere in a line, classes such as `\w` are ASCII, and `NAME`
//! captures a word that may be in quotes. The first entry that matches counts.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

use crate::base::text;

/// How many bytes of a line are matched.
const MAX_LINE: usize = 500;
/// The pattern for which `NAME` stands.
const NAME: &str = r#"(?:['"`]|‘|“)?([\w@./\\:+~$-]+)(?:['"`]|’|”)?"#;
/// The most memory that a thread uses to match a table. With the default, a large table is slow.
const MATCHER_BYTES: usize = 16 << 20;
const COMPILES: &str = "built-in patterns are compiled by the tests";

/// A list of headings, each with its patterns.
pub struct Table {
    entries: Vec<Entry>,
    any: RegexSet,
}

struct Entry {
    label: &'static str,
    rest: &'static str,
    source: String,
    /// The entry's own pattern, which is compiled when a line first matches it.
    pattern: OnceLock<Regex>,
}

/// The entry of a table that a line matches.
pub struct Match {
    /// The text between the heading's brackets, without a question mark at its end.
    pub label: &'static str,
    /// Whether the label ends in a question mark.
    pub is_vague: bool,
    /// The text after the heading's brackets.
    pub rest: &'static str,
    /// The first text that the pattern captured, which may be empty.
    pub name: String,
}

impl Table {
    pub fn read(source: &'static str) -> Self {
        let mut entries = Vec::<Entry>::new();
        for line in source.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some((label, rest)) = heading(line) {
                entries.push(Entry {
                    label,
                    rest,
                    source: String::new(),
                    pattern: OnceLock::new(),
                });
            } else if let Some(Entry { source, .. }) = entries.last_mut() {
                source.extend((!source.is_empty()).then_some('|'));
                source.push_str(&line.replace("NAME", NAME));
            }
        }
        let mut any = RegexSetBuilder::new(entries.iter().map(|entry| &entry.source));
        let any = any.unicode(false).dfa_size_limit(MATCHER_BYTES).build().expect(COMPILES);
        Self { entries, any }
    }

    /// Finds the first entry that a line matches.
    pub fn find(&self, line: &str) -> Option<Match> {
        let line = text::head(line, MAX_LINE).as_bytes();
        let entry = &self.entries[self.any.matches(line).iter().next()?];
        let compile = || RegexBuilder::new(&entry.source).unicode(false).build().expect(COMPILES);
        let groups = entry.pattern.get_or_init(compile).captures(line)?;
        let name = groups.iter().skip(1).flatten().next().map_or(&[][..], |it| it.as_bytes());
        Some(Match {
            label: entry.label.trim_end_matches('?'),
            is_vague: entry.label.ends_with('?'),
            rest: entry.rest,
            name: String::from_utf8_lossy(name).trim_end_matches(['.', ':']).to_owned(),
        })
    }
}

/// Splits a heading into its label and the rest. A pattern can open with a bracket too, as in
/// `[Ee]rror`, but no space follows that bracket.
fn heading(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.strip_prefix('[')?.split_once(']')?;
    (rest.is_empty() || rest.starts_with(' ')).then(|| (label, rest.trim()))
}
