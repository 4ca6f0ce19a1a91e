//! Values that stand near a secret's name without being assigned to it: in English and Chinese
//! prose, in prompts and logs, and in syntax that no other rule knows.

use super::candidate::{Candidate, Tie, is_code, is_plain_password};
use super::name::{self, Name, Noun};
use super::placeholder::is_placeholder;
use super::shape::{Shape, has_digit, is_among, is_random, looks_generated};
use super::word::{MAX_VALUE, WINDOW, Word, is_word_character};
use crate::base::text;

/// A value starts within this many words of its name.
const MAX_WORDS: usize = 12;

/// Words that say that the next word is the value.
const LINKS: &str = "is was be it's now still remains becomes --value --body";
/// What stands between a value and the name that follows it.
const LINKS_BEFORE: [&str; 8] =
    ["这个", " as ", " is the ", " is my ", " is our ", " is your ", " for the ", "作为"];
/// Words after which comes an id or a name, beside those that [`name::is_attribute`] knows.
const LABELS: &str = "commit revision rev request trace span job run build task session container pod \
    image tag branch account user username customer order ticket issue etag nonce serial for of in by";
/// Chinese words that make a name one for some fact about a secret.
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

/// Returns the secrets that are told around `name`.
pub fn values<'a>(name: &Name<'a>) -> Vec<&'a str> {
    if is_other_subject(name) {
        return Vec::new();
    }
    let mut found = Vec::from_iter(told_before(name));
    let (mut rest, mut previous, mut is_linked, mut between) = (name.after, "", false, 0);
    while let Some(word) = Word::first(rest) {
        let distance = text::range_in(name.after, word.spelled).start;
        if distance > WINDOW || between > MAX_WORDS || word.starts_something_else(between) {
            break;
        }
        if word.gap.contains('\n') {
            found.extend(on_later_lines(name, rest, is_linked || word.gap.contains('：')));
            break;
        }
        rest = word.after;
        let value = word.value();
        let follows_other_script = word.gap.contains(char::is_alphabetic);
        is_linked = is_linked && !follows_other_script || word.is_after_link();
        if value.is_empty() || is_link(name, value) || word.gap == "'" && value == "s" {
            is_linked |=
                !value.is_empty() || matches!(word.spelled, ":" | "=" | "->" | "=>" | "==" | ":**");
            let parts_arguments =
                word.spelled == "," && word.gap.ends_with(['"', '\'']) && between > 0;
            if parts_arguments || word.spelled == "/" {
                previous = word.spelled;
            }
            continue;
        }
        let tie = match (is_linked, between) {
            (true, 0) => Tie::Told,
            (true, _) => Tie::Linked,
            (false, 0) if !follows_other_script => Tie::Next,
            (false, _) => Tie::Near,
        };
        let is_labelled =
            name::is_attribute(previous) || tie == Tie::Near && is_among(previous, LABELS);
        if !is_labelled && let Some(secret) = Candidate::new(&word, tie, previous).secret(name) {
            found.push(secret);
            if tie > Tie::Near {
                break;
            }
        }
        if word.spelled.ends_with(['.', ';']) && !word.is_quoted() {
            break;
        }
        (previous, is_linked, between) = (value, word.spelled.ends_with(':'), between + 1);
    }
    found
}

/// Whether the words are about something else than the secret itself, as in `password policy`.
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
        after.strip_prefix(' ').and_then(|rest| rest.split([' ', ':', ',', '=']).next());
    let is_attribute = |word: &str| {
        word != "at" && word.chars().all(char::is_alphabetic) && name::is_attribute(word)
    };
    let chinese = after.strip_prefix('的').unwrap_or(after);
    is_in_address
        || name.text == "PASS"
        || !is_account && next_word.is_some_and(is_attribute)
        || CHINESE_ATTRIBUTES.iter().any(|word| chinese.starts_with(word))
}

/// Whether a word says that the value comes next. `to` does so only after a verb of change.
fn is_link(name: &Name<'_>, word: &str) -> bool {
    if word != "to" {
        return is_among(word, LINKS);
    }
    let (before, after) = (text::tail(name.before, 40), text::head(name.after, 40));
    let is_change = |word| is_among(word, "set reset change changed update updated rotate rotated");
    before.split(' ').chain(after.split(' ')).any(is_change) && !after.contains(" sent ")
}

/// Returns the value in `use x as the password` and `x is my token`.
fn told_before<'a>(name: &Name<'a>) -> Option<&'a str> {
    if !name.is_exact || !matches!(name.noun, Noun::Password | Noun::Secret) {
        return None;
    }
    let before = text::tail(name.before, WINDOW);
    let is_close =
        |link: &&str| before.rfind(link).filter(|at| before.len() - at <= link.len() + 20);
    let link = LINKS_BEFORE.iter().find_map(is_close)?;
    let told = before[..link].trim_end_matches([' ', '"', '\'', '`']);
    let value = told.rsplit(|c| !is_word_character(c)).next()?;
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
    (is_secret && !is_code(value, Tie::Near) && !is_placeholder(value)).then_some(value)
}

/// Returns values that have a line to themselves below the name: after a prompt, in a code block,
/// in a YAML list, or as the output of `cat token.txt`. `rest` starts on the name's line.
fn on_later_lines<'a>(name: &Name<'a>, rest: &'a str, is_linked: bool) -> Vec<&'a str> {
    let fits = |value: &str| match (name.noun, Shape::of(value)) {
        (Noun::Password, Shape::Strong) => true,
        (Noun::Password, shape) => {
            let is_word_and_number = shape == Shape::Mixed
                && value.len() >= 6
                && value.chars().all(char::is_alphanumeric);
            is_linked && name.is_exact && (shape >= Shape::Id || is_word_and_number)
        }
        (Noun::Secret, shape) => {
            let least = if is_linked || name.is_constant() { Shape::Id } else { Shape::Strong };
            let is_short_key =
                value.len() >= 12 && !value.contains(['-', '_', '.', '/']) && is_random(value);
            shape >= least && (looks_generated(value) || is_linked && is_short_key)
        }
        _ => false,
    };
    let is_secret = |value: &&str| {
        let is_one_word = value.chars().all(is_word_character) && !value.ends_with(':');
        is_one_word && fits(value) && !is_code(value, Tie::Near) && !is_placeholder(value)
    };
    let lines = text::head(rest, MAX_VALUE).lines().skip(1).map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("```"));
    let values = lines.map(|line| {
        line.trim_start_matches("- ").trim_end_matches(',').trim_matches(['"', '\'', '`'])
    });
    values.take_while(is_secret).collect()
}
