//! Defines the items and sections of an agent's context. An item goes in whole or not at all.

use serde::Serialize;

use crate::base::{hash, text};
use crate::knowledge::memory::Note;

/// The sections of an agent's context, in the order in which they are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Section {
    Pinned,
    Rule,
    /// The section that tells the main conversation which agents are permanent or retired.
    Team,
    /// The section that tells the main conversation which branches and suggestions await review.
    Review,
    /// The section for notes that are relevant to the task, from the project or another agent.
    Inherited,
    Specialist,
    Wiki,
    SharedSkill,
    /// The section for other agents' results, which are written under "Project background".
    Relay,
    Background,
}

/// One memory note, rule, passage of a page or earlier run's result that can go into an agent's
/// context.
#[derive(Debug, Clone, Serialize)]
pub struct Item {
    pub section: Section,
    /// The id of the note, rule or run that the item comes from, or the path of its page.
    pub id: String,
    /// A short hash of the item's text, which tells versions of one note or rule apart.
    pub version: String,
    pub path: Option<String>,
    pub text: String,
    /// Why a note, rule, passage or result was included in an agent's context, or why it was left
    /// out.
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

    /// Returns a section's relative share of the byte budget of an agent's context, for when not
    /// everything fits.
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

    /// Tells whether two items come from the same note, rule or run, in whatever section.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.id == other.id && self.path == other.path
    }

    /// Formats an item as the Markdown list entry that is written into the context.
    pub(super) fn line(&self) -> String {
        text::item(&self.text) + "\n"
    }
}
