//! Finds the calls of `penta check`, in git's hook and in workflows, that a change removes or
//! makes less able to stop a commit or a pull request.

use serde_json::Value;

use super::read::{readable, readable_in};
use crate::base::Error;
use crate::base::document::{self, Document};
use crate::base::git::Snapshot;
use crate::base::trace::lenient::to_list;
use crate::base::trace::shell;

const HOOK: &str = ".githooks/pre-commit";
const WORKFLOWS: &str = ".github/workflows";
/// The events on which a workflow checks a change before it is merged.
const TRIGGERS: [&str; 3] = ["pull_request", "pull_request_target", "merge_group"];

/// One call of `penta check` in a hook or workflow, with everything that decides whether the call
/// runs and whether it can fail.
struct Call {
    path: String,
    line: usize,
    /// The arguments of one call of `penta check`, without the options that only choose the output.
    arguments: Vec<String>,
    ignores_failure: bool,
    /// The `if` conditions of the CI job and step that call `penta check`, and the values of the
    /// variables that the call uses.
    conditions: Vec<Value>,
    /// The events among [`TRIGGERS`] on which the CI workflow with this call of `penta check` runs,
    /// each with that event's filters.
    triggers: Vec<(&'static str, Value)>,
}

pub fn weakened(before: &Snapshot<'_>, after: &Snapshot<'_>) -> Vec<Error> {
    let (old_calls, new_calls) = (calls(before), calls(after));
    let weakened = |old: &Call| {
        // A call that only moved to another workflow checks as before.
        if new_calls.iter().any(|new| weakening(old, new).is_none()) {
            return None;
        }
        Some(match new_calls.iter().find(|new| new.path == old.path) {
            Some(new) => Error::new(weakening(old, new)?).at(&new.path, new.line),
            None => Error::new("this file no longer runs `penta check`").at(&old.path, 1),
        })
    };
    old_calls.iter().filter_map(weakened).collect()
}

/// Describes how a changed call of `penta check` may let through what the old call stopped, or
/// returns `None` if it is as strict.
fn weakening(old: &Call, new: &Call) -> Option<String> {
    for (trigger, old_filters) in &old.triggers {
        match new.triggers.iter().find(|(name, _)| name == trigger) {
            None => return Some(format!("this workflow no longer runs on `{trigger}`")),
            Some((_, filters)) if is_narrower(old_filters, filters) => {
                return Some(format!("this workflow runs on fewer `{trigger}` events"));
            }
            Some(_) => {}
        }
    }
    let has_base = |call: &Call| call.arguments.iter().any(|it| it == "--base");
    let what = if new.ignores_failure && !old.ignores_failure {
        "a failure of `penta check` is now ignored"
    } else if has_base(old) && !has_base(new) {
        "`penta check` loses `--base`, so it no longer judges the change"
    } else if old.arguments != new.arguments && !old.arguments.is_empty() {
        "`penta check` has its arguments changed"
    } else if new.conditions.iter().any(|it| !old.conditions.contains(it)) {
        "`penta check` now depends on another condition or variable"
    } else {
        return None;
    };
    Some(what.into())
}

/// Tells whether the changed filters of a CI workflow's trigger may skip an event on which the
/// workflow ran before.
fn is_narrower(old: &Value, new: &Value) -> bool {
    let list = |filters: &Value, key: &str| filters.get(key).cloned().map(to_list);
    let has_more = |one: &[String], other: &[String]| one.iter().any(|it| !other.contains(it));
    let admits_less = |key: &str| match (list(old, key), list(new, key)) {
        (Some(was), Some(is)) => {
            has_more(&was, &is) || is.iter().any(|it| it.starts_with('!') && !was.contains(it))
        }
        // These are GitHub's default `types` for a pull request.
        (None, Some(is)) if key == "types" => {
            has_more(&["opened", "synchronize", "reopened"].map(String::from), &is)
        }
        (was, is) => was.is_none() && is.is_some(),
    };
    let ignores_more = |key: &str| {
        has_more(&list(new, key).unwrap_or_default(), &list(old, key).unwrap_or_default())
    };
    ["branches", "paths", "types"].into_iter().any(admits_less)
        || ["branches-ignore", "paths-ignore"].into_iter().any(ignores_more)
}

fn calls(files: &Snapshot<'_>) -> Vec<Call> {
    let is_yaml = |path: &str| path.ends_with(".yml") || path.ends_with(".yaml");
    let mut calls = readable(files, HOOK).map_or(Vec::new(), |it| in_script(&it, it.text()));
    calls.extend(readable_in(files, WORKFLOWS, is_yaml).iter().flat_map(in_workflow));
    calls
}

fn in_workflow(file: &Document) -> Vec<Call> {
    // GitHub does not run a workflow that it cannot read.
    let workflow = Value::from(document::plain_yaml(file.text()).unwrap_or_default());
    let events = &workflow["on"];
    let filters_of = |trigger: &'static str| {
        let is_listed = || !events.is_object() && to_list(events.clone()).contains(&trigger.into());
        let filters = events.get(trigger).cloned().or_else(|| is_listed().then_some(Value::Null));
        filters.map(|filters| (trigger, filters))
    };
    let mut calls = Vec::new();
    for job in workflow["jobs"].as_object().into_iter().flat_map(|jobs| jobs.values()) {
        for step in job["steps"].as_array().into_iter().flatten() {
            let continues_on_error =
                |it: &Value| it.get("continue-on-error").is_some_and(|value| *value != false);
            for mut call in in_script(file, step["run"].as_str().unwrap_or_default()) {
                call.ignores_failure |= continues_on_error(job) || continues_on_error(step);
                call.triggers = TRIGGERS.into_iter().filter_map(filters_of).collect();
                call.conditions.extend([job, step].iter().filter_map(|it| it.get("if")).cloned());
                let variables = [&workflow, job, step].map(|it| it["env"].as_object());
                for (name, value) in variables.into_iter().flatten().flatten() {
                    let is_used = call.arguments.iter().any(|it| it.contains(name.as_str()));
                    call.conditions.extend(is_used.then(|| value.clone()));
                }
                calls.push(call);
            }
        }
    }
    calls
}

