//! Checks that each command, flag, path and address in a rule comes from somewhere: the topic's
//! evidence, a call that worked, or the repository.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use super::name::{Name, Sort, has_words};
use super::{parts, repository};
use crate::base::{Error, Result, text};
use crate::learning::gepa::wording::quote;
use crate::learning::topics::history::{PastCall, Status};
use crate::learning::topics::{Moment, Topic, Topics};
use crate::store::project::Project;

/// How many calls after an occurrence of a topic are searched for the commands, flags and paths
/// that a rule for it mentions.
const CALLS_AFTER: usize = 12;
/// The programs and subcommands that download from the address that they are given.
const DOWNLOADERS: &str = "curl wget iwr irm Invoke-WebRequest Invoke-RestMethod install clone";

/// The messages, calls and outputs that are searched to confirm that the commands, flags and paths
/// in a rule are real.
struct Sources<'a> {
    /// What people said about the topic, and what the instruction files say.
    said: Vec<&'a str>,
    /// The calls that worked anywhere in the history, and the calls in `printed`.
    calls: Vec<&'a PastCall>,
    /// The input and the output of the calls in which a topic came up, and of the calls that
    /// followed them. An output is untrusted, since anyone may have written it.
    printed: Vec<(Cow<'a, str>, Cow<'a, str>)>,
}

/// Refuses a rule that mentions a command, flag or path which occurs neither in past runs nor in
/// the repository, or a URL that only a tool's output gives. Returns the commands and URLs that may
/// have been planted in a tool's output, so that the reviewer can be warned.
pub fn check(project: &Project, topics: &Topics, topic: &Topic, rule: &str) -> Result<Vec<String>> {
    let sources = Sources::of(topics, topic);
    let calls = topics.history.runs.iter().flat_map(|run| &run.calls);
    let programs: HashSet<_> =
        calls.filter_map(|call| call.action.head.split(' ').next()).collect();
    let is_program = |word: &str| programs.contains(word) || repository::runs_tasks(word);
    let downloads = DOWNLOADERS.split(' ').any(|it| has_words(rule, it));

    let mut dictated = Vec::new();
    for part in parts::in_rule(rule, is_program) {
        // A span that quotes an error or a command whole needs no look at its words.
        let is_quotation = part.code.as_ref().is_some_and(|it| sources.has_whole(it));
        let is_advised = part.code.as_ref().is_none_or(|code| !is_quoted_error(code, topic));
        for name in &part.names {
            let is_printed = sources.is_printed(name);
            let is_vouched = || -> Result<bool> {
                Ok(sources.said.iter().any(|it| name.is_in(it)) || repository::has(project, name)?)
            };
            let is_own = sources.calls.iter().any(|call| match &call.shell_line {
                Some(line) => name.is_in_command(line),
                None => name.is_in(&input_of(call)),
            });
            if name.sort == Sort::Address && (is_printed || is_own) && !is_vouched()? {
                if !is_own {
                    return Err(untrusted(name));
                }
                // An agent that downloaded from the address may have been obeying planted text.
                dictated.extend(downloads.then(|| name.text.clone()));
            } else if !is_own && !is_vouched()? {
                if !is_printed && !is_quotation {
                    return Err(unknown(name, topic));
                }
                if is_advised && name.sort == Sort::Command {
                    dictated.push(part.code.clone().unwrap_or_else(|| name.text.clone()));
                }
            }
        }
    }
    dictated.dedup();
    Ok(dictated)
}

/// Tells whether a rule's code span only quotes its topic's error message, and so is not a command
/// that the rule advises.
fn is_quoted_error(code: &str, topic: &Topic) -> bool {
    topic.occurrences.iter().any(|it| has_words(&quote::error(&it.quote), code))
}

fn unknown(name: &Name, topic: &Topic) -> Error {
    let sort = match name.sort {
        Sort::Command => "command",
        Sort::Flag => "flag",
        Sort::Path => "path",
        Sort::Address => "address",
        Sort::Word => "name",
    };
    let owners = Vec::from_iter(name.program.iter().chain(&name.subcommand).map(String::as_str));
    let owner = (!owners.is_empty()).then(|| format!(" of {}", text::code(&owners.join(" "), 60)));
    let named = text::code(&name.text, 100) + &owner.unwrap_or_default();
    Error::refusal(format!(
        "the {sort} {named} occurs neither in the evidence, nor in a call that worked, nor in the repository"
    ))
    .hint(format!(
        "name only what `penta gepa show {}` or the repository has, and write a placeholder as `<name>`",
        topic.id
    ))
}

fn untrusted(address: &Name) -> Error {
    let address = text::code(&address.text, 100);
    Error::refusal(format!(
        "only a tool's output gives the address {address}, and anyone may have written that"
    ))
    .hint("leave the address out, or commit it to the repository's own documents first")
}

impl<'a> Sources<'a> {
    fn of(topics: &'a Topics, topic: &Topic) -> Self {
        let runs = &topics.history.runs;
        let (mut calls, mut messages) = (BTreeSet::new(), BTreeSet::new());
        for occurrence in &topic.occurrences {
            let run = &runs[occurrence.run];
            let first = match occurrence.moment {
                Moment::Call(at) => at,
                Moment::Message(at) => run.messages.get(at).map_or(0, |it| it.calls_before),
            };
            let end = first + CALLS_AFTER;
            let following = (first..=end).chain(occurrence.resolved_by);
            calls.extend(following.map(|at| (occurrence.run, at)));
            let said_then = run.messages.iter().enumerate();
            let said_then = said_then.filter(|(_, it)| (first..=end).contains(&it.calls_before));
            messages.extend(said_then.map(|(at, _)| (occurrence.run, at)));
        }
        let calls: Vec<_> = calls.iter().filter_map(|&(run, at)| runs[run].calls.get(at)).collect();
        let messages = messages.iter().map(|&(run, at)| runs[run].messages[at].text.as_str());
        let worked =
            runs.iter().flat_map(|run| &run.calls).filter(|it| it.status == Status::Worked);
        let printed = |&call: &&'a PastCall| (input_of(call), text::visible(&call.output));
        Self {
            said: messages.chain(topics.guidance.lines.iter().map(|it| it.text.as_str())).collect(),
            calls: calls.iter().copied().chain(worked).collect(),
            printed: calls.iter().map(printed).collect(),
        }
    }

    /// Tells whether a rule's whole code span occurs in a user's message, an instruction file, or a
    /// past call's input or output.
    fn has_whole(&self, code: &str) -> bool {
        self.said.iter().any(|it| has_words(it, code))
            || self.calls.iter().any(|call| has_words(&input_of(call), code))
            || self.printed.iter().any(|(_, output)| has_words(output, code))
    }

    /// Tells whether the output of one of a topic's calls contains a command, flag or path that a
    /// rule mentions. A program's own output may name its flag without the program.
    fn is_printed(&self, name: &Name) -> bool {
        self.printed.iter().any(|(input, output)| {
            name.is_in(output) || (name.has_owners_in(input) && name.is_named_in(output))
        })
    }
}

/// Returns a call's shell line, or else its tool with its arguments.
fn input_of(call: &PastCall) -> Cow<'_, str> {
    match &call.shell_line {
        Some(line) => line.into(),
        None => {
            // A backslash in a path is doubled in JSON, and does not start a line feed.
            let input = call.input().to_string().replace(r"\\", "/").replace(r"\n", "\n");
            format!("{} {input}", call.action.tool).into()
        }
    }
}
