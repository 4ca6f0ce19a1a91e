//! Breaks a line to fit a terminal. Ids, paths and addresses stay whole, so they can be copied.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Chinese punctuation that no line may start with.
const CLOSING: &str = "，。、；：！？）」』》";

/// Breaks a text into lines, of which the first has `first_width` columns and the others
/// `later_width`.
pub fn lines(text: &str, first_width: usize, later_width: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut width = first_width;
    let mut start = 0;
    let mut end = 0;
    for next in breaks(text, later_width) {
        if text[start..next].trim_end().width() > width && !text[start..end].trim().is_empty() {
            lines.push(text[start..end].trim_end());
            start = end;
            width = later_width;
        }
        end = next;
    }
    lines.push(text[start..].trim_end());
    lines
}

/// Lists the offsets at which a line may end: after a space, between Chinese or Japanese letters
/// outside a path, and at the end. A code span is not broken if it fits in `width`.
fn breaks(text: &str, width: usize) -> Vec<usize> {
    let is_wide = |c: char| c.width() == Some(2) && (c.is_alphanumeric() || CLOSING.contains(c));
    let mut breaks = Vec::new();
    let mut before = '-';
    let mut is_code = false;
    let mut whole_until = 0;
    for (at, c) in text.char_indices() {
        let may_end = before == ' ' || (is_wide(before) && is_wide(c));
        if may_end && c != ' ' && !CLOSING.contains(c) && at >= whole_until {
            breaks.push(at);
        }
        is_code ^= c == '`';
        if c == '`' && is_code {
            let span = text[at + 1..].split_once('`').map(|(code, _)| code);
            // The span needs three more columns: two for its backticks, and one for punctuation.
            whole_until =
                span.filter(|it| it.width() + 3 <= width).map_or(0, |it| at + it.len() + 2);
        }
        if c == '/' {
            let rest = text[at..].find(|c| c == ' ' || CLOSING.contains(c));
            whole_until = whole_until.max(rest.map_or(text.len(), |length| at + length));
        }
        before = c;
    }
    breaks.push(text.len());
    breaks
}

#[cfg(test)]
mod tests {
    use super::lines;

    #[test]
    fn a_line_breaks_between_words_and_never_inside_one() {
        assert_eq!(
            lines("see the file a/long/path.md now", 7, 9),
            ["see the", "file", "a/long/path.md", "now"]
        );
        assert_eq!(lines("  indented", 4, 4), ["  indented"]);
        assert_eq!(lines("", 0, 0), [""]);
    }

    #[test]
    fn a_command_stays_on_one_line_if_it_can() {
        assert_eq!(lines("run `penta sync` now", 15, 15), ["run", "`penta sync`", "now"]);
        assert_eq!(lines("run `penta sync` now", 10, 10), ["run `penta", "sync` now"]);
    }

    #[test]
    fn chinese_takes_two_columns_and_keeps_its_punctuation() {
        assert_eq!(lines("先备份，再回滚。", 6, 6), ["先备", "份，再", "回滚。"]);
        assert_eq!(lines("wiki/回滚部署.md", 8, 8), ["wiki/回滚部署.md"]);
    }
}
