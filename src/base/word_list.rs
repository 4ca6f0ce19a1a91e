//! Looks words up in the lists that the code writes as one text, with white space between the words.
//! [`has`] and [`has_in_any_case`] read their list each time. A [`WordSet`] is quicker for a list that
//! is long, or that is searched very often.

use std::sync::OnceLock;

/// The number of buckets in a [`WordSet`]'s hash table, which is enough to leave most with one word
/// or none.
const BUCKETS: usize = 256;

/// Tells whether a word is in a list.
pub fn has(list: &str, word: &str) -> bool {
    // Most words are in no list, and searching for a text is many times quicker than splitting one.
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Tells whether a word is in a list, whatever the case of its ASCII letters.
pub fn has_in_any_case(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// A list of words with white space between them, which is indexed at its first use.
pub struct WordSet {
    list: &'static str,
    buckets: OnceLock<Vec<Vec<&'static str>>>,
}

impl WordSet {
    pub const fn new(list: &'static str) -> Self {
        Self { list, buckets: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words_like(word).contains(&word)
    }

    /// Tells whether the list has a word, whatever the case of its ASCII letters.
    pub fn has_in_any_case(&self, word: &str) -> bool {
        self.words_like(word).iter().any(|listed| listed.eq_ignore_ascii_case(word))
    }

    fn words_like(&self, word: &str) -> &[&str] {
        let buckets = self.buckets.get_or_init(|| {
            let mut buckets = vec![Vec::new(); BUCKETS];
            for listed in self.list.split_ascii_whitespace() {
                buckets[bucket(listed)].push(listed);
            }
            buckets
        });
        &buckets[bucket(word)]
    }
}

/// Returns a word's bucket in the hash table, from its length and its first and last letters,
/// ignoring their case.
fn bucket(word: &str) -> usize {
    let letter = |byte: Option<&u8>| usize::from(byte.map_or(0, u8::to_ascii_lowercase));
    (letter(word.as_bytes().first()) * 37 + letter(word.as_bytes().last()) * 11 + word.len())
        % BUCKETS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_in_a_set() {
        let set = WordSet::new("-C pass\n  pats 密码");
        assert!(["-C", "pass", "pats", "密码"].iter().all(|word| set.has(word)));
        assert!(!["", "-c", "PASS", "pas", "pass pats"].iter().any(|word| set.has(word)));
        assert!(set.has_in_any_case("PaSS") && !set.has_in_any_case("PUSS"));
    }
}
