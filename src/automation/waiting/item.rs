//! Defines an item of the list of what waits for a person, and writes the commands that deal with
//! an item.

use jiff::Timestamp;
use serde::Serialize;

use crate::base::text;
use crate::base::trace::{AgentId, Tenant};
use crate::store::project::Project;

/// The most characters in the title or the detail of an item on the list of what waits for a
/// person.
const MAX_LINE: usize = 500;

/// One thing that waits for a person, with the commands that deal with it.
#[derive(Debug, Clone, Serialize)]
pub struct Item {
    pub kind: Kind,
    /// The id of the gate, rule, task, agent, suggestion or finding, or the review branch's name.
    pub id: String,
    pub title: String,
    /// Why this item waits for a person, if its kind and title do not say so already.
    pub detail: Option<String>,
    /// When this item began to wait for a person, if that is known.
    pub since: Option<Timestamp>,
    /// The agents that the item concerns, by which the review desk filters its list.
    pub agents: Vec<AgentId>,
    /// The commands that a person can choose from to deal with the item, the usual choice first.
    pub commands: Vec<String>,
}

/// The kinds of thing that can wait for a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A gate holds a deliverable until a person approves or denies it.
    Gate,
    /// The runs that were given an adopted rule did worse than the runs without it.
    Harm,
    /// A task has failed, is blocked for good, or has a result that cannot be delivered.
    Task,
    /// A review branch has not landed yet.
    Review,
    /// An agent has earned a higher stage, and no review branch proposes that stage yet.
    Promotion,
    /// A suggested rule is pending, and is not on a review branch yet.
    Suggestion,
    /// The watcher has an open finding that no review branch or task is dealing with.
    Finding,
}

impl Kind {
    /// Returns the words by which text output names this kind of item.
    pub fn label(self) -> &'static str {
        match self {
            Self::Gate => "held gate",
            Self::Harm => "harmful rule",
            Self::Task => "stuck task",
            Self::Review => "review branch",
            Self::Promotion => "promotion",
            Self::Suggestion => "suggestion",
            Self::Finding => "finding",
        }
    }
}

impl Item {
    /// Makes an item for the list of what waits for a person, with no detail, time or agents. An
    /// empty title is replaced by the id, since the settings can keep the text of a gate or a task
    /// out of the journal.
    pub(super) fn new(kind: Kind, id: &str, title: &str, commands: Vec<String>) -> Self {
        Self {
            kind,
            id: id.into(),
            title: if title.trim().is_empty() { id } else { title }.into(),
            detail: None,
            since: None,
            agents: Vec::new(),
            commands,
        }
    }

    /// Redacts an item's title and detail, and cuts each to one line. Text from a branch or a
    /// suggestion's file may never have been redacted.
    pub(super) fn cleaned(self, project: &Project) -> Self {
        let clean = |raw: &str| text::line(&project.redactor().text(&text::visible(raw)), MAX_LINE);
        Self { title: clean(&self.title), detail: self.detail.as_deref().map(clean), ..self }
    }
}

/// Writes the command `penta SUBCOMMAND ID` for each of the given subcommands.
pub(super) fn commands(subcommands: &[&str], id: &str, tenant: Option<&Tenant>) -> Vec<String> {
    let id = text::shell_word(id);
    let command = |subcommand| for_tenant(&format!("penta {subcommand} {id}"), tenant);
    subcommands.iter().map(command).collect()
}

/// Adds `--user NAME` to a command if a tenant is given. Without that option, a command does not
/// find the tenant's tasks.
pub fn for_tenant(command: &str, tenant: Option<&Tenant>) -> String {
    let Some(name) = tenant.map(Tenant::as_str) else { return command.into() };
    // As a separate word, a name that starts with a dash would be read as an option.
    let separator = if name.starts_with('-') { '=' } else { ' ' };
    format!("{command} --user{separator}{}", text::shell_word(name))
}
