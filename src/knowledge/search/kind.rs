//! Defines the kinds of file that are searched, and the collection of the index that holds each.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The kind of file that a search result comes from.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Memory,
    Wiki,
    #[value(alias = "skills")]
    Skill,
    // A file that hosts give to agents, such as `AGENTS.md`, or a file that it imports.
    Instructions,
    // A host's definition of an agent.
    #[value(alias = "agents")]
    Agent,
    // A document that the setting `docs` names.
    Docs,
}

/// The collection of the search index that holds each kind of page. Each memory is a collection of
/// its own, named by its file.
const COLLECTIONS: [(Kind, &str); 5] = [
    (Kind::Wiki, "wiki"),
    (Kind::Skill, "skills"),
    (Kind::Instructions, "instructions"),
    (Kind::Agent, "agents"),
    (Kind::Docs, "docs"),
];

impl Kind {
    /// Returns the name of the collection that holds the pages of this kind.
    pub(super) fn collection(self) -> &'static str {
        COLLECTIONS.iter().find(|(kind, _)| *kind == self).map_or("", |(_, name)| name)
    }

    /// Returns the kind of the entries in a collection.
    pub(super) fn of_collection(name: &str) -> Self {
        COLLECTIONS.iter().find(|(_, it)| *it == name).map_or(Self::Memory, |(kind, _)| *kind)
    }
}
