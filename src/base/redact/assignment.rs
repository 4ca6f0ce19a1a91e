//! Finds values that are assigned to a secret's name, in shell commands, options, JSON, YAML, XML
//! and code.
//!
//! The hard part is to leave code unchanged, where the same names are set to variables, calls and
//! types.

use regex::Regex;

use super::link::{self, Link, WINDOW};
use super::name::{Name, Noun, is_attribute};
use super::placeholder::{
    is_chosen_word, is_message, is_not_a_value, is_ordinary_word, is_placeholder, is_prose,
    names_a_secret,
};
use super::shape::{self, Shape, has_digit, has_uppercase, is_path, is_random};
use crate::base::per_thread::PerThread;
use crate::base::text;
use crate::base::word_list::{WordSet, has_in_any_case};

/// The words that show `pass` to mean a password when they are in the same name, as in `db_pass`.
static LOGIN_WORDS: WordSet = WordSet::new(
    "db user admin root smtp mail ftp ssh become sudo auth mysql redis proxy key store keystore ldap bind login wifi vpn sql pg mongo",
);

/// The words that end the names of types which hold a password, as in `SecretString`.
static TYPES: WordSet = WordSet::new(
    "str string bytes text input data buffer array option config info value box model schema control",
);

/// The words that show an assigned value with a dot to be code and not a secret, as in `args.pw1`
/// and `field.value`.
static CODE_WORDS: WordSet = WordSet::new(
    "self this args opts options config cfg conf settings env var local data form \
     user req request value text",
);

/// Returns the value that a text assigns to a name such as `DB_PASSWORD`, if that value is a
/// secret.
pub fn value<'a>(name: &Name<'a>) -> Option<&'a str> {
    if name.noun == Noun::Account {
        return None;
    }
    let assignment = Assignment::read(name)?;
    let secret = assignment.secret()?;
    let rest = &name.after[text::range_in(name.after, secret).start..];
    Some(match assignment.link {
        Link::Block => block(rest, assignment.separator),
        _ if assignment.after.is_empty() && secret.len() > WINDOW - 16 => {
            &rest[..value_length(rest, assignment.quote)]
        }
        // In `BASIC_AUTH=ana:x`, only the password is redacted and the user name stays.
        _ if name.noun == Noun::Login && name.is_constant() => {
            let login =
                secret.split_once([':', '/']).filter(|(user, _)| Shape::of(user) <= Shape::Mixed);
            login
                .filter(|(user, _)| user.len() >= 3 && !has_uppercase(user))
                .map_or(secret, |(_, password)| password)
        }
        _ => secret,
    })
}

/// The parts of an assignment such as `DB_PASSWORD = "value"`.
struct Assignment<'n, 'a> {
    name: &'n Name<'a>,
    separator: &'a str,
    link: Link,
    /// The quote that closes the value in an assignment such as `password = "x"`, if the value is
    /// quoted.
    quote: Option<char>,
    value: &'a str,
    /// The text after the assigned value, up to [`WINDOW`] bytes from the value's start.
    after: &'a str,
}

impl<'n, 'a> Assignment<'n, 'a> {
    fn read(name: &'n Name<'a>) -> Option<Self> {
        let (separator, link) = link::after(name)?;
        let (rest, quote) = open_quote(&name.after[separator.len()..], link);
        let window = text::head(rest, WINDOW);
        let (value, after) = window.split_at(value_length(window, quote));
        Some(Self { name, separator, link, quote, value, after })
    }

