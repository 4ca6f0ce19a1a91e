//! Works out where the output of a shell line comes from: a check, another program, or a file that
//! is only shown.

use super::programs::{self, CheckKind, Role};
use crate::base::trace::shell::{self, Command};
use crate::base::trace::{action, wrappers};

/// How many shells within shells are read, as in `ssh host "bash -c 'make'"`.
const MAX_DEPTH: usize = 3;

/// The facts about a shell command line that decide whether errors in its output are real failures,
/// such as whether it runs tests or only shows files.
#[derive(Default)]
pub struct ShellLine {
    /// The kind of each build, test, lint, format or install command on a shell line.
    pub checks: Vec<CheckKind>,
    /// How many of a shell line's commands do real work, unlike `cd`, `echo` or `cat`.
    pub programs_at_work: usize,
    /// Whether the shell line shows files, a diff or search results, which may quote errors that
    /// did not happen.
    pub shows_files: bool,
    /// Whether the shell line shows a log or other stored output that it did not write itself.
    pub shows_log: bool,
    /// Whether the shell line passes a program's output through a search, such as `grep`.
    pub is_searched: bool,
    /// Whether the shell line passes a program's output through `head`, which drops the summary at
    /// its end.
    pub loses_end: bool,
    /// Whether the shell line runs a script that is given inline, as with `python -c`.
    pub has_inline_script: bool,
    /// Whether the shell line prints the exit code of a program other than a test, a build or a
    /// similar check. An agent does so to try out how that program handles an error.
    pub tries_a_program: bool,
    programs: Vec<String>,
    words: Vec<String>,
    echoed: Vec<String>,
    /// The files that the shell line writes output into.
    output_files: Vec<String>,
}

impl ShellLine {
    pub fn read(line: &str) -> Self {
        let mut found = Self::default();
        found.add_line(line, 0);
        found
    }

    /// Tells whether the shell line calls a program of this name.
    pub fn has_program(&self, name: &str) -> bool {
        self.programs.iter().any(|program| program == name)
    }

    /// Tells whether `wanted`, a word from an error message, is on the shell line. A path that
    /// starts with `~/` also matches its expanded form.
    pub fn has_word(&self, wanted: &str) -> bool {
        let is_in_home =
            |word: &str| word.strip_prefix("~/").is_some_and(|it| wanted.ends_with(it));
        self.words.iter().any(|word| word == wanted || is_in_home(word))
    }

    /// Tells whether a line of output is only the text that one of the shell line's `echo` commands
    /// prints.
    pub fn echoes(&self, output_line: &str) -> bool {
        self.echoed.iter().any(|text| text == output_line)
    }

    fn add_line(&mut self, line: &str, depth: usize) {
        let targets = line.split('>').skip(1).filter_map(|rest| rest.split_whitespace().next());
        let path = |target: &str| target.trim_matches(['"', '\'', ';', ')']).to_owned();
        self.output_files.extend(targets.map(path));
        self.add_commands(&shell::split(line), depth);
    }

    fn add_commands(&mut self, commands: &[Command], depth: usize) {
        // Whether the current pipeline carries the output of a program at work.
        let mut carries_output = false;
        let mut last_was_check = true;
        for command in commands {
            self.add_commands(&command.substitutions, depth);
            let words = without_keywords(&command.words);
            let Some((program, arguments)) = words.split_first() else { continue };
            let program = programs::name(program);
            self.programs.push(program.to_owned());
            // An agent lists a pattern to learn whether it matches, so no match is an answer.
            if program != "ls" {
                self.words.extend(command.words.iter().cloned());
            }
            carries_output &= command.piped;
            let at_work_before = self.programs_at_work;
            let role = programs::role(words);
            match role {
                Role::Check(kind) => {
                    self.checks.push(kind);
                    self.programs_at_work += 1;
                }
                Role::Shell(inner) if depth < MAX_DEPTH => self.add_line(inner, depth + 1),
                // A script at the end of a pipeline only reformats what it reads.
                Role::Other | Role::Shell(_) if command.piped && !carries_output => {}
                Role::Other | Role::Shell(_) => {
                    let gives_code = arguments.iter().any(|word| word == "-c" || word == "-e");
                    self.has_inline_script |=
                        action::is_interpreter(program) && (gives_code || command.input.is_some());
                    self.programs_at_work += 1;
                }
                Role::Quiet if program == "echo" => {
                    let text = arguments.join(" ");
                    self.tries_a_program |= !last_was_check && text.contains("$?");
                    self.echoed.push(text);
                }
                Role::Quiet => {}
                Role::ShowsLog => self.shows_log |= !command.writes,
                Role::ShowsFiles => self.add_viewer(command, program, arguments, carries_output),
            }
            if self.programs_at_work > at_work_before {
                carries_output = true;
                last_was_check = role != Role::Other;
            }
            if carries_output && program == "tee" {
                self.output_files.extend(arguments.iter().cloned());
            }
        }
    }

    /// Records what a command such as `tail` or `grep` does on a shell line: it either filters
    /// another program's output or shows files.
    fn add_viewer(&mut self, command: &Command, name: &str, arguments: &[String], is_filter: bool) {
        let is_own_output = |word| self.programs_at_work > 0 && self.output_files.contains(word);
        let edits = name == "sed" && arguments.iter().any(|word| word.starts_with("-i"));
        if is_filter || arguments.iter().any(is_own_output) {
            let only_drops_lines = arguments.iter().any(|word| word.starts_with("-v"));
            self.is_searched |= programs::is_search(name) && !only_drops_lines;
            self.loses_end |= name == "head";
        } else if !command.piped && !command.writes && !edits {
            self.shows_files = true;
            self.shows_log |= arguments.iter().any(|word| programs::is_log_file(word));
        }
    }
}

/// Drops the shell keywords, assignments and wrappers such as `timeout 60` from a command's start.
fn without_keywords(words: &[String]) -> &[String] {
    let is_keyword = |word: &&String| {
        matches!(word.as_str(), "do" | "then" | "else" | "if" | "while" | "until" | "{" | "!")
    };
    wrappers::split_prefix(&words[words.iter().take_while(is_keyword).count()..]).1
}
