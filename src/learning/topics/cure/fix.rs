//! Defines a cure, and says it in a few words.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::text;
use crate::base::trace::response::Response;

/// The name that stands for the root of the repository.
pub const ROOT: &str = "(root)";

/// What clears a failure. Every text in it is safe to quote in a rule.
#[derive(Debug, Clone)]
pub struct Cure {
    pub fix: Fix,
    /// How many times the cure was tried. It is 0 for a cure that needed no retry to be known.
    pub tried: usize,
    /// How many times the failed work then succeeded.
    pub worked: usize,
    /// In how many distinct conversations the cure worked.
    pub conversations: usize,
    /// Whether the cure may work by force, or by destroying something.
    pub is_forceful: bool,
    /// Whether the error's own text spelled the cure out.
    pub is_dictated: bool,
}

/// What an agent should do about a failure.
#[derive(Debug, Clone)]
pub enum Fix {
    /// The agent should do what others did before the same work succeeded.
    Observed(Observed),
    /// The agent should follow common knowledge about its shell or platform.
    Known(Vec<&'static Known>),
    /// The agent should stop using something that does not exist.
    Absent(Absent),
    /// The agent should run a linter or its fixer, and mind its commonest rules.
    Linter(Linter),
}

/// What agents changed before the failed work succeeded.
#[derive(Debug, Clone)]
pub struct Observed {
    /// The changes, all of one variant. A variable without a value was set to a writable folder.
    pub changes: Vec<Response>,
    /// The commands that mostly needed the changes. It is empty if those varied too much.
    pub commands: Vec<String>,
    /// The relative path that most of the failed calls named, if they agree on one.
    pub path: Option<String>,
    /// Whether the commands mostly work without the changes, so that a rule must not ask for them
    /// every time.
    pub is_occasional: bool,
}

/// An error whose cure needs no evidence. `known.yaml` explains each key.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Known {
    pub(super) error: String,
    pub(super) only_if: Option<String>,
    pub title: String,
    pub trigger: Option<String>,
    pub action: String,
    pub brief: String,
    pub english: String,
    pub chinese: String,
}

/// Something that does not exist, although agents expect it to.
#[derive(Debug, Clone)]
pub struct Absent {
    pub sort: Sort,
    pub name: String,
    /// What agents used in its place, if they agree on something.
    pub instead: Option<String>,
}

/// What sort of thing does not exist.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// The thing is an option of the named command.
    OptionOf(String),
    /// The thing is a field that the named command is asked to print.
    FieldOf(String),
    /// The thing is a script, target or task of the named runner.
    TaskOf(String),
    /// The thing is a skill or a sub-agent.
    Skill,
    /// The thing is a file.
    File,
}

/// How to keep a linter or a format check from failing.
#[derive(Debug, Clone)]
pub struct Linter {
    /// The linter's name, if it was recognized.
    pub name: Option<String>,
    /// The command that runs the check, if agents mostly ran the same one.
    pub check: Option<String>,
    /// The command that repairs what the check finds, if agents often ran one.
    pub fixer: Option<String>,
    /// The rules that are broken most often, the commonest first.
    pub rules: Vec<String>,
    /// What the findings of some of those rules say, by the rule's name.
    pub messages: BTreeMap<String, String>,
}

impl Cure {
    /// Makes a cure that needed no retry to be known.
    pub(super) fn untried(fix: Fix) -> Self {
        Self { fix, tried: 0, worked: 0, conversations: 0, is_forceful: false, is_dictated: false }
    }

    /// Returns the command, option or variable that the cure advises, or an empty text.
    pub fn action(&self) -> String {
        let action = match &self.fix {
            Fix::Observed(it) => it.changes.first().map(Response::subject),
            Fix::Known(it) => it.first().map(|it| it.action.as_str()),
            Fix::Absent(it) => Some(it.instead.as_deref().unwrap_or(&it.name)),
            Fix::Linter(it) => it.fixer.as_deref().or(it.check.as_deref()).or(it.name.as_deref()),
        };
        action.unwrap_or_default().to_owned()
    }

    /// Says in a few words what to do.
    pub fn in_brief(&self) -> String {
        let action = code(&self.action());
        match &self.fix {
            Fix::Observed(it) if matches!(it.changes[..], [Response::With(_), _]) => {
                let options = it.changes.iter().map(|it| code(it.subject()));
                format!("pass {}", Vec::from_iter(options).join(" and "))
            }
            Fix::Observed(it) => Vec::from_iter(it.changes.iter().map(in_brief)).join(", and "),
            Fix::Known(it) => Vec::from_iter(it.iter().map(|it| it.brief.as_str())).join(", "),
            Fix::Absent(Absent { instead: Some(_), .. }) => format!("use {action}"),
            Fix::Absent(_) => format!("do not use {action}"),
            Fix::Linter(Linter { fixer: Some(_), .. }) => format!("run {action} first"),
            Fix::Linter(_) => format!("check with {action}"),
        }
    }

    /// Returns the words that the cure adds to a title, or `None` if the symptom says as much.
    pub fn for_title(&self) -> Option<String> {
        match &self.fix {
            Fix::Absent(Absent { instead: None, .. }) | Fix::Linter(Linter { fixer: None, .. }) => {
                None
            }
            _ => Some(self.in_brief()),
        }
    }
}

/// Says in a few words how to change a call.
fn in_brief(change: &Response) -> String {
    let subject = code(change.subject());
    match change {
        Response::Repeat => "try again".into(),
        Response::Step(_) | Response::After(_) => format!("run {subject} first"),
        Response::With(_) => format!("pass {subject}"),
        Response::Without(_) | Response::Unwrapped(_) => format!("drop {subject}"),
        Response::Swap(..) | Response::Reshape(..) | Response::Instead(_) => {
            format!("use {subject}")
        }
        Response::Quote => "quote the argument".into(),
        Response::InFolder(folder) if &**folder == ROOT => "run it from the root".into(),
        Response::InFolder(_) => format!("run it in {subject}"),
        Response::Variable(_) => format!("set {subject}"),
        Response::AskApproval => "ask for approval to leave the sandbox".into(),
        Response::Through(_) => format!("run it through {subject}"),
    }
}

/// Writes words as a code span, whatever their length. A rule must not hold a part of a command.
pub fn code(words: &str) -> String {
    text::code(words, usize::MAX)
}
