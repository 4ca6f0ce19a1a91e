//! Finds the file or URL that agents meant when they asked for one that does not exist. They seldom
//! retry the same call, so the right one is looked for among other calls.

use super::trial::WINDOW;
use super::{Absent, Cure, Failed, Fix, Observed, Sort, usual};
use crate::base::trace::action::{Action, Effect};
use crate::base::trace::quote;
use crate::base::trace::response::{self, Response};
use crate::base::trace::signature::MASK;
use crate::hosts::{self, ToolError};
use crate::learning::topics::History;
use crate::learning::topics::history::Status;

/// Returns the cure for reading a file that does not exist, if agents mostly went on to read the
/// same other file: one with another ending, or of the same name in another folder.
pub fn file(failed: &[Failed<'_>], history: &History) -> Option<Cure> {
    let found_next = |failed: &Failed<'_>| {
        let (action, output) = (&failed.call.action, &failed.call.output);
        let is_missing = hosts::tool_error(output) == Some(ToolError::MissingPath)
            || (action.effect == Effect::Reads && output.contains("No such file"));
        let (run, at) = Some(failed.place).filter(|_| is_missing)?;
        let later = history.runs[run].calls[at + 1..].iter().take(WINDOW);
        let read =
            later.filter(|it| it.status == Status::Worked && it.action.effect == Effect::Reads);
        let mut read = read.flat_map(|it| paths(&it.action));
        let pair = read.find_map(|new| paths(action).find_map(|old| difference(&old, &new)))?;
        Some((failed.conversation, pair))
    };
    let seen: Vec<_> = failed.iter().filter_map(found_next).collect();
    let ((old, new), conversations) = usual::ranked(seen.iter().cloned()).into_iter().next()?;
    if 3 * conversations < usual::count(failed.iter().map(|it| it.conversation)) {
        return None;
    }
    let whole = |path: &str| quote::action(path).filter(|it| !it.contains(MASK));
    let absent = Absent { sort: Sort::File, name: whole(&old)?, instead: Some(whole(&new)?) };
    let worked = seen.iter().filter(|(_, pair)| pair.1 == new).count();
    Some(Cure { tried: worked, worked, conversations, ..Cure::untried(Fix::Absent(absent)) })
}

/// Lists the operands of a call that may be the paths of files, with forward slashes.
fn paths(action: &Action) -> impl Iterator<Item = String> {
    let is_path = |it: &&str| it.contains('.') && !it.contains(['*', '|', ' ', '$']);
    let operands = action.operands.iter().map(|it| it.trim_matches('"')).filter(is_path);
    operands.map(|it| it.replace("\\\\", "/").replace('\\', "/"))
}

/// Returns two paths without their common leading folders, if they may be meant for the same file:
/// they differ only in extension, or only in folder.
fn difference(old: &str, new: &str) -> Option<(String, String)> {
    let (old, new) = (Vec::from_iter(old.split('/')), Vec::from_iter(new.split('/')));
    let stem = |name: &&str| Some(name.rsplit_once('.')?.0.to_owned()).filter(|it| !it.is_empty());
    let shared = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let is_same_folder = shared + 1 == old.len() && shared + 1 == new.len();
    let is_alike = if is_same_folder {
        stem(old.last()?)? == stem(new.last()?)?
    } else {
        old.last() == new.last() && shared < old.len().min(new.len())
    };
    let (old, new) = (old[shared..].join("/"), new[shared..].join("/"));
    // A path that only gained or lost its start was read from another working folder.
    let is_relative_form = shared == 0 && (old.ends_with(&new) || new.ends_with(&old));
    (is_alike && !is_relative_form).then_some((old, new))
}

/// Returns the fix for calls that use a wrong form of URL, if the same command often worked with a
/// URL whose path has the same words in the same order.
pub fn url(failed: &[Failed<'_>], history: &History) -> Option<Cure> {
    let wrong = usual::ranked(failed.iter().filter_map(|it| {
        Some((it.conversation, (&it.call.action.head, response::shape(&it.call.action)?)))
    }));
    let head = wrong.first()?.0.0;
    let right = usual::ranked(history.runs.iter().flat_map(|run| {
        let worked = run.calls.iter().filter(|it| it.status == Status::Worked);
        let same_command = worked.filter(|it| it.action.head == *head);
        same_command.filter_map(|it| Some((run.conversation, response::shape(&it.action)?)))
    }));
    let words = |shape: &[String]| Vec::from_iter(shape.iter().filter(|it| *it != "N").cloned());
    let mut never_right = wrong.iter().filter(|((command, shape), _)| {
        *command == head && right.iter().all(|(other, _)| other != shape)
    });
    let (change, conversations) = never_right.find_map(|((_, old), _)| {
        let (new, conversations) = right.iter().find(|(new, _)| words(new) == words(old))?;
        let (old, new) = response::ends_that_differ(old, new)?;
        Some((Response::Reshape(old.into(), new.into()).quoted()?, *conversations))
    })?;
    let commands = vec![quote::command(head)];
    let observed = Observed { changes: vec![change], commands, path: None, is_occasional: false };
    Some(Cure { conversations, ..Cure::untried(Fix::Observed(observed)) })
}
