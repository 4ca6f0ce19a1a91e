//! Normalises a model's name by removing the prefixes and suffixes that providers and hosts add.
//!
//! Nothing else is taken off, since `gpt-5-pro` costs twelve times as much as `gpt-5`.

/// The regions and vendors that Amazon Bedrock puts before a model's name, each followed by a dot.
const PREFIXES: [&str; 10] =
    ["global", "us", "us-gov", "eu", "apac", "jp", "au", "ca", "anthropic", "openai"];
/// The endings of a model's name that state a context window, a version on Amazon Bedrock, or the
/// newest snapshot.
const SUFFIXES: [&str; 5] = ["[1m]", "-v1:0", "-v2:0", "-v1", "-latest"];
/// The forms of the release date that may end a model's name. Each `0` stands for any digit.
const DATES: [&str; 2] = ["-00000000", "-0000-00-00"];

/// Normalizes a model's name for comparison. Providers differ in case, and in writing a version as
/// `4.5` or as `4-5`.
pub fn key(name: &str) -> String {
    name.trim().to_lowercase().replace('.', "-")
}

/// Lists the names under which to look up a model's price, the most exact first: the whole name,
/// the name without its provider, and the name without provider or date.
pub fn keys(model: &str) -> [String; 3] {
    let lower = model.trim().to_lowercase();
    let mut name = lower.rsplit('/').next().unwrap_or_default();
    while let Some((_, rest)) = name.split_once('.').filter(|(it, _)| PREFIXES.contains(it)) {
        name = rest;
    }
    // Vertex AI puts the snapshot after an `@`.
    name = name.split('@').next().unwrap_or_default();
    for suffix in SUFFIXES {
        name = name.strip_suffix(suffix).unwrap_or(name);
    }
    let undated = DATES.iter().find_map(|form| without_date(name, form));
    [model, name, undated.unwrap_or(name)].map(key)
}

fn without_date<'a>(name: &'a str, form: &str) -> Option<&'a str> {
    let (start, end) = name.split_at_checked(name.len().checked_sub(form.len())?)?;
    let masked = end.chars().map(|c| if c.is_ascii_digit() { '0' } else { c });
    masked.eq(form.chars()).then_some(start)
}
