//! Remembers what parents' transcripts say of their sub-agents, so that a parent is read once
//! however many sub-agents it has.

use std::collections::HashMap;
use std::path::PathBuf;

use super::delegations::Delegations;

/// A cache of the calls that started sub-agents, for each parent transcript that has been read in
/// one project's folder. It holds several parents, because in Claude Code's older layout the
/// sub-agents' files are not ordered by parent.
#[derive(Default)]
pub struct Parents(HashMap<PathBuf, Delegations>);

impl Parents {
    /// Returns the calls with which a parent started sub-agents.
    pub fn delegations_in(&mut self, parent: PathBuf) -> &Delegations {
        if self.0.keys().next().is_some_and(|known| known.parent() != parent.parent()) {
            self.0.clear();
        }
        self.0.entry(parent).or_insert_with_key(|parent| Delegations::read(parent))
    }
}
