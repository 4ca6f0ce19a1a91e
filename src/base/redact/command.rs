//! Finds passwords on the command lines of the programs that [`super::clients`] lists.
//!
//! A command may be embedded in prose, in a log or in a string, so it is parsed from the program's
//! name onward.

use std::ops::Range;

use super::clients::{Client, Place};
use super::placeholder::{is_chosen_word, is_not_a_value, is_placeholder};
use super::shape::{Shape, has_digit, has_uppercase, is_path, looks_generated};
use crate::base::text;
use crate::base::word_list::has_in_any_case;

/// The most bytes of a command line that are searched for a password.
const WINDOW: usize = 2048;
/// The most words of a command line that are searched for a password.
const MAX_WORDS: usize = 48;

/// Returns the passwords in the command whose program name is at the range `program` of `text`.
pub fn passwords<'a>(text: &'a str, program: Range<usize>, client: &Client) -> Vec<&'a str> {
    let before = &text[..program.start];
    let name = &text[program.clone()];
    let rest = &text[program.end..];
    let rest = rest.strip_prefix(".exe").unwrap_or(rest);
    let is_in_a_word = before
        .ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'))
        || rest.starts_with(|c| !matches!(c, ' ' | '\t' | '\r' | '\n' | '"' | '\'' | ';'));
    if is_in_a_word {
        return Vec::new();
    }
    let mut words = vec![name];
    // Stop at the next use of the program's name, which gets its own search, so that no text is
    // read many times. Also stop at the `ssh` in `sshpass ... ssh`, whose options are its own.
    let is_own = |word: &&str| *word != name && !matches!(*word, "ssh" | "scp" | "sftp" | "rsync");
    words.extend(Words::after_program(rest).take_while(is_own).take(MAX_WORDS));
    let has_word = |wanted: &str| words.iter().any(|word| word_matches(wanted, word));
    if !client.only_with.is_empty() && !client.only_with.split(' ').any(has_word) {
        return Vec::new();
    }
    let found = client.places.iter().flat_map(|place| values_at(place, &words, before));
    found.filter(|value| is_password(value)).collect()
}

/// Returns whether a command's `word` matches `wanted`: it is equal to it, starts with it if
/// `wanted` ends in a dot, or combines it with other short options.
fn word_matches(wanted: &str, word: &str) -> bool {
    let is_joined = match (wanted.as_bytes(), word.as_bytes()) {
        ([b'-', flag], [b'-', flags @ ..]) => {
            flags.len() <= 5 && flags.iter().all(u8::is_ascii_alphabetic) && flags.contains(flag)
        }
        _ => false,
    };
    word == wanted || is_joined || wanted.ends_with('.') && word.starts_with(wanted)
}

fn values_at<'a>(place: &Place, words: &[&'a str], before: &'a str) -> Vec<&'a str> {
    match *place {
        Place::Attached(options) => {
            let attached = |word: &&'a str| options.split(' ').find_map(|it| word.strip_prefix(it));
            words.iter().filter_map(attached).map(unquoted).collect()
        }
        Place::Value(options) => option_values(options, words),
        Place::Login("", separator) => {
            let logins = words.iter().map(|word| unquoted(word)).filter(|word| !is_path(word));
            let login =
                logins.filter(|word| word.contains(separator) && !word.starts_with('@')).take(1);
            let password = |login: &'a str| {
                let without_host = login.rsplit_once('@').map_or(login, |(login, _)| login);
                password_of(without_host, separator).filter(|it| !it.contains(separator))
            };
            login.filter_map(password).collect()
        }
        Place::Login(options, separator) => {
            let logins = option_values(options, words).into_iter();
            logins.filter_map(|login| password_of(login, separator)).collect()
        }
        Place::Argument(after, count) => {
            argument(words, before, after, count).into_iter().collect()
        }
        Place::Input => input(words, before).unwrap_or_default(),
    }
}

