//! Reads `.codex/rules/penta.rules`, which makes Codex ask before it runs a command that only a
//! person may run.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::text;

/// Describes how many command patterns Codex asks about or refuses under the old text of its rules
/// file, but not under the new text. Returns `None` if there are none.
pub fn loss(old: &str, new: &str) -> Option<String> {
    let lost = guarded_patterns(old).difference(&guarded_patterns(new)).count();
    let rules = text::count(lost, "rule");
    (lost > 0).then(|| format!("this file loses {rules} by which Codex asks before a decision"))
}

/// Lists the patterns of the commands that Codex asks about or refuses.
fn guarded_patterns(source: &str) -> BTreeSet<String> {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"pattern=(\[(?:[^\[\]]|\[[^\]]*\])*\])"));
    let code = source.lines().filter(|line| !line.trim_start().starts_with('#'));
    let code: String = code.flat_map(str::split_whitespace).collect();
    let stops = |rule: &&str| {
        [r#"decision="prompt""#, r#"decision="forbidden""#].iter().any(|it| rule.contains(it))
    };
    let rules = code.split("prefix_rule(").filter(stops);
    rules.filter_map(|rule| Some(PATTERN.captures(rule)?[1].to_owned())).collect()
}
