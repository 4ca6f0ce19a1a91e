//! Finds what the lines of an instruction file tell agents to run or open, and tells whether a call
//! did that.

use std::sync::LazyLock;

use regex::Regex;

use super::line::{Form, Line};
use super::tone;
use super::usage::{self, Usage};
use crate::base::text;
use crate::base::trace::{action, shell, wrappers};

/// A command, path or name that a line of an instruction file tells agents to use.
#[derive(Debug)]
pub struct Directive<'g> {
    pub line: &'g Line,
    /// The command or the name as it is written in the instruction file.
    pub text: &'g str,
    pub target: Target,
}

/// The command, option, program, path or name that a tool call must contain to count as following a
/// line of an instruction file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// A command from an instruction file, as its program followed by its subcommands, script and
    /// options.
    Command(Vec<String>),
    /// One option of a command from an instruction file: the words before the command's options,
    /// and then that option.
    Option(Vec<String>, String),
    /// The program of a command from an instruction file, with any arguments.
    Program(String),
    /// The path of a file or a folder.
    Path(String),
    /// The name of a skill, an agent or a tool.
    Name(String),
}

impl Target {
    /// Lists the words that a tool call must contain to count as using this command, path or name
    /// from an instruction file.
    pub fn words(&self) -> Vec<&str> {
        match self {
            Self::Command(words) => words.iter().map(String::as_str).collect(),
            Self::Option(head, option) => head.iter().chain([option]).map(String::as_str).collect(),
            Self::Program(word) | Self::Path(word) | Self::Name(word) => vec![word],
        }
    }

    /// Tells whether a tool call uses this command, path or name from an instruction file.
    pub fn is_used_in(&self, call: &Usage<'_>) -> bool {
        match self {
            Self::Path(path) => call.words().any(|word| usage::ends_in_path(word, path)),
            Self::Name(name) => call.commands.is_empty() && call.words().any(|it| it == name),
            _ => call.commands.iter().any(|command| self.is_run_by(command)),
        }
    }

    /// Tells whether one command of a shell line runs this command from an instruction file,
    /// possibly with further arguments.
    pub fn is_run_by(&self, command: &[String]) -> bool {
        self.rest_of(command).is_some()
    }

    /// Matches `command` against this command from an instruction file, and returns its words after
    /// the last matched subcommand, or `None` if it does not match. Only options and their values
    /// may stand between the matched words.
    pub fn rest_of<'c>(&self, command: &'c [String]) -> Option<&'c [String]> {
        let (options, head): (Vec<_>, Vec<_>) =
            self.words().into_iter().partition(|word| word.starts_with('-'));
        let has = |word: &&str| command.iter().any(|it| usage::is_same_word(it, word));
        let program = wrappers::split_prefix(command).0.len();
        let mut next = 0;
        for word in head {
            let may_skip = |at: usize| {
                let is_option = |at: usize| command[at].starts_with('-');
                at < program || is_option(at) || (at > program && is_option(at - 1))
            };
            let is_it = |at: usize| usage::is_same_word(&command[at], word);
            let at = (next..command.len()).find(|&at| is_it(at) || !may_skip(at))?;
            next = is_it(at).then_some(at + 1)?;
        }
        options.iter().all(has).then(|| &command[next..])
    }
}

impl Directive<'_> {
    /// Returns the byte offset of this command or name in the line of the instruction file that
    /// gives it.
    pub fn offset(&self) -> usize {
        text::range_in(&self.line.text, self.text).start
    }
}

/// Lists the commands, paths and names that a line of an instruction file tells agents to use. What
/// the line forbids is left out.
pub fn in_line(line: &Line) -> Vec<Directive<'_>> {
    let mut found = Vec::new();
    let mut add = |text, target| found.push(Directive { line, text, target });
    for code in line.code() {
        let sentence = tone::sentence_at(&line.text, text::range_in(&line.text, code).start).1;
        // One word in a sentence is often only mentioned, as in a list of the project's tools.
        if line.form == Form::Code || code.contains(' ') || tone::asks(sentence) {
            commands(code).into_iter().for_each(|target| add(code, target));
        }
    }
    for (text, target) in names(line) {
        add(text, target);
    }
    found.retain(|it| !line.forbids(it.offset()));
    found
}

