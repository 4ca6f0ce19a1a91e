//! Writes the rule for a topic in English.

use super::{lint_advice, named_folder};
use crate::base::trace::failure::{CheckKind, check_kind};
use crate::base::trace::response::Response;
use crate::learning::gepa::wording::{code, list};
use crate::learning::topics::command::{ProjectCommand, Purpose};
use crate::learning::topics::cure::{Absent, Linter, Observed, Sort};

/// Writes a rule in English that says how to avoid a failure. `error` is the failure's error as a
/// code span.
pub fn preventive(cure: &Observed, error: Option<String>) -> Option<String> {
    let subjects: Vec<_> = cure.changes.iter().map(|it| it.subject().to_owned()).collect();
    let all = list(&subjects, " and ");
    let (commands, they_fail) = match &cure.commands[..] {
        [] => ("commands".to_owned(), "they fail"),
        [only] => (code(only), "it fails"),
        several => (series(several), "they fail"),
    };
    let mut otherwise = format!("otherwise {they_fail}");
    let advice = match cure.changes.first()? {
        Response::Repeat => return None,
        Response::Step(step) => {
            let steps = list(&subjects, ", then ");
            if check_kind(step.name()) == Some(CheckKind::Install) {
                otherwise = "otherwise commands fail".into();
                format!("Run {steps} first in a new checkout or worktree")
            } else {
                format!("Run {steps} before {commands}")
            }
        }
        Response::With(_) => match &cure.path {
            Some(path) => format!("Pass {all} to {commands} for {}", code(path)),
            None => format!("Pass {all} to {commands}"),
        },
        Response::Without(_) => format!("Do not pass {all} to {commands}"),
        Response::Unwrapped(_) => {
            otherwise = "that fails".into();
            let commands = if cure.commands.is_empty() {
                "a command".into()
            } else {
                list(&cure.commands, " or ")
            };
            format!("Do not put {all} before {commands}")
        }
        Response::Swap(from, _) => {
            otherwise = "the latter fails".into();
            match &cure.commands[..] {
                [only] if !only.contains(&**from) => {
                    format!("With {commands}, use {all}, not {}", code(from))
                }
                _ => format!("Use {all}, not {}", code(from)),
            }
        }
        Response::Reshape(..) => {
            let pair = |change: &Response| match change {
                Response::Reshape(from, to) => {
                    Some(format!("{} in place of an address that ends in {}", code(to), code(from)))
                }
                _ => None,
            };
            let pairs = Vec::from_iter(cure.changes.iter().filter_map(pair)).join(", and ");
            if cure.commands.is_empty() {
                format!("Use {pairs}")
            } else {
                format!("With {commands}, use {pairs}")
            }
        }
        Response::After(command) => {
            format!("Put {} before {commands}", code(&format!("{command} &&")))
        }
        Response::Quote => {
            otherwise = "otherwise the shell changes them, and the call fails".into();
            "Quote arguments that hold spaces or signs such as `*`, `?`, `[` and `&`".into()
        }
        Response::InFolder(folder) => format!("Run {commands} from {}", named_folder(folder)),
        Response::Variable(it) if it.contains('=') => format!("Set {all} for {commands}"),
        Response::Variable(_) => {
            format!("Point {all} at a writable temporary folder for {commands}")
        }
        Response::AskApproval => {
            otherwise = format!("in the sandbox {they_fail}");
            format!("Ask for approval to run {commands} outside the sandbox")
        }
        Response::Instead(_) => {
            otherwise = "the latter fails".into();
            format!("Use {all}, not {commands}")
        }
        Response::Through(_) => format!("Run {commands} through {all}"),
    };
    let reason = error.map(|error| format!(": {otherwise} with {error}"));
    Some(format!("{advice}{}.", reason.unwrap_or_default()))
}

/// Writes a rule in English that says what to do when a sandbox blocks a command. `commands` are
/// those that it has blocked.
pub fn when_blocked(commands: &[String]) -> String {
    let such_as = (!commands.is_empty()).then(|| format!(" such as {}", list(commands, " or ")));
    format!(
        "When the sandbox blocks a command{}, ask for approval to run it outside the sandbox.",
        such_as.unwrap_or_default()
    )
}

/// Writes a rule in English that says which environment variables to set when a sandbox keeps
/// commands from writing to a folder.
pub fn writable_folder(variables: &[String]) -> String {
    let all = series(variables);
    format!(
        "In a sandbox, point {all} at a writable temporary folder: the default one is read-only there."
    )
}

/// Writes a rule in English that says that an option, script, skill or file does not exist.
pub fn absent(Absent { sort, name, instead }: &Absent) -> String {
    let name = code(name);
    let fact = match sort {
        Sort::File => format!("There is no {name} in this project"),
        Sort::OptionOf(command) => {
            format!("Do not pass {name} to {}: it has no such option", code(command))
        }
        Sort::FieldOf(command) => {
            format!("Do not ask {} for {name}: it has no such field", code(command))
        }
        Sort::TaskOf(runner) => format!("{} has no {name} in this project", code(runner)),
        Sort::Skill => format!("This project has no {name} skill or sub-agent, so do not call one"),
    };
    let advice = instead.as_deref().map(|it| format!(" Use {}.", code(it)));
    format!("{fact}.{}", advice.unwrap_or_default())
}

/// Writes a rule in English that says how to pass a linter or a format check.
pub fn linter(Linter { name, check, fixer, rules, messages }: &Linter) -> String {
    let check = check.as_deref().map(code);
    let (mut advice, mut others) = (Vec::new(), Vec::new());
    for rule in rules {
        match (lint_advice::of(rule), messages.get(rule)) {
            (Some(what), _) => advice.push(format!("{what} ({})", code(rule))),
            (None, Some(message)) => others.push(format!("{} ({message})", code(rule))),
            (None, None) => others.push(code(rule)),
        }
    }
    let (advice, others) = (advice.join("; "), others.join(", "));
    let linter = check.clone().or(name.clone()).unwrap_or("the linter".into());
    let mut sentences = Vec::new();
    if let Some(fixer) = fixer {
        let before = check.unwrap_or("you commit".into());
        sentences.push(format!("After editing, run {} before {before}.", code(fixer)));
    }
    if !advice.is_empty() {
        sentences.push(format!("So that {linter} passes the first time, {advice}."));
    } else if !others.is_empty() {
        if fixer.is_none() {
            sentences
                .push(format!("Write code that passes {linter}, and run it before you finish."));
        }
        sentences.push(format!("The commonest findings: {others}."));
    }
    sentences.join(" ")
}

/// Writes a rule in English that says which commands the project is built and checked with.
pub fn commands(project: &ProjectCommand) -> String {
    let lines: Vec<_> = project.needed.iter().map(|(_, line)| line.clone()).collect();
    let all = list(&lines, ", then ");
    match project.purpose() {
        _ if project.before_commit => format!("Before you commit, run {all}."),
        Purpose::AllChecks => format!("Check your changes with {all}."),
        purpose => format!("To {}, run {all}.", purpose.verb()),
    }
}

/// Lists code spans with commas, and with "and" before the last.
fn series(items: &[String]) -> String {
    match items {
        [start @ .., last] if !start.is_empty() => {
            format!("{} and {}", list(start, ", "), code(last))
        }
        _ => list(items, ""),
    }
}
