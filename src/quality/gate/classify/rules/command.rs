//! Classifies shell commands that the allowlist does not cover.

use super::upkeep::{self, Context};
use super::{Class, Clause, Reading};
use crate::base::trace::shell;
use crate::quality::gate::classify::line::{self, is_prose};
use crate::quality::gate::classify::words::WORDS;

/// Classifies each command of a task that is a shell line. Returns `None` if the task is prose,
/// even prose that starts with a command.
pub fn read_line(task: &str) -> Option<Vec<Clause>> {
    let text = line::unwrapped(task);
    let commands = shell::split(text);
    let is_marked_as_code = text != task.trim() || commands.len() > 1;
    let context = if is_marked_as_code { Context::Command } else { Context::Bare };
    let is_sentence =
        |word: &String| !word.contains(' ') && (is_prose(word) || word.ends_with(','));
    let has_prose = |it: &shell::Command| it.words.iter().skip(1).any(is_sentence);

    let first = &commands.first()?.words;
    let opens_with_command = is_command(first) || upkeep::is_command(&first.join(" "), context);
    let ends_as_sentence =
        text.strip_suffix(['.', '!']).is_some_and(|it| it.ends_with(char::is_alphabetic));
    if !opens_with_command || !text.is_ascii() || ends_as_sentence || commands.iter().any(has_prose)
    {
        return None;
    }
    let mut readings: Vec<_> =
        commands.iter().map(|it| (it.words.join(" "), read(&it.words, context))).collect();
    if writes_a_file(&text.to_lowercase()) {
        readings.push((text.into(), Reading::Asks(Class::Generate)));
    } else if !WORDS.commands.dumps.are_in(text) && line::plain_commands(text).is_none() {
        // Hidden parts of a line can make a check unsafe, but they cannot make an action safer.
        if !readings.iter().any(|(_, reading)| *reading == Reading::Asks(Class::Action)) {
            readings.push((text.into(), Reading::Unknown));
        }
    }
    Some(readings)
}

/// Tells whether a text redirects output into a file. A database dump does not count, since it is a
/// backup and not an artefact.
pub fn writes_a_file(text: &str) -> bool {
    let mut targets = WORDS.commands.into_a_file.regex().find_iter(text);
    targets.any(|it| !it.as_str().ends_with("/dev/null")) && !WORDS.commands.dumps.are_in(text)
}

/// Classifies the command that opens a clause, up to the word at which the sentence resumes.
pub fn opening(clause: &str) -> Option<Class> {
    let words: Vec<_> = clause.split_whitespace().map(str::to_owned).collect();
    let end = words.iter().position(|word| is_prose(word)).unwrap_or(words.len());
    match read(words.get(..end).filter(|_| is_command(&words))?, Context::Bare) {
        Reading::Asks(class) => Some(class),
        Reading::Aside | Reading::Unknown => None,
    }
}

fn read(words: &[String], context: Context) -> Reading {
    if upkeep::is_command(&words.join(" ").to_lowercase(), context) {
        return Reading::Asks(Class::Maintenance);
    }
    let words = without_sudo(words);
    let text = words.join(" ").to_lowercase();
    let quotes_prose = words.iter().any(|it| it.split(' ').count() > 3);
    let keeps_up =
        WORDS.commands.keeps_up.are_in(&text) && !quotes_prose && !line::is_risky(words, words);
    let class = if !is_command(words) {
        return Reading::Unknown;
    } else if WORDS.commands.only_checks.are_in(&text) || WORDS.commands.clears_junk.are_in(&text) {
        Class::Maintenance
    } else if WORDS.commands.authors.are_in(&text) && !text.starts_with("git add") {
        Class::Generate
    } else if keeps_up || WORDS.commands.cleans_by_force.are_in(&text) {
        Class::Maintenance
    } else if WORDS.commands.acts.are_in(&text) {
        Class::Action
    } else {
        return Reading::Unknown;
    };
    Reading::Asks(class)
}

/// Tells whether some words are a call to a known program. Sentences such as "sort the imports" and
/// "make test faster" are not.
fn is_command(words: &[String]) -> bool {
    let Some((program, rest)) = without_sudo(words).split_first() else { return false };
    let operands = match program.as_str() {
        "make" | "go" => rest.get(1..).unwrap_or_default(),
        _ if WORDS.commands.also_english.are_in(program) => rest,
        _ => &[],
    };
    WORDS.commands.program.are_in(program)
        && operands.first().is_none_or(|word| line::is_argument(word))
}

fn without_sudo(words: &[String]) -> &[String] {
    match words {
        [first, rest @ ..] if first == "sudo" => rest,
        _ => words,
    }
}
