//! Tells a plain shell line apart from prose, and from a line that does more than its words show.

use std::sync::LazyLock;

use regex::Regex;

use super::words::{RiskyOptions, WORDS};
use crate::base::text::pattern;
use crate::base::trace::shell;

/// Splits a shell line into the words of each command. Returns `None` if the line has a redirection
/// to or from a file, a substitution, a comment or anything else that its words would not show.
pub fn plain_commands(line: &str) -> Option<Vec<Vec<String>>> {
    static DISCARDS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?: [12&])?>(?:&[12]| ?/dev/null)([\s;&|]|$)"));
    let line = DISCARDS.replace_all(unwrapped(line), " $1");
    let is_plain =
        |c: char| (c.is_ascii_graphic() || c.is_ascii_whitespace()) && !"$`<>(){}#\\!".contains(c);
    let commands: Vec<_> = shell::split(&line).into_iter().map(|it| it.words).collect();
    (line.chars().all(is_plain) && !commands.is_empty()).then_some(commands)
}

/// Strips a prompt sign, or the backticks of a code span, from a line.
pub fn unwrapped(line: &str) -> &str {
    let line = line.trim();
    let line = line.strip_prefix('`').and_then(|it| it.strip_suffix('`')).unwrap_or(line);
    line.strip_prefix("$ ").unwrap_or(line)
}

/// Tells whether a word is an option, a path or a number, as opposed to a word of a sentence.
pub fn is_argument(word: &str) -> bool {
    static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:--?\w\S*|--|\.{1,2}|\d+|[.~*]\S*\w|\S*/\S*|\S*\w(?:[._~=]|::)\w\S*|HEAD)$")
    });
    ARGUMENT.is_match(word)
}

/// Tells whether a word belongs to a sentence, and would be odd as a command's argument.
pub fn is_prose(word: &str) -> bool {
    let grammar = &WORDS.english.grammar;
    let word = word.trim_end_matches([',', '.', ':']).to_lowercase();
    word.contains(' ')
        || word.ends_with('?')
        || grammar.function_word.are_in(&word)
        || grammar.trouble.are_in(&word)
}

/// Tells whether any of `arguments` makes `command` write, delete or run something else.
pub fn is_risky(command: &[String], arguments: &[String]) -> bool {
    let line = command.join(" ") + " ";
    let RiskyOptions { always, by_command } = &WORDS.risky_options;
    let own = by_command.iter().filter(|(start, _)| line.starts_with(&format!("{start} ")));
    let mut options = own.flat_map(|(_, options)| options).chain(always);
    let moves_a_ref = line.starts_with("git fetch ")
        && arguments.iter().any(|it| it.contains(':') || it.starts_with("--prune-"));
    moves_a_ref || options.any(|option| arguments.iter().any(|word| spells(word, option)))
}

/// Tells whether a word of a command line is the given option. The option may have a value, be
/// shortened, or stand among other one-letter options.
fn spells(word: &str, option: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    match (option.strip_prefix('-'), name.starts_with("--")) {
        (_, true) => name.starts_with(option) || (name.len() > 2 && option.starts_with(name)),
        (Some(letter), false) if letter.len() == 1 => {
            name.starts_with('-') && name.contains(letter)
        }
        _ => name.starts_with(option),
    }
}