/// Finds the calls of `penta check` in a shell script, which is all or a part of `file`.
fn in_script(file: &Document, script: &str) -> Vec<Call> {
    let mut calls = Vec::new();
    let mut stops_on_failure = true;
    for line in script.replace("\r\n", "\n").replace("\\\n", " ").lines() {
        if ["exit", "exit 0"].contains(&line.trim_end()) {
            break;
        }
        stops_on_failure &= !line.trim().starts_with("set +e");
        let Some(arguments) = shell::split(line).iter().find_map(arguments_of_check) else {
            continue;
        };
        let place = file.text().find(line.trim()).map_or(1, |offset| file.line_at(offset));
        calls.push(Call {
            path: file.path().into(),
            line: place,
            arguments,
            ignores_failure: !stops_on_failure || hides_failure(line),
            conditions: Vec::new(),
            triggers: Vec::new(),
        });
    }
    calls
}

fn arguments_of_check(command: &shell::Command) -> Option<Vec<String>> {
    let at = command.words.iter().position(|it| it == "check")?;
    // The hook calls penta through a variable.
    let is_penta = |word: &String| word.contains("penta") || word == "$program";
    if !command.words[..at].iter().any(is_penta) || ["echo", ":"].contains(&&*command.words[0]) {
        return None;
    }
    let mut words = command.words[at + 1..].iter().flat_map(|it| it.splitn(2, '='));
    let mut arguments = Vec::new();
    while let Some(word) = words.next() {
        match word {
            "--format" => drop(words.next()),
            "--json" => {}
            _ => arguments.push(word.to_owned()),
        }
    }
    Some(arguments)
}

/// Tells whether the rest of a shell line after `penta check` makes the line succeed in any case,
/// as `|| true` does.
fn hides_failure(line: &str) -> bool {
    let rest = line.split_once(" check").map_or(line, |(_, rest)| rest);
    let rest = rest.split(" #").next().unwrap_or(rest).trim_end();
    let succeeds = |fallback: &str| {
        fallback.contains("exit 0") || !(fallback.contains("exit") || fallback.contains("false"))
    };
    rest.split_once("||").is_some_and(|(_, fallback)| succeeds(fallback))
        || rest.split(';').skip(1).any(|it| ["true", ":", "exit 0"].contains(&it.trim()))
        || rest.ends_with(" &")
}
