//! Gives each cause of a failed call the key by which it is known again in other conversations.

use std::sync::LazyLock;

use regex::Regex;

use super::output::{self, Meaning, Sign};
use super::{Class, culprit};
use crate::base::text;
use crate::base::trace::action::{self, Effect};
use crate::base::trace::failure::CheckKind;
use crate::base::trace::{salient, signature};
use crate::hosts::{self, ToolError};
use crate::learning::topics::history::PastCall;

/// The fewest words that an unrecognised error needs to be grouped by its text alone. A shorter
/// error is grouped together with the command that gave it.
const TELLING_WORDS: usize = 4;
/// The most characters that are kept of an error message from one of a host's own tools.
const MAX_MESSAGE: usize = 200;
/// The key under which all file edits that did not find the text to replace are grouped as one
/// cause of failure.
pub const TEXT_NOT_FOUND: &str = "text not found";

/// One cause of one failed call.
#[derive(Debug, Clone)]
pub struct Cause {
    pub class: Class,
    /// The text by which failed calls with the same cause are grouped.
    pub key: String,
    /// A name in the error, such as a missing module's, that gives this cause of failure a topic of
    /// its own if enough conversations share the name.
    pub variant: String,
    /// The line of output that names the cause.
    pub line: String,
    /// The command or tool that failed.
    pub command: String,
    pub detail: Detail,
    /// The cause of the failure in plain words, if `causes.txt` gives a title for it.
    pub title: Option<String>,
}

/// Extra facts about the cause of a failed call, such as a linter's findings or the path that was
/// missing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Detail {
    None,
    /// A linter's findings, each of which is a rule's name with its line.
    Lint {
        linter: &'static str,
        findings: Vec<(String, String)>,
    },
    /// A path does not exist. `is_probe` says that the call only asked whether it does.
    MissingPath {
        path: String,
        is_probe: bool,
    },
    /// The error stands in the output of a failing test.
    InTest,
    /// The failed call only read or searched files, and changed nothing.
    InRead,
    /// The line of the failed call's output only names a test that failed, and gives no cause.
    FailedTest,
}

/// Lists the distinct causes of a failed call.
pub fn of(call: &PastCall) -> Vec<Cause> {
    if let Some(error) = hosts::tool_error(&call.output) {
        return of_host(call, error).into_iter().collect();
    }
    let is_lint = call.check_kind() == Some(CheckKind::Lint);
    let mut causes = Vec::<Cause>::new();
    for cause in output::signs(&call.output, is_lint).into_iter().filter_map(|it| of_sign(call, it))
    {
        if !causes.iter().any(|earlier| earlier.key == cause.key) {
            causes.push(cause);
        }
    }
    causes
}

impl Cause {
    fn new(class: Class, key: String, line: String, command: String) -> Self {
        Self {
            class,
            key,
            variant: String::new(),
            line,
            command,
            detail: Detail::None,
            title: None,
        }
    }
}

/// Returns the cause behind an error of a host's own tool, unless the agent only broke the host's
/// rules for using that tool.
fn of_host(call: &PastCall, error: ToolError) -> Option<Cause> {
    let message = call.output.lines().find(|line| hosts::tool_error(line) == Some(error));
    let message = text::line(message.or(salient::headline(&call.output))?, MAX_MESSAGE);
    let command = call.action.head.clone();
    let (class, key, line) = match error {
        ToolError::Protocol => return None,
        ToolError::MissingPath => {
            return missing_path(call, action::given_path(call.input())?, &message);
        }
        ToolError::TextNotFound => (Class::Platform, TEXT_NOT_FOUND.to_owned(), message),
        ToolError::UnknownName => {
            // The list of what is available follows, and differs from day to day.
            let first = message.split(". ").next().unwrap_or_default().to_owned();
            (Class::Usage, first.to_lowercase(), first)
        }
        ToolError::TimedOut => (Class::Usage, format!("timed out {command}"), message),
        ToolError::Sandbox => {
            let sign = output::signs(&call.output, false).into_iter().next();
            let named =
                sign.and_then(|it| of_sign(call, it)).filter(|it| it.class == Class::Sandbox);
            let key = format!("refused {}", program(&command));
            return named.or(Some(Cause::new(Class::Sandbox, key, message, command)));
        }
    };
    Some(Cause::new(class, key, line, command))
}

