//! Works out what an agent did differently after an error. Mining and topics both describe cures
//! with these responses.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::action::{self, Action, Effect, Style};
use super::signature::MASK;
use super::{quote, wrappers};
use crate::base::text;

/// The characters for which a shell may expand or split a word that has no quotes.
const SHELL_SIGNS: [char; 9] = ['*', '?', '[', '(', '{', '&', '!', '#', ' '];
/// The words with which a wrapper such as `uv run` or `python -m` ends. They tell a wrapper, which
/// runs the command after it, from a command such as `pip install`, which only names one.
const RUNNERS: [&str; 8] = ["-m", "run", "exec", "x", "npx", "bunx", "dlx", "--"];

/// One thing that an agent did after an error. When two of these clear an error equally well, the
/// variant that is declared later is chosen.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Response {
    /// The agent made the same call again, and did nothing else.
    Repeat,
    /// After an error, the agent made this other tool call before it retried the failed one.
    Step(Callee),
    /// After an error, the agent retried the command without this option.
    Without(Box<str>),
    /// The agent retried with one word of the command replaced. The fields are the old and the new
    /// word.
    Swap(Box<str>, Box<str>),
    /// The agent retried with an added option or argument.
    With(Box<str>),
    /// After an error, the agent retried with this other command before the failed one, on the same
    /// shell line.
    After(Box<str>),
    /// The agent retried with quotes around an argument.
    Quote,
    /// The agent retried in another working folder.
    InFolder(Box<str>),
    /// The agent retried with an environment variable, which is given as `NAME=value`.
    Variable(Box<str>),
    /// The agent retried with a URL or path that has other segments. The fields are the old and the
    /// new segments, in which `ID` stands for the last number and `N` for any other.
    Reshape(Box<str>, Box<str>),
    /// The agent retried with a request that a person approve running outside the sandbox.
    AskApproval,
    /// The agent ran the command without a prefix or wrapper, such as `timeout`.
    Unwrapped(Box<str>),
    /// After an error, the agent did the same work with this other tool or command.
    Instead(Callee),
    /// The agent ran the command through a wrapper, such as `python -m` or `uv run`.
    Through(Box<str>),
}

/// The tool and command that a call invokes, without the arguments.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Callee {
    pub tool: Box<str>,
    pub head: Box<str>,
}

impl Callee {
    pub fn of(action: &Action) -> Self {
        Self { tool: action.tool.as_str().into(), head: action.head.as_str().into() }
    }

    /// Returns the command's name, or the tool's name if no command could be read from the call.
    pub fn name(&self) -> &str {
        if self.head.is_empty() { &self.tool } else { &self.head }
    }
}

impl Response {
    /// Returns the command or option that an agent used, added or dropped after an error. It is
    /// empty if the agent only repeated the call.
    pub fn subject(&self) -> &str {
        match self {
            Self::Repeat => "",
            Self::Quote => "quote",
            Self::AskApproval => "approval",
            Self::Step(callee) | Self::Instead(callee) => callee.name(),
            Self::Without(it)
            | Self::Swap(_, it)
            | Self::With(it)
            | Self::After(it)
            | Self::InFolder(it)
            | Self::Variable(it)
            | Self::Reshape(_, it)
            | Self::Unwrapped(it)
            | Self::Through(it) => it,
        }
    }

    /// Returns what an agent did after an error, with private details masked so that a rule may
    /// quote it. Returns `None` if it is not safe to advise, or if masking leaves too little of it.
    pub fn quoted(&self) -> Option<Self> {
        let safe = |words: &str| quote::action(words).map(Box::from);
        let whole =
            |words: &str| quote::action(words).filter(|it| !it.ends_with(MASK)).map(Box::from);
        let callee = |it: &Callee| Some(Callee { tool: it.tool.clone(), head: safe(it.name())? });
        Some(match self {
            Self::Repeat | Self::Quote | Self::AskApproval => self.clone(),
            Self::Step(it) => Self::Step(callee(it)?),
            Self::Instead(it) => Self::Instead(callee(it)?),
            Self::Without(it) => Self::Without(quote::command(it).into()),
            Self::Swap(from, to) => Self::Swap(safe(from)?, safe(to)?),
            Self::With(it) => Self::With(safe(it)?),
            Self::After(it) => Self::After(whole(it)?),
            Self::InFolder(it) => Self::InFolder(whole(it)?),
            Self::Variable(it) => Self::Variable(whole(it)?),
            Self::Reshape(from, to) => Self::Reshape(whole(from)?, whole(to)?),
            Self::Unwrapped(it) => Self::Unwrapped(quote::command(it).into()),
            Self::Through(it) => Self::Through(safe(it)?),
        })
    }

