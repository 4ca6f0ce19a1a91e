//! Secrets that only their name gives away: `password=...` in shell, JSON, YAML and prose.
//!
//! The hard part is leaving code alone, where the same names are set to variables, calls and types.

use std::sync::LazyLock;

use regex::Regex;

use super::placeholder::{has_digit, is_among, is_placeholder, looks_generated};
use super::secret::Secret;
use crate::kit::text;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?i-u:pass(?:word|wd|phrase)?|pwd|secret(?:_?key(?:_base)?)?|token|credentials?|_auth|key-data",
        r"|(?:api|access|account|private|auth|app|secret|signing|encryption|master|license|subscription)[_ -]?key)",
        r"|_KEY|密[码碼钥鑰]|秘钥|金鑰|口令|令牌",
    ))
});

/// What stands between a name and its value.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        // The second half of a name/value pair, or a tag.
        r#"\A(?:(?:[ \t\r\n,:{"']|\\+[rn"])+(?:Parameter)?[Vv]alue\\*["']? *[:=] *|>"#,
        // A YAML block, or a declaration with a type.
        r"|: *[|>][+-]?\r?\n +|: *&?(?:str|[Ss]tring) *= *",
        // An operator, perhaps after the name's closing quote or inside Markdown's emphasis.
        r#"|(?:\\*["']\]?|\*\*)?[ \t]*(?:=>|:=|[=＝]|[:：](?:\*\* )?|[是为為][:：]?)[ \t　]*"#,
        // What parts an option from its value, in a command line or a list of arguments.
        r#"|["'], *| +)"#,
    ))
});

/// A value is judged by this many bytes, so that text made of nothing but names takes linear time.
const WINDOW: usize = 256;

/// Words that follow such a name in code and messages, and are nobody's secret.
const NOT_SECRETS: &str = "none null nil undefined true false yes no str string int bool boolean \
    bytes text any object number required optional missing invalid incorrect expired empty \
    unknown self this await new read write inherit include omit same-origin varchar \
    u8 u16 u32 u64 i32 i64";

/// Words that give a name another meaning, as in `eos_token`, `first_pass` and `CACHE_KEY`.
const OTHER_MEANINGS: &str = "max min num bos eos pad unk sep cls mask stop first second render \
    should cache public primary foreign partition sort idempotency";

pub fn find(text: &str) -> impl Iterator<Item = Secret> {
    let mut done = 0;
    NAME.find_iter(text).filter_map(move |name| {
        if name.start() < done {
            return None;
        }
        let assignment = Assignment::read(text, name)?;
        let secret = assignment.secret()?;
        let start = assignment.start;
        let runs_on = assignment.after.is_empty() && secret.len() > WINDOW - 16;
        done = start + secret.len();
        if runs_on {
            done = done.max(start + value_length(&text[start..], assignment.quote));
        }
        let kind = if assignment.is_password() { "password" } else { "secret" };
        Some(Secret { range: start..done, kind })
    })
}

/// `DB_PASSWORD = "value"`, in parts.
struct Assignment<'a> {
    /// The start of the name: `DB_`.
    prefix: &'a str,
    /// The part of the name that tells of a secret: `PASSWORD`.
    key: &'a str,
    separator: &'a str,
    /// What closes the value, if it is quoted.
    quote: Option<&'a str>,
    /// Where the value is in the text.
    start: usize,
    value: &'a str,
    /// The rest of the window.
    after: &'a str,
}

