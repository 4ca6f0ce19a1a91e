//! Decides whether a word near a secret's name is the secret.
//!
//! The more loosely the word is connected to the name, the more it has to look like a secret.

use super::name::{Name, Noun};
use super::placeholder::{is_chosen_word, is_not_a_value, is_placeholder, names_a_secret};
use super::shape::{
    Shape, has_digit, has_symbol_and_digit, has_uppercase, is_random, looks_generated,
};
use super::word::Word;
use crate::base::text;
use crate::base::word_list::has_in_any_case;

/// How closely a word that may be a secret is tied to a name such as `password` in the same
/// sentence, from loosest to closest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proximity {
    /// The possible secret is somewhere in the same sentence as a name such as `password`.
    Near,
    /// The possible secret comes right after a name such as `password`, as in `password x`.
    Next,
    /// The possible secret follows a word such as `is` later in the sentence, as in `the password
    /// for staging is x`.
    Linked,
    /// Only a word such as `is` stands between the secret's name and the word, as in
    /// `the password is x`.
    Direct,
}

/// A word that may be a secret, with what it looks like and where it stands relative to a name such
/// as `password`.
pub struct Candidate<'w, 'a> {
    word: &'w Word<'a>,
    value: &'a str,
    shape: Shape,
    proximity: Proximity,
    /// Whether a word that may be a password follows a user name, as `x` does in `admin:x`, `admin
    /// / x` and `("admin", "x")`.
    is_after_user: bool,
}

impl<'w, 'a> Candidate<'w, 'a> {
    pub fn new(word: &'w Word<'a>, proximity: Proximity, previous: &str) -> Self {
        let password = without_user(word.value);
        let is_later_argument = word.is_quoted() && previous == ",";
        let is_after_slash = previous == "/" || word.gap.is_empty() && word.raw.starts_with('/');
        let value = password.unwrap_or(word.value);
        let is_after_user = password.is_some() || is_later_argument || is_after_slash;
        Self { word, value, shape: Shape::of(value), proximity, is_after_user }
    }

