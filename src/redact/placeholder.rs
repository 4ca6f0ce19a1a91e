//! Values that only stand for a secret, as in templates, code and documentation.

use super::shape::{Shape, has_digit, has_lowercase, is_among, is_random, looks_generated, words};
use crate::kit::text;

/// Words that describe a secret.
const NOUNS: &str = "secret secrets password passwd pass pwd pw passphrase token key apikey credential credentials creds";
/// Words that make any phrase an example, as in `fake-api-key`.
const EXAMPLES: &str = "your fake dummy example sample placeholder here changeme replace insert \
    paste redacted removed masked hidden todo tbd fixme mock stub xxx xxxx";
/// Words that make an example of a phrase that has only stock words, as in `test-token`.
const WEAK_EXAMPLES: &str =
    "test testing dev new old change some not invalid wrong bad valid expired my";
/// Other words that such a phrase is made of.
const FILLERS: &str = "api access auth client db local me this it with in production prod only sk ant a \
    real set jwt refresh bearer value user";

/// Words that follow a secret's name in code, settings and messages, and are nobody's secret.
const NOT_VALUES: &str = "none null nil undefined true false yes no on off str string int integer bool \
    boolean bytes text any object number required optional missing invalid incorrect wrong expired \
    empty blank unset unknown disabled enabled auto default self this await new read write inherit \
    include omit same-origin varchar u8 u16 u32 u64 i32 i64 n/a ok bearer basic bcrypt plaintext \
    stdin prompt ask env file keyring \
    a an and are as at be by for from if in is it not of or so that the to was when which will with \
    can must should please enter flag option options argument parameter instead";

pub fn is_placeholder(value: &str) -> bool {
    // `grep --color` puts colour codes into the middle of a variable's name.
    let value = &*text::visible(value);
    is_variable(value) || is_masked(value) || is_description(value)
}

/// Whether a value is a keyword, a type, a state, or a small word of a sentence.
pub fn is_not_a_value(value: &str) -> bool {
    is_among(value, NOT_VALUES)
}

/// Whether one of the words of a value is a word for a secret, as in `db-credentials`.
pub fn names_a_secret(value: &str) -> bool {
    words(value).any(|word| is_among(word, NOUNS))
}

/// Whether some words are a label or a message, and not a passphrase.
pub fn is_prose(value: &str) -> bool {
    value.ends_with(['.', ':', '?'])
        || value
            .split(' ')
            .any(|word| word.len() > 1 && is_not_a_value(word) || is_among(word, NOUNS))
}

/// `$TOKEN`, `${token}`, `%TOKEN%`, `{token}`, `<token>`, `%s`, `app-${SUFFIX}`, `ENC[...]`.
fn is_variable(value: &str) -> bool {
    const TEMPLATES: [&str; 8] = ["${", "{{", "$(", "#{", "<%", "%(", "%s:", "(?:"];
    const ENCRYPTED: [&str; 5] = ["ENC[", "ENC(", "$ANSIBLE_VAULT", "!vault", "vault:"];
    let is_reference = match value.split_at_checked(1) {
        Some(("$", name)) => name.starts_with(['{', '(']) || is_variable_name(name),
        Some(("%", name)) => is_variable_name(name.trim_end_matches('%')),
        Some(("<" | "{" | "[", name)) => {
            name.ends_with(['>', '}', ']']) || !has_digit(name) && !is_random(name)
        }
        _ => value.ends_with(['>', '}']) && value.contains(['<', '{']) && !is_random(value),
    };
    is_reference
        || ENCRYPTED.iter().any(|start| value.starts_with(start))
        || TEMPLATES.iter().any(|start| value.contains(start)) && !looks_generated(value)
}

/// Whether what follows a `$` is a variable, as in `$pass1` and `$HOME/x`, and not the rest of a password.
fn is_variable_name(name: &str) -> bool {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_:.->/$".contains(c));
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    let is_constant = !has_lowercase(name) && (name.contains('_') || !is_random(name));
    is_plain
        && (is_constant || !is_random(name) && (digits <= 1 || Shape::of(name) == Shape::Words))
}

/// `***`, `ghp_xxxx`, `sk_test_...`, `sk-****1a2b`, `00000000-0000`.
fn is_masked(value: &str) -> bool {
    let is_mask = |part: &str| part.chars().all(|c| "*.•●xX#-_/".contains(c));
    let is_elided = value.contains("...") || value.contains('…');
    let has_run = ["***", "xxxxxx", "XXXXXX", "•••"].iter().any(|run| value.contains(run));
    is_mask(value)
        || value.len() >= 16 && value.chars().all(|c| c == '0' || c == '-')
        || value.rsplit(['-', '_']).next().is_some_and(|last| last.len() >= 3 && is_mask(last))
        || has_run && !value.split(['*', 'x', 'X', '•']).any(looks_generated)
        || is_elided
            && !value.split(['.', '…']).any(|part| part.len() > 20 && looks_generated(part))
}

/// `password`, `your-api-key`, `fake_token_1`, `OPENAI_API_KEY`, and the samples in AWS's documentation.
fn is_description(value: &str) -> bool {
    let aws_sample = value.split_once("EXAMPLE");
    if aws_sample.is_some_and(|(_, end)| matches!(end, "" | "KEY") || end.starts_with(['/', '%'])) {
        return true;
    }
    if !value.chars().all(|c| c.is_ascii_alphanumeric() || "-_ /".contains(c)) || is_random(value) {
        return false;
    }
    let letters = || words(value).filter(|word| !has_digit(word));
    let is_stock = |word| [NOUNS, WEAK_EXAMPLES, FILLERS].iter().any(|list| is_among(word, list));
    // People really do choose `secret`, `test123` or `MyPassword1`, so those are no descriptions.
    let is_phrase = value.contains(['-', '_', ' ']) && letters().count() > 1;
    let is_constant = !has_lowercase(value)
        && value.rsplit_once('_').is_some_and(|(_, last)| is_among(last, NOUNS));
    let is_example = |word: &str| is_among(word, EXAMPLES) || word.starts_with("your");
    is_constant
        || is_among(value, "password passwd pass pwd token key apikey credentials")
        || (is_phrase || !has_digit(value)) && letters().any(is_example) && !looks_generated(value)
        || is_phrase
            && letters().all(is_stock)
            && letters().any(|word| is_among(word, WEAK_EXAMPLES))
}
