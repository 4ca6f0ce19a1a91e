//! Finds an option, script or skill that agents keep using although it does not exist.

use std::sync::LazyLock;

use regex::Regex;

use super::trial::WINDOW;
use super::{Absent, Cure, Failed, Fix, Sort, usual};
use crate::base::text;
use crate::base::trace::response::Response;
use crate::base::trace::signature::MASK;
use crate::base::trace::{quote, shell, wrappers};
use crate::hosts::{self, ToolError};
use crate::learning::topics::History;

/// How many bytes at the start of a failed call's output are searched for a message that an option,
/// script or skill does not exist.
const OPENING: usize = 2000;

/// Returns the fix for a failure in which most conversations used the same nonexistent option,
/// script or skill. `observed` is what agents then changed, if most changed the same thing.
pub fn find(failed: &[Failed<'_>], observed: Option<&Cure>, history: &History) -> Option<Cure> {
    let seen = failed.iter().filter_map(|it| Some((it.conversation, complaint(it)?)));
    let (sort, name) = usual::value(seen, usual::count(failed.iter().map(|it| it.conversation)))?;
    let instead = match observed.map(|it| &it.fix) {
        Some(Fix::Observed(observed)) => match observed.changes.first()? {
            it @ (Response::With(_) | Response::Swap(..) | Response::Instead(_)) => {
                Some(it.subject().to_owned())
            }
            Response::Without(_) => None,
            // The name does exist if it works in another folder, or after another command.
            _ => return None,
        },
        _ => None,
    };
    let instead =
        instead.or_else(|| by_hand(&name, failed, history).filter(|_| sort == Sort::Skill));
    // Whether a script exists depends on the folder, unless agents went on to use another.
    if matches!(sort, Sort::TaskOf(_)) && instead.is_none() {
        return None;
    }
    let fix = Fix::Absent(Absent { sort, name, instead });
    Some(match observed {
        Some(observed) => Cure { fix, ..observed.clone() },
        None => Cure::untried(fix),
    })
}

/// Returns the shell command that agents in most conversations ran in place of a skill that does
/// not exist. The command must contain the skill's name.
fn by_hand(skill: &str, failed: &[Failed<'_>], history: &History) -> Option<String> {
    let seen = failed.iter().filter_map(|it| {
        let later = history.runs[it.place.0].calls[it.place.1 + 1..].iter().take(WINDOW);
        let commands = later.filter_map(|it| it.shell_line.as_deref()).flat_map(shell::split);
        let mut names = commands.map(|it| usual::name_in(wrappers::split_prefix(&it.words).1));
        Some((it.conversation, names.find(|name| name.split(' ').any(|word| word == skill))?))
    });
    quote::action(&usual::value(seen, usual::count(failed.iter().map(|it| it.conversation)))?)
}

/// Returns the name that a failed call's output says does not exist, if the call did use that name.
fn complaint(failed: &Failed<'_>) -> Option<(Sort, String)> {
    static OPTION: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i-u)(?:(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such|unsupported) ",
            r"(?:shorthand |command-line )?(?:flag|option|argument|switch)s?|flag provided but not defined)",
            r#"[: ]+(?:-- )?['"`]?(-{0,2}[a-z][a-z0-9-]*)"#,
        ))
    });
    static FIELD: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"(?i-u)unknown (?:json )?field[: ]+['"`]?(\w+)"#));
    static TASK: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i-u)(?:missing script|script not found|no rule to make target|(?:no|unknown) (?:task|recipe|command)",
            r#"|does not contain recipe|to build task|\b(?:task|command))[: ]+['"`]([\w:.-]+)"#,
        ))
    });
    static SKILL: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r#"(?i-u)(?:skill|agent(?:[ _]type)?|command)[: ]+['"`/]?([\w:-]+)"#)
    });
    let output = text::head(&failed.call.output, OPENING);
    let named = |pattern: &Regex| Some(pattern.captures(output)?.get(1)?.as_str());
    let Some(line) = &failed.call.shell_line else {
        let is_unknown = hosts::tool_error(output) == Some(ToolError::UnknownName);
        return Some((Sort::Skill, quote::action(named(&SKILL).filter(|_| is_unknown)?)?));
    };
    // Each of these returns the command that was given the name, and the name as it was typed.
    let user_of = |is_name: &dyn Fn(&str) -> bool| {
        shell::split(line).into_iter().find_map(|command| {
            let words = wrappers::split_prefix(&command.words).1;
            let parts =
                |word: &String| word.split([',', '=']).find(|it| is_name(it)).map(str::to_owned);
            let (at, name) =
                words.iter().enumerate().skip(1).find_map(|(at, it)| Some((at, parts(it)?)))?;
            Some((quote::command(&usual::name_in(&words[..at])), quote::action(&name)?))
        })
    };
    let option = || {
        let name = named(&OPTION)?.trim_start_matches('-');
        let (command, name) =
            user_of(&|it| it.starts_with('-') && it.trim_start_matches('-') == name)?;
        Some((Sort::OptionOf(command), name))
    };
    let exact = |pattern: &Regex, sort: fn(String) -> Sort| {
        let name = named(pattern)?;
        user_of(&|it| it == name).map(|(command, name)| (sort(command), name))
    };
    let found =
        option().or_else(|| exact(&FIELD, Sort::FieldOf)).or_else(|| exact(&TASK, Sort::TaskOf));
    found.filter(|(_, name)| !name.contains(MASK))
}
