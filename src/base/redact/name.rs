//! Works out from a name, such as `DB_PASSWORD_PROD` or `apiKey`, what kind of secret its value may
//! be.

use std::ops::Range;

use super::shape::{has_digit, has_lowercase, is_random, words};
use crate::base::text;
use crate::base::word_list::{WordSet, has_in_any_case};

/// The substrings by which a secret's name, such as `DB_PASSWORD`, is spotted in a text, separated
/// by `|`. A name is examined only if it contains one of them, in some letter case.
pub const CUES: &str = "pass|pw|psw|secret|token|tkn|key|cred|auth|psk|_pat|pin|otp|sessid|sessionid|_sk|jwt\
    |salt|pepper|community|login|log in|logged in|sign in|admin|root|user|connect| -p \
    |密码|密碼|口令|密钥|密鑰|秘钥|金鑰|私钥|令牌|授权码|凭证|凭据|账号|帐号|账户|账密|登录|パスワード";

/// The most bytes in a secret's name, such as `DB_PASSWORD`. A longer run of letters and digits is
/// taken for data.
const MAX_NAME: usize = 100;

/// The words that show a following `key` to be a secret, as in `api_key`.
static SECRET_KEYS: WordSet = WordSet::new(
    "api access account private priv auth app application secret signing sign \
     encryption encrypt enc crypto master license licence subscription shared preshared admin service \
     role hmac aes jwt client consumer deploy webhook stream unseal recovery root activation",
);

/// The words that show a following `token`, `key` or similar noun not to be a secret, as in
/// `eos_token` and `CACHE_KEY`.
static OTHER_MEANINGS: WordSet = WordSet::new(
    "max min num bos eos pad unk sep cls mask stop first second render \
     should cache public pub publishable site foreign partition sort idempotency dedup dedupe host gpg kms websocket socket progress \
     object row routing issue project translation page next continuation pagination cursor sync \
     cancellation design has is use require requires existing show hide forgot enable allow no ask skip without",
);

/// The suffixes that leave the meaning of a secret's name unchanged, as `PROD` does in
/// `DB_PASSWORD_PROD`.
static VARIANTS: WordSet = WordSet::new(
    "prod production prd dev development staging stage stg test testing qa uat live \
     local ci sandbox old new current previous primary secondary backup default admin root ro rw \
     readonly replica value val data string str plain plaintext text raw base b hex confirm \
     confirmation phrase v eu us",
);

/// The suffixes that make a name refer to a fact about a secret and not to the secret itself, as in
/// `TOKEN_URL` and `password_length`.
static ATTRIBUTES: WordSet = WordSet::new(
    "file files filename path dir directory folder url uri endpoint host address \
     addr name names username id ids uuid uid arn ref reference length len size count limit min max \
     ttl timeout expiry expires expiration lifetime age type kind format mode method policy pattern \
     regex field label placeholder prompt message msg error hint header prefix suffix env var \
     variable hash hashes hashing digest checksum sha fingerprint thumbprint algorithm alg encoder \
     version enabled required provider manager store storage usage alias command cmd at time date \
     issuer audience scope scopes column index strength rules class mint contract cost rounds \
     iterations hasher scheme source param backend strategy rotation encryption encoding \
     level interval model bucket region namespace redirect owner subject template title view",
);

/// The words that end in `pass` but do not mean a password.
static OTHER_PASSES: WordSet = WordSet::new(
    "bypass compass encompass surpass overpass underpass trespass lowpass \
     highpass bandpass multipass subpass renderpass askpass lastpass keepass",
);

/// The kind of secret that a name such as `DB_PASSWORD` or `api_key` stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Noun {
    /// A password, which a person chooses and which can look like anything.
    Password,
    /// A PIN or one-time code, which is a few digits.
    Pin,
    /// A token or a key, which is usually generated.
    Secret,
    /// A name such as `key`, whose value counts as a secret only if it looks randomly generated.
    Key,
    /// A name such as `login`, which a user name and a password may follow.
    Login,
    /// A name such as `admin`, which is sometimes near a password.
    Account,
}

/// A name that suggests a secret, such as `DB_PASSWORD`, with the text before and after it.
pub struct Name<'a> {
    pub before: &'a str,
    pub text: &'a str,
    pub after: &'a str,
    pub noun: Noun,
    /// Whether the name certainly stands for the secret itself. `DB_PASSWORD_PROD` does, but
    /// `password_reset` and `tokens` may not.
    pub is_exact: bool,
}

