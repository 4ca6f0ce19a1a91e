//! Defines one of the task classifier's word lists, and how it is matched against a text.

use std::sync::OnceLock;

use regex::Regex;
use serde::Deserialize;

use crate::base::text::pattern;

/// A list of words or patterns. Its regex is compiled on first use, since a task needs few of the
/// lists.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Words {
    entries: Entries,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
    #[serde(skip)]
    at_the_end: OnceLock<Regex>,
}

/// The entries of a word list. The variant says where in a text an entry has to stand.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entries {
    Anywhere(Vec<String>),
    /// The entries are whole English words that open the text.
    Opening(Vec<String>),
    /// The entries are whole English words anywhere in the text, singular or plural.
    Nouns(Vec<String>),
    Prefix(Vec<String>),
    Suffix(Vec<String>),
    Whole(Vec<String>),
}

impl Words {
    pub fn entries(&self) -> &[String] {
        use Entries::{Anywhere, Nouns, Opening, Prefix, Suffix, Whole};
        let (Anywhere(all) | Opening(all) | Nouns(all) | Prefix(all) | Suffix(all) | Whole(all)) =
            &self.entries;
        all
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| pattern(&self.source()))
    }

    fn source(&self) -> String {
        let any = format!("(?:{})", self.entries().join("|"));
        match self.entries {
            Entries::Anywhere(_) => any,
            Entries::Opening(_) => format!("^{any}(?: |$)"),
            Entries::Nouns(_) => format!(r"(?-u:\b){any}(?:e?s)?(?-u:\b)"),
            Entries::Prefix(_) => format!("^{any}+"),
            Entries::Suffix(_) => format!("{any}[? ]*$"),
            Entries::Whole(_) => format!("^{any}$"),
        }
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    /// Returns the part of a text that follows the first match of the list.
    pub fn after<'t>(&self, text: &'t str) -> Option<&'t str> {
        self.regex().find(text).and_then(|found| text.get(found.end()..))
    }

    /// Tells whether a text ends in one of the list's words.
    pub fn end(&self, text: &str) -> bool {
        self.at_the_end.get_or_init(|| pattern(&(self.source() + "$"))).is_match(text)
    }
}
