//! Classifies a value by how much it looks like a secret. The less the text around a value suggests
//! a secret, the more its shape has to.

use crate::base::word_list::WordSet;

/// A classification of a value by what it looks like, ordered from least to most like a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// The value that might be a secret is only a path, URL, host, mail address, date, version or
    /// amount.
    Address,
    /// The value has only words or technical terms, such as `swordfish`, `userName` or
    /// `sha256-sum`.
    Words,
    /// The value that might be a secret has only digits.
    Number,
    /// The value mixes words with a digit or a symbol, such as `hunter2`.
    Mixed,
    /// The value is generated in a way that ids and hashes also are: hexadecimal, a UUID, or like
    /// `req_8fK2mN9pQ3`.
    Id,
    /// The value looks like a password that a person chose, such as `Summer2024` or `tr0ub4dor`.
    Chosen,
    /// The value is random in both letter cases, or has digits and symbols, such as `Zq8Lm3Vt7X` or
    /// `Summer#24`.
    Strong,
}

/// The symbols that people put into passwords, and that names do not have.
const SYMBOLS: [char; 11] = ['!', '@', '#', '$', '%', '^', '&', '*', '+', '?', '~'];

/// The words that form a technical term with a number, as in `sha256` and `OAuth2`.
static TERMS: WordSet = WordSet::new(
    "sha md utf base argon oauth aes rsa pbkdf pkcs ipv http tls tlsv ssl int uint \
     float hs rs es ed ec curve secp chacha poly blake crc rfc iso cve cwe win windows python py \
     node java php ubuntu log route auth fido wpa sqlite psycopg boto urllib varchar char arm amd \
     gpt e h i k p s u v x",
);

/// The units that follow the number in an amount, as in `30s`.
static UNITS: WordSet = WordSet::new(
    "s ms m min h d k kb mb gb px x th bit bits byte bytes char chars digit day days \
     hour hours minute minutes",
);

/// The letters that often follow each letter from `a` to `z` in English words.
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy",
    "aeijlorsuy",
    "acehiklortuy",
    "abdegilmorsuy",
    "abcdefglmnpqrstvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aeiortuy",
    "abcdefglmnoprstvxz",
    "aeosu",
    "aeins",
    "adeilostuy",
    "abeilmopsuy",
    "acdefgiklnostuvy",
    "abcdfgiklmnoprstuvwx",
    "adehiloprstuy",
    "lu",
    "acdegiklmnorstuvy",
    "acehiklopqstuwy",
    "acehiloprstuy",
    "abcdegilmnprst",
    "aeio",
    "aehinors",
    "aceipt",
    "eimnops",
    "aeio",
];

/// For each letter from `a` to `z`, a bit mask of the letters that often follow it in English
/// words. It is built from [`FOLLOWERS`].
const FOLLOWER_BITS: [u32; 26] = {
    let (mut bits, mut letter) = ([0; 26], 0);
    while letter < bits.len() {
        let mut followers = FOLLOWERS[letter].as_bytes();
        while let [follower, rest @ ..] = followers {
            bits[letter] |= 1 << (*follower - b'a');
            followers = rest;
        }
        letter += 1;
    }
    bits
};

impl Shape {
    pub fn of(value: &str) -> Self {
        let has_letter = value.contains(char::is_alphabetic);
        if !has_letter && value.bytes().all(|byte| byte.is_ascii_digit()) {
            return Self::Number;
        }
        if is_hexadecimal(value) {
            return Self::Id;
        }
        if !has_letter || is_address(value) {
            return Self::Address;
        }
        if is_random(value) {
            let has_both_cases = has_lowercase(value) && has_uppercase(value);
            let is_id = !has_both_cases || has_type_prefix(value);
            return if is_id && !has_symbol_and_digit(value) { Self::Id } else { Self::Strong };
        }
        if has_symbol_and_digit(value) {
            return Self::Strong;
        }
        let has_number = has_digit(value) && !has_only_terms(value);
        let is_chosen = is_name_and_number(value) || has_digits_for_letters(value);
        if has_number && is_chosen && (8..=32).contains(&value.len()) {
            return Self::Chosen;
        }
        let inside = value.trim_start_matches(SYMBOLS).trim_end_matches(['!', '?', '*']);
        if has_number || inside.contains(SYMBOLS) { Self::Mixed } else { Self::Words }
    }
}