fn of_sign(call: &PastCall, Sign { line, meaning }: Sign) -> Option<Cause> {
    let only_reads = call.action.effect == Effect::Reads;
    match meaning {
        Meaning::MissingPath(path) => missing_path(call, &path, &line),
        Meaning::FailedTest => {
            let name: String = line.chars().filter(|it| it.is_alphabetic()).collect();
            let cause = Cause::new(Class::Code, name, line, call.action.head.clone());
            Some(Cause { detail: Detail::FailedTest, ..cause })
        }
        Meaning::Lint { linter, findings } => {
            let command = culprit::of(call, Class::Lint, &line, "");
            let cause = Cause::new(Class::Lint, format!("lint {linter}"), line, command);
            Some(Cause { detail: Detail::Lint { linter, findings }, ..cause })
        }
        // A page that a tool tried to fetch is a guess, like a search that finds nothing.
        Meaning::Known { key, .. }
            if key.starts_with("request") && call.shell_line.is_none() && only_reads =>
        {
            None
        }
        Meaning::Known { class, key, name } => {
            let command = culprit::of(call, class, &line, &name);
            let fill = |template: &str| {
                let filled = template
                    .replace("{program}", program(&command))
                    .replace("{command}", &command)
                    .replace("{server}", server(call).unwrap_or(&command))
                    .replace("{scope}", &scope(&name))
                    .replace("{name}", &path_end(name.trim_start_matches('-')));
                filled.trim().to_owned()
            };
            let (key, title) = key.split_once(" = ").map_or((key, None), |it| (it.0, Some(it.1)));
            let title = title.map(fill);
            let (key, variant) = key.split_once(';').unwrap_or((key, ""));
            let (key, variant) = (fill(key), fill(variant));
            Some(Cause { variant, title, ..Cause::new(class, key, line, command) })
        }
        // What a search or a viewer printed before it failed is the content of files.
        Meaning::Unknown { .. }
            if only_reads && call.shell_line.is_some() && !opens_error(&line) =>
        {
            None
        }
        Meaning::Unknown { in_test } => {
            let command = culprit::of(call, Class::Unknown, &line, "");
            let masked = signature::of(&line);
            let words = masked.split(' ').filter(|it| it.contains(char::is_alphabetic)).count();
            let is_telling = words >= TELLING_WORDS
                || masked.contains(|it: char| it.is_alphabetic() && !it.is_ascii());
            let key = if is_telling { masked } else { format!("{command}: {masked}") };
            let detail = match (in_test, only_reads) {
                (true, _) => Detail::InTest,
                (_, true) => Detail::InRead,
                _ => Detail::None,
            };
            let class =
                if names_source_line(&line) && !in_test { Class::Code } else { Class::Unknown };
            let variant = names_in(&line);
            let cause = Cause::new(class, key, line, command);
            (words > 0).then_some(Cause { variant, detail, ..cause })
        }
    }
}

/// Tells whether an error opens with a line and a column of a file, as a compiler's does in any
/// language.
fn names_source_line(line: &str) -> bool {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"^(?:[^ ]+ )?[^ ]+\.[A-Za-z]+(?::\[?|\()[0-9]+(?:[:,][0-9]+|: (?:error|错误))",
        )
    });
    PLACE.is_match(line)
}

/// Tells whether a line opens as a program's own error does: with one word and a colon.
fn opens_error(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(speaker, _)| speaker.chars().all(char::is_alphabetic))
}

fn missing_path(call: &PastCall, path: &str, line: &str) -> Option<Cause> {
    let path = path.replace('\\', "/").trim_end_matches('/').to_owned();
    // A hidden file mostly lies at the top of a checkout, whose own name differs between people.
    let name = path.rsplit('/').next().unwrap_or_default();
    let end = if name.starts_with('.') { name.to_owned() } else { path_end(&path) };
    if !end.contains(char::is_alphabetic) || hosts::is_own_file(&path) {
        return None;
    }
    let command = culprit::of(call, Class::Unknown, line, "");
    let has_fallback = call.shell_line.as_ref().is_some_and(|it| it.contains("||"));
    let is_probe = has_fallback || matches!(command.as_str(), "ls" | "stat");
    let line = if line.contains(&end) { line.to_owned() } else { format!("{end}: {line}") };
    let cause = Cause::new(Class::Unknown, format!("path {end}"), line, command);
    Some(Cause { detail: Detail::MissingPath { path, is_probe }, ..cause })
}

/// Returns the last two parts of a path, which are the same in every checkout of a project.
fn path_end(path: &str) -> String {
    let parts: Vec<_> =
        path.split(['/', '\\']).filter(|it| !matches!(*it, "" | "." | "..")).collect();
    parts[parts.len().saturating_sub(2)..].join("/")
}

/// Returns the package that a module belongs to, as `@shop` for `@shop/cart` and `app` for
/// `app.models`. A module that is named by its path is its own package.
fn scope(module: &str) -> String {
    let first = module.split('/').next().unwrap_or(module);
    let is_path = module.starts_with(['.', '/', '~']) || module.contains('\\') || first == "@";
    let has_domain = first.contains('.') && first != module;
    if is_path || has_domain {
        path_end(module)
    } else {
        first.split('.').next().unwrap_or(first).to_owned()
    }
}

/// Returns the program in a command's name.
pub fn program(command: &str) -> &str {
    command.split(' ').next().unwrap_or(command)
}

/// Returns the host name in the first URL of a call.
fn server(call: &PastCall) -> Option<&str> {
    let (_, rest) = call.action.text.split_once("://")?;
    rest.split(['/', ':', '"', '\'', ' ', '?']).next()
}

/// Lists the names in an error line that may identify its cause, although they are masked when
/// errors are grouped: quoted words and identifiers, but not paths, numbers or ids.
fn names_in(line: &str) -> String {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r#"['"`‘“]([A-Za-z@][A-Za-z_.:@-]+)['"`’”]|(?:^| )([A-Za-z]+(?:_[A-Za-z]+)+)(?:$|[ ,:])"#,
        )
    });
    let names = NAME.captures_iter(line).filter_map(|it| it.get(1).or(it.get(2)));
    names.map(|it| it.as_str()).collect::<Vec<_>>().join(" ")
}