fn option_values<'a>(options: &str, words: &[&'a str]) -> Vec<&'a str> {
    let value = |at: usize, option: &str| {
        let word = words[at];
        // Short options can be joined, as in `curl -su`, with the one that takes a value last.
        let is_last_of_several = option.len() == 2
            && word.len() <= 6
            && word.strip_prefix('-').is_some_and(|flags| {
                flags.bytes().all(|flag| flag.is_ascii_alphabetic())
                    && flags.ends_with(&option[1..])
            });
        match word.strip_prefix(option) {
            Some("") => words.get(at + 1).copied(),
            Some(rest) if rest.starts_with('=') => Some(&rest[1..]),
            Some(rest) if option.len() == 2 && Shape::of(rest) != Shape::Words => Some(rest),
            None if is_last_of_several => words.get(at + 1).copied(),
            _ => None,
        }
    };
    let values = (0..words.len()).filter_map(|at| options.split(' ').find_map(|it| value(at, it)));
    values.filter(|value| !value.starts_with('-')).map(unquoted).collect()
}

/// Returns the argument of a command that comes `count` places after one of the words in `after`,
/// such as the password after `AUTH`.
fn argument<'a>(words: &[&'a str], before: &str, after: &str, count: usize) -> Option<&'a str> {
    let at = words.iter().position(|word| after.split(' ').any(|it| it == *word))?;
    let is_argument = |word: &&&str| !word.starts_with(if words[0] == "net" { '/' } else { '-' });
    let is_redirection = |word: &&&str| word.starts_with('>') || word.starts_with("2>");
    let mut arguments =
        words[at + 1..].iter().take_while(|it| !is_redirection(it)).filter(is_argument);
    let word = *arguments.nth(count - 1)?;
    let is_last = arguments.next().is_none();
    let value = unquoted(word);
    // Without an option or quotes to mark it, a word could be prose, as in `vault login fails`.
    let is_marked = after.starts_with('-') || value != word;
    let is_setting = value.split_once('=').is_some_and(|(_, rest)| !rest.is_empty() && rest != "=");
    let is_path = value.contains('\\') || value.starts_with('/');
    let is_chosen = match Shape::of(value) {
        Shape::Address => {
            let is_name = has_digit(value) && has_uppercase(value) && !value.contains(['/', ':']);
            is_last && is_name && reads_as_command(words, before)
        }
        Shape::Words => {
            let is_phrase = value.contains(['-', '_']) && value.len() >= 8;
            is_last && (is_chosen_word(value) || is_phrase) && reads_as_command(words, before)
        }
        _ => true,
    };
    (is_marked || !is_setting && !is_path && is_chosen).then_some(value)
}

/// Returns whether the words after a program's name look like a command, and not like a sentence
/// that mentions the program.
fn reads_as_command(words: &[&str], before: &str) -> bool {
    let before = text::tail(before, 16).trim_end_matches(' ');
    let starts_command = before.is_empty()
        || before.ends_with(['\n', '$', '#', '>', '&', ';', '`', '"', '\'', '/'])
        || before.ends_with("sudo");
    let has_syntax = words[..words.len() - 1].iter().any(|word| word.contains(['-', '_', '/']));
    let has_small_word =
        words.iter().any(|word| has_in_any_case("the a an is to and with for of", word));
    (starts_command || has_syntax) && !has_small_word
}

/// Returns the lines that a command gets on stdin from a here-string, or from an `echo` earlier on
/// the same line.
fn input<'a>(words: &[&'a str], before: &'a str) -> Option<Vec<&'a str>> {
    let echoed = || {
        let line = text::tail(before, 256).rsplit('\n').next()?;
        let (source, between) = line.rsplit_once('|')?;
        let start = ["echo ", "printf "]
            .iter()
            .filter_map(|it| Some(source.rfind(it)? + it.len()))
            .max()?;
        let is_next = between.split_whitespace().all(|word| word == "sudo");
        Words::after_program(&source[start - 1..]).last().filter(|_| is_next)
    };
    let here_string = words.iter().position(|word| *word == "<<<").and_then(|at| words.get(at + 1));
    let given = unquoted(here_string.copied().or_else(echoed)?);
    let lines = given.split("\\n");
    Some(match words[0] {
        "chpasswd" => lines.filter_map(|line| password_of(line, ':')).collect(),
        // The lines after the password are for the command that `sudo` runs.
        "sudo" => lines.take(1).collect(),
        _ => lines.collect(),
    })
}

