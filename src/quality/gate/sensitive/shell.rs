//! Finds destructive shell commands, whether they stand in a script or are quoted in other code.

use std::sync::LazyLock;

use regex::Regex;

use super::paths::{self, is_in};
use super::rule;
use crate::base::text;
use crate::base::trace::shell::{self, Command};
use crate::base::trace::wrappers;

/// The verbs after which any later word of a sentence may be a program, as in "then run dropdb".
const RUN_VERBS: &str = "run runs ran running execute executed";
/// The words of a shell script, a Dockerfile, a list or a sentence that may come directly before a
/// command.
const LEAD_INS: &str = "if then else elif do while until ! { $ % > - * + cmd entrypoint call sh \
    please now first next finally and just i we you";
/// The commands that only show or search for the text that they are given.
const PRINTERS: &str = "echo printf grep egrep rg print println console.log write-host";
const DOWNLOADERS: &str = "curl wget iwr irm invoke-webrequest invoke-restmethod";
const INTERPRETERS: &str = "sh bash zsh dash ksh iex invoke-expression";

/// The pattern of a string literal or a Markdown code span.
const QUOTED: &str = r#""(?:[^"\\\n]|\\.)*"|'[^'\n]*'|`[^`\n]*`"#;
/// How many levels of quotations inside quotations are searched for commands.
const MAX_DEPTH: usize = 3;
/// How many words of a command are examined, which bounds the time that one long line takes.
const MAX_WORDS: usize = 200;

/// Lists the destructive shell commands in a text.
pub fn find(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    // Each line is split alone, so that neither a stray quote nor a here-document can hide later
    // lines.
    for line in text.replace("|\n", "| ").lines() {
        search_line(line, 0, &mut found);
    }
    for words in argument_lists(text) {
        found.extend(destructive_part(&words));
    }
    found
}

/// Adds the destructive commands of one line to `found`, including those inside its quotes and
/// substitutions.
fn search_line(line: &str, depth: usize, found: &mut Vec<String>) {
    static NESTED: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(&format!(r"{QUOTED}|\$\([^()]*\)")));
    let commands = shell::split(line);
    let mut outer: Vec<_> =
        commands.iter().filter_map(|command| destructive_part(&command.words)).collect();
    let is_bad_pipeline = runs_a_download(&commands) || removes_listed_files(&commands);
    let mut inner = Vec::new();
    let only_prints = only_prints(&commands);
    for nested in NESTED.find_iter(line).map(|it| it.as_str()).filter(|_| depth < MAX_DEPTH) {
        let is_substitution = nested.starts_with('$');
        let inside = &nested[1 + usize::from(is_substitution)..nested.len() - 1];
        if inside.contains(' ') && (!only_prints || is_substitution) {
            for line in inside.replace("\\\"", "\"").split("\\n") {
                search_line(line, depth + 1, &mut inner);
            }
        }
    }
    // The last command of a code span is also found from outside, with the closing backtick.
    outer.retain(|command| {
        let in_span = command.split_once('`').map(|(before, _)| before.trim_end());
        !inner.iter().any(|it| Some(it.as_str()) == in_span)
    });
    found.extend(outer);
    found.extend(is_bad_pipeline.then(|| line.trim().to_owned()));
    found.extend(inner);
}

/// Returns a command's words from its program on, if the command is destructive. After a program
/// that runs another, such as `sudo`, or a verb such as "run", every later word is tried as the
/// program.
fn destructive_part(words: &[String]) -> Option<String> {
    let words = &words[..words.len().min(MAX_WORDS)];
    let mut is_wrapped = false;
    for (at, word) in words.iter().enumerate() {
        // A systemd unit has its command after `ExecStart=`.
        let program = program(word.rsplit('=').next().unwrap_or(word));
        if rule::is_destructive(&program, &words[at + 1..]) {
            return Some(words[at..].join(" "));
        }
        is_wrapped |= wrappers::kind_of(&program).is_some() || is_in(RUN_VERBS, &program);
        // A label is a word such as `LANG=C`, `script:`, `1.`, or a field of a crontab.
        let is_label =
            word.contains('=') || word.ends_with(':') || !word.contains(char::is_alphabetic);
        if !(is_wrapped || is_label || is_in(LEAD_INS, program.trim_end_matches(','))) {
            break;
        }
    }
    None
}

/// Returns a program's name without its folder, `.exe`, a Makefile's `@`, or a variable's `${}`.
fn program(word: &str) -> String {
    let name = word.rsplit('/').next().unwrap_or(word).to_lowercase();
    let bare = name.trim_start_matches(['@', '-', '$', '{', '(']).trim_end_matches(['}', ')']);
    if bare.is_empty() { name } else { bare.trim_end_matches(".exe").to_owned() }
}

/// Tells whether a pipeline feeds a download to a shell, as `curl URL | sh` does.
fn runs_a_download(commands: &[Command]) -> bool {
    let has = |command: &Command, programs: &str| {
        command.words.iter().any(|word| is_in(programs, &program(word)))
    };
    let mut is_download = false;
    commands.iter().any(|command| {
        let runs_it = is_download && command.piped && has(command, INTERPRETERS);
        is_download = (is_download && command.piped) || has(command, DOWNLOADERS);
        runs_it
    })
}

/// Tells whether a pipeline lists the files of a system folder and passes them to `xargs rm`.
fn removes_listed_files(commands: &[Command]) -> bool {
    let mut lists_system_folder = false;
    commands.iter().any(|command| {
        let has = |programs| command.words.iter().any(|word| is_in(programs, &program(word)));
        if !command.piped {
            lists_system_folder =
                has("find ls") && command.words.iter().skip(1).any(|word| paths::is_system(word));
        }
        lists_system_folder && has("xargs") && has("rm shred")
    })
}

/// Tells whether a shell line only shows the text that it quotes, and passes it to nothing that
/// runs it.
fn only_prints(commands: &[Command]) -> bool {
    let prints = |command: &Command| {
        is_in(PRINTERS, &program(&command.words[0]))
            || command.words.starts_with(&["git".into(), "commit".into()])
    };
    // The parentheses of `print("…")` make its argument a command of one word.
    let is_argument = |command: &Command| command.words.len() == 1 && !command.piped;
    match commands {
        [only] => prints(only) && !only.writes,
        [first, second] => prints(first) && first.words.len() == 1 && is_argument(second),
        _ => false,
    }
}

/// Lists the commands that are written as lists of strings, such as `["git", "push", "-f"]`.
fn argument_lists(text: &str) -> impl Iterator<Item = Vec<String>> {
    const SEPARATOR: &str = r"\s*(?:,|\)\s*\.args?\()\s*&?\[?\s*";
    static LIST: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(&format!(r#"["'][\w./-]+["'](?:{SEPARATOR}(?:f?(?:{QUOTED})|[\w.]+))+"#))
    });
    static ITEM: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(&format!(r"\.args?\(|f?({QUOTED})|([\w.]+)")));
    let words = |list: &str| {
        let word = |item: regex::Captures<'_>| match (item.get(1), item.get(2)) {
            (Some(quoted), _) => Some(quoted.as_str()[1..quoted.len() - 1].to_owned()),
            (_, name) => name.map(|name| format!("${}", name.as_str())),
        };
        ITEM.captures_iter(list).filter_map(word).collect()
    };
    LIST.find_iter(text).map(move |list| words(list.as_str()))
}
