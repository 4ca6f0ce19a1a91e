//! Finds and decodes the escapes of JSON, shells, URLs and HTML, escaped colour codes, and unusual
//! spaces.

use std::ops::Range;

use regex::Regex;

use crate::base::per_thread::PerThread;
use crate::base::{scan, text};

/// The regular expression for one escape sequence of JSON, a shell, a URL or HTML, for a colour
/// code, or for an unusual space. [`may_start`] has to allow the first two bytes of every match.
pub const PATTERN: &str = concat!(
    r"(?:\\+(?:u001[bB]|u\{1[bB]\}|x1[bB]|0?33|[eE])|\^\[|␛|#033|%1B|&#27;|&#x1[bB];)",
    r"(?:\[[0-9;:?]*[A-Za-z]|\(B)",
    // Some logs drop the escape character and keep the rest of a colour code.
    r"|\[[0-9][0-9;]*m(?:\[K)?|\[m\[K",
    r#"|\\+(?:[nrt"'/]|u[0-9a-fA-F]{4})|%[2-7][0-9A-F]|&(?:quot|amp|apos|#34|#39);"#,
    r"|[\u{a0}\u{1680}\u{2000}-\u{200a}\u{202f}\u{205f}\u{3000}]",
);

/// Lists the byte ranges of the escape sequences in a text, such as `\n`, `%2F` and `&amp;`, in
/// order.
pub fn all_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            let start = done + scan::find_pair(&text.as_bytes()[done..], may_start)?;
            let rest = &text[start..];
            let backslashes = rest.bytes().take_while(|&byte| byte == b'\\').count();
            let length = length_at_start(rest, backslashes);
            // If no escape starts at a backslash, none starts at the backslashes right after it.
            done = start + length.unwrap_or(backslashes.max(1));
            if length.is_some() {
                return Some(start..done);
            }
        }
    })
}

/// Returns whether an escape sequence, such as `\n` or `%2F`, may start with these two bytes.
#[inline]
fn may_start(first: u8, second: u8) -> bool {
    (first == b'\\')
        | (first == b'^') & (second == b'[')
        | (first == b'#') & (second == b'0')
        | (first == b'%') & second.is_ascii_digit()
        | (first == b'&') & ((second == b'a') | (second == b'q') | (second == b'#'))
        | (first == b'[') & (second.is_ascii_digit() | (second == b'm'))
        // The unusual spaces and `␛` start with these bytes in UTF-8.
        | (first == 0xc2) & (second == 0xa0)
        | (first == 0xe1) & (second == 0x9a)
        | (first == 0xe2) & ((second <= 0x81) | (second == 0x90))
        | (first == 0xe3) & (second == 0x80)
}

/// Returns the length of the escape sequence, such as `\n` or `%2F`, at the start of a text, if
/// there is one. `backslashes` is the number of backslashes with which the text starts.
fn length_at_start(text: &str, backslashes: usize) -> Option<usize> {
    static ESCAPE: PerThread<Regex> =
        PerThread::new(|| text::pattern(&format!(r"\A(?:{PATTERN})")));
    // The commonest cases, such as `\n` and `a[0]`, need no regular expression.
    match text.as_bytes()[backslashes..] {
        [b'n' | b'r' | b't' | b'"' | b'\'' | b'/', ..] if backslashes > 0 => Some(backslashes + 1),
        [b'[', _, b']', ..] => None,
        _ => ESCAPE.find(text).map(|found| found.end()),
    }
}

/// Returns the character that an escape sequence such as `%2F` stands for, or `None` if that
/// character is invisible.
pub fn decode(escape: &str) -> Option<char> {
    let by_number = |digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?);
    let character = match escape.trim_start_matches('\\') {
        "n" => '\n',
        "t" => '\t',
        "\"" | "&quot;" | "&#34;" => '"',
        "'" | "&apos;" | "&#39;" => '\'',
        "/" => '/',
        "&amp;" => '&',
        space if space.trim().is_empty() => ' ',
        other => by_number(other.strip_prefix(['u', '%'])?)?,
    };
    Some(character).filter(|&c| !text::is_hidden(c))
}
