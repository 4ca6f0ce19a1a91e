//! Keeping keys out of what a server or a command is quoted as saying.

use std::cmp::Reverse;
use std::env;

/// A command's key may be in any variable, so those with such a name are hidden too.
const TELLING_WORDS: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];
/// A shorter value is a switch or a stand-in, and hiding it would garble the text.
const SHORTEST_KEY: usize = 6;

pub fn without_keys<'a>(text: &str, variables: impl Iterator<Item = &'a str>) -> String {
    let variables: Vec<_> = variables.collect();
    let holds_a_key = |name: &str| {
        variables.contains(&name) || name.split('_').any(|word| TELLING_WORDS.contains(&word))
    };
    let mut keys: Vec<_> = env::vars_os()
        .filter(|(name, _)| name.to_str().is_some_and(holds_a_key))
        .map(|(_, value)| value.to_string_lossy().trim().to_owned())
        .filter(|value| value.len() >= SHORTEST_KEY)
        .collect();
    // One key may be part of another.
    keys.sort_by_key(|key| Reverse(key.len()));
    keys.iter().fold(text.to_owned(), |text, key| text.replace(key, "[redacted:key]"))
}
