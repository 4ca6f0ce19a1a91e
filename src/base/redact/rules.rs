//! Finds the secrets that a regular expression can describe, by their own shape or by the syntax
//! around them.
//!
//! The patterns use ASCII word boundaries, so a key directly after Chinese text is still found.

use std::sync::OnceLock;

use regex::Regex;

use super::placeholder::{
    is_chosen_word, is_not_a_value, is_ordinary_word, is_placeholder, is_prose, names_a_secret,
};
use super::shape::{
    Shape, has_digit, has_symbol_and_digit, is_path, is_random, looks_generated, words,
};
use super::sql;
use crate::base::per_thread::Copies;
use crate::base::text;
use crate::base::word_list::has_in_any_case;

/// A built-in pattern for one kind of secret.
pub struct Rule {
    pub kind: &'static str,
    /// Substrings, separated by `|`, of which a text must contain one, in some letter case, to be
    /// searched with this pattern. The pattern is not compiled until a text does.
    pub cues: &'static str,
    /// The regular expression that finds the secret. If it has groups, the last group that matched
    /// is the secret. An alternative that can read far and then fail needs its own entry in
    /// [`RULES`], or every match of another alternative would repeat that reading.
    pattern: &'static str,
    /// A further test that a match of a built-in secret pattern must pass to count as a secret.
    confirm: fn(&str) -> bool,
    /// A function that picks the secrets out of a match, such as a cookie header, or `None` if the
    /// match itself is the secret.
    split: Option<fn(&str) -> Vec<&str>>,
    compiled: OnceLock<Copies<Regex>>,
}

const fn rule(kind: &'static str, cues: &'static str, pattern: &'static str) -> Rule {
    Rule { kind, cues, pattern, confirm: |_| true, split: None, compiled: OnceLock::new() }
}

impl Rule {
    const fn only_if(mut self, confirm: fn(&str) -> bool) -> Self {
        self.confirm = confirm;
        self
    }

    const fn split_by(mut self, split: fn(&str) -> Vec<&str>) -> Self {
        self.split = Some(split);
        self
    }

    /// Returns the secrets that this built-in pattern finds in `text`, as slices of it.
    pub fn find<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let pattern = self.compiled.get_or_init(|| Copies::of(text::pattern(self.pattern)));
        let matches =
            pattern.captures_iter(text).filter_map(|groups| groups.iter().flatten().last());
        let values = matches.flat_map(|it| {
            self.split.map_or_else(|| vec![it.as_str()], |split| split(it.as_str()))
        });
        values.filter(|value| (self.confirm)(value) && !is_placeholder(value)).collect()
    }
}

