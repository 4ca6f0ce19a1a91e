//! Completes the project's memory for an agent that would get only the notes that match its task.
//!
//! Matching by words misses notes: "Install with pnpm" shares no word with "Add a dependency".
//! While the whole memory fits in the budget, nothing needs to be chosen.

use super::{Builder, Item, Section};
use crate::base::Result;
use crate::knowledge::memory::{NoteStatus, Stage};
use crate::knowledge::search::Knowledge;

impl Builder<'_> {
    /// Lists the project's notes in force that are not `offered` yet. The list is empty if those
    /// notes alone exceed the budget, so a long memory is never read to its end.
    pub(super) fn rest_of_short_memory(
        &self,
        knowledge: &Knowledge<'_>,
        offered: &[Item],
    ) -> Result<Vec<Item>> {
        let mut rest = Vec::new();
        // From the candidate stage on, an agent is offered all project memory as background.
        if self.file.stage >= Stage::Candidate || !self.project.config.context.whole_memory {
            return Ok(rest);
        }
        let statuses = knowledge.note_statuses();
        let mut bytes = 0;
        for (scope, _) in knowledge.memories().filter(|(scope, _)| scope.agent.is_none()) {
            knowledge.browse(&scope, |note| {
                let item =
                    Item::of_note(Section::Background, note, "a short memory is given whole");
                let is_offered = offered.iter().any(|other| other.is_same_as(&item));
                if !is_offered && statuses.of(note) == NoteStatus::InForce {
                    bytes += item.line().len();
                    rest.push(item);
                }
                bytes <= self.budget
            })?;
        }
        Ok(if bytes <= self.budget { rest } else { Vec::new() })
    }
}
