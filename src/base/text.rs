//! Handles untrusted text: decodes it, shortens it, drops hidden characters, and quotes it so that
//! it cannot act as markup, a path or a shell command. Also formats numbers for messages.

use std::borrow::Cow;
use std::ops::Range;

use super::scan;

/// Turns bytes that a person or a program saved into text, for reading and not for writing back.
///
/// The bytes are UTF-8, unless a byte order mark says that they are UTF-16. The mark is dropped,
/// and invalid bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(bytes);
    text
}

/// Returns a text without its leading byte order mark. Only a file that is kept byte for byte, so
/// that it can be edited, still has the mark; [`decode`] drops it.
pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Tells whether a character has no visible shape, or changes the direction of the text around it.
pub fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}'
        | '\u{e0000}'..='\u{e007f}' | '\u{e0100}'..='\u{e01ef}')
}

/// Tells whether a character is a control character or an invisible one. Line feeds and tabs do not
/// count.
pub fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || is_invisible(c)
}

/// Returns a text without terminal escapes, control characters and invisible characters. Line feeds
/// and tabs stay.
pub fn visible(text: &str) -> Cow<'_, str> {
    let hidden = hidden(text);
    if hidden.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut shown, mut done) = (String::with_capacity(text.len()), 0);
    for range in hidden {
        shown.push_str(&text[done..range.start]);
        done = range.end;
    }
    Cow::Owned(shown + &text[done..])
}

/// Lists the byte ranges of a text's terminal escapes, control characters and invisible characters,
/// which [`visible`] drops, in order.
pub fn hidden(text: &str) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    let mut done = 0;
    while let Some(found) = scan::find_pair(&text.as_bytes()[done..], may_start_hidden) {
        let at = done + found;
        done = at + 1;
        if text[at..].starts_with(is_hidden) {
            // Escapes are stripped line by line, so that an unclosed one cannot hide the rest.
            let start = text[..at].rfind('\n').map_or(0, |line_feed| line_feed + 1);
            done = text[at..].find('\n').map_or(text.len(), |length| at + length);
            add_hidden_in_line(text, start..done, &mut hidden);
        }
    }
    hidden
}

/// Tells whether a control character or an invisible character may start with these two bytes in
/// UTF-8.
#[inline]
fn may_start_hidden(first: u8, second: u8) -> bool {
    (first < b' ') & (first != b'\n') & (first != b'\t')
        | (first == 0x7f)
        | (first == 0xc2)
        | (first == 0xd8) & (second == 0x9c)
        | (first == 0xe1) & (second == 0xa0)
        | (first == 0xe2) & (second <= 0x81)
        | (first == 0xef) & ((second == 0xbb) | (second == 0xbf))
        | (first == 0xf3)
}

/// Adds to `hidden` the byte ranges of the terminal escapes, control characters and invisible
/// characters in one line of a text.
fn add_hidden_in_line(text: &str, line: Range<usize>, hidden: &mut Vec<Range<usize>>) {
    let pieces = anstream::adapter::strip_str(&text[line.clone()]);
    let with_positions = |piece| {
        let start = range_in(text, piece).start;
        str::char_indices(piece).map(move |(at, c)| (start + at, c))
    };
    let mut chars = pieces.flat_map(with_positions).peekable();
    let mut shown_to = line.start;
    let mut before = ' ';
    while let Some((at, c)) = chars.next() {
        // A joiner between two letters or pictures is part of Persian and Indic words, and of emoji.
        let is_joinable = |c: char| !c.is_ascii() && !is_hidden(c);
        let joins = matches!(c, '\u{200c}' | '\u{200d}')
            && is_joinable(before)
            && chars.peek().is_some_and(|&(_, next)| is_joinable(next));
        if joins || !is_hidden(c) {
            hidden.extend((shown_to < at).then_some(shown_to..at));
            shown_to = at + c.len_utf8();
        }
        before = c;
    }
    hidden.extend((shown_to < line.end).then_some(shown_to..line.end));
}

