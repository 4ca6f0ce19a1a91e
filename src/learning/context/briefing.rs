//! Builds the part of a context that only the main conversation gets: which agents to delegate to,
//! and what awaits review.
//!
//! The full list of what needs a person is in `automation::waiting`, above this layer, and is too
//! slow for a hook. So this only names the review branches and counts the suggestions.

use std::collections::BTreeSet;

use super::{Builder, Item, Section};
use crate::base::document::Document;
use crate::base::trace::AgentId;
use crate::base::{Result, text};
use crate::knowledge::memory::{AgentFile, Note, Scope, Stage};
use crate::knowledge::skill::SuggestionState;
use crate::store::review::{Branch, Key};

impl Builder<'_> {
    /// Lists the permanent and retired agents, the review branches, and how many suggestions are
    /// pending without a branch.
    pub(super) fn briefing(&self) -> Result<Vec<Item>> {
        let agents = AgentFile::owners(self.files)?;
        let mut items: Vec<_> =
            agents.iter().filter_map(|agent| self.introduction(agent)).collect();
        let mut undecided = self.suggestion_ids(SuggestionState::Pending);
        for decided in [SuggestionState::Rejected, SuggestionState::Applied] {
            undecided = &undecided - &self.suggestion_ids(decided);
        }
        for Branch { name, tip } in Branch::all(&self.project.repo)? {
            undecided.retain(|id| Key::apply(id).branch() != name);
            let title = text::line(tip.message.lines().next().unwrap_or_default(), 100);
            let text = format!("{}: {title}", text::code(&name, 200));
            items.push(Item::new(Section::Review, &name, &text, "a review branch"));
        }
        if !undecided.is_empty() {
            let count = text::count(undecided.len(), "suggested rule");
            let text = format!("{count}: `penta gepa pending`");
            items.push(Item::new(Section::Review, "pending", &text, "pending suggestions"));
        }
        Ok(items)
    }

    /// Lists the ids of the suggestions in one state, from their files' names alone.
    fn suggestion_ids(&self, state: SuggestionState) -> BTreeSet<String> {
        let paths = state.paths(self.files).unwrap_or_default();
        paths
            .iter()
            .filter_map(|path| SuggestionState::of(path))
            .map(|(_, id)| id.to_owned())
            .collect()
    }

    /// Describes a permanent, evolved or retired agent in one line. Other agents are not mentioned.
    fn introduction(&self, agent: &AgentId) -> Option<Item> {
        let scope = Scope::specialist(agent);
        let file = self.project.or_warn(Document::read(self.files, &scope.file())).flatten()?;
        let stage = self.project.or_warn(file.data::<AgentFile>())?.stage;
        let about = match stage {
            Stage::Retired => " Do not delegate to it.".to_owned(),
            Stage::Permanent | Stage::Evolved => {
                let notes = Note::all_in(&file, &scope).unwrap_or_default();
                let profile = notes.iter().find(|it| it.about.is_profile());
                profile.map(|note| format!(" {}", text::line(&note.text, 160))).unwrap_or_default()
            }
            Stage::Transient | Stage::Candidate => return None,
        };
        let text = format!("{} is {stage}.{about}", text::code(agent.as_str(), 200));
        Some(
            Item::new(Section::Team, agent.as_str(), &text, format!("it is {stage}"))
                .at(file.path()),
        )
    }
}