    /// Tells whether what an agent did after an error may clear the error by force or by destroying
    /// something, as `--force` or `rm` does. A rule that suggests it carries a warning for its
    /// reviewer. Known ways round a safeguard are never suggested at all.
    pub fn is_forceful(&self) -> bool {
        const WORDS: [&str; 5] = ["force", "skip", "ignore", "break", "unsafe"];
        static DESTRUCTIVE: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(concat!(
                r"(?i)^(?:rm|rmdir|chmod|chown|p?kill|killall|git (?:clean|restore))(?: |$)",
                r"|(?:^|[ _:-])(?:drop|delete|destroy|flush|prune|purge|reset|stop-process|taskkill|truncate|wipe)",
            ))
        });
        let subject = self.subject();
        match self {
            Self::With(_) | Self::Through(_) | Self::Swap(..) | Self::Variable(_) => {
                ["-f", "-k"].contains(&subject) || WORDS.iter().any(|word| subject.contains(word))
            }
            Self::Step(_) | Self::After(_) | Self::Instead(_) => DESTRUCTIVE.is_match(subject),
            _ => false,
        }
    }
}

/// Lists what an agent did differently between a failed tool call and `attempt`, its next try at
/// the same work. `steps` are the successful calls between the two.
pub fn all(failed: &Action, steps: &[&Action], attempt: &Action) -> Box<[Response]> {
    if let Some(wrapper) = wrapper(failed, attempt)
        .filter(|_| attempt.flags == failed.flags || !attempt.is_retry_of(failed))
    {
        return [Response::Through(wrapper.into())].into();
    }
    if let Some(prefix) = dropped_prefix(failed, attempt) {
        return [Response::Unwrapped(prefix.into())].into();
    }
    if let Some((from, to)) = reshape(failed, attempt) {
        return [Response::Reshape(from.into(), to.into())].into();
    }
    if !attempt.is_retry_of(failed) {
        return [Response::Instead(Callee::of(attempt))].into();
    }
    if steps.is_empty() && attempt.is_same_as(failed) {
        return [Response::Repeat].into();
    }
    let only_in = |a: &'_ BTreeSet<String>, b| {
        a.difference(b).map(|it| Box::from(it.as_str())).collect::<Vec<_>>()
    };
    let added = |flag: Box<str>| {
        if wrappers::is_assignment(&flag) { Response::Variable(flag) } else { Response::With(flag) }
    };
    let mut found: BTreeSet<_> =
        only_in(&attempt.flags, &failed.flags).into_iter().map(added).collect();
    // A structured argument whose value changed was not dropped.
    let dropped = only_in(&failed.flags, &attempt.flags).into_iter();
    found.extend(
        dropped
            .filter(|it| failed.style != Style::Structured || !it.contains(": "))
            .map(Response::Without),
    );
    found.extend(
        only_in(&attempt.preceding_commands, &failed.preceding_commands)
            .into_iter()
            .filter_map(in_front),
    );
    let folder = attempt.folder.as_deref().filter(|_| attempt.folder != failed.folder);
    found.extend(folder.map(|it| Response::InFolder(it.into())));
    found.extend((attempt.asks_approval && !failed.asks_approval).then_some(Response::AskApproval));
    found.extend(adds_quotes(failed, attempt).then_some(Response::Quote));
    // Creating the very file that was looked for silences the error and fixes nothing.
    let creates_target =
        |step: &Action| failed.effect == Effect::Reads && matches!(&*step.head, "mkdir" | "touch");
    let is_other = |step: &Action| !step.is_retry_of(failed) || step.runs_another_script(failed);
    let steps = steps.iter().filter(|step| is_other(step) && !creates_target(step));
    found.extend(steps.map(|step| Response::Step(Callee::of(step))));
    if failed.style == Style::Shell && attempt.flags == failed.flags {
        found
            .extend(swap(failed, attempt).map(|(from, to)| Response::Swap(from.into(), to.into())));
        let added = attempt.text.strip_prefix(&failed.text).and_then(|rest| rest.strip_prefix(' '));
        found.extend(added.map(|words| Response::With(words.into())));
    }
    found.into_iter().collect()
}