pub static RULES: [Rule; 37] = [
    rule(
        "private-key",
        "PRIVATE KEY",
        concat!(
            r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
            r"(?:(?:-?[^-])+-+END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----",
            // A key that is cut short: its headers, then lines that may be numbered, quoted or part
            // of a diff.
            r"|(?:[ \r\n]+(?:Proc-Type|DEK-Info): [A-Z0-9,-]+)*",
            r#"(?:(?:[ \t\r\n0-9→"',>-]|\\+[rn])*[A-Za-z0-9+/=]{16,})+)"#,
        ),
    )
    // Code and documentation name both markers with no key between them.
    .only_if(|block| looks_generated(block) || !block.contains(['.', '…', '(', '<', '{', '"']) && !block.contains("XXXX")),
    // The end of a key whose start is not shown, as `tail` prints it.
    rule("private-key", "PRIVATE KEY", r"((?:[A-Za-z0-9+/=]{40,}\r?\n)+(?:[A-Za-z0-9+/=]+\r?\n)?)-----END [A-Z0-9 ]*PRIVATE KEY")
        .split_by(|lines| vec![lines.trim_end()]),
    // A PEM key in Base64, as in a kubeconfig. These are `-----BEGIN` with `RSA P`, `PRIVA`, `EC PR` or `OPENS`.
    rule("private-key", "LS0tLS1CRUdJTi", r"LS0tLS1CRUdJTi(?:BSU0EgUFJ|BQUklWQV|BFQyBQUk|BPUEVOU1)[A-Za-z0-9+/=]{40,}"),
    rule("jwt", "eyJ", r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}(?:\.[A-Za-z0-9_-]+|\.)"),
    // Telegram and Azure
    rule("token", ":AA", r"(?:(?-u:\b)|/bot)([0-9]{8,10}:AA[A-Za-z0-9_-]{30,})"),
    rule("token", "7Q~|8Q~", r"(?-u:\b)[A-Za-z0-9_~.-]{3}[78]Q~[A-Za-z0-9_~.-]{31,}"),
    rule(
        "credential",
        "authorization",
        concat!(
            r#"(?i-u:authorization)["']?\]?[ \t]*(?:[:=,： ]|=>)[ \t]*["'`]?"#,
            r"(?i-u:bearer|basic|token|bot|key|api-?key|negotiate|ntlm|ssws|oauth|splunk) +([A-Za-z0-9._~+/=:|-]{6,})",
        ),
    )
    .only_if(|value| Shape::of(value) > Shape::Words || is_random(value) || value.ends_with("==")),
    rule(
        "credential",
        "authorization|bearer |basic ",
        r#"(?:(?i-u:authorization)["']?\]?[ \t]*[:=：][ \t]*["']?|(?:[Bb]earer|Basic) +)([A-Za-z0-9._~+/=-]{16,})"#,
    )
    .only_if(looks_generated),
    rule(
        "credential",
        "cookie| -b ",
        r#"(?:(?i-u:cookies?)["']?\]?(?:[:：,]| ?=) *|--cookie[ =]| -b )["']?([A-Za-z0-9_.-]+=[^\r\n"'`\\]{6,})"#,
    )
    .split_by(cookie_values),
    // Cookies as a dictionary in code.
    rule("credential", "cookies", r#"cookies["']? ?[=:] ?\{ ?["'][A-Za-z0-9_.-]+["']: ?["']([^\s"']+)"#)
        .only_if(|value| looks_generated(value) || value.len() >= 16 && Shape::of(value) >= Shape::Mixed),
    // A line of a cookie jar.
    rule("credential", "\tTRUE\t|\tFALSE\t", r"\t(?:TRUE|FALSE)\t[0-9]+\t[!-~]+\t([!-~]{16,})").only_if(looks_generated),
    rule(
        "credential",
        "key=|sig=|signature=|sign=|code=|sid=|session=",
        r"[?&](?:key|sig|sign|code|sid|session|(?:X-Amz-|X-Goog-)?[Ss]ignature)=([A-Za-z0-9%_+/=-]{20,})",
    )
    .only_if(looks_generated),
    // A connection string with no scheme: Go's MySQL driver, and Oracle's.
    rule("password", "@tcp(|@unix(", r#"[A-Za-z0-9_.-]:([^\s"'`]+)@(?:tcp|unix)\("#)
        .split_by(|login| vec![login.strip_prefix("//").and_then(|it| it.split_once(':')).map_or(login, |(_user, password)| password)]),
    // In ODBC and JDBC, braces hold a password with special characters. In a template they hold a variable.
    rule("password", "password={|pwd={", r"; ?(?i-u:password|pwd)=\{((?:[^}\n]|\}\})+)\}")
        .only_if(|value| value.contains(';') || Shape::of(value) >= Shape::Mixed && !names_a_secret(value)),
    // In ADO.NET, an unquoted password may have spaces.
    rule("password", ";password=|;pwd=", r#";(?i-u:password|pwd)=([A-Za-z0-9][^;\n"']*);[A-Z][A-Za-z ]+="#)
        .only_if(|value| value.contains(' ')),
    rule("password", "jdbc:oracle:", r#"jdbc:oracle:[a-z]+:[A-Za-z0-9_$#]+/([^\s"'`]+)@"#),
    rule(
        "password",
        "identified |password '|password for |password(",
        concat!(
            r"(?:IDENTIFIED(?: WITH [A-Za-z0-9_]+)? BY(?: PASSWORD)?|(?:(?-u:\b)PASSWORD|(?i-u:(?:with|encrypted|login|(?:alter|create) (?:role|user) [!-~]+) password))",
            r#"(?: FOR [!-~]+ =)?|(?i-u:(?:user|to|exists) [!-~]+ identified(?: with [a-z0-9_]+)? by))[ \t\r\n(]+(?:'([^'\n]+)'|"([^"\s]+(?: [A-Za-z0-9][^"\s;,)]*)*)")"#,
        ),
    )
    .only_if(|value| {
        let is_prompt = value.contains(' ') && names_a_secret(value) || value.ends_with([':', '?']);
        !value.starts_with([' ', '+', ',']) && !is_prompt && !is_not_a_value(value)
    }),
    rule("password", "identified ", r#"(?i-u:(?:user|to) [!-~]+ identified(?: with [a-z0-9_]+)? by) +["']?([!#-&(-:<-~]{6,})"#)
        .only_if(|value| Shape::of(value) >= Shape::Mixed),
    // A login at Oracle's prompt, or in a script for it.
    rule("password", "conn |connect ", r"(?m)(?:^|SQL> )(?i-u:conn(?:ect)?) [A-Za-z0-9_]+/([^\s/@;]{3,})(?:@|(?i-u: as sys))"),
    // Oracle needs no quotes.
    rule("password", "identified by", r"(?i-u:(?:create|alter) user [!-~]+ identified by) +([A-Za-z][A-Za-z_]{5,})(?:[ ;\r\n]|\z)")
        .only_if(|value| !has_in_any_case("values random", value)),
    rule("password", "insert into", r"(?i-u:insert into) [^\s(]+\s*\([^()]+\)\s*(?i-u:values)\s*\((?:[^;'\n]|'[^'\n]*'|,\s+)*")
        .split_by(sql::inserted_passwords),
    // OpenSSL's way to give a password, which other programs have taken over.
    rule("password", "pass:", r#"-pass(?:in|out|word)?[ =](?:'pass:([^'\n]+)'|"pass:([^"\n]+)"|pass:([^\s"'`\\]+))"#),
    // An Expect script's answer to a prompt.
    rule("password", "send ", r#"assword[:* ]*"[ \t\r\n{]*send (?:-- )?"([^"\\\r\n]{3,})"#),
    rule("password", "passphrase is", r"(?m)[Pp]assphrase is:? ((?:[a-z]+ ){3,7}[a-z]+)(?:[.,]|$)")
        .only_if(|phrase| {
            let first = phrase.split(' ').next().unwrap_or_default();
            !is_prose(phrase) && !is_ordinary_word(first) && !has_in_any_case("never only also just too then kept", first)
        }),
    // SQLCipher
    rule("password", "pragma ", r#"(?i-u:pragma (?:re)?key) *= *['"]([^'"\n]{4,})['"]"#).only_if(|value| !value.starts_with([' ', '+'])),
    // Redis: the passwords in an `ACL SETUSER` command, and a login at the client's prompt.
    rule("password", "acl setuser", r"(?i-u:acl setuser) [^\n]*").split_by(acl_passwords),
    rule("password", "> auth ", r"(?m)[0-9\]]> (?i-u:auth) (?:[!-~]+ )?([!-~]{4,})\r?$"),
    // The lines of `user:password` in a here-document or in cloud-init's settings.
    rule(
        "password",
        "chpasswd",
        r#"chpasswd(?::\s+(?:expire: [A-Za-z]+\s+)?list: *\|?| *<<-? *["']?[A-Z]+["']?)((?:\r?\n[ -]*[a-z][a-z0-9_-]*:[!-~]+)+)"#,
    )
    .split_by(|lines| lines.lines().filter_map(|line| Some(line.split_once(':')?.1)).collect()),
    // A user and a password with nothing else to say so, as in `ana@example.org / Summer#24`.
    rule("password", " / ", r#"[a-z0-9] / ([A-Z][!-~&&[^,;.()"'`\\]]{7,})"#).only_if(has_symbol_and_digit),
    // A password on its way into a hash function.
    rule("password", "crypt(|hash(|hashpw(|hashsync(", r#"(?:(?-u:\b)crypt|password_hash|bcrypt\.[A-Za-z]+)\(b?["']([^\s"']{6,})["']"#)
        .only_if(|value| Shape::of(value) >= Shape::Mixed || is_chosen_word(value)),
    // A string that is a word, a number and a symbol, as in `"Summer2024!"`, is rarely anything else.
    rule(
        "password",
        "0!|1!|2!|3!|4!|5!|6!|7!|8!|9!",
        r#"["']([A-Z][A-Za-z]{3,}[-_@#]?[0-9]{2,}![!@#$%]*)["'\\]"#,
    ),
    // A login with no scheme before it.
    rule("password", "ftp |scp |ssh |rsync |proxy", r#"[ ="'][a-z][a-z0-9_.-]*:([^\s"'`/:]{8,})@[a-z0-9-]+[.:][a-z0-9]"#)
        .only_if(|value| Shape::of(value) >= Shape::Chosen),
    rule("secret", "--from-literal", r#"secret generic [^\n|;&]*"#).split_by(literal_values),
    // An entry of `.netrc`, and one of `.pgpass`.
    rule("password", "machine ", r#"machine [!-~]+[ \t\r\n]+login [!-~]+[ \t\r\n]+password ([^\s"'`\\]+)"#),
    rule(
        "password",
        "432:|:*:|pgpass",
        r#"[A-Za-z0-9*]:(?:[0-9]{4,5}|\*):[A-Za-z*][A-Za-z0-9_-]*:[A-Za-z*][A-Za-z0-9_.@-]*:([^\s"'`]{4,})"#,
    ),
    // A password's hash, as in `/etc/shadow` and `.htpasswd`, is redacted because it can be
    // cracked.
    rule(
        "password",
        "$2a$|$2b$|$2y$|$1$|$5$|$6$|$y$|$apr1$|$argon2",
        r"\$(?:2[aby]|[156y]|apr1|argon2(?:id|i|d))\$[A-Za-z0-9./+$=,]{24,}",
    )
    .only_if(looks_generated),
    // A wallet's recovery phrase.
    rule(
        "secret",
        "mnemonic|seed phrase|seed_phrase|recovery phrase|助记词",
        r#"(?:(?i-u:mnemonic|(?:seed|recovery)[ _]phrase)|助记词)(?: is|是)?[ \n:：="'`]+((?:[a-z]{3,8} ){11,23}[a-z]{3,8})"#,
    )
    .only_if(|phrase| !phrase.split(' ').any(|word| has_in_any_case("the and for are was with", word))),
];

/// Picks the values that could identify a session from a cookie header such as `theme=dark; sid=x;
/// Path=/`.
fn cookie_values(cookies: &str) -> Vec<&str> {
    let secret = |cookie| {
        let (name, value) = str::split_once(cookie, '=')?;
        let value = value.split(' ').next()?;
        let name = name.trim().to_lowercase();
        let is_session = ["sess", "sid", "auth", "token", "jwt"].iter().any(|it| name.contains(it));
        let is_setting = words(&name)
            .any(|word| has_in_any_case("path domain expires age samesite ga gid", word));
        let is_secret = looks_generated(value)
            || Shape::of(value) >= if is_session { Shape::Number } else { Shape::Id }
            || is_session && has_digit(value);
        (is_secret && !is_setting && value.len() >= 6 && !is_not_a_value(value)).then_some(value)
    };
    cookies.split(';').filter_map(secret).collect()
}

/// Picks the passwords from a Redis command such as `ACL SETUSER ana on >x ~*`.
fn acl_passwords(command: &str) -> Vec<&str> {
    let rules = command.split_whitespace().map(|rule| rule.trim_matches(['"', '\'', '`', '\\']));
    let passwords = rules.filter_map(|rule| rule.strip_prefix('>'));
    passwords.filter(|password| password.len() >= 3 && !is_path(password)).collect()
}

/// Picks the values that look like secrets from the `--from-literal=name=value` options of a command.
fn literal_values(command: &str) -> Vec<&str> {
    let literals = command.split("--from-literal").skip(1);
    let values =
        literals.filter_map(|literal| literal.get(1..)?.split(' ').next()?.split_once('='));
    let values = values.map(|(_, value)| value.trim_matches(['"', '\'']));
    values.filter(|value| Shape::of(value) >= Shape::Id).collect()
}