/// Widens the range of a matched substring, such as `pass`, to the whole name that contains it.
pub fn around(text: &str, cue: Range<usize>) -> Range<usize> {
    let is_name_byte =
        |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let bytes = text.as_bytes();
    if !bytes[cue.clone()].iter().all(is_name_byte) {
        return cue.start..cue.start + text[cue].trim_end().len();
    }
    let start =
        cue.start - bytes[..cue.start].iter().rev().take_while(|it| is_name_byte(it)).count();
    let tail = bytes[cue.end..].iter().take_while(|it| is_name_byte(it)).count();
    start..cue.end + text[cue.end..cue.end + tail].trim_end_matches(['.', '-']).len()
}

/// Returns whether a name ends in a word for a fact that is not secret, as `id` and `requestId` do.
pub fn is_attribute(name: &str) -> bool {
    words(name).last().is_some_and(|word| ATTRIBUTES.has_in_any_case(word))
}

impl<'a> Name<'a> {
    /// Interprets the name at `range` of a text, such as `DB_PASSWORD`, or returns `None` if the
    /// name has nothing to do with secrets.
    pub fn read(text: &'a str, range: Range<usize>) -> Option<Self> {
        let before = &text[..range.start];
        let after = &text[range.end..];
        let text = Some(&text[range]).filter(|name| name.len() <= MAX_NAME)?;
        let (noun, is_exact) = match text {
            "密码" | "密碼" | "口令" | "授权码" | "パスワード" => {
                (Noun::Password, true)
            }
            "密钥" | "密鑰" | "秘钥" | "金鑰" | "私钥" | "令牌" => (Noun::Secret, true),
            "凭证" | "凭据" | "账号" | "帐号" | "账户" | "账密" | "登录" => {
                (Noun::Login, false)
            }
            " -p" | " -P" => (Noun::Account, false),
            phrase if phrase.bytes().any(|byte| byte == b' ') => (Noun::Login, false),
            // A random string such as Base64 contains every short word sooner or later.
            _ if has_digit(text) && !text.contains(['_', '-', '.']) && is_random(text) => {
                return None;
            }
            _ => meaning(text, before)?,
        };
        Some(Self { before, text, after, noun, is_exact })
    }

    /// Returns the kind of secret that a name stands for, as it is written in the `[redacted:KIND]`
    /// that replaces the secret.
    pub fn kind(&self) -> &'static str {
        if matches!(self.noun, Noun::Secret | Noun::Key) { "secret" } else { "password" }
    }

    /// Returns whether the name has no lower-case letters, like an environment variable or a
    /// constant.
    pub fn is_constant(&self) -> bool {
        self.text.is_ascii() && !has_lowercase(self.text)
    }

    /// Returns whether the name is more than a single common noun, as `db.password` is and
    /// `password` is not.
    pub fn is_compound(&self) -> bool {
        const LONE: &str =
            "password passwd pass pwd pw secret token jwt key auth credential credentials";
        !has_in_any_case(LONE, self.text.trim_start_matches('-'))
    }

    /// Returns whether a list in brackets follows the name, as in `login(` and `auth=(`.
    pub fn is_called(&self) -> bool {
        self.after.starts_with('(') || self.after.starts_with("=(")
    }

    /// Returns up to 120 bytes of the text that precedes a secret's name, such as `DB_PASSWORD`, on
    /// its line.
    pub fn line_before(&self) -> &'a str {
        text::tail(self.before, 120).rsplit('\n').next().unwrap_or_default()
    }

    /// Returns whether any word of the name refers to a fact about a secret, as `HASH` does in
    /// `PASSWORD_HASH_LIBRARY`.
    pub fn has_attribute(&self) -> bool {
        words(self.text).any(|word| ATTRIBUTES.has_in_any_case(word))
    }

    /// Returns whether a user or a login is mentioned shortly before a secret's name, such as
    /// `password`.
    pub fn follows_user(&self) -> bool {
        let before = text::tail(self.before, 60);
        words(before).any(|word| has_in_any_case("user username login admin root secret", word))
            || ["账号", "用户"].iter().any(|word| before.contains(word))
    }

    /// Returns the word that precedes a secret's name, such as `password`, on its line.
    pub fn previous_word(&self) -> &'a str {
        previous_word(self.before)
    }
}

fn previous_word(before: &str) -> &str {
    let before = text::tail(before, 32).strip_suffix(' ').unwrap_or_default();
    before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default()
}

