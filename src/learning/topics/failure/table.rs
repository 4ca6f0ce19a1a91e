//! Reads a table of patterns, and finds the entry that a line of output matches.
//!
//! In a table's text, a line in square brackets is a heading, and the lines below it are its
//! regular expressions. They match anywhere in a line, classes such as `\w` are ASCII, and `NAME`
//! captures a word that may be in quotes. The first entry that matches counts.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};

use super::required_text;
use crate::base::text;

/// How many bytes of a line of output are matched against the tables of known errors and linters.
const MAX_LINE: usize = 500;
/// The regular expression that replaces `NAME` in the tables of known errors and linters. It
/// captures a word that may be in quotes.
const NAME: &str = r#"(?:['"`]|‘|“)?([\w@./\\:+~$-]+)(?:['"`]|’|”)?"#;
const COMPILES: &str = "built-in patterns are compiled by the tests";

/// A table of regular expressions that recognise lines of output, read from `causes.txt` or
/// `linters.txt`. Each entry is a heading with its patterns.
pub struct Table {
    entries: Vec<Entry>,
    /// A prefilter that searches a line for the literals which the table's regular expressions
    /// require. Compiling all those expressions into one automaton took longer than all the rest of
    /// finding topics.
    required: AhoCorasick,
    /// For each literal in the prefilter, the position of the table entry whose regular expression
    /// requires it.
    owners: Vec<usize>,
    /// The positions of the table entries whose regular expressions require no literal, and so are
    /// tried on every line.
    always_tried: Vec<usize>,
}

struct Entry {
    label: &'static str,
    rest: &'static str,
    source: String,
    /// The table entry's regular expression, which is compiled when it is first used.
    pattern: OnceLock<Regex>,
}

/// The entry of `causes.txt` or `linters.txt` that a line of output matches.
pub struct Match {
    /// The class of failure or the linter's name, which stands in brackets in the heading of the
    /// matched table entry. A question mark at its end is removed.
    pub label: &'static str,
    /// Whether the matched table entry is marked with a question mark, which means that a match is
    /// only weak evidence of the failure's cause.
    pub is_vague: bool,
    /// The text after the brackets in the heading of the matched table entry. In `causes.txt` it is
    /// the key by which failures are grouped.
    pub rest: &'static str,
    /// The first text that the table entry's regular expression captured, such as a missing
    /// module's name. It may be empty.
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
        let (mut texts, mut owners, mut always_tried) = (Vec::new(), Vec::new(), Vec::new());
        for (at, entry) in entries.iter().enumerate() {
            let required = required_text::of(&entry.source);
            if required.iter().any(String::is_empty) {
                always_tried.push(at);
            } else {
                texts.extend(required);
                owners.resize(texts.len(), at);
            }
        }
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::ContiguousNFA));
        Self { entries, required: builder.build(texts).expect(COMPILES), owners, always_tried }
    }

    /// Finds the first entry in a table of known errors or linters that a line of output matches.
    pub fn find(&self, line: &str) -> Option<Match> {
        let line = text::head(line, MAX_LINE).as_bytes();
        let found = self.required.find_overlapping_iter(line).map(|it| self.owners[it.pattern()]);
        let mut candidates: Vec<_> = found.chain(self.always_tried.iter().copied()).collect();
        candidates.sort_unstable();
        candidates.dedup();
        let mut candidates = candidates.into_iter().map(|at| &self.entries[at]);
        let entry = candidates.find(|entry| entry.pattern().is_match(line))?;
        let groups = entry.pattern().captures(line)?;
        let name = groups.iter().skip(1).flatten().next().map_or(&[][..], |it| it.as_bytes());
        Some(Match {
            label: entry.label.trim_end_matches('?'),
            is_vague: entry.label.ends_with('?'),
            rest: entry.rest,
            name: String::from_utf8_lossy(name).trim_end_matches(['.', ':']).to_owned(),
        })
    }
}

impl Entry {
    fn pattern(&self) -> &Regex {
        let compile = || RegexBuilder::new(&self.source).unicode(false).build().expect(COMPILES);
        self.pattern.get_or_init(compile)
    }
}

/// Splits a heading of `causes.txt` or `linters.txt`, of the form `[label] rest`, into those two
/// parts. A regular expression can open with a bracket too, as in `[Ee]rror`, but no space follows
/// that bracket.
fn heading(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.strip_prefix('[')?.split_once(']')?;
    (rest.is_empty() || rest.starts_with(' ')).then(|| (label, rest.trim()))
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn every_pattern_compiles_and_requires_a_text() {
        for source in [include_str!("causes.txt"), include_str!("linters.txt")] {
            let table = Table::read(source);
            assert!(table.entries.iter().all(|entry| !entry.pattern().is_match(b"")));
            assert_eq!(table.always_tried, [0; 0]);
        }
    }
}