    /// Returns the leading part of the assigned value that is a secret, if there is such a part.
    fn secret(&self) -> Option<&'a str> {
        let secret = match self.quote {
            Some(quote) => self.quoted(quote)?,
            None => self.bare()?,
        };
        let is_location = is_path(secret) || secret.contains("://");
        let is_harmless = is_location || is_not_a_value(secret) || is_placeholder(secret);
        (!is_harmless && self.fits_name(secret)).then_some(secret)
    }

    fn quoted(&self, quote: char) -> Option<&'a str> {
        let value = self.value;
        let is_closed = self.after.starts_with(quote);
        let has_space = value.contains(' ');
        // In `ask("Password: ") + "!"`, the quote ends a string and what follows is code.
        let is_code = value.starts_with([' ', ')', ',', ';', '+', '.', ']', '}', ':'])
            && (has_space || !is_closed || value.ends_with(['+', '(', ',', '.', ':', '{']));
        let may_have_spaces = self.name.noun == Noun::Password || self.name.is_constant();
        let is_label = has_space && (!may_have_spaces || is_message(value))
            || value.contains(|c| c >= '\u{2e80}') && !has_digit(value);
        ((is_closed || self.after.is_empty()) && !is_code && !is_label).then_some(value)
    }

    /// Returns the secret at the start of an unquoted value, unless the value looks like code.
    fn bare(&self) -> Option<&'a str> {
        if let Some(phrase) = self.bare_phrase() {
            return Some(phrase);
        }
        let field = self.first_field()?;
        let value = field.trim_end_matches([',', ';', ':', ')', '}', ']', '.']);
        // Outside a call, a comma separates the settings of one option, as in `--set a=x,b=y`.
        let is_in_settings =
            field.len() < self.value.len() && !self.name.line_before().contains('(');
        let in_code = self.link == Link::Code
            || !is_in_settings && self.value[value.len()..].starts_with([',', ')']);
        let is_variable = self.link == Link::Argument || self.separator.trim_end().ends_with(',');
        let is_type = self.link == Link::Colon && self.after.starts_with(" = ");
        if is_variable || is_type || is_placeholder(field) || self.is_expression(value, in_code) {
            return None;
        }
        let is_identifier =
            value.trim_start_matches(['&', '*']).chars().all(|c| c.is_alphanumeric() || c == '_');
        let digits = value.bytes().filter(u8::is_ascii_digit).count();
        let is_environment = self.name.is_constant() && !in_code;
        let is_secret_variable =
            is_identifier && digits <= 1 && names_a_secret(value) && !is_environment;

        let is_secret = match Shape::of(value) {
            Shape::Words | Shape::Mixed if is_secret_variable && (in_code || value != "secret") => {
                false
            }
            Shape::Words if in_code => {
                value.matches('-').count() >= 2 || self.is_in_ini_file(value)
            }
            Shape::Words if self.link == Link::Colon => {
                // After a colon, a lone word could as well be a type or the start of a sentence.
                let rest = self.after.trim_start_matches(' ');
                let ends_line = value == self.value
                    && (rest.is_empty() || rest.starts_with(['\r', '\n', '\\', '"', '#']));
                let is_type_or_state = is_identifier && !self.is_word_after_colon(value);
                let is_variables_value =
                    is_environment && self.separator.contains("value") && is_chosen_word(value);
                is_variables_value
                    || ends_line && (!is_type_or_state || is_environment && self.name.is_compound())
            }
            _ => true,
        };
        is_secret.then_some(value)
    }

    /// Returns whether the word in `name: word` could be a password, and not a type, a variable or
    /// a state.
    fn is_word_after_colon(&self, word: &str) -> bool {
        let is_yaml_password =
            self.name.noun == Noun::Password && self.name.line_before().ends_with("  ");
        if is_yaml_password && word.ends_with("ing") && shape::words(word).count() == 1 {
            return !has_in_any_case("pending nothing something", word);
        }
        if !has_uppercase(word) {
            return !word.contains('_') && !is_ordinary_word(word);
        }
        let is_capitalised = word.starts_with(char::is_uppercase) && shape::has_lowercase(word);
        let is_type = shape::words(word).last().is_some_and(|last| TYPES.has_in_any_case(last));
        self.name.noun == Noun::Password && is_capitalised && is_chosen_word(word) && !is_type
    }

    /// Returns whether `password = word` is a whole line below an INI `[section]`, where the word
    /// cannot be a variable.
    fn is_in_ini_file(&self, value: &str) -> bool {
        let is_section = |line: &str| line.starts_with('[') && line.trim_end().ends_with(']');
        let is_whole_line = self.name.before.ends_with('\n')
            && value == self.value
            && self.after.lines().next().is_none_or(str::is_empty);
        is_whole_line && text::tail(self.name.before, WINDOW).lines().any(is_section)
    }

    /// Returns an unquoted value of several words that fills its line, if it looks like a
    /// passphrase or like an app password in groups of four letters.
    fn bare_phrase(&self) -> Option<&'a str> {
        let start = text::range_in(self.name.after, self.value).start;
        let line = text::head(&self.name.after[start..], WINDOW).lines().next()?.trim_end();
        let words = || line.split(' ');
        let is_phrase = self.name.noun == Noun::Password
            && line.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ')
            && words().count() >= 3
            && !is_prose(line);
        let is_yaml_entry = self.separator == ": "
            && self.name.line_before().ends_with("  ")
            && words().all(|word| word.len() >= 3 && !is_attribute(word))
            && !words().skip(1).any(is_ordinary_word);
        let is_expected = is_yaml_entry
            || self.name.is_constant()
            || self.name.text.ends_with("phrase")
            || words().all(|word| word.len() == 4);
        (is_phrase && is_expected).then_some(line)
    }

    /// Cuts an unquoted value where the next field of a query, a connection string or XML starts.
    fn first_field(&self) -> Option<&'a str> {
        static NEXT_FIELD: PerThread<Regex> = PerThread::new(|| {
            text::pattern(r"[&;,][A-Za-z_][A-Za-z_.-]*=|;[A-Z][a-z]+$|</|&&|\]\]>")
        });
        let is_element = self.separator.ends_with('>') && !self.separator.ends_with("=>");
        let field = NEXT_FIELD.split(self.value).next()?;
        (!is_element || self.value.contains("</")).then_some(field)
    }

    /// Returns whether an unquoted value is code: a call, an attribute, an option, or the rest of
    /// an operator.
    fn is_expression(&self, value: &str, in_code: bool) -> bool {
        static CALL: PerThread<Regex> = PerThread::new(|| {
            text::pattern(
                r"\A(?:[=:>|(\[{?]|-+[a-z]|[&*!@$-]*[A-Za-z_][A-Za-z0-9_.?]*(?:!?[(\[<{]|::|->))",
            )
        });
        static ATTRIBUTE: PerThread<Regex> = PerThread::new(|| {
            text::pattern(
                r"\A[&*!@$-]?[A-Za-z_][A-Za-z0-9_]*(?:[?!]?\.[A-Za-z_][A-Za-z0-9_-]*)+(?:[^A-Za-z0-9]|\z)",
            )
        });
        // A generated password has brackets too, but they rarely pair up or end it.
        let has_stray_bracket =
            !in_code && is_random(value) && !self.value.ends_with([')', ']', '(', '[', ';']);
        let is_password = self.name.noun == Noun::Password
            && !is_attribute(value)
            && !value.split('.').any(|part| CODE_WORDS.has_in_any_case(part));
        let is_literal = match self.link {
            Link::Setting => self.name.is_constant() || is_password,
            Link::Colon => is_password && has_digit(value),
            _ => false,
        };
        let in_shell = is_literal && !in_code;
        let is_alias =
            value.starts_with(['*', '&', '!', '@']) && Shape::of(&value[1..]) <= Shape::Words;
        is_alias
            || CALL.is_match(value) && !has_stray_bracket
            || ATTRIBUTE.is_match(value)
                && !is_random(value)
                && (!in_shell || names_a_secret(value))
    }

    /// Returns whether an assigned value looks enough like a secret to be redacted. The more
    /// clearly the name that it is assigned to means a secret, the less is required of the value.
    fn fits_name(&self, value: &str) -> bool {
        let name = self.name;
        let shape = Shape::of(value);
        let is_generated = shape >= Shape::Id && shape::looks_generated(value);
        let is_strong = shape == Shape::Strong;
        if self.is_label() {
            return is_strong;
        }
        match (name.noun, name.is_exact) {
            (Noun::Password | Noun::Secret, true) if self.may_be_list_item(value) => {
                let is_name =
                    shape == Shape::Mixed && names_a_secret(value) && value.contains(['_', '-']);
                shape >= Shape::Mixed && value.len() >= 6 && !is_name
            }
            (Noun::Password, true) => self.is_password(value, shape),
            (Noun::Secret, true) => self.is_token(value, shape),
            (Noun::Password, false) if name.is_constant() => {
                let is_word = value.len() >= 8 && is_chosen_word(value) && !name.has_attribute();
                shape >= Shape::Mixed && value.len() >= 6 || is_word
            }
            (Noun::Password, false) => shape >= Shape::Id || self.is_mixed_literal(value, 8),
            (Noun::Pin, true) if shape == Shape::Number => (4..=10).contains(&value.len()),
            (Noun::Secret, false) => {
                is_generated || is_strong || name.is_constant() && self.is_mixed_literal(value, 12)
            }
            (Noun::Key, true) if name.is_compound() => is_generated || is_strong,
            (Noun::Key | Noun::Pin, _) => is_generated && is_strong,
            (Noun::Login, true) if name.is_constant() && !name.text.ends_with("LOGIN") => {
                is_generated || self.is_login(value, shape)
            }
            (Noun::Login, true) => is_strong || is_generated && !name.text.ends_with("login"),
            (Noun::Login | Noun::Account, _) => false,
        }
    }

    /// Returns whether a value is a literal that mixes words with digits or symbols. That is enough
    /// to redact it under a name with an unknown suffix, such as `db_password_billing`.
    fn is_mixed_literal(&self, value: &str, shortest: usize) -> bool {
        (self.quote.is_some() || self.link == Link::Setting)
            && value.len() >= shortest
            && Shape::of(value) >= Shape::Mixed
            && !value.contains(' ')
            && !names_a_secret(value)
            && !self.name.has_attribute()
    }

    /// Returns whether the name before a colon only labels a line or a part of an id, as in
    /// `/etc/passwd: x`, `arn:aws:secret:x` and a test runner's `PASS: x`.
    fn is_label(&self) -> bool {
        let before = self.name.before;
        let is_last_part = before.ends_with(['/', ':']) && !before.ends_with(" /");
        self.link == Link::Colon
            && self.quote.is_none()
            && (is_last_part || self.name.text == "PASS")
    }

    /// Returns whether the text that seems to be assigned to a secret's name could just be the next
    /// name in a list, as in `["password", "email"]`.
    fn may_be_list_item(&self, value: &str) -> bool {
        let is_variable_and_value = self.name.is_constant() && shape::has_lowercase(value);
        let is_tight_colon =
            self.separator == ":" && self.quote.is_none() && !self.name.before.ends_with(" /");
        (self.link == Link::Argument || is_tight_colon) && !is_variable_and_value
    }

    /// Returns whether the value of a variable such as `BASIC_AUTH` is a user name with a password.
    /// Such a variable may also name an authentication method or a file.
    fn is_login(&self, value: &str, shape: Shape) -> bool {
        let is_password = |value: &str| {
            Shape::of(value) >= Shape::Mixed && value.len() >= 8 || is_chosen_word(value)
        };
        match value.split_once([':', '/']) {
            Some((_, password)) => !password.contains('/') && is_password(password),
            // Redis calls its password `AUTH`.
            None => {
                (shape > Shape::Words || self.name.text.contains("REDIS")) && is_password(value)
            }
        }
    }

    fn is_password(&self, value: &str, shape: Shape) -> bool {
        // `pass` also means a test that passes, and a round of some work.
        let is_short_name = shape::words(self.name.text)
            .last()
            .is_some_and(|word| has_in_any_case("pass pw", word));
        let is_login_pass = shape::words(self.name.text)
            .any(|word| LOGIN_WORDS.has_in_any_case(word))
            || !self.name.is_compound() && self.name.follows_user();
        let is_field = self.quote.is_some() && !self.name.is_compound();
        let is_ambiguous = is_short_name && !is_login_pass && !is_field && !self.name.is_constant();
        match shape {
            Shape::Address => {
                let is_file = value.contains(['/', '\\']) && !is_random(value);
                value.contains(char::is_alphabetic) && value.len() >= 7 && !is_file
            }
            Shape::Words => value.len() >= 3 && !is_ambiguous && !self.is_reference(value),
            Shape::Number => value.len() >= if is_ambiguous { 6 } else { 4 },
            _ => value.len() >= 4,
        }
    }

    fn is_token(&self, value: &str, shape: Shape) -> bool {
        // Except as environment variables, these names are also used for a lexer's tokens and for
        // the names of stored secrets.
        let shortest_plain = if self.name.is_constant() { 6 } else { 10 };
        let is_lone = !self.name.is_compound() && !self.name.is_constant();
        match shape {
            Shape::Address => shape::looks_generated(value),
            Shape::Words => {
                let is_name =
                    is_lone && (self.quote.is_none() || has_in_any_case("token", self.name.text));
                let is_long_phrase = value.len() >= 20 && !names_a_secret(value);
                value.len() >= shortest_plain
                    && (!is_name || is_long_phrase)
                    && !self.is_reference(value)
            }
            Shape::Number => value.len() >= shortest_plain,
            _ => value.len() >= 6,
        }
    }

    /// Returns whether a value that is made of words only names a secret, a field or a header, as
    /// `db-credentials` does.
    fn is_reference(&self, value: &str) -> bool {
        let has_intensifier =
            shape::words(value).any(|word| has_in_any_case("super very top", word));
        let is_several = shape::words(value).count() > 1;
        let repeats_name = || {
            shape::words(value)
                .map(str::to_lowercase)
                .eq(shape::words(self.name.text).map(str::to_lowercase))
        };
        is_several && names_a_secret(value) && !has_intensifier
            || value.starts_with('_')
            || repeats_name()
    }
}

