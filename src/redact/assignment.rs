//! Secrets that only their name gives away: `password=...` in shell, JSON, YAML and prose.
//!
//! The hard part is leaving code alone, where the same names are set to variables, calls and types.

use std::sync::LazyLock;

use regex::Regex;

use super::Secret;
use crate::kit::text;

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?i-u:pass(?:word|wd|phrase)|_pass(?:word|wd|phrase)?|pwd|secret(?:_?key(?:_base)?)?|token|credentials?",
        r"|(?:api|access|account|private|auth|app|signing|encryption|master|license)[_ -]?key|_auth)",
        r"|密码|密钥|秘钥|口令|令牌",
    ))
});

/// What follows the name: the end of its quotes, a separator, and the value.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r#"\A(?:\\?["']\]?)?(?<separator>[ \t]*(?:=>|:=|[=:：＝]|[是为][:：]?)[ \t]*| +)"#,
        r#"(?:\\"(?<quoted1>[^"\\\n]*)|"(?<quoted2>(?:[^"\\\n]|\\.)*)"|'(?<quoted3>[^'\n]*)'|“(?<quoted4>[^”\n]*)”"#,
        r#"|(?<bare>[[:graph:]&&[^"'`\\]]+))"#,
    ))
});

/// Words that follow such a name in code and messages, and are nobody's secret.
const NOT_SECRETS: &str = "none null nil undefined true false yes no str string int bool boolean \
    bytes text any object number required optional missing invalid incorrect expired empty \
    unknown self this await new read write inherit include omit varchar u8 u16 u32 u64 i32 i64";

pub fn find(text: &str) -> impl Iterator<Item = Secret> {
    NAME.find_iter(text).filter_map(|name| {
        let after = &text[name.end()..];
        let parts = VALUE.captures(text::head(after, 4096))?;
        let separator = parts.name("separator")?.as_str();
        let word = text[..name.start()]
            .rsplit(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c))
            .next()?;
        // Only a command's option takes its value after a mere space.
        if separator.trim().is_empty() && !word.starts_with("--") {
            return None;
        }
        let key = name.as_str().to_lowercase();
        let is_password = key.contains("pass") || ["pwd", "密码", "口令"].contains(&key.as_str());
        let found = parts.iter().flatten().last()?;
        let value = match parts.name("bare") {
            Some(_) => {
                bare_secret(&key, separator, found.as_str(), &after[found.end()..], is_password)?
            }
            None if !is_password && found.as_str().contains(' ') => return None,
            None => found.as_str(),
        };
        let is_folder = key == "pwd" && value.starts_with(['/', '~']);
        let too_short = value.len() < if is_password { 3 } else { 6 };
        let start = name.end() + found.start();
        (!too_short && !is_folder && !is_placeholder(value)).then(|| Secret {
            range: start..start + value.len(),
            kind: if is_password { "password" } else { "secret" },
        })
    })
}

/// The secret at the start of an unquoted value, unless that value reads as code.
fn bare_secret<'a>(
    key: &str,
    separator: &str,
    bare: &'a str,
    after: &str,
    is_password: bool,
) -> Option<&'a str> {
    static NEXT_PARAMETER: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"[&;,][A-Za-z_]+="));
    static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"\A(?:[=:>|(\[{/~]|[&*!@-]?[A-Za-z_][A-Za-z0-9_]*(?:[(\[<]|::|->|\??\.[A-Za-z_]+(?:[^A-Za-z0-9]|\z)))",
        )
    });
    let value = NEXT_PARAMETER.split(bare).next()?.trim_end_matches([',', ';', ')', '}', ']', '.']);
    let name = value.trim_start_matches(['&', '*']).to_lowercase();
    if EXPRESSION.is_match(value) || NOT_SECRETS.split_whitespace().any(|word| word == name) {
        return None;
    }
    let in_code = bare[value.len()..].starts_with([',', ')'])
        || separator.starts_with(' ') && separator.contains('=');
    let is_word = name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let is_namesake = name.contains(key) && (is_word || name.len() <= key.len() + 1);
    let is_secret = match separator.trim() {
        _ if in_code && is_namesake => false,
        _ if !is_word => true,
        _ if in_code => false,
        "=" | "：" | "是" | "为" => true,
        // After a colon, a lone word could as well be a type or the start of a sentence.
        _ => {
            let ends_line =
                value == bare && (after.is_empty() || after.starts_with(['\r', '\n', '\\', '"']));
            ends_line && !is_namesake && (is_password || value.len() >= 16)
        }
    };
    is_secret.then_some(value)
}

/// Whether a value only stands for a secret: a variable, a template, or one already hidden.
pub fn is_placeholder(value: &str) -> bool {
    let variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
    });
    variable
        || ["[redacted", "<", "{", "#{", "%s", "%("].iter().any(|start| value.starts_with(start))
        || value.chars().all(|c| "*.…xX".contains(c))
}
