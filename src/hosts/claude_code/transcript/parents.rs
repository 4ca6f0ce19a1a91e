//! Remembers what parents' transcripts say of their sub-agents, so that a parent is read once
//! however many sub-agents it has.

use std::collections::HashMap;
use std::path::PathBuf;

use super::delegations::Delegations;

/// The parents that have been read in one project's folder. The sub-agents of a folder are read one
/// after another, but in the older layout not in the order of their parents.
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