impl<'a> Assignment<'a> {
    fn read(text: &'a str, name: regex::Match<'a>) -> Option<Self> {
        let separator = SEPARATOR.find(text::head(&text[name.end()..], WINDOW))?.as_str();
        let prefix = text[..name.start()]
            .rsplit(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c))
            .next()?;
        let mut start = name.end() + separator.len();
        let (opening, quote) = match text.as_bytes()[start..] {
            [b'"' | b'\'', ..] => (1, text.get(start..start + 1)),
            [b'b' | b'r' | b'u', b'"' | b'\'', ..] => (2, text.get(start + 1..start + 2)),
            [b'\\', b'"', ..] => (2, Some(r#"\""#)),
            [b'\\', b'\\', b'\\', b'"', ..] => (4, Some(r#"\\\""#)),
            // In Markdown, what is between backticks may still be code.
            [b'`', ..] if !separator.contains('=') => (1, None),
            _ if text[start..].starts_with('“') => ('“'.len_utf8(), Some("”")),
            _ if text[start..].starts_with('「') => ('「'.len_utf8(), Some("」")),
            _ => (0, None),
        };
        start += opening;
        let window = text::head(&text[start..], WINDOW);
        let (value, after) = window.split_at(value_length(window, quote));
        Some(Self { prefix, key: name.as_str(), separator, quote, start, value, after })
    }

    fn is_password(&self) -> bool {
        is_among(self.key, "pass password passwd passphrase pwd 密码 密碼 口令")
    }

    /// The start of the value that is secret, if any is.
    fn secret(&self) -> Option<&'a str> {
        if !self.names_a_secret() {
            return None;
        }
        let secret = match self.quote {
            Some(quote) => self.quoted_secret(quote)?,
            None => self.bare_secret()?,
        };
        let is_folder = is_among(self.key, "pwd") && secret.contains(['/', '\\']);
        let too_short = secret.len() < if self.is_password() { 3 } else { 6 };
        let is_harmless = is_among(secret, NOT_SECRETS) || is_placeholder(secret);
        (!too_short && !is_folder && !is_harmless).then_some(secret)
    }

    fn names_a_secret(&self) -> bool {
        let qualifier = self.prefix.rsplit(['_', '-']).find(|word| !word.is_empty());
        if qualifier.is_some_and(|word| is_among(word, OTHER_MEANINGS)) {
            return false;
        }
        match self.separator.trim() {
            // Only a command's option takes its value after a mere space.
            "" | "\"," | "'," => self.prefix.starts_with("--") && !self.value.starts_with('-'),
            ">" => self.value.contains("</"),
            _ if self.key == "_KEY" => looks_generated(self.value),
            // Not `bypass=...`, nor a test runner's `PASS: name`.
            operator if is_among(self.key, "pass") && !self.prefix.ends_with(['_', '-']) => {
                self.prefix.is_empty()
                    && has_digit(self.value)
                    && (self.quote.is_some() || operator == "=")
            }
            _ => true,
        }
    }

    fn quoted_secret(&self, quote: &str) -> Option<&'a str> {
        let value = self.value;
        let (is_closed, has_space) = (self.after.starts_with(quote), value.contains(' '));
        // In `ask("Password: ") + "!"`, the quote ends a string and what follows is code.
        let is_code = value.starts_with([' ', ')', ',', ';', '+'])
            && (has_space || !is_closed || value.ends_with(['+', '(', ',']));
        // A label, such as `"password": "Forgot your password?"`.
        let is_prose =
            has_space && (!self.is_password() || value.to_lowercase().contains(" password"));
        ((is_closed || self.after.is_empty()) && !is_code && !is_prose).then_some(value)
    }

    /// The secret at the start of an unquoted value, unless that value reads as code.
    fn bare_secret(&self) -> Option<&'a str> {
        static NEXT_FIELD: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r"[&;,][A-Za-z_-]+=|</|&&"));
        let field = NEXT_FIELD.split(self.value).next()?;
        let value = field.trim_end_matches([',', ';', ':', ')', '}', ']', '.']);
        let name = value.trim_start_matches(['&', '*']).to_lowercase();
        if is_placeholder(field) || is_among(&name, NOT_SECRETS) {
            return None;
        }
        let in_code = self.value[value.len()..].starts_with([',', ')'])
            || self.separator.starts_with(' ') && self.separator.contains('=');
        if self.is_expression(value, in_code) {
            return None;
        }
        let key = self.key.to_lowercase();
        let is_word = name.chars().all(|c| c.is_alphabetic() || c == '_');
        let is_namesake = name.contains(&key) && (is_word || name.len() <= key.len() + 1);
        let is_secret = match self.separator.trim() {
            _ if in_code && is_namesake => false,
            _ if !is_word => true,
            _ if in_code => false,
            "=" | ">" | "：" | "是" | "为" | "為" => true,
            "" if self.is_password() => !is_among(value, "and are for flag from option the was"),
            // After a colon, a lone word could as well be a type or the start of a sentence.
            _ => {
                let rest = self.after.trim_start_matches(' ');
                let ends_line = value == self.value
                    && (rest.is_empty() || rest.starts_with(['\r', '\n', '\\', '"', '#']));
                ends_line && !is_namesake && (self.is_password() || value.len() >= 16)
            }
        };
        is_secret.then_some(value)
    }

    /// Whether an unquoted value is a call, an attribute, a path, or the rest of an operator.
    fn is_expression(&self, value: &str, in_code: bool) -> bool {
        static CALL: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(r"\A(?:[=:>|(\[{]|[&*!@$-]?[A-Za-z_][A-Za-z0-9_.?]*(?:[(\[<]|::|->))")
        });
        static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(r"\A[&*!@-]?[A-Za-z_][A-Za-z0-9_]*\??\.[A-Za-z_]+(?:[^A-Za-z0-9]|\z)")
        });
        let in_shell = self.separator == "=" && !in_code && !self.key.contains(char::is_lowercase);
        let is_path = ["/", "~/", "./", "../"].iter().any(|start| value.starts_with(start));
        // Base64 can start with a slash as well.
        let is_base64 = value.len() >= 32
            && has_digit(value)
            && value.chars().all(|c| c.is_ascii_alphanumeric() || "+/=".contains(c));
        CALL.is_match(value)
            || is_path && !is_base64
            || !in_shell && ATTRIBUTE.is_match(value) && !looks_generated(value)
    }
}

/// How far a value reaches: to its closing quote or the line's end, or else to a space or a quote.
fn value_length(text: &str, quote: Option<&str>) -> usize {
    let Some(quote) = quote else {
        // Chinese text and its punctuation follow without a space.
        let ends = |c| matches!(c, '\0'..=' ' | '"' | '\'' | '`' | '\\' | '\x7f'..='\u{a0}' | '\u{2000}'..);
        return text.find(ends).unwrap_or(text.len());
    };
    let mut escaped = false;
    for (at, c) in text.char_indices() {
        if c == '\n' || !escaped && quote.starts_with(c) && text[at..].starts_with(quote) {
            return at;
        }
        escaped = !escaped && c == '\\' && quote != "'";
    }
    text.len()
}
