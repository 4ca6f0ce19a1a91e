//! How runs are read, and how much of them is shared.

use serde::Deserialize;

use crate::trace::outcome::Markers;

#[derive(Debug, Clone, Deserialize)]
#[serde(default)]
pub struct Library {
    pub markers: Markers,
    /// Off keeps all free text out of the journal.
    pub journal_text: bool,
    /// On lets a person's own prompts in a main conversation into the journal.
    pub share_prompts: bool,
}

impl Default for Library {
    fn default() -> Self {
        Self { markers: Markers::default(), journal_text: true, share_prompts: false }
    }
}
