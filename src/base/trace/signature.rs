//! Reduces error messages to signatures, so that two occurrences of the same error compare equal.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Captures, Regex};

use super::failure::line::{self, LineKind};
use super::salient;
use crate::base::per_thread::PerThread;
use crate::base::text;

/// The text that replaces a varying part of an error message, such as a path or a number, so that
/// occurrences of one error compare equal.
pub const MASK: &str = "…";
const MAX_LENGTH: usize = 200;

/// Returns the signature of an error line: the line with quoted text, paths, numbers and unusual
/// names masked, since those vary between occurrences.
pub fn of(line: &str) -> String {
    static QUOTED: PerThread<Regex> = PerThread::new(|| {
        text::pattern(
            r#"(^|[^A-Za-z0-9])(?:'[^']*(?:'(?:.*' |.*'$)??|$)|"[^"]*"?|`[^`']*[`']|‘[^’]*’|“[^”]*”|「[^」]*」)"#,
        )
    });
    static TOKEN: PerThread<Regex> = PerThread::new(|| {
        text::pattern(
            r"((?i-u:http|status|errno|error)[ :\[]+[A-Z]{0,3}[0-9]{1,5}(?-u:\b))|[A-Za-z0-9_./\\@~$-]*[A-Za-z0-9_/]",
        )
    });
    // Each shell words a missing program in its own way, so all get one wording.
    static MISSING_PROGRAM: PerThread<Regex> = PerThread::new(|| {
        text::pattern(concat!(
            r"^(?:\(eval\)|[^ ]*sh):(?:[0-9]+:| [0-9]+:| line [0-9]+:)? ",
            r"(?:command not found: ([^ ]+)|([^ ]+): (?:command )?not found)$",
        ))
    });
    let line = text::line(line, 2 * MAX_LENGTH);
    let line = MISSING_PROGRAM.replace(&line, "${1}${2}: command not found");
    // A branch's name may be a plain word, which the later patterns would not mask.
    static BRANCH: PerThread<Regex> = PerThread::new(|| {
        text::pattern(r"\b([Bb]ranch |refspec )\S+( (?:has|is|was|does|already)\b)|\S+ -> \S+")
    });
    let line = BRANCH.replace_all(&line, format!("${{1}}{MASK}${{2}}"));
    // A path may be in any script, and Chinese puts no space around it.
    static PATH: PerThread<Regex> = PerThread::new(|| {
        const NAME: &str = r#"[^\s/\\'"()，。：；、（）“”]+"#;
        text::pattern(&format!(r"(?:~|[/\\]{NAME})(?:[/\\]{NAME})*[/\\](?:[A-Za-z0-9_.-]+|{NAME})"))
    });
    let line =
        if line.is_ascii() { line } else { PATH.replace_all(&line, "/").into_owned().into() };
    let unquoted = QUOTED.replace_all(&line, format!("${{1}}'{MASK}'"));
    let masked = TOKEN.replace_all(&unquoted, |found: &Captures<'_>| {
        let token = &found[0];
        let is_name_of_error =
            found.get(1).is_some() || token.ends_with("Error") || token.ends_with("Exception");
        let is_word = token.chars().all(|c| c.is_ascii_alphabetic());
        let is_option = token.starts_with('-') && !token.contains(|c: char| c.is_ascii_digit());
        if is_word || is_option || is_name_of_error { token.to_owned() } else { MASK.to_owned() }
    });
    // The path of the failing program and the line number in a shell script do not identify the
    // error.
    let message = masked.split_once(": line …: ").map_or(&*masked, |(_, message)| message);
    text::line(message.trim_start_matches("…: "), MAX_LENGTH)
}

/// Returns the line of a failed call's output that says what blocked the call. A failing test gives
/// `None`, and so does a command that fails without output, such as a search that finds nothing.
pub fn obstacle(output: &str) -> Option<&str> {
    salient::headline(output).filter(|_| !is_test_failure(output))
}