/// Classifies a command that an agent put before a failed command when it retried: it either sets a
/// variable or is an extra step. Returns `None` for a change of folder, which is detected
/// separately.
fn in_front(command: Box<str>) -> Option<Response> {
    let assignment = ["export ", "$env:", "set "].iter().find_map(|it| command.strip_prefix(it));
    match assignment.map(|it| it.replacen(" = ", "=", 1)) {
        Some(it) if wrappers::is_assignment(&it) => Some(Response::Variable(it.into())),
        _ if command.split(' ').next().is_some_and(action::is_change_of_folder) => None,
        _ => Some(Response::After(command)),
    }
}

/// Tells whether a retry quotes an argument that the shell was free to expand in the failed call.
fn adds_quotes(failed: &Action, attempt: &Action) -> bool {
    attempt.quoted.iter().any(|word| {
        word.contains(SHELL_SIGNS) && !failed.quoted.contains(word) && failed.text.contains(word)
    })
}

/// Returns the prefix or wrapper, such as `timeout`, that the failed command had in front of what
/// the agent retried. The prefix's numbers are left out.
pub fn dropped_prefix<'a>(failed: &'a Action, attempt: &Action) -> Option<&'a str> {
    let before = failed.text.strip_suffix(&attempt.text)?.strip_suffix(' ')?;
    let name = before.split_once(|c: char| c.is_ascii_digit()).map(|(name, _)| name);
    let name = name.and_then(|it| it.strip_suffix(' ')).unwrap_or(before);
    let is_wrapper = wrapper(attempt, failed).is_some() || !name.contains([' ', '=']);
    (failed.style == Style::Shell && is_wrapper).then_some(name)
}

/// Detects a retry that asks for the same id as the failed call by another URL or path, as
/// `keys/21` does after `users/7/keys/21`. Returns the old and the new path, with placeholders for
/// their numbers.
pub fn reshape(failed: &Action, attempt: &Action) -> Option<(String, String)> {
    let id = |action| address(action)?.rsplit('/').find(|it| is_number(it));
    if !attempt.is_retry_of(failed) || id(failed)? != id(attempt)? {
        return None;
    }
    ends_that_differ(&shape(failed)?, &shape(attempt)?)
}

/// Returns the segments of a call's first URL or path, with `ID` for its last number and `N` for any
/// other. Returns `None` if it has no number.
pub fn shape(action: &Action) -> Option<Vec<String>> {
    let segments = Vec::from_iter(address(action)?.split('/'));
    let id = segments.iter().rposition(|it| is_number(it))?;
    let masked = segments.iter().enumerate().map(|(at, &segment)| match at {
        _ if at == id => "ID",
        _ if is_number(segment) => "N",
        _ => segment,
    });
    Some(masked.map(str::to_owned).collect())
}

/// Compares the segments of two URL paths. If they differ, returns both paths, starting at the last
/// segment of their common prefix.
pub fn ends_that_differ(old: &[String], new: &[String]) -> Option<(String, String)> {
    let shared =
        old.iter().zip(new).take_while(|(a, b)| a == b && !["N", "ID"].contains(&a.as_str()));
    let start = shared.count().saturating_sub(1);
    (old != new).then(|| (old[start..].join("/"), new[start..].join("/")))
}

/// Returns the first URL or path that a call names, without its query.
fn address(action: &Action) -> Option<&str> {
    let is_address = |it: &&String| it.contains('/') && !it.contains(char::is_whitespace);
    action.operands.iter().find(is_address)?.trim_matches('"').split('?').next()
}

fn is_number(segment: &str) -> bool {
    !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns the wrapper, such as `uv run`, that the agent's retry puts in front of the failed
/// command.
pub fn wrapper<'a>(failed: &Action, attempt: &'a Action) -> Option<&'a str> {
    let before = attempt.text.strip_suffix(&failed.text)?.strip_suffix(' ')?;
    let runs_the_rest = before.rsplit(' ').next().is_some_and(|last| RUNNERS.contains(&last));
    (attempt.style == Style::Shell && runs_the_rest).then_some(before)
}

/// Returns the old and the new word, if two commands differ in exactly one word.
pub fn swap<'a>(failed: &'a Action, attempt: &'a Action) -> Option<(&'a str, &'a str)> {
    let (before, after) = (failed.text.split(' '), attempt.text.split(' '));
    let is_as_long = before.clone().count() == after.clone().count();
    let mut differing = before.zip(after).filter(|(from, to)| from != to);
    differing.next().filter(|_| is_as_long && differing.next().is_none())
}