/// Returns the byte range that `part` takes up in `text`. `part` must be a slice of `text`.
pub fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Turns a text into one line of at most `max` visible characters, with single spaces between its
/// words. A line that had to be shortened ends in `…`.
pub fn line(text: &str, max: usize) -> String {
    if text.len() <= max && text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return text.to_owned();
    }
    let text = visible(text);
    let mut chars =
        text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(max).collect();
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// Reduces a text to its letters and digits in lower case, so that case, quotes and wrapping make
/// no difference.
pub fn letters(text: &str) -> String {
    visible(text).chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Returns the longest start of `text` that fits in `max` bytes.
pub fn head(text: &str, max: usize) -> &str {
    &text[..text.floor_char_boundary(max)]
}

/// Returns the longest end of `text` that fits in `max` bytes.
pub fn tail(text: &str, max: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max))..]
}

/// Returns `text`, or its first `max` bytes followed by ` [cut]` if it is longer than that.
pub fn shortened(text: &str, max: usize) -> String {
    if text.len() <= max { text.to_owned() } else { format!("{} [cut]", head(text, max)) }
}

/// Splits a text into sentences and lines. Each piece keeps the white space after it, so that the
/// pieces add up to the text.
pub fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    let (mut has_ended, mut before) = (false, ' ');
    for (at, c) in text.char_indices() {
        if has_ended && !c.is_whitespace() {
            sentences.push(&text[start..at]);
            (start, has_ended) = (at, false);
        }
        has_ended |= "\n。！？".contains(c) || (c == ' ' && ".!?".contains(before));
        before = c;
    }
    sentences.extend((start < text.len()).then(|| &text[start..]));
    sentences
}

/// Formats a text as one Markdown list item, indented so that none of its lines can leave the item.
pub fn item(text: &str) -> String {
    let lines = text.trim().lines().map(|line| format!("  {line}").trim_end().to_owned());
    format!("- {}", lines.collect::<Vec<_>>().join("\n").trim_start())
}

/// Turns a text into lower-case words joined by `-`, at most `max` bytes long, for use in a file
/// name. Letters of any script stay.
pub fn slug(text: &str, max: usize) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let whole = words.collect::<Vec<_>>().join("-");
    let start = head(&whole, max);
    if start.len() == whole.len() {
        return whole;
    }
    // A slug that is too long ends at its last whole word, if it has one.
    let last_break = head(&whole, max + 1).rsplit_once('-');
    last_break.map_or(start, |(whole_words, _)| whole_words).to_owned()
}

/// Formats a text as a one-line Markdown code span of at most `max` characters, which the text
/// cannot break out of.
pub fn code(text: &str, max: usize) -> String {
    format!("`{}`", line(text, max).replace('`', "'").replace("<!--", "<! --"))
}

