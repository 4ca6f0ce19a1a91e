//! Extracts literals from a regular expression, such that every match contains one of them.
//! Searching for the literals first avoids running the expression on most lines.
//!
//! It reads the syntax that the tables use: classes, groups, repetitions, and escapes of one
//! character.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

type Pattern<'a> = Peekable<Chars<'a>>;

/// One element of a regular expression, without its quantifier.
enum Part {
    Character(char),
    /// A parenthesized group of a regular expression, with literals of which every match of the
    /// group contains at least one.
    Group(Vec<String>),
    /// A character class or an anchor in a regular expression, which requires no particular
    /// literal.
    Other,
}

/// Lists literals such that every match of a pattern contains at least one, in any letter case. The
/// list includes the empty string if a match need not contain any literal.
pub fn of(pattern: &str) -> Vec<String> {
    of_alternatives(&mut pattern.chars().peekable())
}

/// Parses the alternatives of a regular expression up to and including the closing bracket of their
/// group, and returns literals of which every match contains one.
fn of_alternatives(pattern: &mut Pattern<'_>) -> Vec<String> {
    let mut texts = of_sequence(pattern);
    while pattern.next() == Some('|') {
        texts.extend(of_sequence(pattern));
    }
    texts
}

/// Parses one alternative of a regular expression, and returns literals of which every match
/// contains one. It takes them from the group or run of characters with the longest literals, since
/// those match least often.
fn of_sequence(pattern: &mut Pattern<'_>) -> Vec<String> {
    let (mut choices, mut run) = (Vec::new(), String::new());
    while let Some(part) = next_part(pattern) {
        let repetition = pattern.next_if(|it| "?*+{".contains(*it));
        if repetition == Some('{') {
            pattern.find(|&it| it == '}');
        }
        // A question mark after a repetition only makes it lazy.
        pattern.next_if_eq(&'?');
        let is_required = matches!(repetition, None | Some('+'));
        let ends_run = repetition.is_some() || !matches!(part, Part::Character(_));
        match part {
            Part::Character(it) if is_required => run.push(it),
            Part::Group(texts) if is_required => choices.push(texts),
            _ => {}
        }
        if ends_run {
            choices.push(vec![take(&mut run)]);
        }
    }
    choices.push(vec![run]);
    let shortest = |texts: &Vec<String>| texts.iter().map(String::len).min();
    choices.into_iter().max_by_key(shortest).unwrap_or_default()
}

/// Parses the next element of one alternative of a regular expression, or returns `None` at the end
/// of the alternative.
fn next_part(pattern: &mut Pattern<'_>) -> Option<Part> {
    Some(match pattern.next_if(|it| !"|)".contains(*it))? {
        '(' => {
            if pattern.next_if_eq(&'?').is_some() {
                pattern.find(|&it| it == ':');
            }
            Part::Group(of_alternatives(pattern))
        }
        '[' => {
            while pattern.find(|it| "]\\".contains(*it))? == '\\' {
                pattern.next();
            }
            Part::Other
        }
        '\\' => {
            pattern.next().filter(char::is_ascii_punctuation).map_or(Part::Other, Part::Character)
        }
        '.' | '^' | '$' => Part::Other,
        character => Part::Character(character),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_every_match_has_is_required() {
        for (pattern, texts) in [
            (r"[Nn]o tests? found|index\.lock", &[" found", "index.lock"][..]),
            (r"^a(?i:missing|unset): (\w+)", &["missing", "unset"]),
            (r"(?:optional )?ab+c{0,2}[\]|)]d", &["ab"]),
            (r"found|\d+", &["found", ""]),
        ] {
            assert_eq!(super::of(pattern), texts, "{pattern}");
        }
    }
}
