//! The words that follow a secret's name in running text.

use super::placeholder::is_prose;
use super::secret::MARK;
use crate::base::text;

/// A value starts within this many bytes of its name.
pub const WINDOW: usize = 160;
/// The most that is read of a value.
pub const MAX_VALUE: usize = 2048;

/// A run of ASCII characters between spaces, quotes and other scripts.
pub struct Word<'a> {
    /// What is between the word before and this one.
    pub gap: &'a str,
    pub spelled: &'a str,
    pub after: &'a str,
    /// The word and all that is after it.
    onward: &'a str,
}

pub fn is_word_character(c: char) -> bool {
    c.is_ascii_graphic() && !"\"'`\\|".contains(c)
}

impl<'a> Word<'a> {
    pub fn first(text: &'a str) -> Option<Self> {
        let start = text::head(text, WINDOW).find(is_word_character)?;
        let (gap, rest) = text.split_at(start);
        let window = text::head(rest, MAX_VALUE);
        let length = window.find(|c| !is_word_character(c)).unwrap_or(window.len());
        let (spelled, after) = rest.split_at(length);
        (length < MAX_VALUE).then_some(Self { gap, spelled, after, onward: rest })
    }

    /// Whether the word is in another sentence, command or field than the name, which is
    /// `between` words away. After a mark, the name's value has been dealt with.
    pub fn starts_something_else(&self, between: usize) -> bool {
        let is_next_field =
            between > 0 && self.spelled.starts_with(':') && self.gap.ends_with(['"', '\'']);
        is_next_field
            || self.gap.contains(['。', '；'])
            || matches!(self.spelled, "&&" | ";")
            || self.spelled.contains(MARK)
    }

    /// The word without the punctuation and the emphasis around it.
    pub fn value(&self) -> &'a str {
        if self.is_quoted() && self.spelled.contains(char::is_alphanumeric) {
            return self.spelled;
        }
        let value = self.spelled.trim_start_matches(['(', '[', ':', '=', ',']);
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

    /// Whether a colon, an arrow or a Chinese link such as `是` leads up to the word.
    pub fn is_after_link(&self) -> bool {
        let gap = self.gap.trim_end_matches([' ', '"', '\'', '`', '“', '「', '了']);
        gap.ends_with(['是', '为', '為', '成', '用', '：', '→', 'は'])
            || self.spelled.starts_with(':') && self.spelled.len() > 1
    }

    pub fn ends_clause(&self) -> bool {
        self.spelled.ends_with(['.', ',', ';', ')'])
            || self.after.is_empty()
            || self.after.starts_with(['\r', '\n', '"', '\'', '。', '，', '”', '」'])
    }

    /// Returns the quoted words that this one starts, if they could be a passphrase.
    pub fn quoted_phrase(&self) -> Option<&'a str> {
        let quote = self.gap.chars().next_back().filter(|c| "\"'`".contains(*c))?;
        let (rest, _) = text::head(self.after, 80).split_once(quote)?;
        let phrase = &self.onward[..self.spelled.len() + rest.len()];
        let is_words = phrase.chars().all(|c| c.is_ascii_alphanumeric() || " !".contains(c));
        (is_words && phrase.split(' ').count() >= 2 && !is_prose(phrase)).then_some(phrase)
    }
}
