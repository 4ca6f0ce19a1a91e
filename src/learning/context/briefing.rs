//! Builds the part of a context that only the main conversation gets: which agents to delegate to,
//! and what awaits review.
//!
//! The full list of what needs a person is in `automation::waiting`, above this layer, and is too
//! slow for a hook. So this only counts the review branches and the suggestions, in one line.

use std::collections::BTreeSet;

use super::{Builder, Item, Section};
use crate::base::document::Document;
use crate::base::trace::AgentId;
use crate::base::{Result, text};
use crate::knowledge::memory::{AgentFile, Note, Scope, Stage};
use crate::knowledge::skill::SuggestionState;
use crate::store::review::{Key, notice};

impl Builder<'_> {
    /// Lists the permanent and retired agents, and says in one line what awaits review.
    pub(super) fn briefing(&self) -> Result<Vec<Item>> {
        let agents = AgentFile::owners(self.files)?;
        let mut items: Vec<_> =
            agents.iter().filter_map(|agent| self.introduction(agent)).collect();
        let waiting = self.what_waits()?;
        items.extend(
            waiting.map(|it| Item::new(Section::Review, "waiting", &it, "it awaits review")),
        );
        Ok(items)
    }

    /// Counts the review branches, and the suggestions that have none. Returns `None` if there are
    /// neither.
    fn what_waits(&self) -> Result<Option<String>> {
        let mut branches = notice::waiting_branches(&self.project.repo)?;
        let mut undecided = self.suggestion_ids(SuggestionState::Pending);
        for state in [SuggestionState::Rejected, SuggestionState::Applied] {
            for id in self.suggestion_ids(state) {
                branches.remove(Key::apply(&id).branch());
                undecided.remove(&id);
            }
        }
        undecided.retain(|id| !branches.contains(Key::apply(id).branch()));
        let counts = [
            (branches.len(), "review branch", "penta review list"),
            (undecided.len(), "suggested rule", "penta gepa pending"),
        ];
        let describe = |&(count, noun, command): &(usize, &str, &str)| {
            (count > 0).then(|| format!("{} (`{command}`)", text::count(count, noun)))
        };
        let parts: Vec<_> = counts.iter().filter_map(describe).collect();
        Ok((!parts.is_empty()).then(|| parts.join(" and ")))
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
