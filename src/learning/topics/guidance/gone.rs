//! Tells whether a script, a task, an option, a file or a skill that a line names no longer exists.

use std::sync::LazyLock;

use regex::Regex;

use super::attempts::{self, MIN_CONVERSATIONS, Position, Suspect};
use super::directive::Target;
use super::line;
use crate::base::text;
use crate::hosts::{self, ToolError};
use crate::learning::topics::History;
use crate::learning::topics::history::PastCall;

/// The most bytes of each line of a call's output that are searched for a message that something is
/// missing. A longer line is data.
const MAX_REPORT: usize = 400;

/// Lists the calls that reported a command or path from an instruction file as missing, each with
/// its error line, if it has not worked since. Something that was missing only now and then needed
/// a set-up step, or was looked for in the wrong folder.
pub fn reports(suspect: &Suspect<'_>, history: &History) -> Option<Vec<(Position, String)>> {
    let target = &suspect.directive.target;
    let reported = |at: &Position| Some((*at, report(at.call_in(history), target)?));
    let all: Vec<_> = suspect.failures.iter().filter_map(reported).collect();
    if all.len() < MIN_CONVERSATIONS {
        return None;
    }
    let attempts = attempts::at(target, history);
    let mut latest: Vec<_> = attempts.iter().rev().map_while(reported).collect();
    latest.reverse();
    let calls: Vec<_> = latest.iter().map(|(at, _)| *at).collect();
    let has_lasted = attempts::conversations(&calls, history) >= MIN_CONVERSATIONS;
    (has_lasted && 2 * latest.len() > all.len()).then_some(latest)
}

/// Returns the word that an error message would name if a command or path from an instruction file
/// did not exist.
pub fn name_of(target: &Target) -> Option<&str> {
    match target {
        Target::Command(words) => {
            words.iter().skip(1).rfind(|word| !word.starts_with('-')).map(String::as_str)
        }
        _ => target.words().last().copied(),
    }
}

/// Finds the line in which a call's output says that a command, path or name from an instruction
/// file is missing or unknown.
fn report(call: &PastCall, target: &Target) -> Option<String> {
    let name = name_of(target)?;
    let is_path = matches!(target, Target::Path(_));
    let mut lines = call.output.lines().map(|it| text::head(it.trim(), MAX_REPORT));
    // A host's own tool does not always repeat the path that it could not find.
    if is_path && hosts::tool_error(&call.output) == Some(ToolError::MissingPath) {
        return lines.next().map(str::to_owned);
    }
    lines.find(|line| says_is_missing(line, name, is_path)).map(str::to_owned)
}

/// Tells whether a line of output says that `name` itself is missing, and not something else.
fn says_is_missing(line: &str, name: &str, is_path: bool) -> bool {
    static BEFORE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)(?:(?:unknown|unrecogni[sz]ed|unexpected|undefined|invalid|illegal|missing|no such|",
            r"no|(?:cannot|can't|could not|couldn't|unable to) (?:find|open|locate|access|stat)|",
            r"no rule to make|know how to build|does not contain|couldn't find a)(?: a| lifecycle)? ",
            r"(?:script|task|target|(?:sub)?command|recipe|phase|scheme|skill|agent|tool|option|",
            r"flag|argument|switch|choice|(?:input )?file(?: or directory)?|path|module)s?",
            r"(?: named| available| found)?|not found|does not exist|not defined|can(?:no|')t ",
            r"(?:access|stat|open)|(?:找不到|未找到|未知|无法识别|不存在)\p{Han}{0,6})[:：]?$",
        ))
    });
    static AFTER: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(concat!(
            r"(?i)^(?:(?:(?:command|is|was) )?not (?:found|defined|recogni[sz]ed|a \w+ command)|",
            r"does not exist|(?:\[Errno 2\] )?no such file|",
            r"不存在|未找到|不是内部|没有那个文件|项识别为)",
        ))
    });
    const MARKS: [char; 11] = [' ', '"', '\'', '`', '‘', '’', '“', '”', ':', '：', '\\'];
    let line = if is_path { line.replace('\\', "/") } else { line.to_owned() };
    let name = name.trim_start_matches("./");
    line::find_names(&line, name).into_iter().any(|span| {
        let (mut before, after) = (&line[..span.start], &line[span.end..]);
        if is_path {
            // The report may give the whole path, of which the line has only the end.
            before = before.trim_end_matches(|c| !MARKS[..8].contains(&c));
        }
        let is_in_path = !is_path && before.ends_with('/');
        !is_in_path
            && !after.starts_with('/')
            && (BEFORE.is_match(before.trim_end_matches(MARKS))
                || AFTER.is_match(after.trim_start_matches(MARKS)))
    })
}
