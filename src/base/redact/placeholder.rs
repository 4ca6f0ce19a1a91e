//! Recognizes values that only stand in for a secret, as in templates, code and documentation.

use super::name::is_attribute;
use super::shape::{Shape, has_digit, has_lowercase, is_random, looks_generated, words};
use crate::base::text;
use crate::base::word_list::{WordSet, has_in_any_case};

/// The nouns that mean a secret, by which a value that only names a secret is told from a real one.
static NOUNS: WordSet = WordSet::new(
    "secret secrets password passwd pass pwd pw passphrase token key apikey credential credentials creds",
);
/// The words that mark a value as an example and not a real secret, as `fake` does in
/// `fake-api-key`.
static EXAMPLES: WordSet = WordSet::new(
    "your fake dummy example sample placeholder here changeme replace insert \
     paste redacted removed masked hidden todo tbd fixme mock stub xxx xxxx",
);
/// The words that mark a value as an example only if all its other words are generic, as in
/// `test-token`.
static WEAK_EXAMPLES: WordSet =
    WordSet::new("test testing dev new old change some not invalid wrong bad valid expired my");
/// The generic words that an example value such as `test-api-key` may also contain.
static FILLERS: WordSet = WordSet::new(
    "api access auth client db local me this it with in production prod only sk ant a \
     real set jwt refresh bearer value user",
);

/// The words that often follow a secret's name in code, settings and messages, and that are never a
/// secret.
static NOT_VALUES: WordSet = WordSet::new(
    "none null nil undefined true false yes no on off str string int integer bool \
     boolean bytes text any object number required optional missing invalid incorrect wrong expired \
     empty blank unset unknown disabled enabled auto default self this await new read write inherit \
     include omit same-origin varchar u8 u16 u32 u64 i32 i64 n/a ok bearer basic bcrypt plaintext \
     stdin prompt ask env file keyring b64enc b64dec \
     a an and are as at be by for from if in is it not of or so that the to was when which will with \
     can must should please enter flag option options argument parameter instead",
);

/// The short words that are as common in a passphrase as in an ordinary sentence, and so do not
/// help to tell the two apart.
static JOINING_WORDS: WordSet = WordSet::new("an and are at by for from in is of on the to with");

/// The words that describe a password and are not one, as in "the password is different". Words
/// with one of the [`ORDINARY_ENDINGS`] need no entry.
static ORDINARY_WORDS: WordSet = WordSet::new(
    "absent accurate adequate again already alphanumeric always ambiguous \
     anything automatic before better broken chosen cleartext common compliant complete complex \
     consistent constant correct current different dynamic earlier either enough equivalent \
     forbidden forgotten fragile frozen garbage generic given handled harder hidden immediate \
     important inadequate incomplete inconsistent independent insecure instant insufficient \
     internal external irrelevant known later legacy legit literal longer lowercase manual mismatch \
     needed normal numeric obsolete opaque original overkill overridden overwritten perfect \
     permanent persistent present private problematic public random readonly recent redundant \
     relevant removed reset right robust safer secret secure separate shorter shown similar simple \
     simpler stale standard static straightforward strict strong stronger sufficient taken today \
     tomorrow transient transparent trivial unclear unicode unique unsafe unsure untouched \
     uppercase weaker whatever whitespace within without written yesterday yours \
     support recovery change changes check checks failure process update below above scrypt ciphertext \
     continue proceed together nonsense minimal",
);
/// The endings of English participles, adverbs, adjectives and abstract nouns.
const ORDINARY_ENDINGS: &str = "ed ing ally tly ely sly rly ible able ive ory ary ous less tion sion \
    tions ity ance ence ator ful where ical ional ment";

/// Returns whether a value only stands in for a secret: it is a variable, is masked, or is a
/// description such as `your-api-key`.
pub fn is_placeholder(value: &str) -> bool {
    // `grep --color` puts colour codes into the middle of a variable's name.
    let value = &*text::visible(value);
    is_variable(value) || is_masked(value) || is_description(value)
}

/// Returns whether a value is a keyword, a type, a state or a short everyday word, and so not a
/// secret.
pub fn is_not_a_value(value: &str) -> bool {
    NOT_VALUES.has_in_any_case(value)
}

