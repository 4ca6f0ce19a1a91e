//! Gives a group of failures its title, to which a cure may later be added.

use super::cause::{self, Detail};
use super::group::{self, Case, Group};
use super::{Class, Failure, wording};
use crate::base::text;
use crate::base::trace::signature::MASK;

/// The most characters of the error in a title, which leaves room for the cure.
const MAX_ERROR: usize = 120;
/// The most characters of a command's name in a title.
const MAX_NAME: usize = 60;
/// How many of a group's different errors a title names.
const NAMED: usize = 3;
/// The most parts of a path that a title shows.
const PATH_PARTS: usize = 5;

/// Returns the title of a group: what fails, and with which error.
pub fn of(group: &Group, cases: &[&Case], failure: &Failure) -> String {
    let subject = match &failure.command {
        Some(command) => format!("{} fails", text::code(command, MAX_NAME)),
        None => several_commands(group),
    };
    // The subject already names the program with which the error opens.
    let speaker = failure.command.as_deref().map(|it| format!("{}: ", cause::program(it)));
    let error = speaker.and_then(|it| failure.error.strip_prefix(&it)).unwrap_or(&failure.error);
    let error = wording::fitted(error.trim_end_matches(['.', ':', '。']), MAX_ERROR);
    let causes = group::ranked(group.cases.iter().map(|it| (it.cause.key.as_str(), it)));
    match (&cases[0].cause.detail, group.class) {
        (Detail::Lint { linter, .. }, _) => match failure.rules.join(", ") {
            rules if rules.is_empty() => format!("{subject} on findings of {linter}"),
            rules => format!("{subject} on lint rules, most often {rules}"),
        },
        (Detail::MissingPath { path, .. }, _) => {
            let path = text::code(&shared_end(path, group), MAX_ERROR);
            format!("Agents look for {path}, which does not exist")
        }
        (Detail::FailedTest, _) => format!("A test fails, and passes when run again: {error}"),
        (_, Class::Sandbox) => {
            let denied = causes.iter().filter_map(|(key, _)| key.strip_prefix("denied "));
            match denied.take(NAMED).collect::<Vec<_>>().join(", ") {
                denied if denied.is_empty() => format!("{subject}: {error}"),
                denied => {
                    let reason = failure
                        .error
                        .rsplit([':', '['])
                        .find(|it| it.trim().contains(' ') && !it.ends_with(']'));
                    let reason = text::line(reason.unwrap_or(&error), MAX_NAME);
                    format!("{subject} when denied {denied}: {reason}")
                }
            }
        }
        (_, Class::Platform)
            if cases.iter().any(|it| it.cause.variant != cases[0].cause.variant) =>
        {
            let variants =
                group::ranked(group.cases.iter().map(|it| (it.cause.variant.as_str(), it)));
            let named: Vec<_> = variants.iter().take(NAMED).map(|(it, _)| *it).collect();
            format!("This system's programs lack options that agents use: {}", named.join("; "))
        }
        (_, Class::Format) if error.contains(MASK) => format!("{subject} on unformatted code"),
        (_, Class::Format) => {
            format!("{subject} on unformatted code: {}", error.trim_start_matches("× "))
        }
        _ if group.companions > 0 => {
            format!("{subject}: {error}, and {} like it", text::count(group.companions, "other"))
        }
        _ => format!("{subject}: {error}"),
    }
}

/// Says what fails when no one command mostly does.
fn several_commands(group: &Group) -> String {
    let commands = group::ranked(group.cases.iter().map(|it| (&it.cause.command, it)));
    let named: Vec<_> = commands.iter().take(2).map(|(it, _)| text::code(it, MAX_NAME)).collect();
    let programs =
        group::ranked(group.cases.iter().map(|it| (cause::program(&it.cause.command), it)));
    if let [(program, _)] = programs[..] {
        format!("{} commands fail", text::code(program, MAX_NAME))
    } else if commands.len() > named.len() {
        format!("{} and others fail", named.join(", "))
    } else {
        format!("{} fail", named.join(" and "))
    }
}

/// Returns the end of a path that all of a group's missing paths share, without a checkout's folder.
fn shared_end(path: &str, group: &Group) -> String {
    let parts: Vec<_> = path.split('/').collect();
    let is_shared = |end: &String| {
        let has_end = |case: &Case| matches!(&case.cause.detail, Detail::MissingPath { path, .. } if path.ends_with(end));
        group.cases.iter().all(has_end)
    };
    let ends =
        (1..=parts.len().min(PATH_PARTS)).rev().map(|count| parts[parts.len() - count..].join("/"));
    ends.into_iter().find(is_shared).unwrap_or_else(|| path.to_owned())
}
