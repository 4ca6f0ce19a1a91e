//! Defines a cure, and says it in a few words.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::text;
use crate::base::trace::response::Response;

/// The text that stands for the repository's root in a fix that says in which folder to run a
/// command.
pub const ROOT: &str = "(root)";

/// The fix for a recurring failure, with counts of how well it worked. Every text in it is safe to
/// quote in a rule.
#[derive(Debug, Clone)]
pub struct Cure {
    pub fix: Fix,
    /// How many times agents tried this fix for a failure. It is 0 for a fix that is known without
    /// seeing a retry.
    pub tried: usize,
    /// How many times the failed work succeeded after agents tried this fix.
    pub worked: usize,
    /// In how many distinct conversations the cure worked.
    pub conversations: usize,
    /// Whether the cure may work by force, or by destroying something.
    pub is_forceful: bool,
    /// Whether the error message itself spelled out the fix that agents then used.
    pub is_dictated: bool,
}

/// What an agent should do about a failure.
#[derive(Debug, Clone)]
pub enum Fix {
    /// To fix the failure, the agent should make the change that got earlier agents past it.
    Observed(Observed),
    /// To fix the failure, the agent should follow well-known advice about its shell or platform,
    /// from `known.yaml`.
    Known(Vec<&'static Known>),
    /// To fix the failure, the agent should stop using an option, script, skill or file that does
    /// not exist.
    Absent(Absent),
    /// To fix the failure, the agent should run a linter or its auto-fix command, and obey the
    /// linter's most often broken rules.
    Linter(Linter),
}

/// What agents changed before the failed work succeeded.
#[derive(Debug, Clone)]
pub struct Observed {
    /// The changes that fixed the failure, all of one kind, such as added options. A variable that
    /// is listed without a value was set to a writable folder.
    pub changes: Vec<Response>,
    /// The commands that most often failed and needed this fix. It is empty if they varied too
    /// much.
    pub commands: Vec<String>,
    /// The relative path that most of the failed calls named, if they agree on one.
    pub path: Option<String>,
    /// Whether the failing commands mostly work without this fix, so that a rule must not ask for
    /// it every time.
    pub is_occasional: bool,
}

/// A well-known error of a shell or platform, whose fix needs no evidence from past runs.
/// `known.yaml` explains each field.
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

/// An option, script, skill or file that agents keep trying to use, although it does not exist.
#[derive(Debug, Clone)]
pub struct Absent {
    pub sort: Sort,
    pub name: String,
    /// What agents used in place of the option, script, skill or file that does not exist, if most
    /// used the same thing.
    pub instead: Option<String>,
}

/// The kind of nonexistent thing that agents keep trying to use, such as an option or a file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// Agents keep passing an option that the named command does not have.
    OptionOf(String),
    /// Agents keep asking the named command to print a field that it does not have.
    FieldOf(String),
    /// Agents keep asking the named task runner for a script, target or task that does not exist.
    TaskOf(String),
    /// Agents keep calling a skill or a sub-agent that does not exist.
    Skill,
    /// Agents keep reading a file that does not exist.
    File,
}

/// How to keep a linter or a format check from failing.
#[derive(Debug, Clone)]
pub struct Linter {
    /// The linter's name, if it was recognized.
    pub name: Option<String>,
    /// The command that runs the linter or format check, if agents mostly ran the same one.
    pub check: Option<String>,
    /// The command that automatically repairs what the linter or format check finds, if agents
    /// often ran one.
    pub fixer: Option<String>,
    /// The linter's rules that agents break most often, the commonest first.
    pub rules: Vec<String>,
    /// The typical message of each of the most often broken linter rules, by the rule's name.
    pub messages: BTreeMap<String, String>,
}

impl Cure {
    /// Makes a fix for a failure that is known without seeing any retry, so all its counts are 0.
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

    /// Describes the fix for a failure in a few words, such as "run `make db-up` first".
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

    /// Returns the few words about a fix that are added to its failure topic's title, or `None` if
    /// the failure itself makes the fix obvious.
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
