//! Describes a lesson in the terms in which it is compared with the lines of instruction files.

use crate::base::trace::response::Response;
use crate::learning::topics::Topic;
use crate::learning::topics::cure::{Absent, Cure, Fix, Linter, ROOT};
use crate::learning::topics::failure::Failure;

/// The words with which a line advises quoting.
const QUOTING: &[&str] = &["quote", "quotes", "quoted", "quoting", "unquoted", "引号"];

/// What a failure or a habit teaches.
#[derive(Debug)]
pub struct Teaching<'a> {
    pub takeaway: Takeaway,
    /// The command or tool that the lesson is for. It is empty if there is no single one.
    pub command: &'a str,
    /// The errors that the lesson is for. A habit has none.
    pub errors: Vec<&'a str>,
}

/// What a lesson advises.
#[derive(Debug)]
pub enum Takeaway {
    /// Use this command, option or variable.
    Use(String),
    /// Do not use this command or option.
    Avoid(String),
    /// Do something that is no command, such as quoting a pattern. A line that advises it has one
    /// of these words.
    Described(Vec<String>),
    /// Make the failed call again.
    Retry,
    /// Do not make a failed call again unchanged.
    NeverRepeat,
    /// Mind this rule of a linter.
    Mind(String),
    /// No cure is known, so a line can only warn of the trap.
    Unknown,
}

impl<'a> Teaching<'a> {
    /// Describes what a failure topic teaches.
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
