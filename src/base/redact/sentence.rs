//! Finds secrets that are near a secret's name without being assigned to it: in English and Chinese
//! prose, in prompts and logs, and in syntax that no other part of redaction knows.

use super::candidate::{Candidate, Proximity, is_code, is_plain_password, may_be_secret};
use super::name::{self, Name, Noun};
use super::placeholder::is_placeholder;
use super::shape::{Shape, has_digit, is_random, looks_generated};
use super::word::{MAX_VALUE, WINDOW, Word, is_word_character};
use crate::base::text;
use crate::base::word_list::{WordSet, has_in_any_case};

/// The most words that may lie in a sentence between a name such as `password` and the secret that
/// it refers to.
const MAX_WORDS: usize = 12;

/// The linking words, such as `is`, which show that the next word is the value of a secret that was
/// just named.
static LINKS: WordSet = WordSet::new("is was be it's now still remains becomes --value --body");
/// The phrases that link a value to a secret's name that comes after it, as in `x is my token`.
const LINKS_BEFORE: [&str; 8] =
    ["这个", " as ", " is the ", " is my ", " is our ", " is your ", " for the ", "作为"];
/// The words, such as `commit`, after which a random-looking value is taken for an id and not for a
/// secret. They add to those that [`name::is_attribute`] knows.
static LABELS: WordSet = WordSet::new(
    "commit revision rev request trace span job run build task session container pod \
     image tag branch account user username customer order ticket issue etag nonce serial for of in by",
);
/// The Chinese words that make a name refer to a fact about a secret, such as its length.
const CHINESE_ATTRIBUTES: [&str; 14] = [
    "长度",
    "策略",
    "字段",
    "哈希",
    "文件",
    "名称",
    "方式",
    "算法",
    "规则",
    "有效期",
    "指纹",
    "路径",
    "编号",
    "强度",
];

/// Returns the secrets that are stated in the sentence around a name such as `password`, as in "the
/// password is x".
pub fn values<'a>(name: &Name<'a>) -> Vec<&'a str> {
    if is_other_subject(name) {
        return Vec::new();
    }
    let mut found = Vec::from_iter(value_before(name));
    let mut rest = name.after;
    let mut previous = "";
    let mut is_linked = false;
    // How many words, other than linking words, lie between the name and the current word.
    let mut between = 0;
    while let Some(word) = Word::first(rest) {
        let distance = text::range_in(name.after, word.raw).start;
        if distance > WINDOW || between > MAX_WORDS || word.starts_something_else(between) {
            break;
        }
        if word.gap.bytes().any(|byte| byte == b'\n') {
            found.extend(on_later_lines(name, rest, is_linked || word.gap.contains('：')));
            break;
        }
        rest = word.after;
        let value = word.value;
        let follows_other_script = word.gap.contains(char::is_alphabetic);
        is_linked = is_linked && !follows_other_script || word.is_after_link();
        if value.is_empty() || is_link(name, value) || word.gap == "'" && value == "s" {
            is_linked |=
                !value.is_empty() || matches!(word.raw, ":" | "=" | "->" | "=>" | "==" | ":**");
            let separates_arguments =
                word.raw == "," && word.gap.ends_with(['"', '\'']) && between > 0;
            if separates_arguments || word.raw == "/" {
                previous = word.raw;
            }
            continue;
        }
        let proximity = match (is_linked, between) {
            (true, 0) => Proximity::Direct,
            (true, _) => Proximity::Linked,
            (false, 0) if !follows_other_script => Proximity::Next,
            (false, _) => Proximity::Near,
        };
        let is_labelled = || {
            name::is_attribute(previous)
                || proximity == Proximity::Near && LABELS.has_in_any_case(previous)
        };
        if may_be_secret(&word, name)
            && let Some(secret) = Candidate::new(&word, proximity, previous).secret(name)
            && !is_labelled()
        {
            found.push(secret);
            if proximity > Proximity::Near {
                break;
            }
        }
        if word.raw.ends_with(['.', ';']) && !word.is_quoted() {
            break;
        }
        previous = value;
        is_linked = word.raw.ends_with(':');
        between += 1;
    }
    found
}

