//! Cuts an error's line down to the words that name its cause.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::text;
use crate::base::trace::signature::MASK;

/// The length in characters above which an error message is cut down to one of its clauses, if a
/// suitable clause is that short.
const MAX_GIST: usize = 80;
/// The fewest words that a sentence or clause of an error message needs to be used as a summary of
/// the error.
const MIN_WORDS: usize = 3;
/// The most characters of a description of a linter's finding.
const MAX_FINDING: usize = 60;

/// Returns the words of an error message that name its cause, without file positions, labels such
/// as `error:`, or the placeholders for its variable parts. Returns the whole error if it has no
/// such words.
pub fn of(error: &str) -> &str {
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)(?-u:\b)(?:no|not|cannot|unable|bad|denied|refused|missing|invalid|unknown|",
            r"locked|failed)(?-u:\b)|无|未|不|失败",
        ))
    });
    let pieces = error.split(MASK).map(trimmed).filter(|it| words(it) > 1);
    // Of nested errors, the innermost stands last.
    let complaint = pieces.clone().filter(|it| COMPLAINT.is_match(it)).last();
    complaint.or(pieces.max_by_key(|it| words(it))).map_or(error, |it| trimmed(clause(it)))
}

/// Masks the ports, addresses and positions in an error, which another run may not share.
pub fn without_numbers(error: &str) -> String {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"\S*(?::[0-9]+|[0-9]+(?:\.[0-9]+){3})\S*|(?:port|line) [0-9]+")
    });
    NUMBER.replace_all(error, MASK).into_owned()
}

/// Returns what a linter's finding says, with `X` for each name and `N` for each number. Returns
/// `None` if the line has no short message.
pub fn of_finding(line: &str, rule: &str) -> Option<String> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"^(?:.*?[0-9]+[:,][0-9]+\)?:? |\S+:[0-9]+: )?[-\s:]*(?:(?:(?i:error|warning)|[CWEFR]): |(?:error|warning|info)(?:  +| • ))?",
            r"(?:\[\S+\] )?[\s:]*(?:[A-Za-z ]+ Violation: )?",
        ))
    });
    static END: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"[.:;] | [(\[=•]|\.$"));
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"`[^`]*`|"[^"]*"|(?-u:\B)'[^']*'|[^\s\[]*[a-z][/\\]\S*"#));
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?-u:\b)[0-9][0-9-]*"));
    let line = line.replace(&format!("{rule}:"), "").replace(&format!(" {rule} "), " ");
    let message = OPENING.replace(&line, "");
    let message = NAME.replace_all(&message, "X");
    let message = NUMBER.replace_all(END.split(&message).next()?.trim(), "N").into_owned();
    let is_prose = message.chars().all(|it| it.is_alphabetic() || " ,'-".contains(it));
    let is_prose = is_prose && message.split(' ').filter(|it| *it == "X").count() < 2;
    (is_prose && words(&message) >= MIN_WORDS && message.len() <= MAX_FINDING).then_some(message)
}

/// Counts the words of a text. In a script without spaces, such as Chinese, two characters count as
/// one word.
fn words(text: &str) -> usize {
    let unspaced = text.chars().filter(|it| it.is_alphabetic() && !it.is_ascii()).count();
    text.split(' ').filter(|it| it.contains(char::is_alphabetic)).count() + unspaced / 2
}

/// Trims a piece of an error message: labels such as `error:` and punctuation at its start, and
/// dangling words such as "in" or "at" at its end.
fn trimmed(piece: &str) -> &str {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"^(?:.*(?:^|[ :])(?i:error|fatal|panic)(?: [A-Z]+[0-9]+)?: |.*:in `\S+': |\[ERROR\] ",
            r#"|['"]?[\s:,.)\]×0-9]+(?:failed: )?)"#,
        ))
    });
    static ENDING: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r#"(?:[\s:,.。(\[]| ['"`]| [A-Z]:| https?:| (?:in|from|at|for|to|on|of|by|see)"#,
            r"| (?:-> )?\[[^\]]*\])+$",
        ))
    });
    let piece = &piece[OPENING.find(piece).map_or(0, |it| it.end())..];
    &piece[..ENDING.find(piece).map_or(piece.len(), |it| it.start())]
}

/// Returns an error's first sentence, or the clause of it that has the cause if it is long.
fn clause(error: &str) -> &str {
    let is_telling = |it: &&str| words(it) >= MIN_WORDS;
    let starts = |text: &str, mark: &str| Vec::from_iter(text.match_indices(mark).map(|it| it.0));
    let first = starts(error, ". ").into_iter().map(|at| &error[..at]).find(is_telling);
    let sentence = first.unwrap_or(error);
    let fits = |it: &&str| it.chars().count() <= MAX_GIST && is_telling(it);
    let ends = starts(sentence, ": ").into_iter().map(|at| &sentence[at + 2..]);
    let openings = [" (", ", "].into_iter().flat_map(|mark| starts(sentence, mark));
    let mut clauses = [sentence].into_iter().chain(ends).chain(openings.map(|at| &sentence[..at]));
    clauses.find(fits).unwrap_or(sentence)
}
