//! Recognises a tool's own command for updating or tidying, such as `brew upgrade` or
//! `go mod tidy`. It goes by the command's shape, so the tool need not be in any list.

use crate::quality::gate::classify::line;
use crate::quality::gate::classify::words::WORDS;

/// The most words that may stand between a program and its update subcommand, as `self` does in
/// `rustup self update`.
const MAX_GROUPS: usize = 2;

/// Whether the text around some words of a task shows that they are a shell command. The words
/// alone are not enough, since "status update" looks just like "brew update".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// The words of a task are marked as a shell command: they follow "run", or they are a code
    /// span or part of a longer shell line.
    Command,
    /// Nothing in the task's text marks these words as a shell command.
    Bare,
}

/// Tells whether some words, in lower case, are one whole command that updates or tidies.
pub fn is_command(words: &str, context: Context) -> bool {
    let lists = &WORDS.upkeep;
    let words = without_launchers(words);
    let all: Vec<_> = words.split(' ').collect();
    let [program, rest @ ..] = &all[..] else { return false };
    let is_manager = lists.manager.are_in(program);
    let has_the_shape = || match operands(rest, is_manager) {
        Some(operands) => are_packages(operands, is_manager || context == Context::Command),
        None => false,
    };
    let is_named = || is_manager || is_program(program, context);
    let is_upkeep = lists.other_forms.are_in(words) || (has_the_shape() && is_named());
    is_upkeep && !lists.never.are_in(words)
}

/// Finds a tool's command for updating or tidying, such as `brew upgrade`, at the start of a
/// clause. Returns the command and the rest of the clause.
pub fn opening(clause: &str, context: Context) -> Option<(&str, &str)> {
    let lists = &WORDS.upkeep;
    let grammar = &WORDS.english.grammar;
    let command_words = clause.split(' ').take_while(|word| {
        !line::is_prose(word) && !lists.circumstance.are_in(word) && *word != "command"
    });
    let length = command_words.map(|word| word.len() + 1).sum::<usize>().min(clause.len());
    let command = clause[..length].trim_end();
    let rest = &clause[length..];
    let rest = rest.strip_prefix("command").unwrap_or(rest).trim_start();
    let is_order = match context {
        Context::Command => true,
        Context::Bare if lists.manager.are_in(program(command)) => {
            !grammar.modal.are_in(rest) && !grammar.trouble.are_in(rest)
        }
        Context::Bare => rest.is_empty() || lists.circumstance.are_in(rest),
    };
    (is_order && is_command(command, context)).then_some((command, rest))
}

/// Tells whether an English clause asks for an upkeep command, as in "run X", "update the tool with
/// X" or "use X to update the tool". `after_run` is the text after "run", if the clause opens with
/// that verb.
pub fn is_asked_in(clause: &str, after_run: Option<&str>) -> bool {
    let lists = &WORDS.upkeep;
    if let Some(named) = after_run {
        // "Run the schema update" names no command, so an article takes the certainty away.
        let found = match WORDS.english.grammar.article.after(named) {
            Some(rest) if rest.contains(" command") => opening(rest, Context::Command),
            Some(rest) => opening(rest, Context::Bare),
            None => opening(named, Context::Command),
        };
        return found.is_some();
    }
    if let Some(named) = lists.r#use.after(clause) {
        let named = WORDS.english.grammar.article.after(named).unwrap_or(named);
        return opening(named, Context::Command).is_some_and(|(_, rest)| {
            rest.is_empty() || rest.strip_prefix("to ").is_some_and(is_about_upkeep)
        });
    }
    let names_its_means = lists.means.regex().find_iter(clause).any(|means| {
        opening(&clause[means.end()..], Context::Bare).is_some()
            && is_about_upkeep(&clause[..means.start()])
    });
    names_its_means || opening(clause, Context::Bare).is_some()
}

