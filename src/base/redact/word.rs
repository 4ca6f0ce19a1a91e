//! Splits the running text after a secret's name into words.

use super::placeholder::is_prose;
use super::secret::MARK;
use crate::base::text;

/// The most bytes that may lie in a sentence between a name such as `password` and the secret that
/// it refers to.
pub const WINDOW: usize = 160;
/// The most bytes that are read of a possible secret in a sentence.
pub const MAX_VALUE: usize = 2048;

/// A word in running text: a run of ASCII characters between spaces, quotes and other scripts.
pub struct Word<'a> {
    /// The text between the previous word and this word.
    pub gap: &'a str,
    /// The word as it is written, including any punctuation that is attached to it.
    pub raw: &'a str,
    /// The word without the punctuation and the Markdown emphasis around it.
    pub value: &'a str,
    pub after: &'a str,
    /// The text from the start of this word to the end of the input.
    onward: &'a str,
}

pub fn is_word_character(c: char) -> bool {
    c.is_ascii_graphic() && !matches!(c, '"' | '\'' | '`' | '\\' | '|')
}

impl<'a> Word<'a> {
    pub fn first(text: &'a str) -> Option<Self> {
        let is_word_byte = |byte: u8| is_word_character(byte.into());
        let start = text.bytes().take(WINDOW).position(is_word_byte)?;
        let (gap, rest) = text.split_at(start);
        let length = rest.bytes().take(MAX_VALUE).take_while(|&byte| is_word_byte(byte)).count();
        let (raw, after) = rest.split_at(length);
        let word = Self { gap, raw, value: raw, after, onward: rest };
        (length < MAX_VALUE).then(|| Self { value: word.without_punctuation(), ..word })
    }

    /// Returns whether the search for the secret after a name such as `password` should stop at
    /// this word, which comes `between` words after the name. It stops at another sentence, command
    /// or field, and at a `[redacted:...]` that has already replaced the secret.
    pub fn starts_something_else(&self, between: usize) -> bool {
        let is_next_field =
            between > 0 && self.raw.starts_with(':') && self.gap.ends_with(['"', '\'']);
        is_next_field
            || !self.gap.is_ascii() && self.gap.contains(['。', '；'])
            || matches!(self.raw, "&&" | ";")
            || self.raw.contains(MARK)
    }

    fn without_punctuation(&self) -> &'a str {
        let ends = [self.raw.as_bytes().first(), self.raw.as_bytes().last()];
        let is_bare = ends.into_iter().flatten().all(u8::is_ascii_alphanumeric);
        if is_bare || self.is_quoted() && self.raw.contains(char::is_alphanumeric) {
            return self.raw;
        }
        let value = self.raw.trim_start_matches(['(', '[', ':', '=', ',']);
        let value = value.trim_end_matches(['.', ',', ';', ':', ')', ']', '?']);
        let value = value.strip_prefix("**").and_then(|it| it.strip_suffix("**")).unwrap_or(value);
        let is_after_user = self.gap.is_empty() && value.matches('/').count() == 1;
        let value = value.strip_prefix('/').filter(|_| is_after_user).unwrap_or(value);
        if value.contains(char::is_alphanumeric) { value } else { "" }
    }

    pub fn is_quoted(&self) -> bool {
        ['"', '\'', '`']
            .iter()
            .any(|&quote| self.gap.ends_with(quote) && self.after.starts_with(quote))
    }

    /// Returns whether the word is introduced as a value, by a colon, an arrow or a word such as
    /// the Chinese `是` ("is").
    pub fn is_after_link(&self) -> bool {
        let gap = || self.gap.trim_end_matches([' ', '"', '\'', '`', '“', '「', '了']);
        !self.gap.is_ascii() && gap().ends_with(['是', '为', '為', '成', '用', '：', '→', 'は'])
            || self.raw.starts_with(':') && self.raw.len() > 1
    }

    pub fn ends_clause(&self) -> bool {
        self.raw.ends_with(['.', ',', ';', ')'])
            || self.after.is_empty()
            || self.after.starts_with(['\r', '\n', '"', '\'', '。', '，', '”', '」'])
    }

    /// Returns the quoted phrase that starts with this word, if it could be a passphrase.
    pub fn quoted_phrase(&self) -> Option<&'a str> {
        let quote = self.gap.chars().next_back().filter(|c| "\"'`".contains(*c))?;
        let (rest, _) = text::head(self.after, 80).split_once(quote)?;
        let phrase = &self.onward[..self.raw.len() + rest.len()];
        let is_words = phrase.chars().all(|c| c.is_ascii_alphanumeric() || " !".contains(c));
        (is_words && phrase.split(' ').count() >= 2 && !is_prose(phrase)).then_some(phrase)
    }
}
