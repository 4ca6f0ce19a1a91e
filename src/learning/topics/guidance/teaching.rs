//! Describes a lesson in the terms in which it is compared with the lines of instruction files.

use crate::base::trace::response::Response;
use crate::learning::topics::Topic;
use crate::learning::topics::cure::{Absent, Cure, Fix, Linter, ROOT};
use crate::learning::topics::failure::Failure;

/// The words that show that a line of an instruction file advises quoting a shell argument.
const QUOTING: &[&str] = &["quote", "quotes", "quoted", "quoting", "unquoted", "引号"];

/// A lesson from past runs, in the form in which it is compared with instruction files: its advice,
/// its command and its errors.
#[derive(Debug)]
pub struct Teaching<'a> {
    pub takeaway: Takeaway,
    /// The command or tool that the lesson is for. It is empty if there is no single one.
    pub command: &'a str,
    /// The errors that the lesson is for. It is empty for a lesson about a way of working and not
    /// about an error.
    pub errors: Vec<&'a str>,
}

/// What a lesson advises.
#[derive(Debug)]
pub enum Takeaway {
    /// The lesson advises using this command, option or variable.
    Use(String),
    /// The lesson advises against this command or option.
    Avoid(String),
    /// The lesson advises something other than a command, such as quoting a pattern. A line of an
    /// instruction file that gives the same advice has one of these words.
    Described(Vec<String>),
    /// The lesson advises making the failed call again.
    Retry,
    /// The lesson advises against repeating a failed call unchanged.
    NeverRepeat,
    /// The lesson advises obeying this rule of a linter.
    Mind(String),
    /// No fix for the failure is known, so an instruction file can only warn of it.
    Unknown,
}

impl<'a> Teaching<'a> {
    /// Extracts the advice, the command and the errors from a topic about a failure, for comparing
    /// it with instruction files.
    pub fn of(topic: &Topic, failure: &'a Failure) -> Self {
        let is_fixed = |it: &&Cure| !matches!(it.fix, Fix::Linter(Linter { fixer: None, .. }));
        // "Run the linter" does not say how to write code that passes it.
        let takeaway = match (topic.cure.as_ref().filter(is_fixed), failure.rules.first()) {
            (Some(cure), _) => Takeaway::of(cure),
            (None, Some(rule)) => Takeaway::Mind(rule.clone()),
            (None, None) => Takeaway::Unknown,
        };
        let errors = failure.literal.iter().chain([&failure.error]).map(String::as_str).collect();
        Self { takeaway, command: failure.command.as_deref().unwrap_or_default(), errors }
    }
}

impl Takeaway {
    fn of(cure: &Cure) -> Self {
        let action = cure.action();
        let change = match &cure.fix {
            Fix::Observed(observed) => observed.changes.first(),
            _ => None,
        };
        let described =
            |words: &[&str]| Self::Described(words.iter().map(|&it| it.into()).collect());
        match (&cure.fix, change) {
            (_, Some(Response::Repeat)) => Self::Retry,
            (_, Some(Response::Quote)) => described(QUOTING),
            (_, Some(Response::AskApproval)) => described(&["sandbox", "沙箱", "沙盒"]),
            (_, Some(Response::InFolder(folder))) if &**folder == ROOT => {
                described(&["root", "根目录"])
            }
            (Fix::Known(_), _) if QUOTING.contains(&&*action) => described(QUOTING),
            (Fix::Known(_), _) | (_, Some(Response::InFolder(_))) => described(&[&action]),
            _ if action.is_empty() => Self::Unknown,
            (Fix::Absent(Absent { instead: None, .. }), _)
            | (_, Some(Response::Without(_) | Response::Unwrapped(_))) => Self::Avoid(action),
            _ => Self::Use(action),
        }
    }
}
