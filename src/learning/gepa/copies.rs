//! Finds the copies of a rule in agents' memory. A promotion writes into an agent's memory how it
//! recovers from errors, so rejecting, reverting or measuring a rule has to take those notes into
//! account.

use super::wording::quote;
use crate::base::document::Document;
use crate::base::trace::signature;
use crate::knowledge::memory::{Note, RECOVERY_TAG};
use crate::knowledge::skill::Suggestion;

/// Finds the memory notes that give the same advice as a rule, for the same error. The notes were
/// mined from fewer runs, so their words may differ from the rule's.
pub fn of<'n>(rule: &Suggestion, notes: &'n [Note]) -> Vec<&'n Note> {
    let is_copy = |note: &&Note| {
        let Some(evidence) = &rule.evidence else { return note.text == rule.rule };
        let Ok(text) = Document::parse(&note.path, &*note.text) else { return false };
        let is_its_error =
            |quoted: &str| evidence.errors().any(|it| quote::fits(it, &signature::of(quoted)));
        note.text == rule.rule
            || (text.code().any(is_its_error)
                && text.code().any(|quoted| quoted.starts_with(&evidence.action)))
    };
    let written = notes.iter().filter(|it| it.about.tags.iter().any(|tag| tag == RECOVERY_TAG));
    written.filter(is_copy).collect()
}
