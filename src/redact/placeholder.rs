//! Values that only stand for a secret, as in templates and documentation.

/// Words that describe a secret.
const NOUNS: &str = "secret password passwd pass pwd token key apikey credentials";
/// Words that make a description an example, as in `fake-api-key`.
const EXAMPLES: &str = "fake dummy example sample placeholder test dev new old here changeme \
    change replace insert redacted todo";
/// Other words that such a description is made of.
const FILLERS: &str = "api access auth client db local my me with in production only sk ant";

pub fn is_placeholder(value: &str) -> bool {
    is_variable(value) || is_masked(value) || is_description(value)
}

/// Whether `word` is one of the space-separated words of `list`, in any letter case.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether a value has a long run of letters and digits, as keys do and names do not.
pub fn looks_generated(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric() && c != '+').any(|run| {
        run.len() >= 16 && has_digit(run) && run.contains(|c: char| c.is_ascii_alphabetic())
    })
}

pub fn has_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
}

/// `$TOKEN`, `${token}`, `%TOKEN%`, `{token}`, `<token>`, `%s`.
fn is_variable(value: &str) -> bool {
    let is_name = |name: &str| {
        name.chars().all(|c| c.is_ascii_alphabetic() || "_:".contains(c))
            || name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    };
    match value.split_at_checked(1) {
        Some(("$", name)) => name.starts_with(['{', '(']) || is_name(name),
        Some(("%", name)) => name.starts_with('(') || is_name(name.trim_end_matches('%')),
        Some(("#", name)) => name.starts_with('{'),
        Some(("<" | "{" | "[", name)) => name.ends_with(['>', '}', ']']) || !has_digit(name),
        _ => false,
    }
}

/// `***`, `ghp_xxxx`, `sk_test_...`.
fn is_masked(value: &str) -> bool {
    let is_mask = |part: &str| part.chars().all(|c| "*.•xX".contains(c));
    let is_elided = value.ends_with("...") || value.ends_with('…');
    is_mask(value)
        || value.rsplit(['-', '_']).next().is_some_and(|last| last.len() >= 3 && is_mask(last))
        || is_elided && !looks_generated(value)
}

/// `password`, `your-api-key`, `fake_token`, `OPENAI_API_KEY`.
fn is_description(value: &str) -> bool {
    if !value.chars().all(|c| c.is_ascii_alphabetic() || "-_ ".contains(c)) {
        return false;
    }
    let words = || value.split(['-', '_', ' ']).filter(|word| !word.is_empty());
    let is_stock = |word| [NOUNS, EXAMPLES, FILLERS].iter().any(|list| is_among(word, list));
    // People really do choose `secret` or `changeme`, so one such word alone is no description.
    let is_phrase = words().count() > 1;
    let is_constant = !value.contains(char::is_lowercase)
        && value.rsplit_once('_').is_some_and(|(_, last)| is_among(last, NOUNS));
    is_constant
        || is_among(value, "password token key apikey credentials")
        || words().any(|word| word.starts_with("your") || word == "YOUR")
        || is_phrase && words().all(is_stock) && words().any(|word| is_among(word, EXAMPLES))
}