/// Finds the noun that decides what kind of secret a name stands for, and whether the name
/// certainly stands for the secret itself.
fn meaning<'a>(name: &'a str, before: &'a str) -> Option<(Noun, bool)> {
    let is_word = |word: &&str| !word.as_bytes()[0].is_ascii_digit();
    // In prose the qualifier is a word of its own: `API key`, `public key`.
    let qualifier = |previous: Option<&'a str>| previous.unwrap_or_else(|| previous_word(before));
    let is_account = |noun: Noun| matches!(noun, Noun::Login | Noun::Account);

    // The last noun for a secret decides, or else the last noun for an account.
    let (mut decisive, mut previous) = (None::<(Noun, &str, Option<&str>)>, None);
    for word in words(name).filter(is_word) {
        if let Some(noun) = noun(word, || qualifier(previous))
            && (!is_account(noun) || decisive.is_none_or(|(earlier, ..)| is_account(earlier)))
        {
            decisive = Some((noun, word, previous));
        }
        previous = Some(word);
    }
    let (noun, word, previous) = decisive?;
    let rest = || words(&name[text::range_in(name, word).end..]).filter(is_word);

    // Vault's `secret_id` is itself a secret.
    if word.eq_ignore_ascii_case("secret") && rest().map(str::to_ascii_lowercase).eq(["id"]) {
        return Some((Noun::Key, true));
    }
    // Outside a name, `the host password is` and `use token` have their usual meaning.
    let qualifier = qualifier(previous);
    let is_verb =
        || has_in_any_case("is has use require requires existing first second", qualifier);
    let has_other_meaning = OTHER_MEANINGS.has_in_any_case(qualifier)
        && (previous.is_some() || noun != Noun::Password && !is_verb());
    let is_plain_variant = |word: &&str| VARIANTS.has_in_any_case(word) || word.len() == 1;
    let last = rest().filter(|word| !is_plain_variant(word)).last();
    if has_other_meaning || last.is_some_and(|word| ATTRIBUTES.has_in_any_case(word)) {
        return None;
    }
    let is_plural = word.ends_with(['s', 'S'])
        && has_in_any_case("passwords secrets tokens keys apikeys", word);
    Some((noun, last.is_none() && !is_plural))
}

/// Returns the kind of secret that one word of a name stands for. `qualifier` gives the word before
/// it, which tells `api_key` from `cache_key`.
fn noun<'a>(word: &str, qualifier: impl Fn() -> &'a str) -> Option<Noun> {
    // Names are so frequent in code that an allocation for each word would slow redaction down.
    let mut buffer = [0; MAX_NAME];
    let lower = buffer.get_mut(..word.len())?;
    lower.iter_mut().zip(word.bytes()).for_each(|(to, from)| *to = from.to_ascii_lowercase());
    let singular = lower.strip_suffix(b"s").filter(|it| !it.ends_with(b"s")).unwrap_or(lower);
    let ends_with_any = |endings: &[&str]| {
        let is_ending = |ending: &&str| {
            singular.iter().rev().take(ending.len()).eq(ending.as_bytes().iter().rev())
        };
        endings.iter().any(is_ending)
    };
    if ends_with_any(&["password", "passwd", "passphrase", "passcode", "passwort", "pwd", "pw"])
        || ends_with_any(&["pswd", "psw", "passw"])
        || singular.ends_with(b"pass") && !OTHER_PASSES.has_in_any_case(word)
        || matches!(singular, b"pword" | b"psk" | b"masterauth")
    {
        return Some(Noun::Password);
    }
    // Git's `signingkey` is the id of a key.
    if let Some(stem) = singular.strip_suffix(b"key").filter(|stem| *stem != b"signing") {
        let qualifier = if stem.is_empty() { qualifier() } else { &word[..stem.len()] };
        let is_secret = SECRET_KEYS.has_in_any_case(qualifier)
            || stem.ends_with(b"api")
            || stem.ends_with(b"access");
        return if is_secret { Some(Noun::Secret) } else { stem.is_empty().then_some(Noun::Key) };
    }
    match singular {
        b"jwt" | b"tkn" => Some(Noun::Secret),
        _ if ends_with_any(&["secret", "token"]) => Some(Noun::Secret),
        b"pin" | b"otp" | b"totp" => Some(Noun::Pin),
        b"credential" | b"cred" | b"auth" | b"login" | b"addlogin" | b"authenticate" => {
            Some(Noun::Login)
        }
        b"pat" | b"sk" | b"salt" | b"pepper" | b"community" | b"rocommunity" | b"rwcommunity" => {
            Some(Noun::Key)
        }
        b"jsessionid" | b"phpsessid" | b"sessionid" => Some(Noun::Key),
        b"admin" | b"root" | b"user" | b"username" | b"connect" | b"connection" => {
            Some(Noun::Account)
        }
        _ => None,
    }
}