/// Returns the password in `user:password`, or the user name if that is an API key, as in `KEY:`.
fn password_of(login: &str, separator: char) -> Option<&str> {
    let (user, password) = login.split_once(separator)?;
    let is_key = password.len() <= 1 || password == "x-oauth-basic" || password == "api_token";
    if is_key { Some(user).filter(|it| looks_generated(it)) } else { Some(unquoted(password)) }
}

fn is_password(value: &str) -> bool {
    // A container's published port follows `-p` too.
    let is_ports = value.contains(':')
        && value.trim_end_matches("/tcp").chars().all(|c| c.is_ascii_digit() || ":.".contains(c));
    value.len() >= 3
        && value.starts_with(|c: char| c.is_ascii_graphic())
        && !is_ports
        && !is_path(value)
        && !is_placeholder(value)
        && !is_not_a_value(value.trim_end_matches(['.', ',', ':']))
        && !has_in_any_case("public private", value)
}

fn unquoted(word: &str) -> &str {
    let inner = |quote: char| word.strip_prefix(quote)?.strip_suffix(quote);
    inner('\'').or_else(|| inner('"')).unwrap_or(word)
}

/// An iterator over the words of one command, as they are written and with their quotes.
struct Words<'a> {
    rest: &'a str,
    /// Whether the command is a list in code, such as `["mysql", "-px"]`.
    is_list: bool,
}

impl<'a> Words<'a> {
    fn after_program(rest: &'a str) -> Self {
        let rest = text::head(rest, WINDOW);
        match rest.strip_prefix("\",").or_else(|| rest.strip_prefix("',")) {
            Some(items) => Self { rest: items, is_list: true },
            None => Self { rest, is_list: false },
        }
    }

    fn next_item(&mut self) -> Option<&'a str> {
        let rest = self.rest.trim_start_matches([',', ' ', '\t', '\r', '\n', '[']);
        let quote = rest.chars().next().filter(|c| "\"'".contains(*c))?;
        let item;
        (item, self.rest) = rest[1..].split_once(quote)?;
        Some(item)
    }

    /// Moves on to the next word of a command line. It skips spaces, and any line break that is
    /// escaped or followed by another option.
    fn skip_spacing(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            let unmarked = self.rest.strip_prefix(['\\', '`', '^']).unwrap_or(self.rest);
            let next = unmarked.trim_start();
            let is_marked = unmarked.len() < self.rest.len() && next.len() < unmarked.len();
            let is_option = self.rest.starts_with('\n')
                && next.strip_prefix('-').is_some_and(|it| it.starts_with(|c: char| c != ' '));
            if !is_marked && !is_option {
                return;
            }
            self.rest = next;
        }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        if self.is_list {
            return self.next_item();
        }
        if !self.rest.starts_with(char::is_whitespace) {
            return None;
        }
        self.skip_spacing();
        let (word, rest) = self.rest.split_at(word_length(self.rest));
        self.rest = rest;
        Some(word).filter(|word| !word.is_empty() && *word != "#" && !word.starts_with(['|', '&']))
    }
}

/// Returns the length of the shell word at the start of `text`. People leave symbols in passwords
/// unquoted, so an operator ends a word only if a space follows it. An unclosed quote is taken for
/// the end of a string that contains the command.
fn word_length(text: &str) -> usize {
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let after = &text[at + c.len_utf8()..];
        let is_last = !after.starts_with(|c: char| c.is_ascii_graphic() && !"&|\"".contains(c));
        at += match c {
            '\'' | '"' => {
                let is_opening =
                    at <= 3 || text[..at].ends_with(['=', ':', '/', '%', ',', '\'', '"']);
                match after.find(c).filter(|_| is_opening) {
                    Some(length) => length + 2,
                    None => return at,
                }
            }
            '\\' if after
                .starts_with(|c: char| c.is_ascii_punctuation() && !"\"\\".contains(c)) =>
            {
                2
            }
            ';' | '&' | '|' | ')' if is_last => return at,
            // A Windows path, but not an escaped line break or quote.
            '\\' if text.starts_with("\\\\")
                && after.starts_with(|c: char| c.is_ascii_graphic()) =>
            {
                1
            }
            '\0'..=' ' | '`' | '\\' | '\u{2000}'.. => return at,
            _ => c.len_utf8(),
        };
    }
    at
}