/// Returns whether a value contains a word that means a secret, as `db-credentials` does.
pub fn names_a_secret(value: &str) -> bool {
    words(value).any(|word| NOUNS.has_in_any_case(word))
}

/// Returns whether a phrase reads like a label or a message, and not like a passphrase.
pub fn is_prose(value: &str) -> bool {
    value.ends_with(['.', ':', '?'])
        || value
            .split(' ')
            .any(|word| word.len() > 1 && is_not_a_value(word) || NOUNS.has_in_any_case(word))
}

/// Returns whether a quoted phrase reads like a label or a message. The quotes already suggest a
/// passphrase, so a word such as `the` is not taken as a sign of a message.
pub fn is_message(value: &str) -> bool {
    let suggests_message = |word: &str| {
        is_prose(word) && !JOINING_WORDS.has_in_any_case(word)
            || has_in_any_case("your characters", word)
    };
    value.split(' ').any(suggests_message)
}

/// Returns whether a word could describe a password, as in `the password is different`.
pub fn is_ordinary_word(word: &str) -> bool {
    is_not_a_value(word)
        || ORDINARY_WORDS.has_in_any_case(word)
        || ORDINARY_ENDINGS.split(' ').any(|ending| word.ends_with(ending))
}

/// Returns whether a value made of letters could be a password that somebody chose, such as
/// `butterscotch` or `BlueOtter`.
pub fn is_chosen_word(value: &str) -> bool {
    value.len() >= 6
        && value.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !is_ordinary_word(value)
        && !names_a_secret(value)
        && !is_attribute(value.strip_suffix('s').unwrap_or(value))
        && !is_attribute(value)
}

/// Returns whether a value is a variable, a template or encrypted, such as `$TOKEN`, `${token}`,
/// `%TOKEN%`, `{token}`, `<token>`, `%s`, `app-${SUFFIX}` or `ENC[...]`.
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

/// Returns whether the text after a `$` is a variable's name, as in `$pass1` and `$HOME/x`, and not
/// the rest of a password.
fn is_variable_name(name: &str) -> bool {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_:.->/$".contains(c));
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    let is_constant = !has_lowercase(name) && (name.contains('_') || !is_random(name));
    is_plain
        && (is_constant || !is_random(name) && (digits <= 1 || Shape::of(name) == Shape::Words))
}

/// Returns whether a value is already masked, such as `***`, `ghp_xxxx`, `sk_test_...`,
/// `sk-****1a2b` or `00000000-0000`.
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

/// Returns whether a value describes a secret instead of being one, such as `password`,
/// `your-api-key`, `fake_token_1`, `OPENAI_API_KEY` or a sample from AWS's documentation.
fn is_description(value: &str) -> bool {
    let aws_sample = value.split_once("EXAMPLE");
    if aws_sample.is_some_and(|(_, end)| matches!(end, "" | "KEY") || end.starts_with(['/', '%'])) {
        return true;
    }
    if !value.chars().all(|c| c.is_ascii_alphanumeric() || "-_ /".contains(c)) || is_random(value) {
        return false;
    }
    let letters = || words(value).filter(|word| !has_digit(word));
    let is_stock =
        |word| [&NOUNS, &WEAK_EXAMPLES, &FILLERS].iter().any(|list| list.has_in_any_case(word));
    // People really do choose `secret`, `test123` or `MyPassword1`, so those are no descriptions.
    let is_phrase = value.contains(['-', '_', ' ']) && letters().count() > 1;
    let is_constant = !has_lowercase(value)
        && value.rsplit_once('_').is_some_and(|(_, last)| NOUNS.has_in_any_case(last));
    let is_example = |word: &str| EXAMPLES.has_in_any_case(word) || word.starts_with("your");
    is_constant
        || has_in_any_case("password passwd pass pwd token key apikey credentials", value)
        || (is_phrase || !has_digit(value)) && letters().any(is_example) && !looks_generated(value)
        || is_phrase
            && letters().all(is_stock)
            && letters().any(|word| WEAK_EXAMPLES.has_in_any_case(word))
}