/// Tells whether an output reports a failing test, which is a normal part of the work and not an
/// obstacle to it.
pub fn is_test_failure(output: &str) -> bool {
    static FAILING: PerThread<Regex> = PerThread::new(|| {
        text::pattern(
            r"(?m)AssertionError|[Aa]ssertion.* failed|[1-9][0-9]* (?:tests? )?(?:failed|failing|failures?|exceptions)(?:[ ,]|$)|^(?:--- )?FAIL(?:ED)?[: ]|test result: FAILED|(?:测试|用例|断言)(?:失败|[未不]通过)",
        )
    });
    let mut has_failing_test = FAILING.is_match(output);
    for (kind, message) in output.lines().map(line::read) {
        if line::says_tests_did_not_run(message) {
            return false;
        }
        has_failing_test |=
            matches!(kind, LineKind::FailedTests | LineKind::FailedTest | LineKind::Assertion);
    }
    has_failing_test
}

/// Tells whether a tool call's output starts by saying that a person did not let the call run.
pub fn is_refusal(output: &str) -> bool {
    static REFUSED: PerThread<Regex> = PerThread::new(|| {
        text::pattern(concat!(
            r"(?i-u:\b(?:user|operator|human) (?:has )?(?:(?:does|did)(?: not|n't) (?:want|approve|allow)|rejected|refused|declined|denied|cancell?ed|aborted|interrupted)",
            r"|(?:rejected|refused|declined|denied|cancell?ed|aborted|interrupted) by (?:the )?(?:user|operator|human)\b)",
            r"|用户已?(?:拒绝|取消|中断|不同意|不允许)",
        ))
    });
    REFUSED.is_match(text::head(output, MAX_LENGTH))
}

/// Merges masked error messages (signatures) that differ in only one word, such as a branch's name,
/// where at least `enough` of them do. Returns a map from each merged signature to the shared one,
/// in which that word is masked too.
pub fn generalise<'a>(
    rare: impl Iterator<Item = &'a str>,
    enough: usize,
) -> BTreeMap<String, String> {
    let mut variants: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for signature in rare {
        let words: Vec<_> = signature.split(' ').collect();
        for at in (0..words.len()).filter(|_| words.len() >= 4) {
            let joint = [&words[..at], &[MASK], &words[at + 1..]].concat().join(" ");
            variants.entry(joint).or_default().insert(signature);
        }
    }
    let mut joined = BTreeMap::new();
    for (joint, members) in
        variants.into_iter().filter(|(_, members)| members.len() >= enough.max(2))
    {
        for member in members {
            joined.entry(member.to_owned()).or_insert_with(|| joint.clone());
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_varies_is_masked_and_what_names_the_error_is_kept() {
        for (line, signature) in [
            ("Bucket 'logs.eu' doesn't exist", "Bucket '…' doesn't exist"),
            ("/opt/py3/bin/python: No module named yaml", "No module named yaml"),
            ("zsh:1: command not found: jq", "jq: command not found"),
            ("/bin/sh: 1: jq: not found", "jq: command not found"),
            ("fatal: branch fix-12 has no upstream.", "fatal: branch … has no upstream."),
            (
                "a.b.TimeoutError: HTTP 429 after 30s, see --wait",
                "a.b.TimeoutError: HTTP 429 after …, see --wait",
            ),
            ("找不到文件“a b”，位于/tmp/x", "找不到文件'…'，位于…"),
            ("无法打开/home/张三/项目/a.db文件", "无法打开…文件"),
        ] {
            assert_eq!(of(line), signature);
        }
    }

    #[test]
    fn a_plain_word_is_masked_once_it_is_seen_to_vary() {
        let lines = [
            "branch red has no upstream",
            "branch blue has no upstream",
            "branch green has no upstream",
        ];
        assert_eq!(generalise(lines.into_iter(), 3)[lines[1]], "branch … has no upstream");
        assert!(generalise(lines[..2].iter().copied(), 3).is_empty());
    }
}
