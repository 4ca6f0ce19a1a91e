//! Finds and reads the script that a command runs, as opposed to the code that the script tests.

use std::sync::LazyLock;

use regex::Regex;

use super::{file_name, relative_to};
use crate::base::process::{CommandLine, Job};
use crate::base::text;
use crate::base::trace::shell;

/// The file names that interpreters report for code that was passed to them as an argument.
const INLINE: [&str; 4] = ["<string>", "-e", "[eval]", "[eval1]"];

/// Splits a command line into the words of each program that it runs, including those in `$(...)`.
pub(super) fn commands(command: &CommandLine) -> Vec<Vec<String>> {
    fn flatten(command: shell::Command) -> Vec<Vec<String>> {
        let inner = command.substitutions.into_iter().flat_map(flatten);
        [command.words].into_iter().chain(inner).collect()
    }
    shell::split(&command.to_string()).into_iter().flat_map(flatten).collect()
}

/// Lists the script files that a command passes to an interpreter. The list is empty if the command
/// uses `cd`, since its paths are then relative to another folder.
pub(super) fn operands(command: &CommandLine) -> Vec<String> {
    static INTERPRETER: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"^(?:(?:ba|da|z|k|fi)?sh|python|pypy|node|deno|bun|tsx|ruby|perl|php|lua|Rscript|julia|pwsh|java|go|awk)[\d.]*$",
        )
    });
    let operand = |words: &Vec<String>| {
        let mut rest = words.iter().skip_while(|word| !INTERPRETER.is_match(file_name(word)));
        rest.next()?;
        let is_inline = |word: &&String| ["-c", "-e", "-m", "-p", "-r"].contains(&word.as_str());
        let mut arguments = rest.take_while(|word| !is_inline(word));
        let first = arguments.find(|word| !word.starts_with('-') && *word != "run")?;
        let is_literal = !first.contains(['$', '*', '?', '~', '`', ' ']) && !first.contains("...");
        (is_literal && file_name(first).contains('.')).then(|| first.clone())
    };
    let commands = commands(command);
    if commands.iter().flatten().any(|word| word == "cd") {
        return Vec::new();
    }
    commands.iter().filter_map(operand).collect()
}

pub(super) fn is_operand(job: &Job<'_>, name: &str) -> bool {
    operands(job.command).iter().any(|it| it == name)
}

/// Reads the source of the script that an error message names. Inline code is taken from the
/// command.
pub(super) fn source(job: &Job<'_>, script: &str) -> Option<String> {
    match file_name(script) {
        "sh" | "bash" => Some(job.command.to_string()),
        name if INLINE.contains(&name) => {
            let words = commands(job.command).concat();
            let pair = words.windows(2).find(|pair| ["-c", "-e"].contains(&pair[0].as_str()))?;
            Some(pair[1].clone())
        }
        _ => std::fs::read_to_string(job.folder.join(script)).ok(),
    }
}

/// Returns whether a shell script reads the file at `path` with `source` or `.`.
pub(super) fn sources_file(job: &Job<'_>, script: &str, path: &str) -> bool {
    let pattern =
        format!(r#"(?m)(?:^|[\s;&("'])(?:source|\.)\s+\S*{}"#, regex::escape(file_name(path)));
    source(job, script).is_some_and(|code| Regex::new(&pattern).is_ok_and(|it| it.is_match(&code)))
}

/// Reads the script in which an error occurred, if that script belongs to the command. Returns
/// `None` for the code under test, and for a script that evaluates that code as part of itself.
pub(super) fn own_source(job: &Job<'_>, script: &str) -> Option<String> {
    static SYNTAX_CHECK: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"py_compile|compileall|sh -n\b|node (?:--check|-c)\b|(?:perl|ruby) -w?c\b")
    });
    static RUNS_OTHER_CODE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"\beval\b|\b(?:exec|compile)\(|import \*|\|\s*(?:ba)?sh\b|\$\(cat\b")
    });
    static NAMED_AS_CHECK: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?i)test|check|spec|verif|makefile"));

    let line = job.command.to_string();
    let words = commands(job.command).concat();
    let name = file_name(script);
    let is_in_command = words.iter().any(|word| relative_to(job.folder, word) == script);
    let is_inline = ["sh", "bash"].contains(&name) || INLINE.contains(&name);
    let is_own = is_inline || is_in_command || NAMED_AS_CHECK.is_match(name);
    if !is_own || SYNTAX_CHECK.is_match(&line) {
        return None;
    }
    let source = source(job, script)?;
    (!RUNS_OTHER_CODE.is_match(&source)).then_some(source)
}

/// Returns whether a check script would fail at this line whatever the code that it checks does.
/// That is so if the line raises the error unconditionally, or if the script has not read anything
/// yet.
pub(super) fn always_fails(source: &str, line: usize) -> bool {
    static CONDITION: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"\b(?:if|exit|quit|return|assert)\b|SystemExit"));
    static PLAIN_IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?m)\bimport (?:(?:sys|os|re|json|math|time|subprocess|pathlib)(?:, *)?)+(?:;|$)",
        )
    });
    static LOOKS_OUTSIDE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)import|require|open|stdin|input|argv|env|path|process|system|read|dir|stat|walk",
            r"|access|exec|spawn|fetch|\bfs\b",
        ))
    });
    let lines: Vec<_> = source.lines().take(line).collect();
    let failed = lines.last().copied().unwrap_or_default();
    let is_raise = failed.starts_with("raise ") || failed.starts_with("throw ");
    // A line inside a function may have been reached from anywhere in the script.
    let is_nested = failed.starts_with(char::is_whitespace);
    let run_so_far = if is_nested { source.into() } else { lines.join("\n") };
    (is_raise && !CONDITION.is_match(&run_so_far))
        || !LOOKS_OUTSIDE.is_match(&PLAIN_IMPORT.replace_all(&run_so_far, ""))
}
