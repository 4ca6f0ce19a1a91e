//! Looks words up in the lists that the code writes as one text, with white space between the words.

/// Tells whether `word` is one of the words in `list`, which are separated by white space.
pub fn has(list: &str, word: &str) -> bool {
    // Most words are in no list, and searching for a text is many times quicker than splitting one.
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}
