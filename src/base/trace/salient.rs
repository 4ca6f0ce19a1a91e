//! Picking, from a long error output, the lines that say what went wrong.

use std::sync::LazyLock;

use regex::RegexSet;

use crate::base::text;

/// From the most telling kind of line to the least.
static TELLING: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new([
        r"^(?:E +)?[A-Za-z_.]+(?:Error|Exception)(?::|$)",
        r"^[^A-Za-z0-9]*(?i-u:error|fatal|panic)[:\[\] ]",
        r"(?i-u:error|fatal|denied|cannot|can't|could not|unable|no such|not found|no module|invalid|missing|unknown|refused|timed out|conflict|not exist)|错误|失败|无法|找不到|不存在|拒绝",
        r"(?i-u:fail)",
    ])
    .unwrap_or_default()
});

/// Lines that only frame the output.
fn is_framing(line: &str) -> bool {
    let is_tag = line.starts_with('<') && line.ends_with('>') && !line.contains(' ');
    let is_status =
        line.to_ascii_lowercase().strip_prefix("exit code").is_some_and(|rest| rest.len() < 6);
    is_tag || is_status || !line.contains(char::is_alphanumeric)
}

/// The lines of an output, with how telling each is: lower is more, and framing comes last.
fn ranked(output: &str) -> Vec<(usize, &str)> {
    let lines = output.lines().filter(|line| !line.trim().is_empty());
    lines
        .map(|line| match TELLING.matches(text::head(line, 400)).iter().next() {
            _ if is_framing(line.trim()) => (TELLING.len() + 1, line),
            rank => (rank.unwrap_or(TELLING.len()), line),
        })
        .collect()
}

/// The position of the most telling line. Of chained exceptions the last one is what stopped the
/// program; of anything else, the first is the cause and the rest follows from it.
fn best(lines: &[(usize, &str)]) -> Option<usize> {
    let rank = lines.iter().map(|(rank, _)| *rank).min()?;
    match rank {
        0 => lines.iter().rposition(|line| line.0 == rank),
        _ => lines.iter().position(|line| line.0 == rank),
    }
}

/// The one line that best says what went wrong, if any says anything.
pub fn headline(output: &str) -> Option<&str> {
    let lines = ranked(output);
    let line = lines[best(&lines)?].1.trim();
    let untagged = line.strip_prefix('<').and_then(|rest| {
        let (tag, text) = rest.split_once('>')?;
        text.strip_suffix(&format!("</{tag}>"))
    });
    Some(untagged.unwrap_or(line)).filter(|line| !is_framing(line))
}

/// About `max` bytes of the output: its most telling lines and its ends, in order, with cuts marked.
pub fn excerpt(output: &str, max: usize) -> String {
    let output = text::visible(output);
    if output.len() <= max {
        return output.trim_end().to_owned();
    }
    let lines = ranked(&output);
    let last = lines.iter().rposition(|(_, line)| !is_framing(line.trim()));
    let mut by_rank: Vec<usize> = (0..lines.len()).collect();
    by_rank.sort_by_key(|&at| lines[at].0);

    let (mut kept, mut size) = (std::collections::BTreeMap::new(), 0);
    for at in best(&lines).into_iter().chain(last).chain(lines.first().map(|_| 0)).chain(by_rank) {
        let line = text::opening(lines[at].1, (max / 2).max(120));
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
