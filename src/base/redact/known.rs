//! Remembers values that were recognized as secrets, so that they are also found wherever else they
//! occur.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::Regex;

use super::secret::{MARK, Secret};
use super::shape::{Shape, has_english_ending, looks_generated};
use crate::base::text;

/// The most bytes of secret values that are remembered, so that memory use does not grow with the
/// length of a run.
const MAX_BYTES: usize = 1 << 20;
/// The longest secret value, in bytes, that is remembered whole. Of a longer value, such as a
/// private key, only the random-looking parts are remembered.
const MAX_VALUE: usize = 4096;

/// The secret values found so far, with a searcher for further occurrences.
#[derive(Default)]
pub struct KnownValues {
    /// The secret values that have been found so far, each with the kind of secret that it is.
    values: BTreeMap<String, &'static str>,
    bytes: usize,
    /// Whether a secret value could not be remembered, because the remembered values had reached
    /// [`MAX_BYTES`].
    pub is_full: bool,
    /// The Aho-Corasick automaton that finds the remembered secret values in a text. It is rebuilt
    /// at the first search after a value was added.
    searcher: OnceLock<Option<AhoCorasick>>,
}

impl KnownValues {
    /// Remembers a secret value, unless it could also be an ordinary word or number.
    pub fn add(&mut self, value: &str, kind: &'static str) {
        if value.len() <= MAX_VALUE && !value.contains(MARK) && is_distinctive(value) {
            self.insert(value, kind);
        }
        if value.contains(char::is_whitespace) {
            for part in value.split_whitespace().filter(|part| looks_generated(part)) {
                self.add(part, kind);
            }
        }
    }

    fn insert(&mut self, value: &str, kind: &'static str) {
        if self.values.contains_key(value) {
            return;
        }
        if self.bytes + value.len() > MAX_BYTES {
            self.is_full = true;
            return;
        }
        self.bytes += value.len();
        self.values.insert(value.to_owned(), kind);
        self.searcher.take();
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Returns regular expressions that together match every secret value that has been remembered.
    pub fn patterns(&self) -> Vec<Regex> {
        let mut literals: Vec<_> = self.values.keys().map(|value| regex::escape(value)).collect();
        // The first alternative that matches wins, and one value may be the start of another.
        literals.sort_by_key(|literal| Reverse(literal.len()));
        // Sixteen values of at most `MAX_VALUE` bytes stay far below the size limit of a pattern.
        literals.chunks(16).map(|some| text::pattern(&some.join("|"))).collect()
    }

    pub fn find(&self, text: &str) -> Vec<Secret> {
        if self.is_empty() {
            return Vec::new();
        }
        let searcher = self.searcher.get_or_init(|| {
            let mut builder = AhoCorasick::builder();
            builder
                .match_kind(MatchKind::LeftmostLongest)
                .kind(Some(AhoCorasickKind::ContiguousNFA));
            // Building fails only for far more than `MAX_BYTES` of values.
            builder.build(self.values.keys()).ok()
        });
        let found = searcher.iter().flat_map(|searcher| searcher.find_iter(text));
        let secret = |found: aho_corasick::Match| {
            let value = &text[found.range()];
            let is_in_a_word = text[..found.start()].ends_with(|c: char| c.is_ascii_alphanumeric())
                || text[found.end()..].starts_with(|c: char| c.is_ascii_alphanumeric());
            // `admin1` is no secret in `admin12`, but a generated value is one anywhere.
            let counts = !is_in_a_word || value.len() >= 12 || Shape::of(value) >= Shape::Id;
            counts.then_some(Secret { range: found.range(), kind: self.values.get(value)? })
        };
        found.filter_map(secret).collect()
    }
}

/// Returns whether a secret value is unusual enough that any other occurrence of it is probably the
/// same secret.
fn is_distinctive(value: &str) -> bool {
    match Shape::of(value) {
        Shape::Address => looks_generated(value),
        Shape::Words => {
            let lower = value.to_lowercase();
            let names_a_secret =
                ["pass", "secret", "token", "key"].iter().any(|it| lower.contains(it));
            let is_one_word = value.chars().all(char::is_alphabetic);
            let is_ordinary = is_one_word && has_english_ending(value) || value.contains('_');
            value.len() >= 20 && !value.contains('_')
                || value.len() >= 12 && !names_a_secret && !is_ordinary
        }
        Shape::Number => {
            value.len() >= 6 && !"01234567890".contains(value) && !value.ends_with("000")
        }
        _ => value.len() >= 6,
    }
}