    /// Returns the secret in this word, if the word looks enough like the kind of secret that
    /// `name` stands for.
    pub fn secret(&self, name: &Name<'_>) -> Option<&'a str> {
        let Self { value, shape, proximity, .. } = *self;
        let is_direct = name.is_exact && proximity == Proximity::Direct;
        let is_passphrase = proximity == Proximity::Linked && name.text.ends_with("phrase");
        if (is_direct || is_passphrase)
            && name.noun == Noun::Password
            && let Some(phrase) = self.word.quoted_phrase()
        {
            return Some(phrase);
        }
        if self.is_dotted_password(name) {
            return Some(value);
        }
        let is_key_of_field = self.word.is_quoted() && self.word.after[1..].starts_with(':');
        let may_be_words = matches!(name.noun, Noun::Password | Noun::Login | Noun::Account);
        if is_key_of_field || shape == Shape::Address || shape == Shape::Words && !may_be_words {
            return None;
        }
        let is_secret = match name.noun {
            Noun::Password => self.is_password(name),
            Noun::Pin => is_direct && shape == Shape::Number && (4..=10).contains(&value.len()),
            Noun::Secret | Noun::Key => self.is_token(name),
            Noun::Login | Noun::Account => self.is_password_of_account(name),
        };
        let is_harmless =
            || is_code(value, proximity) || is_placeholder(value) || is_not_a_value(value);
        (is_secret && !is_harmless()).then_some(value)
    }

    fn is_password(&self, name: &Name<'_>) -> bool {
        let Self { word, value, shape, proximity, .. } = *self;
        // The verb `pass` is followed by all kinds of things.
        let is_verb = name.text.eq_ignore_ascii_case("pass");
        if !name.is_exact || is_verb && proximity == Proximity::Near {
            return shape == Shape::Strong;
        }
        if is_verb && proximity == Proximity::Next && value.contains(['_', '-']) {
            return shape >= Shape::Chosen;
        }
        let is_set_off = word.is_quoted() || word.ends_clause() || word.after.starts_with(" (");
        match shape {
            Shape::Address => false,
            Shape::Words => {
                let is_phrase = value.matches('-').count() >= 2
                    && !value.split('-').any(|part| part.is_empty() || is_not_a_value(part));
                let is_noun = value.len() >= 8
                    && !has_uppercase(value)
                    && is_chosen_word(value)
                    && !value.contains("pass");
                // Gradle's `storePassword 'x'`.
                let is_before_quote = name.after.starts_with(" '") || name.after.starts_with(" \"");
                let is_setting =
                    proximity == Proximity::Next && is_before_quote && name.is_compound();
                is_set_off
                    && (is_noun && (proximity == Proximity::Direct || is_setting)
                        || is_phrase && proximity >= Proximity::Linked)
                    || self.is_word_in_sentence(name)
                    || self.is_last_string_of_call(name) && is_chosen_word(value)
            }
            Shape::Number => {
                value.len() >= 6
                    && !is_verb
                    && (proximity == Proximity::Direct || proximity > Proximity::Near && is_set_off)
            }
            Shape::Mixed => {
                let is_variable =
                    names_a_secret(value) && value.bytes().filter(u8::is_ascii_digit).count() <= 1;
                let is_next = proximity == Proximity::Next
                    && has_digit(value)
                    && (is_set_off
                        || !value.contains(['-', '_'])
                        || value.ends_with(char::is_numeric));
                let is_connected = proximity >= Proximity::Linked
                    || is_next
                    || self.is_after_user && !word.is_quoted();
                is_connected && is_plain_password(self.value) && !is_variable
            }
            Shape::Id => proximity > Proximity::Near,
            Shape::Chosen | Shape::Strong => true,
        }
    }

    /// Returns whether the sentence states that this word is the password, as `the password for
    /// staging is x` does.
    fn is_stated(&self, name: &Name<'_>) -> bool {
        let between = &name.after[..text::range_in(name.after, self.word.raw).start];
        let between = between.trim_end_matches([' ', '"', '\'', '`', '“', '「', '了']);
        if !name.text.is_ascii() {
            return between.trim_end_matches([':', '：']).ends_with(['是', '为', '成']);
        }
        let mut words = between.trim_end_matches(':').split_whitespace();
        let first = words.clone().next();
        let last = words.next_back();
        let has_verb = last.is_some_and(|it| has_in_any_case("is was to now still 's", it));
        let has_colon = between.ends_with(':') && last.is_some_and(|it| it != "user");
        // `The password for staging is` speaks of the password, and `the password form is` does not.
        let is_subject = first.is_some_and(|it| has_in_any_case("for on of to in", it));
        match self.proximity {
            Proximity::Direct => has_verb,
            Proximity::Linked => is_subject && (has_verb || has_colon),
            Proximity::Next | Proximity::Near => false,
        }
    }

    /// Returns whether the sentence gives this word, which has only letters, as the password.
    fn is_word_in_sentence(&self, name: &Name<'_>) -> bool {
        let Self { word, value, proximity, .. } = *self;
        let is_next = proximity == Proximity::Next && !has_uppercase(value) && word.ends_clause();
        if !name.text.is_ascii() {
            // Many words in pinyin end as English participles do.
            let is_word = is_chosen_word(value) || value.len() >= 8 && value.ends_with("ing");
            return is_word && (is_next || self.is_stated(name));
        }
        // As in `log in as admin with password x`.
        let is_introduced =
            has_in_any_case("with and", name.previous_word()) || name.before.ends_with(", ");
        let is_part_of_login = is_next
            && name.after.starts_with(' ')
            && value.len() >= 8
            && is_introduced
            && name.follows_user();
        let next_word = text::head(word.after, 16).split_whitespace().next().unwrap_or_default();
        let is_before_clause =
            next_word.starts_with('(') || has_in_any_case("and but so if then for - —", next_word);
        let is_last =
            word.is_quoted() || word.ends_clause() || value.len() >= 8 && is_before_clause;
        is_chosen_word(value) && (is_part_of_login || is_last && self.is_stated(name))
    }

    /// Returns whether the sentence gives a value with a dot as the password. Elsewhere such a
    /// value would be taken for a host or a file.
    fn is_dotted_password(&self, name: &Name<'_>) -> bool {
        let value = self.value;
        name.noun == Noun::Password
            && name.is_exact
            && value.len() >= 8
            && value.starts_with(char::is_alphabetic)
            && value.contains('.')
            && value.ends_with(|c: char| c.is_ascii_digit() || c == '!')
            && !value.contains(['/', ':', '(', '[', '='])
            && !names_a_secret(value)
            && self.is_stated(name)
    }

    /// Returns whether this word is the last of several strings in a call such as `login("ana",
    /// "x")`.
    fn is_last_string_of_call(&self, name: &Name<'_>) -> bool {
        name.is_called()
            && self.is_after_user
            && self.word.is_quoted()
            && self.word.after[1..].starts_with(')')
    }

    fn is_token(&self, name: &Name<'_>) -> bool {
        let is_generated = self.shape >= Shape::Id && looks_generated(self.value);
        let is_strong = self.shape == Shape::Strong;
        if !name.is_exact || self.proximity == Proximity::Near {
            return name.noun == Noun::Secret
                && is_strong
                && (is_generated || has_symbol_and_digit(self.value));
        }
        // A lone `key: x` is more often a map's key, but `the key is x` is not.
        let has_article = has_in_any_case("the my our your", name.previous_word());
        let is_in_prose = (has_article || !name.after.starts_with([':', '"', '=']))
            && self.proximity > Proximity::Next;
        match name.noun {
            Noun::Secret => is_generated || self.shape >= Shape::Chosen,
            _ if name.is_compound() => {
                is_generated || self.shape >= Shape::Chosen && self.proximity == Proximity::Next
            }
            _ => {
                is_generated && (is_strong || is_in_prose && !self.value.contains(['-', '_', ':']))
            }
        }
    }

    /// Returns whether a word near `login`, `admin` or `-p` is a password, which only its shape or
    /// its position can show.
    fn is_password_of_account(&self, name: &Name<'_>) -> bool {
        let is_login = name.noun == Noun::Login
            && (name.is_exact || !name.text.is_ascii() || name.text.contains(' '));
        let is_option_value = name.text.starts_with(' ') && self.proximity == Proximity::Next;
        let has_user_option = || {
            let line = name.line_before();
            !line.ends_with("mkdir")
                && line.split(' ').any(|word| matches!(word, "-u" | "-U" | "--user" | "--username"))
        };
        // Redis's `AUTH password`, and the `login TOKEN` of many tools.
        let is_last_word = self.word.ends_clause() && self.shape >= Shape::Id;
        let is_command = self.proximity == Proximity::Next
            && (name.text == "AUTH" || name.text == "login" && is_last_word);
        let is_connection = name.text.to_ascii_lowercase().contains("connect")
            && self.word.after.get(1..2) == Some(")");
        let is_after_superuser = has_in_any_case("root admin", name.text)
            && self.proximity == Proximity::Next
            && self.word.is_quoted()
            && name.line_before().contains("connect(");
        let is_in_place = is_command
            || is_after_superuser
            || is_option_value && has_user_option()
            || self.is_after_user && (is_login || is_connection);
        match self.shape {
            Shape::Strong => {
                has_symbol_and_digit(self.value)
                    || is_login
                    || is_option_value
                    || self.is_after_user
            }
            Shape::Chosen => is_in_place || self.is_after_user,
            Shape::Id => is_in_place && !self.value.contains(['-', '_']),
            Shape::Mixed => {
                let is_branch =
                    self.value.matches('-').count() > 1 && !self.value.ends_with(char::is_numeric);
                is_in_place && !is_branch && has_digit(self.value) && is_plain_password(self.value)
            }
            Shape::Words => {
                let is_login_option = is_option_value && name.line_before().contains(" login ");
                is_in_place
                    && (is_login_option || self.is_last_string_of_call(name))
                    && is_chosen_word(self.value)
            }
            _ => false,
        }
    }
}

/// Returns whether a word near a name such as `password` or `token` is worth examining as a
/// possible secret, which most words of code and prose are not. A word that has no digit and does
/// not look random can only be a password.
pub fn may_be_secret(word: &Word<'_>, name: &Name<'_>) -> bool {
    let may_be_password = match name.noun {
        Noun::Password => true,
        Noun::Login | Noun::Account => {
            name.text.starts_with(' ') || name.is_called() && word.is_quoted()
        }
        Noun::Pin | Noun::Secret | Noun::Key => false,
    };
    let value = word.value;
    let may_be_generated =
        || has_digit(value) || value.len() >= 10 && is_random(without_user(value).unwrap_or(value));
    may_be_password || value.len() >= 4 && may_be_generated()
}

/// Returns whether a word with a digit or a symbol could be a password, and is not an option, an
/// issue number, an amount or a file name.
pub fn is_plain_password(value: &str) -> bool {
    value.len() >= 6
        && value.starts_with(char::is_alphanumeric)
        && !value.contains(['.', ':'])
        && !is_measure(value)
}

/// Returns whether a value is a number with its unit, such as `12-character`.
fn is_measure(value: &str) -> bool {
    let unit = value.trim_start_matches(|c: char| c.is_ascii_digit());
    unit.starts_with(['-', '+']) && !has_digit(unit)
}

/// Returns whether a word is an expression in code, or a field such as `a=b`.
pub fn is_code(value: &str, proximity: Proximity) -> bool {
    let field = value.trim_end_matches('=').split_once('=');
    let is_field = field.is_some_and(|(name, _)| !is_random(name));
    // A generated password can have brackets and commas too.
    let is_noise = is_random(value) && value.len() <= 40 && !value.contains(['.', '=', '_']);
    let has_syntax = value.contains(['(', ')', '[', ']', '{', '}', '<', '>', ',', ';']);
    is_field || value.contains("::") || has_syntax && (!is_noise || proximity == Proximity::Near)
}

/// Returns the password in `admin:x` or `admin/x`.
fn without_user(word: &str) -> Option<&str> {
    let (user, password) = word.split_once([':', '/'])?;
    let is_user = user.len() >= 2
        && user.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.' | b'@'))
        && (!has_digit(user) || Shape::of(user) != Shape::Words);
    (is_user && !password.contains(['/', ':'])).then_some(password)
}
