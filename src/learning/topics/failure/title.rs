//! Gives a group of failures its title, to which a cure may later be added.

use super::cause::{self, Detail};
use super::group::{self, Case, Group};
use super::{Class, Failure, gist, wording};
use crate::base::text;

/// The most characters of the error message in a failure topic's title, which leaves room for the
/// fix.
const MAX_ERROR: usize = 120;
/// The most characters of a command's name in a failure topic's title.
const MAX_NAME: usize = 60;
/// How many different errors the title of one failure topic names.
const NAMED: usize = 3;
/// The most segments of a missing file's path that a failure topic's title shows.
const PATH_PARTS: usize = 5;
/// How many parts the path of a checkout usually has at most, as in `/home/ann/code/shop`.
const CHECKOUT_PARTS: usize = 4;

/// Writes the title of a topic about a recurring failure: its cause in plain words, or else which
/// command fails with which error.
pub fn of(group: &Group, cases: &[&Case], failure: &Failure) -> String {
    // The title already names the program with which the error opens.
    let speaker = failure.command.as_deref().map(|it| format!("{}: ", cause::program(it)));
    let error = gist::of(&failure.error);
    let error = speaker.and_then(|it| error.strip_prefix(&it)).unwrap_or(error);
    let error = wording::fitted(error, MAX_ERROR);
    let denied =
        group.cases.iter().filter_map(|it| Some((it.cause.key.strip_prefix("denied ")?, it)));
    let denied: Vec<_> = group::ranked(denied).into_iter().take(NAMED).map(|it| it.0).collect();
    let first = &cases[0].cause;
    match (&first.detail, group.class) {
        (Detail::Lint { linter, .. }, _) if failure.rules.is_empty() => {
            format!("Lint keeps failing on findings of {linter}")
        }
        (Detail::Lint { .. }, _) => format!("Lint keeps failing on {}", series(&failure.rules)),
        (Detail::MissingPath { path, .. }, _) => {
            let path = text::code(&shared_end(path, group), MAX_ERROR);
            format!("Agents look for {path}, which does not exist")
        }
        (Detail::FailedTest, _) => format!("A test fails, and passes when run again: {error}"),
        (_, Class::Sandbox) if !denied.is_empty() => {
            match group.cases.iter().any(|it| it.sequel.change.gets_round_sandbox()) {
                true => format!("The sandbox blocks {}", series(&denied)),
                false => format!("Commands are denied {}", series(&denied)),
            }
        }
        (_, Class::Platform) if cases.iter().any(|it| it.cause.variant != first.variant) => {
            let variants =
                group::ranked(group.cases.iter().map(|it| (it.cause.variant.as_str(), it)));
            let named: Vec<_> = variants.iter().take(NAMED).map(|(it, _)| *it).collect();
            format!("This system's programs lack options that agents use: {}", named.join("; "))
        }
        (_, Class::Format) if first.title.is_none() => "Checks fail on unformatted code".into(),
        _ => {
            let cause = first.title.clone().unwrap_or_else(|| match &failure.command {
                Some(command) => format!("{} fails: {error}", text::code(command, MAX_NAME)),
                None => format!("Commands fail: {error}"),
            });
            let others = text::count(group.companions, "other");
            match shared_folder(cases) {
                _ if group.companions == 0 => cause,
                Some(folder) => format!("{cause} in files under {folder}, with {others}"),
                None => format!("{cause}, with {others}"),
            }
        }
    }
}

/// Lists words with commas, and with "and" before the last.
fn series(items: &[impl AsRef<str>]) -> String {
    match &Vec::from_iter(items.iter().map(AsRef::as_ref))[..] {
        [start @ .., last] if !start.is_empty() => format!("{} and {last}", start.join(", ")),
        all => all.concat(),
    }
}

/// Names the folder within a checkout that holds the files which most errors point to.
fn shared_folder(cases: &[&Case]) -> Option<String> {
    let folders = cases.iter().filter_map(|case| {
        let path = case.cause.line.split([' ', '\'', '"']).find(|it| it.starts_with('/'))?;
        let parts: Vec<_> = path.split('/').skip(1 + CHECKOUT_PARTS).collect();
        (parts.len() > 2).then(|| (parts[..2].join("/"), *case))
    });
    let (folder, count) = group::ranked(folders).into_iter().next()?;
    let all = group::ranked(cases.iter().map(|it| ((), *it))).first()?.1;
    (2 * count > all).then(|| text::code(&folder, MAX_NAME))
}

/// Returns the last segments of a missing file's path that all the failed calls in a group share,
/// which leaves out the folders that differ between checkouts.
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