/// Formats a number with commas between its thousands, as in `1,234`.
pub fn number(n: impl TryInto<u64>) -> String {
    let mut digits = n.try_into().unwrap_or_default().to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// Formats a number with three significant digits, as in `950`, `12.3K` and `6.81B`.
pub fn rounded(n: u64) -> String {
    let mut scaled = n as f64;
    let mut unit = "";
    for larger in ["K", "M", "B", "T"] {
        if scaled >= 999.5 {
            (scaled, unit) = (scaled / 1000.0, larger);
        }
    }
    let decimals = match scaled {
        _ if unit.is_empty() => 0,
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{scaled:.decimals$}{unit}")
}

/// Formats a number with its noun in the singular or the plural, as in `1 run` and `1,234 runs`.
pub fn count(n: impl TryInto<u64>, noun: &str) -> String {
    let n = n.try_into().unwrap_or_default();
    let ending = match n {
        1 => "",
        _ if noun.ends_with("ss") || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", number(n))
}

/// Formats a share from 0 to 1 as a percentage, rounded down so that a value just below a threshold
/// never reads as the threshold.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-6).floor() / 10.0)
}

/// Formats milliseconds as seconds, or as whole minutes from two minutes on.
pub fn duration(ms: u64) -> String {
    match ms {
        ..120_000 => format!("{:.1} s", ms as f64 / 1000.0),
        _ => format!("{} min", number(ms.saturating_add(30_000) / 60_000)),
    }
}

/// Makes a name safe as one part of a file path or a git ref: `plugin:helper` becomes
/// `plugin%3Ahelper`. Different names never give the same result.
pub fn escape(name: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in name.char_indices() {
        let rest = &name[at + c.len_utf8()..];
        let safe = match c {
            '.' => at > 0 && !rest.is_empty() && !rest.starts_with('.') && rest != "lock",
            '-' => at > 0,
            _ => c == '_' || c.is_alphanumeric(),
        };
        if safe {
            escaped.push(c);
        } else {
            escaped.extend(c.to_string().bytes().map(|byte| format!("%{byte:02X}")));
        }
    }
    escaped
}

/// Returns the name from which [`escape`] made a part of a path or a ref.
pub fn unescape(name: &str) -> String {
    percent_encoding::percent_decode_str(name).decode_utf8_lossy().into_owned()
}

/// Quotes a word for a command that a person may paste into a shell.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./:%@+=,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Returns the candidate that `word` is most likely a misspelling of, if any is close enough.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let distance = |candidate: &str| strsim::damerau_levenshtein(&word, &candidate.to_lowercase());
    let length = word.chars().count();
    let is_close = |candidate: &&str| {
        let limit = (candidate.len() / 4).clamp(1, 2);
        // The distance is at least the difference in length, which is much quicker to work out.
        candidate.to_lowercase().chars().count().abs_diff(length) <= limit
            && distance(candidate) <= limit
    };
    candidates.into_iter().filter(is_close).min_by_key(|candidate| distance(candidate))
}

/// Returns the unified diff between two versions of one file. `None` stands for a version in which
/// the file does not exist.
pub fn diff(path: &str, old: Option<Vec<u8>>, new: Option<Vec<u8>>) -> String {
    let side = |prefix, content: Option<Vec<u8>>| match content {
        Some(bytes) => (format!("{prefix}/{path}"), String::from_utf8_lossy(&bytes).into_owned()),
        None => ("/dev/null".to_owned(), String::new()),
    };
    let (old_name, old) = side("a", old);
    let (new_name, new) = side("b", new);
    similar::TextDiff::from_lines(&old, &new)
        .unified_diff()
        .header(&old_name, &new_name)
        .to_string()
}

/// Compiles a regular expression that is written in the source.
pub fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("built-in patterns are compiled by the tests")
}

/// Returns the number of the line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_holds_nothing_that_a_terminal_would_obey() {
        assert_eq!(line("\x1b[31mred\x1b[0m\r\n\tand\u{202e} on\x07", 40), "red and on");
        assert_eq!(visible("a\x1b]0;title\nb"), "a\nb");
        assert_eq!(line("数据库回滚", 4), "数据库…");
    }

    #[test]
    fn every_hidden_character_is_dropped_wherever_it_stands() {
        for (count, c) in (char::MIN..=char::MAX).filter(|&c| is_hidden(c)).enumerate() {
            let before = "é\n→ ".repeat(count % 12);
            assert_eq!(
                visible(&format!("{before}{c}\n{before}{c}")),
                format!("{before}\n{before}")
            );
        }
    }

    #[test]
    fn numbers_read_as_people_write_them() {
        assert_eq!([number(0), number(999), number(1000)], ["0", "999", "1,000"]);
        assert_eq!(count(1_234_567, "success"), "1,234,567 successes");
        assert_eq!([percent(0.79999), percent(0.8), percent(0.57)], ["79.9%", "80%", "57%"]);
    }

    #[test]
    fn escaping_is_reversible_and_leaves_no_path_or_ref_syntax() {
        for (name, escaped) in [
            ("plugin:helper", "plugin%3Ahelper"),
            ("../x", "%2E.%2Fx"),
            ("a..b.lock", "a%2E.b%2Elock"),
            ("-gpt-4.1", "%2Dgpt-4.1"),
            ("审查 员%", "审查%20员%25"),
        ] {
            assert_eq!(escape(name), escaped);
            assert_eq!(unescape(escaped), name);
        }
    }
}
