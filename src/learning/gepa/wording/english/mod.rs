//! Writes a lesson's advice as a rule in English. Start with [`rule`]. `topic` writes the rules
//! for topics, with `lint_advice` for the well-known rules of linters.

mod lint_advice;
mod topic;

pub use topic::{absent, commands, linter, preventive, when_blocked, writable_folder};

use super::{code, errors, list};
use crate::base::trace::quote;
use crate::base::trace::response::Response;
use crate::learning::gepa::material::FILE_EDIT;
use crate::learning::gepa::patterns::{Advice, Habit, Relation, Remedy};
use crate::learning::topics::cure::ROOT;

pub fn rule(advice: &Advice) -> String {
    match advice {
        Advice::Recover { command, errors, remedy, never_repeat } => {
            let warning = if *never_repeat { " Do not just repeat the call." } else { "" };
            format!("{}, {}.{warning}", when(command, errors), act(remedy))
        }
        Advice::Refrain { command, errors, remedy: None } => {
            format!(
                "{}, do not repeat the call unchanged. Change it, or find the cause first.",
                when(command, errors)
            )
        }
        Advice::Refrain { command, errors, remedy: Some(remedy) } => {
            let attempt = match remedy {
                Remedy::Steps { commands, .. } => format!("run {}", list(commands, " and ")),
                other => act(other),
            };
            format!("{}, do not {attempt}, which does not clear it.", when(command, errors))
        }
        Advice::NeverRepeat { tool, example } => format!(
            "When a {} call fails, as with {}, never repeat it unchanged. Change the call, or find the cause first.",
            code(tool),
            code(example)
        ),
        Advice::Adopt(habit) => format!("{}.", adopt(habit)),
        Advice::Avoid(Habit { subject, relation: Relation::OptionOf(command), .. }) => {
            format!(
                "Avoid running {} with {}, which goes with failure.",
                named(command),
                code(subject)
            )
        }
        Advice::Avoid(habit) => format!("Avoid {}, which goes with failure.", code(&habit.subject)),
        Advice::Prefer { habit, over: Some(over) } => {
            format!(
                "{} rather than {}, for the same result at less cost.",
                adopt(habit),
                code(over)
            )
        }
        Advice::Prefer { habit, over: None } => {
            format!("{}, for the same result at less cost.", adopt(habit))
        }
    }
}

fn when(command: &str, all: &[String]) -> String {
    let with = errors(all, " or ").map(|errors| format!(" with {errors}")).unwrap_or_default();
    let command = if command.is_empty() { "a command".into() } else { code(command) };
    format!("When {command} fails{with}")
}

fn act(remedy: &Remedy) -> String {
    match remedy {
        Remedy::Steps { commands, corrects: true } => {
            format!("run {}, and use what you see to correct the call", list(commands, ", then "))
        }
        Remedy::Steps { commands, .. } => {
            format!("run {} before you retry", list(commands, ", then "))
        }
        Remedy::Change(response) => change(response),
        Remedy::Instead { command, under: None } => format!("use {} instead", code(command)),
        Remedy::Instead { command, under: Some(folder) } => {
            format!("use {} instead for paths under {}", code(command), code(folder))
        }
        Remedy::Retry { times, fallback } => {
            let times = if *times == 1 { "once".into() } else { format!("up to {times} times") };
            let then = fallback.as_ref().map(|it| format!(". If it still fails, {}", act(it)));
            format!("retry it {times}{}", then.unwrap_or_default())
        }
    }
}

/// Writes, in English, the part of a rule that says how to change a call that has failed.
fn change(response: &Response) -> String {
    let subject = code(response.subject());
    match response {
        Response::Repeat => "retry it".into(),
        Response::Step(_) => format!("run {subject} before you retry"),
        Response::Variable(it) if !it.contains('=') => {
            format!("point {subject} at a writable temporary folder")
        }
        Response::With(_) | Response::Variable(_) => format!("retry it with {subject}"),
        Response::Without(_) | Response::Unwrapped(_) => format!("retry it without {subject}"),
        Response::Swap(from, _) | Response::Reshape(from, _) => {
            format!("retry it with {subject} in place of {}", code(from))
        }
        Response::After(command) => format!("put {} before it", code(&format!("{command} &&"))),
        Response::Quote => "put the argument in quotes".into(),
        Response::InFolder(folder) => format!("run it in {}", named_folder(folder)),
        Response::AskApproval => "ask for approval to run it outside the sandbox".into(),
        Response::Instead(_) => format!("use {subject} instead"),
        Response::Through(_) => format!("run it through {subject}"),
    }
}

fn named_folder(folder: &str) -> String {
    if folder == ROOT { "the repository's root".into() } else { code(folder) }
}

fn adopt(Habit { subject, relation, .. }: &Habit) -> String {
    let subject = code(subject);
    match relation {
        Relation::Used => format!("Use {subject}"),
        Relation::OptionOf(command) => format!("Run {} with {subject}", named(command)),
        Relation::Before(other) => format!("Use {subject} before {}", named(other)),
        Relation::After(other) => format!("Use {subject} after {}", named(other)),
    }
}

fn named(command: &str) -> String {
    if command == FILE_EDIT { "editing files".into() } else { code(&quote::command(command)) }
}