/// Returns whether a value has the digit and the symbol that password policies ask for, and is not
/// code such as `count*2`, `a.b+1` or `action@v1`.
pub fn has_symbol_and_digit(value: &str) -> bool {
    if !has_digit(value) {
        return false;
    }
    let inside = value.trim_start_matches(['@', '#', '$', '&', '*', '!']);
    let has_symbol = inside.contains(SYMBOLS);
    let is_plain_start = inside.starts_with(|c: char| c.is_ascii_uppercase());
    let is_arithmetic = !is_plain_start && !inside.contains(['!', '@', '#', '$', '%']);
    let is_structured = inside.contains(['.', '/', ':', '=']) || inside.contains("@v");
    let is_long_enough = value.len() >= if has_uppercase(value) { 8 } else { 10 };
    let is_base64 = value.len() >= 20 && !inside.contains(|c| c != '+' && SYMBOLS.contains(&c));
    let is_code = (is_arithmetic || is_structured) && !is_random(value);
    has_symbol && is_long_enough && !is_base64 && !is_code
}

pub fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn has_lowercase(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_lowercase())
}

pub fn has_uppercase(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_uppercase())
}

/// Returns whether a value looks random, judged by how many pairs of adjacent characters would be
/// unusual in a word or a number.
pub fn is_random(value: &str) -> bool {
    // A value with no digit needs at least nine pairs of neighbouring characters to be judged.
    if value.len() < 10 && !has_digit(value) {
        return false;
    }
    let mut pairs = 0;
    let mut odd = 0;
    for pair in value.as_bytes().windows(2) {
        if pair.iter().all(u8::is_ascii_alphanumeric) {
            pairs += 1;
            odd += usize::from(is_odd_pair(pair[0], pair[1]));
        }
    }
    let is_constant = || !has_lowercase(value) && value.matches('_').count() >= 2;
    let is_mostly_odd = odd >= 4 && odd * 100 >= pairs * 42 && !is_constant();
    // A name in camel case can look almost random, so a value without digits needs more odd pairs.
    let is_scrambled = odd >= 5 && pairs >= 9 && odd * 2 > pairs;
    is_mostly_odd && (is_scrambled || has_digit(value) && !has_only_terms(value))
}

fn is_odd_pair(first: u8, second: u8) -> bool {
    if first.is_ascii_digit() || second.is_ascii_digit() {
        return first.is_ascii_digit() != second.is_ascii_digit();
    }
    let followers = FOLLOWER_BITS[usize::from(first.to_ascii_lowercase() - b'a')];
    first.is_ascii_lowercase() && second.is_ascii_uppercase()
        || followers >> (second.to_ascii_lowercase() - b'a') & 1 == 0
}

/// Returns whether a value, or a part of it, is at least 16 bytes long and random or hexadecimal.
pub fn looks_generated(value: &str) -> bool {
    let mut parts = value.split(|c: char| !c.is_ascii_alphanumeric());
    value.len() >= 16 && (is_hexadecimal(value) || is_random(value))
        || parts.any(|part| part.len() >= 16 && (is_hexadecimal(part) || is_random(part)))
}

/// Returns whether a value is a long hexadecimal number or a UUID.
pub fn is_hexadecimal(value: &str) -> bool {
    let digits = value.strip_prefix("0x").unwrap_or(value);
    digits.len() >= 16
        && digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        && digits.bytes().any(|byte| byte.is_ascii_alphabetic())
        && has_digit(digits)
}

/// Returns whether a word ends like an English adjective, participle or abstract noun.
pub fn has_english_ending(word: &str) -> bool {
    const ENDINGS: &str = "ed ing ly ble ive ory ary ent ant al ous less ic en wn ect ion ions \
        ity ance ence ator ure ate ful where";
    ENDINGS.split(' ').any(|ending| word.ends_with(ending))
}

pub fn is_path(value: &str) -> bool {
    let is_rooted = ["/", "~/", "./", "../", "\\\\"].iter().any(|start| value.starts_with(start))
        || matches!(value.as_bytes(), [b'A'..=b'Z', b':', b'\\' | b'/', ..]);
    // Base64 can start with a slash as well.
    is_rooted && (has_folder_name(value) || !is_random(value))
}

fn has_folder_name(value: &str) -> bool {
    let is_name = |part: &str| {
        part.len() >= 3 && part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_' | b'-' | b'.'))
    };
    value.contains('/') && value.split('/').any(is_name)
}

