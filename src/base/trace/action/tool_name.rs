//! Tells what a tool does from the words in its name.

use super::Effect;
use crate::base::word_list::WordSet;

pub static READING_TOOLS: WordSet =
    WordSet::new("read get list ls search find grep glob view show fetch lookup describe");
pub static EDITING_TOOLS: WordSet = WordSet::new("edit multiedit write patch replace strreplace");
/// The verbs that mark a tool as changing something when they appear in its name.
pub static CHANGING_TOOLS: WordSet = WordSet::new(
    "add append apply book cancel close create delete insert modify move overwrite post put remove \
     rename save send set submit update",
);
pub static PLANNING_TOOLS: WordSet =
    WordSet::new("think todo todowrite update_plan taskcreate taskupdate");
pub static SHELL_TOOLS: WordSet = WordSet::new("bash sh zsh shell terminal powershell");
/// The nouns in a tool's name which show that what it changes is a file.
static FILE_NOUNS: WordSet = WordSet::new("file files code");

/// A tool's name, such as `read_file` or `WebFetch`.
#[derive(Clone, Copy)]
pub struct ToolName<'a>(pub &'a str);

impl<'a> ToolName<'a> {
    /// Lists a tool's whole name, and then its words. A word starts at each capital, and after each
    /// punctuation mark.
    fn whole_and_words(self) -> impl Iterator<Item = &'a str> {
        let is_separator = |c: char| matches!(c, '_' | '-' | '.') || c.is_ascii_whitespace();
        let mut rest = self.0;
        let words = std::iter::from_fn(move || {
            rest = rest.trim_start_matches(is_separator);
            let first = rest.chars().next()?.len_utf8();
            let length = rest[first..].find(|c: char| c.is_uppercase() || is_separator(c));
            let word;
            (word, rest) = rest.split_at(length.map_or(rest.len(), |length| first + length));
            Some(word)
        });
        std::iter::once(self.0).chain(words)
    }

    /// Tells whether a tool's name, or one of the words in that name, is in a list.
    pub fn has_word(self, list: &WordSet) -> bool {
        self.whole_and_words().any(|word| list.has_in_any_case(word))
    }

    /// Tells whether a tool's name has the last word of another tool's name.
    pub fn has_last_word_of(self, other: Self) -> bool {
        let last = other.whole_and_words().last().unwrap_or_default();
        self.whole_and_words().any(|word| word.eq_ignore_ascii_case(last))
    }

    /// Works out from a tool's name what kind of effect the tool has, such as only reading.
    pub fn effect(self) -> Effect {
        let changes_a_file = self.has_word(&CHANGING_TOOLS) && self.has_word(&FILE_NOUNS);
        if changes_a_file || self.has_word(&EDITING_TOOLS) {
            Effect::EditsFiles
        } else if self.has_word(&READING_TOOLS) {
            Effect::Reads
        } else {
            Effect::Other
        }
    }
}