/// Skips the prefix and the opening quote of a value. Returns the remaining text, and the quote
/// that will close the value.
fn open_quote(text: &str, link: Link) -> (&str, Option<char>) {
    // A string's prefix in Python, C# and SQL, or what wraps it in Go, Rust, Python and SQL.
    const OPENINGS: &str = "b r u N @ []byte( Some( String::from( SecretStr( MD5( md5( SHA1( SHA2(";
    let prefixed = OPENINGS.split(' ').find_map(|it| text.strip_prefix(it));
    let string = prefixed.filter(|rest| rest.starts_with(['"', '\''])).unwrap_or(text);
    let mut chars = string.chars();
    let closing = match chars.next() {
        Some(quote @ ('"' | '\'')) => Some(quote),
        Some('“') => Some('”'),
        Some('‘') => Some('’'),
        Some('「') => Some('」'),
        // In Markdown, what is between backticks may still be code.
        Some('`') if link != Link::Setting => None,
        _ => return (text, None),
    };
    (chars.as_str(), closing)
}

/// Returns the length of the value at the start of `text`. A quoted value ends at its closing quote
/// or at the end of the line, and an unquoted value ends at a space or a quote.
fn value_length(text: &str, quote: Option<char>) -> usize {
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        // YAML and SQL escape a single quote by doubling it.
        let is_doubled =
            quote == Some('\'') && at > 0 && !is_escaped && text[at..].starts_with("''");
        let ends = match (quote, c) {
            _ if is_doubled => false,
            (Some(quote), _) => c == '\n' || c == quote && !is_escaped,
            // A shell's escape of a symbol is part of the value, but `\n` and `\"` are not.
            (None, '\\') => !text[at + 1..].starts_with(|c| "!$&#*?;()@".contains(c)),
            // Chinese text and its punctuation follow without a space.
            (None, _) => {
                matches!(c, '\0'..=' ' | '"' | '\'' | '`' | '\x7f'..='\u{a0}' | '\u{2000}'..)
            }
        };
        if ends {
            return at;
        }
        is_escaped = is_doubled || !is_escaped && c == '\\' && quote != Some('\'');
    }
    text.len()
}

/// Returns the YAML block scalar at the start of `text`. The block's indentation is taken from the
/// end of `separator`.
fn block<'a>(text: &'a str, separator: &str) -> &'a str {
    let indentation = separator.rsplit('\n').next().unwrap_or_default();
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().map_or(0, str::len);
    let is_part = |line: &&str| line.strip_prefix(indentation).is_some_and(|it| !it.contains(": "));
    text[..first + lines.take_while(is_part).map(str::len).sum::<usize>()].trim_end()
}
