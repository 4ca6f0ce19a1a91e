//! One piece of a context. It goes in whole or not at all.

use serde::Serialize;

use crate::base::{hash, text};
use crate::knowledge::memory::Note;

/// In the order in which they are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Section {
    Pinned,
    Rule,
    /// For the main conversation: the agents that are permanent or retired.
    Team,
    /// For the main conversation: what waits for a person.
    Review,
    /// Notes that bear on the task, from the project or from another agent.
    Inherited,
    Specialist,
    Wiki,
    SharedSkill,
    /// Another agent's result, which is written as project background.
    Relay,
    Background,
}

#[derive(Debug, Clone, Serialize)]
pub struct Item {
    pub section: Section,
    /// A note's or a rule's id, a page's path, or a run's id.
    pub id: String,
    /// A hash of the text.
    pub version: String,
    pub path: Option<String>,
    pub text: String,
    /// Why it went in, or why not.
    pub reason: String,
}

impl Section {
    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Pinned => "Always",
            Self::Rule => "Rules from past runs",
            Self::Team => "Sub-agents of this project",
            Self::Review => "Awaiting the user's review",
            Self::Inherited => "Notes for this task",
            Self::Specialist => "Your specialist memory",
            Self::Wiki => "From the wiki",
            Self::SharedSkill => "Shared skills",
            Self::Relay | Self::Background => "Project background",
        }
    }

    /// How fast it takes up room, beside the others, while all have more to say.
    pub(super) fn weight(self) -> usize {
        match self {
            Self::Pinned | Self::Rule | Self::Inherited | Self::Relay => 8,
            Self::Specialist | Self::Team | Self::Review => 4,
            Self::SharedSkill => 3,
            Self::Wiki => 2,
            Self::Background => 1,
        }
    }
}

impl Item {
    pub(super) fn new(section: Section, id: &str, text: &str, reason: impl Into<String>) -> Self {
        let text = text::visible(text).into_owned();
        let version = hash::of(&[&text])[..8].to_owned();
        Self { section, id: id.to_owned(), version, path: None, text, reason: reason.into() }
    }

    pub(super) fn of_note(section: Section, note: &Note, reason: impl Into<String>) -> Self {
        Self::new(section, &note.id, &note.text, reason).at(&note.path)
    }

    pub(super) fn at(self, path: &str) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    /// As it is written into the context.
    pub(super) fn line(&self) -> String {
        text::item(&self.text) + "\n"
    }
}