/// Returns whether the text around a secret's name is about something other than the secret's
/// value, as in `password policy`.
fn is_other_subject(name: &Name<'_>) -> bool {
    let after = text::head(name.after, 32);
    let is_account = matches!(name.noun, Noun::Login | Noun::Account);
    // The name is a part of a path, a URL, a mail address or Base64.
    let is_in_address = after.starts_with(['@', '+', '%', '#', '&', '?'])
        || after.starts_with('/') && !is_account
        || name.before.ends_with(['/', '+'])
            && !name.before.ends_with(" /")
            && !after.starts_with([' ', '\n', '"', '\'']);
    let next_word =
        || after.strip_prefix(' ').and_then(|rest| rest.split([' ', ':', ',', '=']).next());
    let is_attribute = |word: &str| {
        word != "at" && word.chars().all(char::is_alphabetic) && name::is_attribute(word)
    };
    let chinese = after.strip_prefix('的').unwrap_or(after);
    is_in_address
        || name.text == "PASS"
        || !is_account && next_word().is_some_and(is_attribute)
        || !chinese.is_ascii() && CHINESE_ATTRIBUTES.iter().any(|word| chinese.starts_with(word))
}

/// Returns whether a word shows that the secret comes next. `to` does so only near a verb such as
/// `set` or `change`.
fn is_link(name: &Name<'_>, word: &str) -> bool {
    if word != "to" {
        return LINKS.has_in_any_case(word);
    }
    let before = text::tail(name.before, 40);
    let after = text::head(name.after, 40);
    let is_change =
        |word| has_in_any_case("set reset change changed update updated rotate rotated", word);
    before.split(' ').chain(after.split(' ')).any(is_change) && !after.contains(" sent ")
}

/// Returns a secret that comes before its name, as in `use x as the password` and `x is my token`.
fn value_before<'a>(name: &Name<'a>) -> Option<&'a str> {
    if !name.is_exact || !matches!(name.noun, Noun::Password | Noun::Secret) {
        return None;
    }
    let before = text::tail(name.before, WINDOW);
    let is_close = |link: &&str| text::tail(before, link.len() + 20).contains(link);
    let link = before.rfind(LINKS_BEFORE.into_iter().find(is_close)?)?;
    let up_to_link = before[..link].trim_end_matches([' ', '"', '\'', '`']);
    let value = up_to_link.rsplit(|c| !is_word_character(c)).next()?;
    let is_one_clause = !before[link..].contains(['\n', '.', ',', '。', '，']);
    let is_used_as = before[link..].starts_with(" as ") || !before[link..].is_ascii();
    let is_secret = is_one_clause
        && match (name.noun, Shape::of(value)) {
            (_, Shape::Strong) | (Noun::Password, Shape::Chosen) => true,
            (Noun::Password, Shape::Mixed | Shape::Id) => {
                is_used_as && has_digit(value) && is_plain_password(value)
            }
            (_, Shape::Id) => is_used_as && looks_generated(value),
            _ => false,
        };
    (is_secret && !is_code(value, Proximity::Near) && !is_placeholder(value)).then_some(value)
}

/// Returns the secrets that are on lines of their own below a name: after a prompt, in a code
/// block, in a YAML list, or as the output of `cat token.txt`. `rest` starts on the name's line.
fn on_later_lines<'a>(name: &Name<'a>, rest: &'a str, is_linked: bool) -> Vec<&'a str> {
    if !matches!(name.noun, Noun::Password | Noun::Secret) {
        return Vec::new();
    }
    let fits = |value: &str| match (name.noun, Shape::of(value)) {
        (Noun::Password, Shape::Strong) => true,
        (Noun::Password, shape) => {
            let is_word_and_number = shape == Shape::Mixed
                && value.len() >= 6
                && value.chars().all(char::is_alphanumeric);
            is_linked && name.is_exact && (shape >= Shape::Id || is_word_and_number)
        }
        (_, shape) => {
            let least = if is_linked || name.is_constant() { Shape::Id } else { Shape::Strong };
            let is_short_key =
                value.len() >= 12 && !value.contains(['-', '_', '.', '/']) && is_random(value);
            shape >= least && (looks_generated(value) || is_linked && is_short_key)
        }
    };
    let is_secret = |value: &&str| {
        let is_one_word = value.chars().all(is_word_character) && !value.ends_with(':');
        is_one_word && fits(value) && !is_code(value, Proximity::Near) && !is_placeholder(value)
    };
    let lines = text::head(rest, MAX_VALUE).lines().skip(1).map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("```"));
    let values = lines.map(|line| {
        line.trim_start_matches("- ").trim_end_matches(',').trim_matches(['"', '\'', '`'])
    });
    values.take_while(is_secret).collect()
}
