//! Works out what an agent did differently after an error.

use std::collections::BTreeSet;

use crate::base::trace::action::{Action, Effect, Style};

/// The last words of wrappers that run another command, such as `uv run`. They tell a wrapper from
/// a command such as `pip install`, which only names another.
const RUNNERS: [&str; 8] = ["-m", "run", "exec", "x", "npx", "bunx", "dlx", "--"];

/// One thing that an agent did after an error. When two of these clear an error equally well, the
/// variant that is declared later is chosen.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Response {
    /// The agent made the same call again, and did nothing else.
    Repeat,
    /// The agent made another call before it retried.
    Step(Callee),
    /// The agent retried without an option.
    Without(Box<str>),
    /// The agent retried with one word of the command replaced. The fields are the old and the new
    /// word.
    Swap(Box<str>, Box<str>),
    /// The agent retried with an added option or argument.
    With(Box<str>),
    /// The agent retried with another command in front, on the same line.
    After(Box<str>),
    /// The agent gave the same work to another tool or command.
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
            Self::Step(callee) | Self::Instead(callee) => callee.name(),
            Self::Without(it)
            | Self::Swap(_, it)
            | Self::With(it)
            | Self::After(it)
            | Self::Through(it) => it,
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
    if !attempt.is_retry_of(failed) {
        return [Response::Instead(Callee::of(attempt))].into();
    }
    if steps.is_empty() && attempt.is_same_as(failed) {
        return [Response::Repeat].into();
    }
    let only_in = |a: &'_ BTreeSet<String>, b| {
        a.difference(b).map(|it| Box::from(it.as_str())).collect::<Vec<_>>()
    };
    let mut found: BTreeSet<_> =
        only_in(&attempt.flags, &failed.flags).into_iter().map(Response::With).collect();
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
            .map(Response::After),
    );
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
