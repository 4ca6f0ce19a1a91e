//! Extracts the shell commands that Python code or a notebook cell runs, as far as the code spells
//! them out.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::base::text;
use crate::base::trace::shell::{self, Command};

/// The Python functions that run a shell command: the standard library's, and those that hosts give
/// their agents.
const RUNNERS: &str = "Popen bash call check_call check_output create_subprocess_exec \
    create_subprocess_shell getoutput getstatusoutput popen run sh shell system terminal";
/// The most tokens that are read of one Python expression, and the most words that are kept of it.
const MAX_EXPRESSION: usize = 200;
/// The placeholder for a command's argument that the Python code computes.
const UNKNOWN: &str = "ARGUMENT";

enum Token<'a> {
    /// A line that a notebook hands to the shell, such as `!ls`.
    ShellLine(&'a str),
    Text(String),
    Name(&'a str),
    Sign(&'a str),
}

/// A map from each Python variable to the words of the string or list that it was last assigned.
type Variables<'a> = HashMap<&'a str, Vec<String>>;

/// Lists the shell commands that Python code or a notebook cell runs.
pub fn commands(code: &str) -> Vec<Command> {
    let (first_line, body) = code.trim_start().split_once('\n').unwrap_or_default();
    match first_line.split_whitespace().next() {
        Some("%%bash" | "%%sh" | "%%script" | "%%sx" | "%%system" | "%%!") => shell::split(body),
        Some("%%writefile" | "%%file") => Vec::new(),
        _ if may_run_a_command(code) => run_by(&tokens(code)),
        _ => Vec::new(),
    }
}

/// Tells whether Python code may run a shell command, because it has a notebook's shell escape or
/// names one of the functions in [`RUNNERS`]. A hook checks every notebook cell, and this quick
/// test saves compiling a pattern for most of them.
fn may_run_a_command(code: &str) -> bool {
    let mut names = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    code.contains(['!', '%']) || names.any(is_runner)
}

fn is_runner(name: &str) -> bool {
    RUNNERS.split_whitespace().any(|runner| runner == name)
}

/// Lists the shell commands that Python tokens run, following the variables that hold their words.
fn run_by(tokens: &[Token<'_>]) -> Vec<Command> {
    let (mut commands, mut variables) = (Vec::new(), Variables::new());
    for at in 0..tokens.len() {
        match &tokens[at..] {
            [Token::ShellLine(line), ..] => commands.extend(shell::split(line)),
            [Token::Name(name), Token::Sign("="), value @ ..] => {
                let words = words(value, &variables, "\n");
                variables.insert(name, words);
            }
            [Token::Name(name), Token::Sign("("), arguments @ ..] if is_runner(name) => {
                let words = words(arguments, &variables, ")");
                match words.first() {
                    Some(line) if line.contains(' ') => {
                        commands.extend(shell::split(&words.join(" ")))
                    }
                    _ => commands.push(Command { words, ..Command::default() }),
                }
            }
            _ => {}
        }
    }
    commands
}

/// Lists the strings in a Python expression, up to the punctuation mark `end`. A list item whose
/// value is not a known string becomes the placeholder [`UNKNOWN`].
fn words(tokens: &[Token<'_>], variables: &Variables<'_>, end: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut open = Vec::new();
    let mut words_before_item = 0;
    for (at, token) in tokens.iter().enumerate().take(MAX_EXPRESSION) {
        let is_keyword = matches!(tokens.get(at + 1), Some(Token::Sign("=")));
        match token {
            Token::Text(text) => words.push(text.clone()),
            Token::Name(name) if !is_keyword => {
                words.extend(variables.get(name).into_iter().flatten().cloned());
            }
            Token::Sign(bracket @ ("(" | "[")) => open.push(*bracket),
            Token::Sign(")" | "]") if open.is_empty() => break,
            Token::Sign(")" | "]") => _ = open.pop(),
            Token::Sign(sign) if open.is_empty() && *sign == end => break,
            Token::Sign(",") if open.last() == Some(&"[") => {
                if words.len() == words_before_item {
                    words.push(UNKNOWN.into());
                }
                words_before_item = words.len();
            }
            _ => {}
        }
        words.truncate(MAX_EXPRESSION);
    }
    words
}

/// Splits Python code into tokens, leaving out comments and the punctuation that says nothing about
/// a call.
fn tokens(code: &str) -> Vec<Token<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r#"(?xms)
              ^[\ \t]* (?:[[:word:]]+ \ *=\ *)? (?:!!?|%sx\ |%system\ ) (?<shell>[^\n]*)
            | \#[^\n]*
            | [bBfFrR]{0,2} (?<text> """.*?""" | '''.*?''' | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*')
            | (?<name>[[:word:]]+)
            | (?<sign>[()\[\],=\n])"#,
        )
    });
    TOKEN.captures_iter(code).filter_map(|found| token(&found)).collect()
}

fn token<'a>(found: &Captures<'a>) -> Option<Token<'a>> {
    let part = |name| found.name(name).map(|it| it.as_str());
    (part("shell").map(Token::ShellLine))
        .or_else(|| part("text").map(unquote).map(Token::Text))
        .or_else(|| part("name").map(Token::Name))
        .or_else(|| part("sign").map(Token::Sign))
}

fn unquote(literal: &str) -> String {
    let is_triple =
        literal.len() >= 6 && ["\"\"\"", "'''"].iter().any(|it| literal.starts_with(it));
    let quotes = if is_triple { 3 } else { 1 };
    let inner = &literal[quotes..literal.len() - quotes];
    inner.replace("\\n", "\n").replace("\\\"", "\"").replace("\\'", "'")
}