/// Finds a command for updating or tidying anywhere in a clause, and returns its program's name,
/// such as `brew` for `brew upgrade`.
pub fn tool_in(clause: &str) -> Option<&str> {
    let mut runs = WORDS.chinese.grammar.latin.regex().find_iter(clause);
    runs.find_map(|run| {
        let run = run.as_str().trim_end();
        let mut starts = [0].into_iter().chain(run.match_indices(' ').map(|(at, _)| at + 1));
        starts.find_map(|at| Some(program(opening(&run[at..], Context::Bare)?.0)))
    })
}

/// Tells whether a clause of a task only says what the update command of `tool` does, as "update
/// it" does next to `brew upgrade`.
pub fn is_restated_by(clause: &str, tool: &str) -> bool {
    let without_tool = clause.replace(tool, " ");
    let words: Vec<_> = without_tool.split_whitespace().collect();
    WORDS.upkeep.restatement.are_in(&words.join(" "))
}

fn is_about_upkeep(clause: &str) -> bool {
    let lists = &WORDS.upkeep;
    lists.verb.after(clause).is_some_and(|it| !lists.written.are_in(it) && !lists.live.are_in(it))
}

fn without_launchers(mut command: &str) -> &str {
    while let Some(rest) = WORDS.upkeep.launcher.after(command).filter(|it| !it.is_empty()) {
        command = rest;
    }
    command
}

fn program(command: &str) -> &str {
    without_launchers(command).split(' ').next().unwrap_or_default()
}

/// Returns a command's arguments after its subcommand, if that subcommand updates or tidies, as
/// `upgrade` does in `brew upgrade`.
fn operands<'w>(after_program: &'w [&'w str], is_manager: bool) -> Option<&'w [&'w str]> {
    let lists = &WORDS.upkeep;
    let mut groups = 0;
    for (at, word) in after_program.iter().enumerate() {
        let is_safe_here = is_manager || groups > 0;
        if lists.subcommand.are_in(word) || (is_safe_here && lists.manager_subcommand.are_in(word))
        {
            return Some(&after_program[at + 1..]);
        }
        if lists.group.are_in(word) && groups < MAX_GROUPS {
            groups += 1;
        } else if !word.starts_with('-') {
            break;
        }
    }
    None
}

/// Tells whether the words after a subcommand such as `update` are only options and names of
/// packages. They are not if they continue a sentence, or name a live system or something that has
/// to be written.
fn are_packages(operands: &[&str], may_be_many: bool) -> bool {
    let lists = &WORDS.upkeep;
    let is_value = |at: usize| operands[..at].last().is_some_and(|it| it.starts_with('-'));
    let is_name = |&at: &usize| !line::is_argument(operands[at]) && !is_value(at);
    let names: Vec<_> = (0..operands.len()).filter(is_name).map(|at| operands[at]).collect();
    // A name such as `react-router` or `@types/node` is a package's, whatever words it has.
    let is_one_word = |word: &&&str| word.trim_matches('-').chars().all(char::is_alphabetic);
    let is_live = operands.iter().filter(is_one_word).any(|word| lists.live.are_in(word));
    let is_written = names.iter().filter(is_one_word).any(|name| lists.written.are_in(name));
    let is_prose = operands.iter().any(|word| line::is_prose(word));
    !is_live && !is_written && !is_prose && (may_be_many || names.len() <= 1)
}

/// Tells whether a word could be the name of a program, although it is not one of the known package
/// managers.
fn is_program(word: &str, context: Context) -> bool {
    let lists = &WORDS.upkeep;
    let english = &WORDS.english;
    let is_name_character = |c: char| c.is_ascii_alphanumeric() || "-_./@+".contains(c);
    let is_one_word = word.chars().all(char::is_alphabetic);
    let is_noun = || is_one_word && (lists.live.are_in(word) || lists.written.are_in(word));
    let is_english = || {
        lists.english_word.are_in(word)
            || lists.written.end(word)
            || english.grammar.courtesy.are_in(word)
            || english.grammar.filler.are_in(word)
            || english.table.0.iter().any(|rule| rule.verbs.are_in(word))
    };
    word.chars().all(is_name_character)
        && word.starts_with(|c: char| c.is_ascii_alphabetic() || "./@".contains(c))
        && !line::is_prose(word)
        && !is_noun()
        && (context == Context::Command || !is_english())
}
