//! Recognizes text that parses as a link and is meant as something else. It is asked only about
//! links that lead to no file.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::document::Link;
use crate::base::text;

/// The patterns of text inside `[[...]]` that is not meant as a wikilink, such as a shell's test or
/// a nested list.
const NOT_A_PAGE: [&str; 7] = [
    // A shell's test, such as `[[ -f a ]]`.
    r"^\s+(?:[-!]|.*\s(?:[=!]=?|=~|-[a-z]{2})\s)",
    // A list in a list, such as `[[1, 2], [3, 4]]` or `[['a']]`.
    r#"[\[\]]|^\s*(?:['"]|[-\d.]+\s*,)"#,
    // A citation, such as `[[1]]`.
    r"^\d{1,3}$",
    // A character class, such as `[[:alpha:]]`.
    r"^:\w+:$",
    // A request for a table of contents or of sub-pages.
    r"(?i)^_?(?:toc|tosp)_?$",
    // A variable of a template or of a shell.
    r"\{\{|<%|\$[\w{(]",
    r"://|^(?:\.\.\.|…)$",
];

/// The patterns of targets in `[...](...)` that are not meant as a file's path, such as a
/// placeholder or a regular expression.
const NOT_A_FILE: [&str; 3] = [
    // A placeholder in a description of the syntax.
    r"(?i)^(?:url|uri|link|href|path|\.\.\.|…)$|^(?:\./)?(?:path|link|url)[-_/]to[-_/]",
    // A regular expression, or the arguments of a call.
    r#"[|*^<>"]|\\[dswb.]|^[?+]"#,
    // A mention of a user.
    r"^@[\w-]+$",
];

pub fn is_lookalike(link: &Link) -> bool {
    static PAGE: LazyLock<Regex> = LazyLock::new(|| text::pattern(&NOT_A_PAGE.join("|")));
    static FILE: LazyLock<Regex> = LazyLock::new(|| text::pattern(&NOT_A_FILE.join("|")));
    let pattern = if link.is_wikilink { &PAGE } else { &FILE };
    link.follows_a_name || pattern.is_match(&link.target)
}
