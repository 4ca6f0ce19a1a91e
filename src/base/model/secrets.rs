//! Removes API keys from error messages that quote a server or a command.

use std::cmp::Reverse;
use std::env;

/// The words that mark an environment variable as holding a key. Such variables are hidden even if
/// the settings do not name them, since a command may read its key from any variable.
const SECRET_WORDS: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];
/// The fewest bytes in a value that is hidden as a key. A shorter value is a flag or a placeholder,
/// and hiding it would garble the text.
const SHORTEST_KEY: usize = 6;

/// Replaces in `text` the values of `variables`, and of all environment variables whose names
/// suggest a key.
pub fn without_keys<'a>(text: &str, variables: impl Iterator<Item = &'a str>) -> String {
    let variables: Vec<_> = variables.collect();
    let holds_a_key = |name: &str| {
        variables.contains(&name) || name.split('_').any(|word| SECRET_WORDS.contains(&word))
    };
    let mut keys: Vec<_> = env::vars_os()
        .filter(|(name, _)| name.to_str().is_some_and(holds_a_key))
        .map(|(_, value)| value.to_string_lossy().trim().to_owned())
        .filter(|value| value.len() >= SHORTEST_KEY)
        .collect();
    // Replace longer keys first, since one key may be part of another.
    keys.sort_by_key(|key| Reverse(key.len()));
    keys.iter().fold(text.to_owned(), |text, key| text.replace(key, "[redacted:key]"))
}
