//! What the main conversation is told beside its rules: whom to delegate to, and what waits for a person.

use std::collections::BTreeSet;

use super::{Brief, Item, Section};
use crate::base::document::Document;
use crate::base::trace::AgentId;
use crate::base::{Result, text};
use crate::knowledge::memory::{AgentFile, Note, Scope, Stage};
use crate::knowledge::skill::Shelf;
use crate::store::review::Branch;

impl Brief<'_> {
    pub(super) fn briefing(&self) -> Result<Vec<Item>> {
        let agents = AgentFile::owners(self.files)?;
        let mut items: Vec<_> =
            agents.iter().filter_map(|agent| self.introduction(agent)).collect();
        for Branch { name, tip } in Branch::all(&self.project.repo)? {
            let title = text::line(tip.message.lines().next().unwrap_or_default(), 100);
            let text = format!("{}: {title}", text::code(&name, 200));
            items.push(Item::new(Section::Review, &name, &text, "a review branch"));
        }
        let [pending, rejected, applied] = Shelf::ALL.map(|shelf| {
            let paths = shelf.paths(self.files).unwrap_or_default();
            BTreeSet::from_iter(paths.iter().filter_map(|it| Some(Shelf::of(it)?.1.to_owned())))
        });
        let waiting = pending.difference(&(&rejected | &applied)).count();
        if waiting > 0 {
            let text = format!("{}: `penta gepa pending`", text::count(waiting, "suggested rule"));
            items.push(Item::new(Section::Review, "pending", &text, "pending suggestions"));
        }
        Ok(items)
    }

    /// A permanent agent with its domains, or a retired one.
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