fn is_address(value: &str) -> bool {
    let is_short_hexadecimal = value.len() <= 10 && (value.starts_with("0x") || is_colour(value));
    if is_short_hexadecimal || value.contains("://") || value.starts_with("arn:") || is_path(value)
    {
        return true;
    }
    let is_plain =
        |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '/' | ':' | '@' | '#');
    if !value.chars().all(is_plain) {
        return false;
    }
    let without_line = value.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':');
    let extension = without_line.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_file_or_host = (1..=8).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_lowercase());
    let unit = value.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
    let is_amount = unit.len() < value.len() && UNITS.has_in_any_case(unit);
    let is_time = value.chars().all(|c| !c.is_ascii_alphabetic() || "TZ".contains(c));
    let is_version = value.split('.').skip(1).any(|part| {
        (1..=2).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
    });
    is_file_or_host
        || is_amount
        || is_time
        || is_version
        || has_folder_name(value)
        || value.contains('/') && !is_random(value)
}

fn is_colour(value: &str) -> bool {
    value
        .strip_prefix('#')
        .is_some_and(|it| it.len() == 6 && it.bytes().all(|it| it.is_ascii_hexdigit()))
}

/// Returns whether a value starts with a prefix that names a type of id, as `cus_9fK2mN8p` does.
fn has_type_prefix(value: &str) -> bool {
    value.split_once(['_', '-', ':']).is_some_and(|(prefix, _)| {
        let letters = prefix.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_lowercase = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase());
        let is_capitalised_word = letters.len() >= 5 && letters.get(1..).is_some_and(is_lowercase);
        letters.len() >= 2 && is_lowercase(letters)
            || is_capitalised_word
            || TERMS.has_in_any_case(letters)
    })
}

/// Returns whether every number in a value is part of a technical term such as `sha256`.
fn has_only_terms(value: &str) -> bool {
    let mut before_numbers = value.split(|c: char| c.is_ascii_digit());
    before_numbers.next_back();
    let is_term = |before: &str| {
        let word = before.trim_end_matches(['-', '_']);
        let word = word.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or(word);
        let last_capital = word.rfind(|c: char| c.is_ascii_uppercase()).unwrap_or(0);
        let camel_word = &word[last_capital..];
        TERMS.has_in_any_case(word)
            || (camel_word.len() > 1 || camel_word == "V") && TERMS.has_in_any_case(camel_word)
    };
    let numbers = value.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
    !value.starts_with(|c: char| c.is_ascii_digit())
        && numbers.map(str::len).all(|digits| digits <= 5)
        && before_numbers.filter(|before| !before.is_empty()).all(is_term)
}

/// Returns whether a value is capitalised and has a number of at least two digits, like
/// `Summer2024`.
fn is_name_and_number(value: &str) -> bool {
    let has_two_digits =
        value.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_digit));
    let is_capitalised =
        value.starts_with(|c: char| c.is_ascii_uppercase()) && has_lowercase(value);
    is_capitalised && has_two_digits && words(value).count() <= 5
}

/// Returns whether digits stand for letters in a value, as in `tr0ub4dor`.
fn has_digits_for_letters(value: &str) -> bool {
    let is_inside_word = |three: &&[u8]| {
        three[0].is_ascii_alphabetic()
            && b"013457".contains(&three[1])
            && three[2].is_ascii_lowercase()
    };
    let is_commit_id = value.bytes().all(|byte| byte.is_ascii_hexdigit());
    !is_commit_id && value.as_bytes().windows(3).filter(is_inside_word).count() >= 2
}

/// Splits a name into its words and numbers, at separators and at changes of letter case.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(|byte| byte.is_ascii_alphanumeric())?..];
        let bytes = rest.as_bytes();
        let starts_word = |&at: &usize| {
            let previous = bytes[at - 1];
            let this = bytes[at];
            let is_before_lowercase = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            !this.is_ascii_alphanumeric()
                || previous.is_ascii_digit() != this.is_ascii_digit()
                || this.is_ascii_uppercase()
                    && (previous.is_ascii_lowercase() || is_before_lowercase)
        };
        let word;
        (word, rest) = rest.split_at((1..bytes.len()).find(starts_word).unwrap_or(bytes.len()));
        Some(word)
    })
}