/// Lists what to look for in past calls, given a shell line from an instruction file: each of its
/// commands, and their programs and options.
fn commands(code: &str) -> Vec<Target> {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"<[^<>]+>|\[[^\[\]]+\]|\{[^{}]+\}| \.\.\.(?: |$)|…"));
    let code = PLACEHOLDER.replace_all(code.trim_start_matches("$ "), " * ");
    let mut targets = Vec::new();
    for command in shell::split(&code).iter().filter(|it| !it.piped) {
        let (head, options) = fixed_words(&command.words);
        targets.push(Target::Command([head.clone(), options.clone()].concat()));
        targets.extend(wrappers::split_prefix(&head).1.first().cloned().map(Target::Program));
        targets.extend(options.into_iter().map(|option| Target::Option(head.clone(), option)));
    }
    targets.retain(|target| !target.words().is_empty());
    targets
}

/// Picks the words of a documented command that every use of it shares: those up to its last
/// subcommand or its script, and its options. Files and the options' values are taken as examples.
fn fixed_words(words: &[String]) -> (Vec<String>, Vec<String>) {
    let (prefix, rest) = wrappers::split_prefix(words);
    let is_option = |word: &&String| word.starts_with('-') && !word.trim_matches('-').is_empty();
    let is_plain = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
    let mut head = prefix.to_vec();
    let mut previous = "";
    for word in rest {
        let is_script = action::is_interpreter(previous) || ["cd", ".", "-m"].contains(&previous);
        let is_module = word == "-m" && action::is_interpreter(previous);
        let is_fixed = previous.is_empty() || is_script || is_plain(word);
        if !is_module && (word.starts_with('-') || word.contains(['*', ' ']) || !is_fixed) {
            break;
        }
        head.push(word.clone());
        previous = word;
    }
    let name = |option: &String| option.split('=').next().unwrap_or(option).to_owned();
    let options = words[head.len()..].iter().filter(is_option).map(name).collect();
    (head, options)
}

/// Lists the paths in a line of an instruction file, and the names that it gives for skills, agents
/// and tools.
fn names(line: &Line) -> Vec<(&str, Target)> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"[A-Za-z0-9_./\\:~<>{}*$-]+"));
    static CALLABLE: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?i)skill|agent|tool|技能|代理|工具"));
    let names_a_callable = CALLABLE.is_match(&line.text)
        || CALLABLE.is_match(&line.lead)
        || line.heading.as_ref().is_some_and(|it| CALLABLE.is_match(it));
    let may_be_absent = tone::allows_absence(&line.text) || tone::allows_absence(&line.lead);
    let mut names = Vec::new();
    for found in WORD.find_iter(&line.text) {
        let word = found.as_str().trim_matches('*').trim_end_matches(['.', ':']);
        let is_code = line.text[..found.start()].ends_with('`');
        let is_compound = word.trim_matches(['-', '_']).contains(['-', '_', ':']);
        let ending = word.rsplit_once('.').map(|(_, ending)| ending);
        let is_file = ending.is_some_and(|it| {
            it == "md" || (is_code && it.chars().all(|c| c.is_ascii_lowercase()))
        });
        let target = match word.strip_prefix('/') {
            _ if word.contains(['<', '{', '*', '$']) || word.contains("://") => continue,
            Some(skill) if !skill.contains(['/', '.']) => Target::Name(skill.to_owned()),
            _ if word.contains(['/', '\\']) || is_file => {
                let path = word.replace('\\', "/");
                let path = path.trim_start_matches("./").trim_start_matches("~/");
                match may_be_absent {
                    true => continue,
                    false => Target::Path(path.trim_end_matches('/').to_owned()),
                }
            }
            _ if names_a_callable && (is_code || is_compound) => Target::Name(word.to_owned()),
            _ => continue,
        };
        if word.contains(char::is_alphabetic) {
            names.push((word, target));
        }
    }
    names
}
