//! Picks the lines that say what went wrong out of a long error output.

use std::sync::LazyLock;

use regex::RegexSet;

use crate::base::text;

/// The patterns of lines that report an error, from the most informative kind to the least.
static ERROR_LINES: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new([
        r"^(?:E +)?[A-Za-z_.]+(?:Error|Exception)(?::|$)",
        r"^[^A-Za-z0-9]*(?i-u:error|fatal|panic)[:\[\] ]",
        r"(?i-u:error|fatal|denied|cannot|can't|could not|unable|no such|not found|no module|invalid|missing|unknown|refused|timed out|conflict|not exist)|错误|失败|无法|找不到|不存在|拒绝",
        r"(?i-u:fail)",
    ])
    .unwrap_or_default()
});

/// Tells whether a line only surrounds the real output: a lone tag, an exit code, or a line without
/// letters or digits.
fn is_framing(line: &str) -> bool {
    let is_tag = line.starts_with('<') && line.ends_with('>') && !line.contains(' ');
    let is_status =
        line.to_ascii_lowercase().strip_prefix("exit code").is_some_and(|rest| rest.len() < 6);
    is_tag || is_status || !line.contains(char::is_alphanumeric)
}

/// Lists the lines of an output that are not blank, each with its rank. A lower rank means that the
/// line says more about the error.
fn ranked(output: &str) -> Vec<(usize, &str)> {
    let lines = output.lines().filter(|line| !line.trim().is_empty());
    lines
        .map(|line| match ERROR_LINES.matches(text::head(line, 400)).iter().next() {
            _ if is_framing(line.trim()) => (ERROR_LINES.len() + 1, line),
            rank => (rank.unwrap_or(ERROR_LINES.len()), line),
        })
        .collect()
}

/// Returns the index of the line of an output that best explains the error. Of chained exceptions
/// that is the last, which stopped the program. Of other errors it is the first, from which the
/// rest follow.
fn best(lines: &[(usize, &str)]) -> Option<usize> {
    let rank = lines.iter().map(|(rank, _)| *rank).min()?;
    let has_best_rank = |(line_rank, _): &(usize, &str)| *line_rank == rank;
    let is_exception = rank == 0;
    if is_exception {
        lines.iter().rposition(has_best_rank)
    } else {
        lines.iter().position(has_best_rank)
    }
}

/// Returns the one line of an output that best says what went wrong, or `None` if the output has no
/// real content.
pub fn headline(output: &str) -> Option<&str> {
    let lines = ranked(output);
    let (_, line) = lines[best(&lines)?];
    let line = line.trim();
    let untagged = line.strip_prefix('<').and_then(|rest| {
        let (tag, text) = rest.split_once('>')?;
        text.strip_suffix(&format!("</{tag}>"))
    });
    Some(untagged.unwrap_or(line)).filter(|line| !is_framing(line))
}

/// Shortens an output to about `max` bytes. Its most informative lines and its first and last lines
/// are kept in order, and `[…]` marks each gap.
pub fn excerpt(output: &str, max: usize) -> String {
    let output = text::visible(output);
    if output.len() <= max {
        return output.trim_end().to_owned();
    }
    let lines = ranked(&output);
    let last = lines.iter().rposition(|(_, line)| !is_framing(line.trim()));
    let mut by_rank: Vec<usize> = (0..lines.len()).collect();
    by_rank.sort_by_key(|&at| lines[at].0);

    let first = (!lines.is_empty()).then_some(0);
    let by_priority = best(&lines).into_iter().chain(last).chain(first).chain(by_rank);
    let mut kept = std::collections::BTreeMap::new();
    let mut size = 0;
    for at in by_priority {
        let (_, line) = lines[at];
        let line = text::shortened(line, (max / 2).max(120));
        if size > 0 && size + line.len() > max {
            break;
        }
        size += kept.entry(at).or_insert(line).len() + 1;
    }
    let mut excerpt = Vec::new();
    for (at, line) in &kept {
        excerpt.extend((*at > 0 && !kept.contains_key(&(at - 1))).then_some("[…]"));
        excerpt.push(line);
    }
    excerpt.extend((kept.keys().last().map_or(0, |at| at + 1) < lines.len()).then_some("[…]"));
    excerpt.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_headline_is_the_cause() {
        let traceback =
            "Exit code 1\nTraceback:\n  raise KeyError(x)\nKeyError: 'a'\nValueError: bad";
        assert_eq!(headline(traceback), Some("ValueError: bad"));
        assert_eq!(
            headline("Exit code 128\nPushing\nfatal: no upstream\nhint: x"),
            Some("fatal: no upstream")
        );
        assert_eq!(headline("开始\n找不到文件"), Some("找不到文件"));
        assert_eq!(headline("Exit code 1\n"), None);
    }

    #[test]
    fn an_excerpt_keeps_the_headline_from_the_middle() {
        let noise = "compiling something\n".repeat(200);
        let excerpt = excerpt(&format!("{noise}error: disk is read-only\n{noise}done"), 300);
        assert!(excerpt.len() < 400 && excerpt.contains("[…]") && excerpt.ends_with("done"));
        assert_eq!(headline(&excerpt), Some("error: disk is read-only"));
    }
}
